import assert from 'node:assert/strict';
import { DataTransferMode, ExecutionPlan, TaskGraph, type Routine } from '@squall/api';
import { floatTypeOf, type FloatArray, type FloatType } from '@squall/library-sdk';
import { Data } from './data.js';

export interface Case {
  readonly name: string;
  /** Throws unless the device agrees with Node. */
  run(device: string): Promise<void>;
}

/** Of the largest element. For the narrow types it is two units in the last place. */
const TOLERANCES: Record<FloatType, number> = { f64: 1e-12, f32: 1e-5, f16: 2e-3, bf16: 1.6e-2, e4m3: 0, e5m2: 0 };

const isFloatArray = (value: unknown): value is FloatArray =>
  value instanceof Float32Array || value instanceof Float64Array || Object.hasOwn(Object(value) as object, 'bits');

const floatsIn = (values: readonly unknown[]): FloatArray[] =>
  values.flatMap((value) => {
    if (isFloatArray(value)) return [value];
    return ArrayBuffer.isView(value) ? [] : Object.values(value as object).filter(isFloatArray);
  });

export function assertClose(actual: FloatArray, expected: FloatArray, tolerance?: number): void {
  const type = floatTypeOf('expected', expected, Object.keys(TOLERANCES) as FloatType[]);
  const [ours, theirs] = [actual, expected].map((array) =>
    ArrayBuffer.isView(array) ? array : array.toFloat32Array(),
  );
  const largest = [...theirs].filter(Number.isFinite).reduce((top, value) => Math.max(top, Math.abs(value)), 0);
  const limit = Math.max(tolerance ?? 0, TOLERANCES[type]) * largest;
  const at = theirs.findIndex((value, i) => !(Object.is(value, ours[i]) || Math.abs(value - ours[i]) <= limit));
  assert.ok(at < 0, `Element ${at} of ${theirs.length} is ${ours[at]}, and in Node ${theirs[at]}`);
}

/** What the profile must say of a routine that `library` supports. */
export const implementationOn = (device: string, library: string): string =>
  /^(ptx|cuda)\b/.test(device) ? library : 'definition';

/** A case for one call. A library makes it thrice in a plan that runs thrice, which is enough to replay as a CUDA graph. */
export function call<Fn extends (...args: never[]) => void>(
  name: string,
  library: string,
  fn: Fn,
  // The second member has a list inferred as a tuple.
  argumentsFrom: (data: Data) => Parameters<Fn> | [never],
  tolerance?: number,
): Case {
  const routine = fn as unknown as Routine<unknown[]>;
  async function run(device: string): Promise<void> {
    const [expected, initial] = [argumentsFrom(new Data()), floatsIn(argumentsFrom(new Data()))];
    routine(...expected);
    const implementation = implementationOn(device, library);
    const calls = Array.from({ length: implementation === library ? 3 : 1 }, () => argumentsFrom(new Data()));
    const graph = new TaskGraph('s0').transferToDevice(DataTransferMode.EVERY_EXECUTION, ...calls.flatMap(floatsIn));
    graph.transferToHost(DataTransferMode.EVERY_EXECUTION, ...calls.flatMap(floatsIn));
    calls.forEach((args, at) => graph.libraryTask(`t${at}`, routine, ...args));
    await using plan = new ExecutionPlan(graph.snapshot()).withDevice(device);
    for (let round = 0; round < 3; round++) {
      const bitsOf = (array: FloatArray) => (ArrayBuffer.isView(array) ? array : array.bits);
      for (const args of calls) floatsIn(args).forEach((array, at) => bitsOf(array).set(bitsOf(initial[at])));
      const { profile } = round === 1 ? plan.executeSync() : await plan.execute();
      assert.equal(profile.libraries?.['s0.t0'], implementation);
      for (const args of calls)
        floatsIn(args).forEach((array, at) => assertClose(array, floatsIn(expected)[at], tolerance));
    }
  }
  return { name: `${routine.name}: ${name}`, run };
}
