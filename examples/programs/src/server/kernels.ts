import { blur, equalise, gaussian, sobel } from '../image-pipeline/filters.js';
import { randomFrom } from '../support/random.js';

const WEIGHTS = gaussian(3);

/** Of a grey picture, which is overwritten on the way. */
export function edgesOf(data: Uint8ClampedArray, width: number): Uint8ClampedArray {
  const height = data.length / width;
  const [picture, other] = [data, new Uint8ClampedArray(data.length)].map((data) => ({ data, width, height }));
  equalise(picture, other);
  blur(other, picture, WEIGHTS, 'across');
  blur(picture, other, WEIGHTS, 'down');
  sobel(other, picture);
  return data;
}

export const DIMENSIONS = 128;

/** Rows of signed bytes, as quantised embeddings are. */
export function makeIndex(rows: number): Int8Array {
  const random = randomFrom(8);
  return new Int8Array(rows * DIMENSIONS).map(() => 256 * random());
}

export function nearest(index: Int8Array, query: Int8Array): { row: number; distance: number } {
  let best = { row: -1, distance: Infinity };
  for (let row = 0; row < index.length / DIMENSIONS; row++) {
    let distance = 0;
    for (let i = 0; i < DIMENSIONS; i++) distance += (index[row * DIMENSIONS + i] - query[i]) ** 2;
    if (distance < best.distance) best = { row, distance };
  }
  return best;
}
