// Passes over long vectors.
import { benchmark, F32 } from '../benchmark.js';

function saxpy(alpha: number, x: Float32Array, y: Float32Array): void {
  for (let i = 0; i < x.length; i++) y[i] = alpha * x[i] + y[i];
}

function sum(x: Float32Array): number {
  let total = 0;
  for (let i = 0; i < x.length; i++) total += x[i];
  return total;
}

function dot(x: Float32Array, y: Float32Array): number {
  let total = 0;
  for (let i = 0; i < x.length; i++) total += x[i] * y[i];
  return total;
}

function histogram(values: Uint8Array, bins: Int32Array): void {
  for (let i = 0; i < values.length; i++) bins[values[i]]++;
}

function scan(values: Int32Array, totals: Int32Array): void {
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    total += values[i];
    totals[i] = total;
  }
}

/** Five maps and a sum, which a compiler may fuse. */
function chain(x: Float32Array): number {
  const y = new Float32Array(x.length);
  for (let i = 0; i < x.length; i++) y[i] = x[i] * 1.5;
  for (let i = 0; i < x.length; i++) y[i] = y[i] + 0.25;
  for (let i = 0; i < x.length; i++) y[i] = Math.abs(y[i]);
  for (let i = 0; i < x.length; i++) y[i] = Math.sqrt(y[i]);
  for (let i = 0; i < x.length; i++) y[i] = y[i] * x[i];
  let total = 0;
  for (let i = 0; i < x.length; i++) total += y[i];
  return total;
}

const sizes = { tiny: 1003, cpu: 2 ** 25, gpu: 2 ** 27 };

export const streams = [
  benchmark({
    kernel: saxpy,
    group: 'tornado',
    sizes,
    args: (n, random) => [2.5, random.floats(n), random.floats(n)],
    updated: [2],
    tolerance: F32,
  }),
  benchmark({
    kernel: sum,
    group: 'library',
    sizes: { ...sizes, cpu: 2 ** 26 },
    args: (n, random) => [random.floats(n, 0, 1)],
    tolerance: F32,
  }),
  benchmark({
    kernel: dot,
    group: 'library',
    sizes,
    args: (n, random) => [random.floats(n, 0, 1), random.floats(n, 0, 1)],
    tolerance: F32,
  }),
  benchmark({
    kernel: histogram,
    group: 'library',
    sizes: { ...sizes, cpu: 2 ** 26 },
    args: (n, random) => [random.bytes(n), new Int32Array(256)],
    updated: [1],
    tolerance: {},
  }),
  benchmark({
    kernel: scan,
    group: 'library',
    sizes,
    args: (n, random) => [random.integers(n, 0, 16), new Int32Array(n).fill(-1)],
    tolerance: {},
  }),
  benchmark({
    kernel: chain,
    group: 'library',
    sizes: { ...sizes, cpu: 2 ** 24 },
    args: (n, random) => [random.floats(n, -0.5, 1)],
    tolerance: F32,
  }),
];
