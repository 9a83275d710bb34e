/**
 * The transforms' definition, in O(n log n) for any length: Stockham's radix-2 passes, and for a length that is no power of
 * two, Bluestein's convolution with a chirp. Complex numbers are pairs of elements.
 */
import { parallel } from '@squall/library-sdk';

export type Floats = Float32Array | Float64Array;
type FloatsClass = new (length: number) => Floats;

export interface Layout {
  readonly batch: number;
  readonly rows: number;
  readonly columns: number;
  readonly real: boolean;
  readonly inverse: boolean;
}

/** Stores (re + i im) × e^(i angle). */
function storeTurned(to: Floats, at: number, re: number, im: number, angle: number): void {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  to[2 * at] = re * cos - im * sin;
  to[2 * at + 1] = re * sin + im * cos;
}

/** Joins transforms of length `done` into ones twice as long, in each line. */
function butterflies(from: Floats, to: Floats, lines: number, size: number, done: number, sign: number): void {
  const half = size >> 1;
  for (const line of parallel(lines))
    for (const j of parallel(half)) {
      const k = j & (done - 1);
      const angle = (sign * Math.PI * k) / done;
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      const [even, odd, at] = [2 * (line * size + j), 2 * (line * size + j + half), 2 * (line * size + 2 * j - k)];
      const [evenRe, evenIm] = [from[even], from[even + 1]];
      const [re, im] = [from[odd] * cos - from[odd + 1] * sin, from[odd] * sin + from[odd + 1] * cos];
      to[at] = evenRe + re;
      to[at + 1] = evenIm + im;
      to[at + 2 * done] = evenRe - re;
      to[at + 2 * done + 1] = evenIm - im;
    }
}

/** Transforms lines whose `size` is a power of two. */
function transformLines(data: Floats, spare: Floats, lines: number, size: number, sign: number): void {
  for (let done = 1; done < size; done *= 4) {
    butterflies(data, spare, lines, size, done, sign);
    if (2 * done < size) butterflies(spare, data, lines, size, 2 * done, sign);
    else for (const i of parallel(2 * lines * size)) data[i] = spare[i];
  }
}

/** Transforms the middle axis of `outer` × `n` × `inner` complex numbers. */
function transformAxis(grid: Floats, outer: number, n: number, inner: number, sign: number, Work: FloatsClass): void {
  const isChirped = (n & (n - 1)) !== 0;
  const size = isChirped ? 2 << (32 - Math.clz32(n)) : n;
  const lines = outer * inner;
  const chirp = (j: number): number => (isChirped ? (sign * Math.PI * ((j * j) % (2 * n))) / n : 0);
  const placeOf = (line: number, j: number): number => (Math.floor(line / inner) * n + j) * inner + (line % inner);
  // The filter to convolve with is transformed as one more line.
  const all = isChirped ? lines + 1 : lines;
  const [data, spare] = [new Work(2 * all * size), new Work(2 * all * size)];

  for (const line of parallel(lines))
    for (const j of parallel(n))
      storeTurned(data, line * size + j, grid[2 * placeOf(line, j)], grid[2 * placeOf(line, j) + 1], chirp(j));
  if (isChirped)
    for (const j of parallel(1 - n, n)) storeTurned(data, lines * size + (j & (size - 1)), 1 / size, 0, -chirp(j));
  transformLines(data, spare, all, size, sign);
  if (isChirped) {
    for (const i of parallel(2 * size)) spare[i] = data[2 * lines * size + i];
    for (const line of parallel(lines))
      for (const j of parallel(size)) {
        const at = 2 * (line * size + j);
        const [re, im] = [data[at], data[at + 1]];
        data[at] = re * spare[2 * j] - im * spare[2 * j + 1];
        data[at + 1] = re * spare[2 * j + 1] + im * spare[2 * j];
      }
    transformLines(data, spare, lines, size, -sign);
  }
  for (const line of parallel(lines))
    for (const j of parallel(n))
      storeTurned(grid, placeOf(line, j), data[2 * (line * size + j)], data[2 * (line * size + j) + 1], chirp(j));
}

/** Makes complex numbers of a real signal, or a whole spectrum of half of one. */
function unpack(input: Floats, grid: Floats, { batch, rows, columns, real, inverse }: Layout): void {
  const count = batch * rows * columns;
  const kept = (columns >> 1) + 1;
  if (!real) for (const i of parallel(2 * count)) grid[i] = input[i];
  else if (!inverse) for (const i of parallel(count)) grid[2 * i] = input[i];
  else
    for (const line of parallel(batch * rows))
      for (const column of parallel(columns)) {
        const row = line % rows;
        const mirrored = (line - row + ((rows - row) % rows)) * kept + columns - column;
        const from = column < kept ? line * kept + column : mirrored;
        grid[2 * (line * columns + column)] = input[2 * from];
        grid[2 * (line * columns + column) + 1] = column < kept ? input[2 * from + 1] : -input[2 * from + 1];
      }
}

function pack(grid: Floats, output: Floats, { batch, rows, columns, real, inverse }: Layout, factor: number): void {
  const kept = real ? (columns >> 1) + 1 : columns;
  if (real && inverse) for (const i of parallel(batch * rows * columns)) output[i] = grid[2 * i] * factor;
  else
    for (const line of parallel(batch * rows))
      for (const i of parallel(2 * kept)) output[2 * line * kept + i] = grid[2 * line * columns + i] * factor;
}

export function fourierTransform(
  input: Floats,
  output: Floats,
  layout: Layout,
  factor: number,
  Work: FloatsClass,
): void {
  const { batch, rows, columns, inverse } = layout;
  const grid = new Work(2 * batch * rows * columns);
  unpack(input, grid, layout);
  for (let axis = 0; axis < (rows > 1 ? 2 : 1); axis++) {
    const [outer, n, inner] = axis === 0 ? [batch * rows, columns, 1] : [batch, rows, columns];
    transformAxis(grid, outer, n, inner, inverse ? 1 : -1, Work);
  }
  pack(grid, output, layout, factor);
}

export function scale(data: Floats, count: number, factor: number): void {
  for (const i of parallel(count)) data[i] *= factor;
}
