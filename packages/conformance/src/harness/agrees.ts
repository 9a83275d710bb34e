import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import { accelerate, CompileError } from '@squall/api';
import type { AccelerateOptions, Device, Report, WorkerGrid1D, WorkerGrid2D, WorkerGrid3D } from '@squall/api';
import { scenario } from './case.js';
import type { Call, ConformanceCase } from './case.js';
import { cloneKeepingAliases, isTypedArray } from './clone.js';
import { differences } from './differences.js';
import { SIZES } from './samples.js';
import { bitForBit, sameNumber } from './tolerance.js';
import type { Tolerance } from './tolerance.js';

const SHOWN_DIFFERENCES = 16;

/** What `explain` must say, for the last call. */
interface ExpectedReport {
  /** The verdicts of the first loops in source order; `'either'` leaves one open. */
  readonly parallel?: readonly (boolean | 'either')[];
  /** Whether every launch must be free of bounds checks. */
  readonly unchecked?: true;
  readonly precision?: 'f32' | 'f64';
}

type Inputs<A> =
  { readonly args: (size: number) => A; readonly sizes?: readonly number[] } | { readonly calls: () => readonly A[] };

interface Agreement<A extends unknown[]> extends ExpectedReport {
  readonly name: string;
  readonly kernel: (...args: A) => unknown;
  /** Stands in for a kernel that Node cannot call, because it takes a `KernelContext`. */
  readonly reference?: NoInfer<(...args: A) => unknown>;
  readonly options?: Pick<AccelerateOptions, 'precision' | 'boundsChecks' | 'requireParallel' | 'tune'>;
  readonly grid?: NoInfer<(...args: A) => Grid>;
  /** By default, results must be equal. */
  readonly tolerance?: NoInfer<(...args: A) => Tolerance>;
}

type Grid = WorkerGrid1D | WorkerGrid2D | WorkerGrid3D;

function holdsFloat64Array(value: unknown): boolean {
  if (isTypedArray(value)) return value instanceof Float64Array;
  return typeof value === 'object' && value !== null && Object.values(value).some(holdsFloat64Array);
}

function summarize(args: readonly unknown[]): string {
  const brief = (arg: unknown): string =>
    isTypedArray(arg) ? `${arg.constructor.name}(${arg.length})` : inspect(arg, { depth: -1 });
  return `(${args.map(brief).join(', ')})`;
}

/** Many kernels write a row of results for each element of their inputs: name the column and the inputs. */
function annotateRows(args: readonly unknown[]): (index: number, length: number) => string {
  const arrays = args.filter(isTypedArray);
  const rows = arrays.at(0)?.length ?? 0;
  return (index, length) => {
    const columns = length / rows;
    if (!Number.isInteger(columns)) return '';
    const row = Math.floor(index / columns);
    const inputs = arrays.filter((array) => array.length === rows).map((array) => inspect(array[row]));
    return ` (column ${index % columns} of row ${row}, where the arrays held ${inputs.join(', ')})`;
  };
}

function checkReport(report: Report, { parallel = [], unchecked, precision }: ExpectedReport): void {
  const fail = (problem: string): never => assert.fail(`${problem}\n${String(report)}`);
  parallel.forEach((verdict, i) => {
    if (verdict === 'either') return;
    if (report.loops.at(i)?.parallel !== verdict) fail(`Loop ${i} should run ${verdict ? 'in parallel' : 'in order'}`);
    if (!verdict && !report.loops[i].reason) fail(`Loop ${i} runs in order, and explain gives no reason`);
  });
  if (unchecked && report.launches.length === 0) fail('Nothing is launched');
  if (unchecked && report.launches.some((launch) => launch.boundsChecks > 0)) fail('Bounds checks remain');
  if (precision && report.precision !== precision) fail(`Fractions should be ${precision}`);
}

async function checkCalls<A extends unknown[]>(spec: Agreement<A>, calls: readonly A[], device: Device): Promise<void> {
  const { kernel, reference = kernel, options, grid } = spec;
  const gridFor = grid && ((...args: unknown[]) => grid(...(args as A)));
  const fast = accelerate(kernel, { ...options, grid: gridFor, device });
  const exact = options?.precision === 'exact';
  if (!device.f64 && (exact || holdsFloat64Array(calls))) return assert.rejects(fast(...calls[0]), CompileError);

  for (const inputs of calls) {
    const [expectedArgs, actualArgs] = [cloneKeepingAliases(inputs), cloneKeepingAliases(inputs)];
    const expected = reference(...expectedArgs);
    const actual = await fast(...actualArgs);
    const tolerance = spec.tolerance?.(...inputs) ?? (exact ? bitForBit : sameNumber);
    const found = [
      ...differences('the result', actual, expected, { tolerance }),
      ...differences('args', actualArgs, expectedArgs, { tolerance, annotate: annotateRows(inputs) }),
    ];
    if (found.length > 0)
      assert.fail([`With ${summarize(inputs)}:`, ...found.slice(0, SHOWN_DIFFERENCES)].join('\n  '));
  }
  if (spec.parallel ?? spec.unchecked ?? spec.precision) checkReport(fast.explain(...calls[calls.length - 1]), spec);
}

/**
 * A case in which the device must return what Node returns, and leave the arguments as Node leaves them. One compiled
 * kernel serves every call: `args` at each of `sizes`, or else the listed `calls`.
 */
export function agrees<A extends unknown[]>(spec: Agreement<A> & Inputs<Call<A>>): ConformanceCase {
  return scenario(spec.name, (device) => {
    const calls = 'calls' in spec ? spec.calls() : (spec.sizes ?? SIZES).map((size) => spec.args(size));
    return checkCalls(spec, calls, device);
  });
}
