import { fma, parallel } from '@squall/api';
import { agrees } from '../../harness/agrees.js';
import { onlyWithF64 } from '../../harness/case.js';
import {
  CONVERSION_EDGES,
  floatOutput,
  fractions,
  intOutput,
  ints,
  magnitudes,
  pairTable,
  SPECIAL_FLOATS,
  table,
  wholeFloats,
} from '../../harness/samples.js';
import type { ArrayClass, FloatArray } from '../../harness/samples.js';
import { bitForBit, within, withinUlps } from '../../harness/tolerance.js';

/** One rounding each, so that an f32 result is Node's f64 result rounded. */
function singleOperations(a: FloatArray, b: FloatArray, out: FloatArray): void {
  for (const i of parallel(a.length)) {
    let at = 10 * i;
    out[at++] = a[i] + b[i];
    out[at++] = a[i] - b[i];
    out[at++] = a[i] * b[i];
    out[at++] = a[i] / b[i];
    out[at++] = a[i] % b[i];
    out[at++] = Math.sqrt(a[i]);
    out[at++] = Math.min(a[i], b[i]);
    out[at++] = Math.max(a[i], b[i]);
    out[at++] = Math.abs(a[i]);
    out[at] = -a[i];
  }
}

function comparisons(a: FloatArray, b: FloatArray, out: Int32Array): void {
  for (const i of parallel(a.length)) {
    const [x, y] = [a[i], b[i]];
    let at = 6 * i;
    out[at++] = +(x < y) + 2 * +(x <= y) + 4 * +(x > y) + 8 * +(x >= y);
    out[at++] = +!(x < y) + 2 * +!(x >= y) + 4 * +(x === y) + 8 * +(x !== y);
    out[at++] = +Number.isNaN(x) + 2 * +isNaN(x) + 4 * +(x !== a[i]);
    out[at++] = +Number.isFinite(x) + 2 * +isFinite(x);
    out[at++] = +Number.isInteger(x) + 2 * +Number.isSafeInteger(x);
    out[at] = +(x * 0 === 0) + 2 * +(x - x === 0) + 4 * +(x / x === 1);
  }
}

function rounding(a: FloatArray, out: FloatArray): void {
  for (const i of parallel(a.length)) {
    let at = 6 * i;
    out[at++] = Math.floor(a[i]);
    out[at++] = Math.ceil(a[i]);
    out[at++] = Math.round(a[i]);
    out[at++] = Math.trunc(a[i]);
    out[at++] = Math.sign(a[i]);
    out[at] = Math.fround(a[i]);
  }
}

const inBothWidths = (type: ArrayClass<FloatArray>) => [
  agrees({
    name: `${type.name} arithmetic rounds correctly, and keeps NaN, infinities and -0`,
    kernel: singleOperations,
    calls: () => [pairTable(type, [...SPECIAL_FLOATS, ...magnitudes(40, -30, 30)], type, 10)],
    tolerance: () => bitForBit,
    precision: type === Float32Array ? 'f32' : 'f64',
  }),
  agrees({
    name: `${type.name} comparisons and tests`,
    kernel: comparisons,
    calls: () => [pairTable(type, [...SPECIAL_FLOATS, 2 ** 40, 2 ** 53], Int32Array, 6)],
  }),
  agrees({ name: `${type.name} rounding`, kernel: rounding, calls: () => [table(type, CONVERSION_EDGES, type, 6)] }),
];

function polynomial(a: FloatArray, b: FloatArray, out: FloatArray): void {
  for (const i of parallel(a.length)) out[i] = (a[i] * b[i] + 0.1) * a[i] - b[i] / 3 + 1 / Math.sqrt(a[i]);
}

const polynomialArgs = (type: ArrayClass<FloatArray>, n: number): [FloatArray, FloatArray, FloatArray] => [
  fractions(type, n, 0.5, 2),
  fractions(type, n),
  new type(n),
];

export const fractionCases = [
  ...inBothWidths(Float32Array),
  ...inBothWidths(Float64Array),
  agrees({
    name: "'exact' computes f32 data in f64",
    kernel: polynomial,
    args: (n) => polynomialArgs(Float32Array, n),
    options: { precision: 'exact' },
    precision: 'f64',
  }),
  agrees({
    name: "'exact' does not fuse or reassociate",
    kernel: polynomial,
    args: (n) => polynomialArgs(Float64Array, n),
    options: { precision: 'exact' },
  }),
  agrees({
    name: "'exact' keeps -0 through rounding, and f32 subnormals",
    kernel: rounding,
    calls: () => [table(Float32Array, [...CONVERSION_EDGES, -0.25, 1e-40, -1e-45], Float32Array, 6)],
    options: { precision: 'exact' },
  }),
  agrees({
    name: "'fast' is close",
    kernel: polynomial,
    args: (n) => polynomialArgs(Float32Array, n),
    options: { precision: 'fast' },
    tolerance: () => within(1e-4),
    precision: 'f32',
  }),
  agrees({
    name: "whole numbers stay exact under 'fast'",
    kernel: (a: Int32Array) => {
      for (const i of parallel(a.length)) a[i] = ((a[i] * 16_807) % 2_147_483_647) - Math.floor(a[i] / 49);
    },
    args: (n) => [ints(n, 2 ** 24, 2 ** 31 - 1)],
    options: { precision: 'fast' },
  }),
  agrees({
    name: 'one Float64Array makes the kernel f64',
    kernel: (a: Float32Array, out: Float64Array) => {
      for (const i of parallel(a.length)) out[i] = a[i] / 3;
    },
    args: (n) => [fractions(Float32Array, n), new Float64Array(n)],
    precision: 'f64',
  }),
  onlyWithF64(
    agrees({
      name: 'a kernel without float arrays is f64',
      kernel: (a: Int32Array) => {
        for (const i of parallel(a.length)) a[i] = a[i] * 0.7;
      },
      args: (n) => [ints(n, 2 ** 28, 2 ** 31 - 1)],
      precision: 'f64',
    }),
  ),
  agrees({
    name: 'expressions of scalars and constants are evaluated in f64',
    kernel: (a: Float32Array, low: number, high: number) => {
      for (const i of parallel(a.length)) a[i] *= (high - low) * 1024 + (1 + 2 ** -30 - 1) * 2 ** 30;
    },
    args: (n) => [wholeFloats(n), 1e9 + 0.25, 1e9 + 0.5],
  }),
  onlyWithF64(
    agrees({
      name: 'a fractional counter between constants makes as many trips as its roundings give',
      kernel: (trips: Int32Array) => {
        for (const i of parallel(trips.length)) {
          let count = 0;
          for (let t = 0.1; t < 0.9 && count < i; t += 0.1) count++;
          trips[i] = count;
        }
      },
      calls: () => [[intOutput(16)]],
    }),
  ),
  onlyWithF64(
    agrees({
      name: 'a fractional counter steps in f64',
      kernel: (ends: Float32Array, trips: Int32Array, step: number) => {
        for (const i of parallel(ends.length)) {
          trips[i] = 0;
          for (let t = 0; t < 1; t += step) {
            trips[i]++;
            ends[i] = t;
          }
        }
      },
      calls: () => [0.1, 0.001].map((step) => [floatOutput(3), intOutput(3), step]),
    }),
  ),
  agrees({
    name: 'fma rounds once',
    kernel: (a: Float64Array, b: Float64Array, out: Float64Array) => {
      for (const i of parallel(a.length)) out[i] = fma(a[i], b[i], -(a[i] * b[i]));
    },
    args: (n) => [fractions(Float64Array, n), fractions(Float64Array, n), new Float64Array(n)],
    options: { precision: 'exact' },
  }),
  agrees({
    name: "functions of a NaN that only the vendor's compiler can see",
    kernel: (a: Float32Array) => {
      for (let i = 0; i < a.length; i += 3) {
        const zeros = new Float32Array(2);
        const nan = zeros[0] / zeros[1];
        [a[i], a[i + 1], a[i + 2]] = [Math.floor(nan), Math.trunc(nan), Math.exp(nan)];
      }
    },
    calls: () => [[new Float32Array(66).fill(9)]],
  }),
  agrees({
    name: 'the constants of Math and Number',
    kernel: (out: Float64Array) => {
      const { E, LN2, LN10, LOG2E, LOG10E, PI, SQRT1_2, SQRT2 } = Math;
      const { EPSILON, MAX_SAFE_INTEGER, MAX_VALUE, MIN_VALUE } = Number;
      const all = [E, LN2, LN10, LOG2E, LOG10E, PI, SQRT1_2, SQRT2, EPSILON, MAX_SAFE_INTEGER, MAX_VALUE, MIN_VALUE];
      for (const i of parallel(out.length)) out[i] = all[i];
    },
    calls: () => [[new Float64Array(12)]],
  }),
  agrees({
    name: 'a reciprocal square root',
    kernel: (a: Float32Array, out: Float32Array) => {
      for (const i of parallel(a.length)) out[i] = 1 / Math.sqrt(a[i]);
    },
    calls: () => [table(Float32Array, [...SPECIAL_FLOATS, ...magnitudes(500, -100, 100)], Float32Array, 1)],
    tolerance: () => withinUlps(4, 'f32'),
  }),
];
