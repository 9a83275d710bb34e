import { fma, type TypedArray } from '@squall/core';
import {
  bitsOf,
  convertScalar,
  ELEMENTS,
  evaluatePure,
  isFloat,
  isInteger,
  PURE_OPS,
  type PureKind,
  type PureOpInfo,
  type Scalar,
} from '@squall/ir';
import { describe, expect, it } from 'vitest';
import { H100_TARGET } from '../src/js-device/index.js';
import { kernelOf, TestDevice } from './js-device-harness.js';

const TYPES = ['i32', 'u32', 'i64', 'u64', 'f32', 'f64'] as const;
type Numeric = (typeof TYPES)[number];

const INTEGERS = [
  0n,
  1n,
  -1n,
  7n,
  -13n,
  31n,
  0x12345678n,
  2n ** 31n,
  2n ** 32n - 2n,
  2n ** 63n,
  2n ** 60n + 2n ** 36n + 1n,
];
const FLOATS = [0, -0, 1, -1.5, 0.5, 2.5, 0.1, 1e-42, 5e-324, 16777217, 3e9, -7e18, 3e38, 1e308, Infinity, NaN];

const samplesOf = (type: Numeric): Scalar[] =>
  (isFloat(type) ? FLOATS : INTEGERS).map((value) => convertScalar(value, type));

function arrayOf(type: Numeric, values: readonly Scalar[]): TypedArray {
  const array = new ELEMENTS[type].array(values.length);
  values.forEach((value, index) => (array[index] = value as never));
  return array;
}

/** Applies the op to each row. The result passes through a variable, so that no store rounds or wraps it. */
function apply(device: TestDevice, kind: PureKind, type: Numeric, to: Numeric | 'bool', rows: Scalar[][]): Scalar[] {
  const stored = to === 'bool' ? 'i32' : to;
  const wide = stored === 'i64' || stored === 'u64' ? stored : 'f64';
  const arity = rows[0].length;
  const func = kernelOf({ input: `global<${type}>`, output: `global<${wide}>` }, (build, [input, output]) => {
    build.for({ start: build.constant('i32', 0), end: rows.length }, [], (i) => {
      const args = rows[0].map((_, k) => build.load(input, build.op('add', build.op('mul', i, arity), k)));
      const [result] = build.emit({ kind }, args, [to]);
      build.store(output, i, build.emit({ kind: 'convert' }, [result], [wide])[0]);
    });
  });
  const output = new ELEMENTS[wide].array(rows.length);
  device.run(func, [arrayOf(type, rows.flat()), output]);
  return [...output].map((value) => (to === 'bool' ? value === 1 : value));
}

function isDefined(kind: PureKind, type: Numeric, to: Numeric | 'bool', [a, b]: Scalar[]): boolean {
  if (isFloat(type)) {
    return kind !== 'convert' || !isInteger(to) || Number(convertScalar(a, to)) === Math.trunc(a as number);
  }
  if (kind === 'div' || kind === 'rem') return Number(b) !== 0;
  return (kind !== 'shl' && kind !== 'shr') || (Number(b) >= 0 && Number(b) < bitsOf(type));
}

function resultTypesOf(kind: PureKind, type: Numeric): (Numeric | 'bool')[] {
  if (kind === 'convert') return [...TYPES];
  if (kind === 'bitcast') return TYPES.filter((to) => bitsOf(to) === bitsOf(type) && isFloat(to) !== isFloat(type));
  return [PURE_OPS[kind].result === 'bool' ? 'bool' : type];
}

describe.each([
  ['the default target', new TestDevice()],
  ['a stand-in', new TestDevice(H100_TARGET)],
])('arithmetic on %s', (_, device) => {
  it.each(TYPES)('gives each op on %s its meaning in the IR', (type) => {
    for (const [kind, { types, arity }] of Object.entries(PURE_OPS) as [PureKind, PureOpInfo][]) {
      // A pass expands those on halves, so the printer never meets them.
      if (types === 'any' || !types.includes(type) || /half/i.test(kind)) continue;
      let tuples: Scalar[][] = [[]];
      while (tuples[0].length < arity) tuples = tuples.flatMap((row) => samplesOf(type).map((x) => [...row, x]));
      for (const to of resultTypesOf(kind, type)) {
        const rows = tuples.filter(
          (row) => isDefined(kind, type, to, row) && !(kind === 'bitcast' && Number.isNaN(row[0])),
        );
        const expected = rows.map((row) => evaluatePure(kind, row, type, to));
        expect(apply(device, kind, type, to, rows), `${kind} to ${to}`).toEqual(expected);
      }
    }
  });
});

describe('fma', () => {
  let state = 1;
  const random = (): number => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const below = (limit: number): number => Math.floor(random() * limit);

  /** Few set bits make ties, and exponents across the whole range make overflow and underflow. */
  function operandOf(digits: number, exponent: number): number {
    const sparse = 1 + 2 ** -below(digits) * below(2) + 2 ** (1 - digits) * below(2);
    return (below(2) ? -1 : 1) * (below(2) ? sparse : 1 + random() + random() * 2 ** -32) * 2 ** exponent;
  }

  it.each([
    ['f32', 24, 150],
    ['f64', 53, 1075],
  ] as const)('rounds once in %s', (type, digits, range) => {
    const rows = Array.from({ length: 40_000 }, () => {
      const spread = below(2) ? range : 20;
      const [first, second] = [below(2 * spread) - spread, below(2 * spread) - spread];
      const [a, b] = [first, second].map((exponent) => convertScalar(operandOf(digits, exponent), type) as number);
      const c = below(4) ? operandOf(digits, first + second + below(5 * digits) - 3 * digits) : -a * b;
      return [a, b, convertScalar(c, type) as number];
    });
    const expected = rows.map(([a, b, c]) =>
      type === 'f64' ? fma(a, b, c) : evaluatePure('fma', [a, b, c], type, type),
    );
    const actual = apply(new TestDevice(), 'fma', type, type, rows);
    expect(rows.filter((_, index) => !Object.is(actual[index], expected[index]))).toEqual([]);
  });
});
