/** The loops that a GPU tiles or shares among threads. Its schedules are forced, since this work is too small for them. */
import { BFloat16Array, HalfArray } from '@squall/api';
import { agrees } from '../../harness/agrees.js';
import type { ConformanceCase } from '../../harness/case.js';
import { faults } from '../../harness/failures.js';
import { anyInts, floatOutput, fractions, intOutput, ints, wholeFloats, wholes } from '../../harness/samples.js';
import { within } from '../../harness/tolerance.js';

const options = { tune: { restructure: 1, contraction: 1 } };

/** Rows, columns and steps: whole vectors, over several stages; and ragged. */
const SHAPES = [
  [32, 48, 320],
  [17, 35, 21],
] as const;

type Elements = Float32Array | Float64Array | Int32Array | Int8Array;

function product(a: Elements, b: Elements, c: Elements, n: number, m: number, k: number): void {
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < m; j++) {
      let total = 0;
      for (let p = 0; p < k; p++) total += a[i * k + p] * b[p * m + j];
      c[i * m + j] = total;
    }
  }
}

const productOf = (
  input: new (length: number) => Elements,
  output: new (length: number) => Elements,
): ConformanceCase =>
  agrees({
    name: `a matrix product of ${input.name}s`,
    kernel: product,
    calls: () => SHAPES.map(([n, m, k]) => [wholes(input, n * k), wholes(input, k * m), new output(n * m), n, m, k]),
    options,
  });

const narrowProductOf = (type: typeof HalfArray | typeof BFloat16Array): ConformanceCase =>
  agrees({
    name: `a product of ${type.name}s, one transposed, with an epilogue`,
    kernel: (a: HalfArray | BFloat16Array, b: typeof a, c: Float32Array, n: number, m: number, k: number) => {
      for (let i = 0; i < n; i++) {
        for (let j = 0; j < m; j++) {
          let total = 0;
          for (let p = 0; p < k; p++) total += a.get(i * k + p) * b.get(j * k + p);
          c[i * m + j] = Math.max(total + j, 0);
        }
      }
    },
    calls: () =>
      SHAPES.map(([n, m, k]) => [
        type.from(wholeFloats(n * k)),
        type.from(wholeFloats(m * k)),
        floatOutput(n * m),
        n,
        m,
        k,
      ]),
    options,
  });

const ROWS = [
  [5, 2048],
  [9, 301],
] as const;

export const scheduledLoops = [
  productOf(Float32Array, Float32Array),
  productOf(Float64Array, Float64Array),
  productOf(Int8Array, Int32Array),
  narrowProductOf(HalfArray),
  narrowProductOf(BFloat16Array),
  agrees({
    name: 'a min-plus product that accumulates in its output',
    kernel: (a: Int32Array, paths: Int32Array, n: number) => {
      for (let i = 0; i < n; i++)
        for (let k = 0; k < n; k++)
          for (let j = 0; j < n; j++) paths[i * n + j] = Math.min(paths[i * n + j], a[i * n + k] + a[k * n + j]);
    },
    calls: () => [[ints(37 * 37), ints(37 * 37), 37]],
    options,
  }),
  agrees({
    name: 'a softmax of each row',
    kernel: (x: Float32Array, out: Float32Array, rows: number, columns: number) => {
      for (let i = 0; i < rows; i++) {
        let [largest, total] = [-Infinity, 0];
        for (let j = 0; j < columns; j++) largest = Math.max(largest, x[i * columns + j]);
        for (let j = 0; j < columns; j++) total += out[i * columns + j] = Math.exp(x[i * columns + j] - largest);
        for (let j = 0; j < columns; j++) out[i * columns + j] /= total;
      }
    },
    calls: () => ROWS.map(([n, m]) => [fractions(Float32Array, n * m, -9, 9), floatOutput(n * m), n, m]),
    tolerance: () => within(1e-6),
    options,
  }),
  agrees({
    name: "attention's scores in an array of each row's own",
    kernel: (q: Int32Array, out: Int32Array, n: number) => {
      for (let i = 0; i < 7; i++) {
        const scores = new Int32Array(n);
        for (let j = i & 1; j < n; j++) scores[j] = q[i] * q[j];
        let total = scores[n - 1];
        for (let j = 0; j < n; j++) total += scores[j];
        for (let j = 0; j < n; j++) out[i * n + j] = scores[n - 1 - j] - total;
      }
    },
    calls: () => [512, 301].map((n) => [ints(n), intOutput(7 * n), n]),
    options,
  }),
  agrees({
    name: 'a flat loop over an image, with windows cut short at its edges',
    kernel: (image: Int32Array, out: Int32Array, width: number, height: number) => {
      for (let at = 0; at < out.length; at++) {
        const [y, x] = [Math.floor(at / width), at % width];
        let total = 0;
        for (let v = Math.max(y - 1, 0); v <= Math.min(y + 1, height - 1); v++)
          for (let u = Math.max(x - 2, 0); u < Math.min(x + 3, width); u++) total += image[v * width + u];
        out[at] = total;
      }
    },
    calls: () => [0, 5].map((missing) => [ints(36 * 21), intOutput(36 * 21 - missing), 36, 21]),
    options,
  }),
  agrees({
    name: 'prefix sums that read their own output, and wrap',
    kernel: (sums: Int32Array, fractional: Float32Array) => {
      for (let i = 1; i < sums.length; i++) sums[i] += sums[i - 1];
      for (let i = fractional.length - 2; i >= 0; i--) fractional[i] = fractional[i + 1] + (i & 3) / 2;
    },
    calls: () => [[anyInts(5003), wholeFloats(3001)]],
    parallel: [true, true],
  }),
  agrees({
    name: "each column's sum, and the first place of its maximum",
    kernel: (x: Int32Array, out: Int32Array, columns: number, rows: number) => {
      for (let j = 0; j < columns; j++) {
        let [total, best] = [0, 0];
        let most = -100;
        for (let i = 0; i < rows; i++) {
          total += x[i * columns + j];
          if (x[i * columns + j] > most) [most, best] = [x[i * columns + j], i];
        }
        [out[2 * j], out[2 * j + 1]] = [total, best];
      }
    },
    calls: () => [[ints(45 * 301), intOutput(90), 45, 301]],
    options,
  }),
  agrees({
    name: 'a convolution with a clamped border, and a transposition',
    kernel: (image: Float32Array, blurred: Float32Array, turned: Float32Array, width: number, height: number) => {
      const clamp = (at: number, size: number): number => Math.min(Math.max(at, 0), size - 1);
      for (let y = 0; y < height; y++) {
        for (let x = 0; x < width; x++) {
          let total = 0;
          for (let v = -1; v <= 1; v++)
            for (let u = -1; u <= 1; u++) total += (u + 2) * image[clamp(y + v, height) * width + clamp(x + u, width)];
          blurred[y * width + x] = total;
        }
      }
      for (let y = 0; y < height; y++) for (let x = 0; x < width; x++) turned[x * height + y] = blurred[y * width + x];
    },
    calls: () => [[wholeFloats(68 * 37), floatOutput(68 * 37), floatOutput(68 * 37), 68, 37]],
    options,
  }),
  agrees({
    name: 'a triangular search among sums of bigints',
    kernel: (x: BigInt64Array, found: Int32Array) => {
      for (let a = 0; a < x.length; a++) {
        let last = -1;
        for (let b = a; b < x.length; b++)
          for (let c = b; c < x.length; c++) if (x[b] + x[c] - x[a] === x[0]) last = b * 100 + c;
        found[a] = last;
      }
    },
    calls: () => [[BigInt64Array.from(ints(41, -9, 9), (value) => BigInt(value) << 59n), intOutput(41)]],
    options,
  }),
  faults({
    name: 'a bigint that overflows midway through a loop that only reads',
    kernel: (x: BigInt64Array, counts: Int32Array) => {
      for (let a = 0; a < counts.length; a++) {
        let count = 0;
        for (let b = a; b < x.length; b++) if (x[b] * x[a] > 5n) count++;
        counts[a] = count;
      }
    },
    calls: () => [
      [
        new BigInt64Array(40)
          .fill(2n)
          .with(21, 2n ** 40n)
          .with(3, 2n ** 30n),
        intOutput(8),
      ],
    ],
    code: 'OVERFLOW',
  }),
];
