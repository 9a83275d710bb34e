import { defineRoutine, floatTypeOf, kernelCall, operand, parallel } from '@squall/library-sdk';
import { option, readOptions } from '@squall/library-sdk/unstable';
import { layoutOf, type Layout } from './layouts.js';
import { cublas } from './libraries.js';

type Floats = Float32Array | Float64Array;

export interface GemvOptions {
  /** Of `a`, as it is stored. */
  readonly rows: number;
  readonly columns: number;
  /** Multiplies by the transpose of `a`. */
  readonly transpose?: boolean;
  /** 1 by default. */
  readonly alpha?: number;
  /** 0 by default, and then `y` is not read. */
  readonly beta?: number;
}

const OPTIONS = {
  rows: option.whole(1),
  columns: option.whole(1),
  transpose: option.flag(),
  alpha: option.number(1),
  beta: option.number(0),
};

function matrixTimesVector(
  a: Floats,
  x: Floats,
  y: Floats,
  at: Layout,
  m: number,
  n: number,
  alpha: number,
  beta: number,
): void {
  for (const i of parallel(m)) {
    let sum = 0;
    for (let j = 0; j < n; j++) sum += a[at(i, j, m, n)] * x[j];
    y[i] = beta === 0 ? alpha * sum : alpha * sum + beta * y[i];
  }
}

/** `y = alpha * a * x + beta * y`, for a row-major matrix. */
export const gemv = defineRoutine('gemv', (a: Floats, x: Floats, y: Floats, options: GemvOptions) => {
  const { rows, columns, transpose, alpha, beta } = readOptions(options, OPTIONS);
  const type = floatTypeOf('a', a, ['f32', 'f64']);
  floatTypeOf('x', x, [type]);
  floatTypeOf('y', y, [type]);
  const [m, n] = transpose ? [columns, rows] : [rows, columns];
  return {
    arrays: [
      operand('a', a, 'read', [rows, columns]),
      operand('x', x, 'read', [n]),
      operand('y', y, beta === 0 ? 'write' : 'readWrite', [m]),
    ],
    definition: kernelCall(matrixTimesVector, a, x, y, layoutOf(transpose), m, n, alpha, beta),
    native: { library: cublas, entry: 'gemv', settings: { type, rows, columns, transpose }, scalars: [alpha, beta] },
  };
});
