/** The passes that make floats exact, on a simulated device that rounds loosely and flushes subnormals. */
import { allOps, isFloat, rewriteFunc, runPasses, unsignedOf, type Builder, type Func, type Value } from '@squall/ir';
import { describe, expect, it } from 'vitest';
import { expandDivision, type FloatType, type PureKind } from '../src/index.js';
import { CaseBuilder, differences, interpretCase, type KernelCase } from '../src/testing/index.js';
import { expandFma, keepF32Subnormals, keepF64Subnormals } from '../src/unstable.js';

const SAMPLES = 400;
const FORMATS = {
  f32: { leastNormal: 2 ** -126, top: 127, digits: 24 },
  f64: { leastNormal: 2 ** -1022, top: 1023, digits: 53 },
};
const FLUSHING = ['add', 'sub', 'mul', 'div', 'sqrt', 'fma', 'floor', 'ceil', 'eq', 'ne', 'lt', 'le', 'convert'];

/** Most are near 1, near the ends of the range, or near its square root, so that products reach those ends. */
function samples(type: FloatType, seed: number): Float32Array | Float64Array {
  const { top, digits } = FORMATS[type];
  const random = (): number => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const pick = (choices: readonly number[]): number => choices[Math.floor(random() * choices.length)];
  const values = Array.from({ length: SAMPLES }, () => {
    const exponent = pick([0, 0, top, -top, -top, top / 2, -top / 2]) - random() * digits;
    const magnitude = random() < 0.1 ? pick([0, 1, 3, Infinity, NaN]) : (1 + random() / 3) * 2 ** Math.floor(exponent);
    return pick([1, -1]) * magnitude;
  });
  return type === 'f32' ? Float32Array.from(values) : Float64Array.from(values);
}

const caseOf = (kind: PureKind, arity: number, type: FloatType): KernelCase =>
  CaseBuilder.define({ name: kind, groupCount: SAMPLES, groupSize: 1 }, (build) => {
    const inputs = Array.from({ length: arity }, (_, at) => samples(type, 1234567 * (at + 1)));
    const item = build.item();
    const result = build.op(kind, ...inputs.map((input) => build.load(build.input('x', input), item)));
    build.store(
      build.output('out', samples(type, 1)),
      item,
      result.type === type ? result : build.convert(result, type),
    );
    return { describe: (_, at) => `${kind} of ${inputs.map((input) => input[at]).join(', ')}` };
  });

function flush(build: Builder, value: Value): Value {
  if (!isFloat(value.type)) return value;
  const isSubnormal = build.op('lt', build.op('abs', value), FORMATS[value.type].leastNormal);
  return build.select(isSubnormal, build.op('mul', value, 0), value);
}

/** Moves an ordinary result by 2 ulp of an f32. */
function spoil(build: Builder, value: Value, type: FloatType): Value {
  const error = 2n << BigInt(FORMATS[type].digits - 24);
  return build.bitcast(build.op('add', build.bitcast(value, unsignedOf(type)), error), type);
}

const onLooseDevice = (func: Func): Func =>
  rewriteFunc(func, (op, rewriter) => {
    const { build } = rewriter;
    const type = op.results.at(0)?.type;
    if (type && isFloat(type) && ['div', 'sqrt', 'rsqrt', 'fma'].includes(op.kind)) {
      return [spoil(build, rewriter.copy(op)[0], type)];
    }
    if (!FLUSHING.includes(op.kind)) return undefined;
    const args = rewriter.args(op).map((arg) => flush(build, arg));
    return [flush(build, rewriter.copy(op, args)[0])];
  });

const PASSES = [
  keepF64Subnormals(),
  keepF32Subnormals(),
  expandFma({ native: () => false }),
  expandDivision({ native: () => false }),
];

it.each<[PureKind, number]>([
  ['div', 2],
  ['sqrt', 1],
])('%s of f32 is exact by way of a fused fma too', (kind, arity) => {
  const test = caseOf(kind, arity, 'f32');
  const func = runPasses(test.kernel.func, [expandDivision({ native: () => false, fusesFma: true })], { verify: true });
  expect(allOps(func.body.ops).map((op) => op.kind)).toContain('fma');
  expect(differences(test, interpretCase(test, onLooseDevice(func)))).toEqual([]);
});

describe.each(['f32', 'f64'] as const)('on %s', (type) => {
  it.each<[PureKind, number]>([
    ['add', 2],
    ['sub', 2],
    ['mul', 2],
    ['div', 2],
    ['sqrt', 1],
    ['fma', 3],
    ['floor', 1],
    ['lt', 2],
  ])('%s is exact with the passes, and not without', (kind, arity) => {
    const test = caseOf(kind, arity, type);
    const errorsOf = (func: Func): string[] => differences(test, interpretCase(test, onLooseDevice(func)));
    expect(errorsOf(runPasses(test.kernel.func, PASSES, { verify: true }))).toEqual([]);
    expect(errorsOf(test.kernel.func)).not.toEqual([]);
  });
});
