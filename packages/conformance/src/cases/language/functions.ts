import { parallel } from '@squall/api';
import { agrees } from '../../harness/agrees.js';
import { floatOutput, intOutput, ints, wholeFloats } from '../../harness/samples.js';
import * as geometry from './geometry.js';
import { gcd, GRID_PITCH, Raster, snapToGrid } from './geometry.js';

function lowerBound(sorted: Int32Array, wanted: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] === wanted) return middle;
    if (sorted[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return ~low;
}

function scaleAll(a: Int32Array, factor: number): void {
  for (const i of parallel(a.length)) a[i] *= factor;
}

const square = (x: number): number => x * x;
const compose = (f: (x: number) => number, g: (x: number) => number) => (x: number) => f(g(x));
const { abs: magnitude } = Math;
const everyIndex = parallel;

const meter = {
  offset: 12,
  read(scale: number, x: number): number {
    return scale * x + this.offset;
  },
};
const readTripled = meter.read.bind(meter, 3);

export const functions = [
  agrees({
    name: 'helpers and constants of another module, and intrinsics under other names',
    kernel: (a: Int32Array) => {
      for (const i of everyIndex(a.length))
        a[i] = snapToGrid(a[i]) + geometry.snapToGrid(i) * magnitude(a[i] - GRID_PITCH);
    },
    args: (n) => [ints(n)],
    parallel: [true],
  }),
  agrees({
    name: 'a helper that returns from inside its loop',
    kernel: (wanted: Int32Array, sorted: Int32Array, out: Int32Array) => {
      for (const i of parallel(wanted.length)) out[i] = lowerBound(sorted, wanted[i]);
    },
    args: (n) => [ints(n), ints(n % 100).sort(), intOutput(n)],
  }),
  agrees({
    name: 'a helper that holds the parallel loop',
    kernel: (a: Int32Array, b: Int32Array) => {
      scaleAll(a, 2);
      scaleAll(b, a.length);
      scaleAll(a, -3);
    },
    args: (n) => [ints(n), ints(n + 2)],
    parallel: [true],
  }),
  agrees({
    name: 'one helper on whole numbers and on fractions',
    kernel: (a: Int32Array, x: Float32Array, out: Float32Array) => {
      for (const i of parallel(a.length)) {
        a[i] = square(a[i]) % 10007;
        out[i] = square(x[i] / 4);
      }
    },
    args: (n) => [ints(n, 40_000, 90_000), wholeFloats(n), floatOutput(n)],
  }),
  agrees({
    name: 'inner closures that are hoisted and that assign to their captures',
    kernel: (a: Int32Array) => {
      for (const i of parallel(a.length)) {
        let state = a[i];
        const counter = (step: number) => {
          let count = 0;
          return () => (count += step);
        };
        const [byTwo, byIndex] = [counter(2), counter(i)];
        if (state > 0) advance(byTwo());
        for (let k = 0; k < 3; k++) advance(byIndex() + byTwo());
        a[i] = state;

        function advance(by: number): void {
          state = state * 2 + by;
        }
      }
    },
    args: (n) => [ints(n)],
  }),
  agrees({
    name: 'functions as arguments',
    kernel: (a: Int32Array, transform: (x: number) => number) => {
      for (const i of parallel(a.length)) a[i] = compose(transform, (x) => x + i)(a[i]);
    },
    calls: () => [
      [ints(257), square],
      [ints(257), compose(Math.abs, snapToGrid)],
    ],
  }),
  agrees({
    name: 'methods and bound functions',
    kernel: (a: Int32Array) => {
      for (const i of parallel(a.length)) a[i] = meter.read(i, a[i]) - readTripled(a[i]);
    },
    args: (n) => [ints(n)],
  }),
  agrees({
    name: 'the methods and getters of an argument',
    kernel: (source: Raster, flipped: Raster) => {
      for (const y of parallel(source.height)) {
        for (const x of parallel(source.width)) flipped.put(x, source.height - 1 - y, source.at(x, y));
      }
    },
    args: (n) => [new Raster(7, ints(7 * n)), new Raster(7, intOutput(7 * n))],
  }),
  agrees({
    name: 'a key that varies finds inherited getters and fields',
    kernel: (a: Int32Array, given: Record<number, number>) => {
      class Pair {
        [key: number]: number;
        constructor(readonly first: number) {}

        get 0(): number {
          return this.first;
        }

        get 1(): number {
          return -this.first;
        }
      }
      for (const i of parallel(a.length)) a[i] = (new Pair(a[i])[i % 3] ?? 5) + (given[i & 3] ?? 1000);
    },
    args: (n) => [ints(n), Object.assign(Object.create({ 0: 10, 1: 20 }), { 1: 30, 2: 40 })],
  }),
  agrees({
    name: 'tail recursion',
    kernel: (a: Int32Array, b: Int32Array) => {
      for (const i of parallel(a.length)) a[i] = gcd(a[i], b[i]);
    },
    args: (n) => [ints(n, -5000, 5000), ints(n, -60, 60)],
  }),
];
