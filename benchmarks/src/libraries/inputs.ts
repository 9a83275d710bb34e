/** peers/libraries.py makes the same arrays. */
import { BFloat16Array, Float8E4M3Array, Float8E5M2Array, HalfArray } from '@squall/api';
import type { FloatArray, FloatType } from '@squall/library-sdk';
import type { Call } from './calls.js';

const PERIOD = 65521;
const NARROW = { f16: HalfArray, bf16: BFloat16Array, e4m3: Float8E4M3Array, e5m2: Float8E5M2Array };

function blank(type: FloatType, length: number): FloatArray {
  if (type === 'f32') return new Float32Array(length);
  return type === 'f64' ? new Float64Array(length) : new NARROW[type](length);
}

/** Noise between -1 and 1, since a GPU multiplies zeros faster. It repeats, which is quick to make. */
export function noise(type: FloatType, length: number, seed: number): FloatArray {
  const array = blank(type, length);
  for (let i = 0; i < Math.min(length, PERIOD); i++) {
    const value = Math.fround(((i * i * (31 + 2 * seed) + 7919 * i) % PERIOD) / 32760 - 1);
    if (ArrayBuffer.isView(array)) array[i] = value;
    else array.set(i, value);
  }
  const cells = ArrayBuffer.isView(array) ? array : array.bits;
  for (let filled = PERIOD; filled < length; filled *= 2) cells.copyWithin(filled, 0, filled);
  return array;
}

/** A band that widens away from the diagonal. */
function sparseMatrix({ rows, perRow }: NonNullable<Call['sparse']>, values: FloatArray): object {
  const columnIndices = new Int32Array(rows * perRow);
  for (let row = 0; row < rows; row++)
    for (let k = 0; k < perRow; k++) columnIndices[row * perRow + k] = Math.min(row, rows - perRow ** 2) + k * k;
  return {
    rows,
    columns: rows,
    rowOffsets: new Int32Array(rows + 1).map((_, row) => row * perRow),
    columnIndices,
    values,
  };
}

export function argumentsOf({ routine, arrays, options, bias, sparse }: Call) {
  const floats = arrays.map(([type, length], at) =>
    at < arrays.length - 1 ? noise(type, length, at) : blank(type, length),
  );
  // A real signal's first and last frequencies are real.
  if (routine === 'irfft') {
    const width = (options.shape as number[])[0] + 2;
    const spectrum = floats[0] as Float32Array;
    for (let start = 0; start < spectrum.length; start += width) spectrum[start + 1] = spectrum[start + width - 1] = 0;
  }
  const biases = bias ? [noise(arrays[2][0], bias, 3)] : [];
  const first = sparse ? sparseMatrix(sparse, floats[0]) : floats[0];
  return {
    args: [first, ...floats.slice(1), bias ? { ...options, bias: biases[0] } : options],
    inputs: [first, ...floats.slice(1, -1), ...biases],
    output: floats.at(-1)!,
  };
}
