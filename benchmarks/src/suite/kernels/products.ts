// Products of an m×k and a k×n matrix. Each type has a function of its own, which keeps Node's code monomorphic.
import { HalfArray } from '@squall/api';
import { benchmark, F32_SUMS } from '../benchmark.js';
import { unwritten, type Random } from '../random.js';

function sgemm(a: Float32Array, b: Float32Array, c: Float32Array, m: number, n: number, k: number): void {
  for (let i = 0; i < m; i++) {
    for (let j = 0; j < n; j++) {
      let total = 0;
      for (let p = 0; p < k; p++) total += a[i * k + p] * b[p * n + j];
      c[i * n + j] = total;
    }
  }
}

function dgemm(a: Float64Array, b: Float64Array, c: Float64Array, m: number, n: number, k: number): void {
  for (let i = 0; i < m; i++) {
    for (let j = 0; j < n; j++) {
      let total = 0;
      for (let p = 0; p < k; p++) total += a[i * k + p] * b[p * n + j];
      c[i * n + j] = total;
    }
  }
}

function hgemm(a: HalfArray, b: HalfArray, c: HalfArray, m: number, n: number, k: number): void {
  for (let i = 0; i < m; i++) {
    for (let j = 0; j < n; j++) {
      let total = 0;
      for (let p = 0; p < k; p++) total += a.get(i * k + p) * b.get(p * n + j);
      c.set(i * n + j, total);
    }
  }
}

function sgemmTransposedA(a: Float32Array, b: Float32Array, c: Float32Array, m: number, n: number, k: number): void {
  for (let i = 0; i < m; i++) {
    for (let j = 0; j < n; j++) {
      let total = 0;
      for (let p = 0; p < k; p++) total += a[p * m + i] * b[p * n + j];
      c[i * n + j] = total;
    }
  }
}

function sgemmTransposedB(a: Float32Array, b: Float32Array, c: Float32Array, m: number, n: number, k: number): void {
  for (let i = 0; i < m; i++) {
    for (let j = 0; j < n; j++) {
      let total = 0;
      for (let p = 0; p < k; p++) total += a[i * k + p] * b[j * k + p];
      c[i * n + j] = total;
    }
  }
}

const operands = ([m, n, k]: readonly number[], random: Random): Parameters<typeof sgemm> => [
  random.floats(m * k),
  random.floats(k * n),
  unwritten(m * n),
  m,
  n,
  k,
];

const sizes = { tiny: [19, 37, 23], cpu: [1024, 1024, 1024], gpu: [4096, 4096, 4096] };
const work = ([m, n, k]: readonly number[]): { flops: number } => ({ flops: 2 * m * n * k });
const product = { matrixProduct: true, computeBound: true, sizes, work };
const single = { ...product, args: operands, tolerance: F32_SUMS };
/** Smaller on a CPU, where the peers take seconds over each product of 1024. */
const extra = { ...single, group: 'extra', sizes: { ...sizes, cpu: [512, 512, 512] } } as const;

export const products = [
  benchmark({ ...single, kernel: sgemm, group: 'tornado' }),
  benchmark({
    ...product,
    kernel: dgemm,
    group: 'tornado',
    args: ([m, n, k], random) => [
      random.doubles(m * k),
      random.doubles(k * n),
      new Float64Array(m * n).fill(NaN),
      m,
      n,
      k,
    ],
    tolerance: { relative: 1e-12 },
  }),
  benchmark({
    ...product,
    kernel: hgemm,
    group: 'library',
    sizes: { ...sizes, cpu: [256, 256, 256] },
    args: (extent, random) => {
      const [a, b, c, m, n, k] = operands(extent, random);
      return [HalfArray.from(a), HalfArray.from(b), HalfArray.from(c), m, n, k];
    },
    // One unit in the last place of a half.
    tolerance: { relative: 2 ** -10 },
  }),
  benchmark({
    ...extra,
    name: 'sgemmRagged',
    kernel: sgemm,
    sizes: { tiny: [10, 31, 7], cpu: [500, 1501, 389], gpu: [1000, 3001, 777] },
  }),
  benchmark({ ...extra, kernel: sgemmTransposedA }),
  benchmark({ ...extra, kernel: sgemmTransposedB }),
];
