// Histograms, whose groups each fill bins of their own. Node is the oracle.
import { createJsBackend, H100_TARGET } from '@squall/runtime';
import { describe, expect, it } from 'vitest';
import { accelerate, parallel, registerBackend } from '../src/index.js';
import { simdDevices } from './support/cpu-devices.js';

registerBackend(createJsBackend({ name: 'gpu-like', target: { ...H100_TARGET, computeUnits: 2 } }));
registerBackend(createJsBackend({ name: 'narrow-atomics', target: { ...H100_TARGET, wideLocalAtomics: false } }));
const DEVICES = ['gpu-like', ...simdDevices()];

const N = 40_003;
const keys = (bins, length = N) =>
  Int32Array.from({ length }, (_, i) => (i % 50 < 9 ? bins - 1 : (Math.imul(i + 1, 2654435761) >>> 8) % bins));
// Eighths, whose sums are exact in any order.
const weights = (Type) => Type.from(keys(201), (key) => (key - 100) / 8);

function count(values, bins) {
  for (let i = 0; i < values.length; i++) bins[values[i]]++;
}

/** Each has a kernel, and a function that makes its arguments. */
const CASES = {
  'counts of bytes, added to those that are there': [
    count,
    () => [Uint8Array.from(keys(256)), new Int32Array(256).fill(2 ** 31 - 5)],
  ],
  'counts that wrap in narrow elements': [count, () => [keys(7), new Int8Array(7)]],
  'more bins, in a view': [count, () => [keys(3001), new Uint32Array(3010).subarray(5, 3006)]],
  'sums of floats, beside a reduction': [
    (at, w, sums) => {
      let positive = 0;
      for (let i = 0; i < at.length; i++) {
        if (w[i] > 0) positive++;
        if (at[i] !== 3) sums[at[i]] -= w[i];
      }
      return positive;
    },
    () => [keys(30), weights(Float32Array), new Float32Array(30).fill(-0)],
  ],
  'extremes, with NaN and bins that nothing reaches': [
    (at, w, low, high) => {
      for (let i = 0; i < at.length; i++) {
        low[at[i]] = Math.min(low[at[i]], w[i]);
        if (at[i] - i > high[at[i]]) high[at[i]] = at[i] - i;
      }
    },
    () => [keys(9), weights(Float32Array).with(77, NaN), new Float32Array(12).fill(5), new Int32Array(12).fill(-1e6)],
  ],
  'bits and products': [
    (at, any, all, odd, product) => {
      for (let i = 0; i < at.length; i++) {
        any[at[i]] |= i & 0x1111;
        all[at[i]] &= i | 0xf0;
        odd[at[i]] ^= i;
        product[at[i]] *= (i & 6) | 1;
      }
    },
    () => [keys(99), ...[Int32Array, Uint16Array, Uint32Array, Int32Array].map((Type) => new Type(99).fill(-3))],
  ],
  'three channels in one buffer, from rows of an image': [
    (pixels, red, green, blue) => {
      for (const y of parallel(101)) {
        for (const x of parallel(99)) {
          const pixel = pixels[99 * y + x];
          red[pixel & 15]++;
          green[(pixel >> 4) & 15]++;
          blue[pixel >> 8]++;
        }
      }
    },
    (all = new Int32Array(48)) => [keys(4096), all, all.subarray(16), all.subarray(32)],
  ],
  "the author's atomics, in an inner loop, at an index that is worth computing in lanes": [
    (at, bins) => {
      for (const i of parallel(at.length >> 3)) {
        for (let k = 0; k < (at[i] & 7); k++) Atomics.add(bins, Math.floor(Math.sqrt(at[i] * k) / 3.7) & 3, k);
      }
    },
    () => [keys(1000), new Int32Array(4)],
  ],
};

const scheduleOf = (kernel, args, device) => accelerate(kernel, { device }).explain(...args).launches[0].schedule;

function agrees(kernel, makeArgs, device) {
  const [actual, expected] = [makeArgs(), makeArgs()];
  expect(accelerate(kernel, { device }).sync(...actual)).toBe(kernel(...expected));
  expect(actual.filter(({ length }) => length < N)).toEqual(expected.filter(({ length }) => length < N));
}

describe.for(DEVICES)('on %s', (device) => {
  it.for(Object.entries(CASES))('gathers %s', ([, [kernel, makeArgs]]) => {
    expect(scheduleOf(kernel, makeArgs(), device)).toContain('bins for each group');
    agrees(kernel, makeArgs, device);
  });

  it('gathers 64-bit elements, unless a GPU lacks the atomics', () => {
    const sum = (at, w, sums, totals) => {
      for (let i = 0; i < at.length; i++) {
        sums[at[i]] += w[i];
        totals[at[i]] += BigInt(i) << 40n;
      }
    };
    const makeArgs = () => [keys(9), weights(Float64Array), new Float64Array(9), new BigInt64Array(9)];
    const hasBins = (name) => scheduleOf(sum, makeArgs(), name).includes('bins for each group');
    expect([device, 'narrow-atomics'].map(hasBins)).toEqual([true, false]);
    agrees(sum, makeArgs, device);
  });

  it('stays right as the bins and the values grow and shrink', () => {
    const fast = accelerate(count, { device });
    for (const [bins, length] of [
      [5, 0],
      [256, 1],
      [257, 9000],
      [50_000, 700],
      [3, N],
    ]) {
      const [values, actual, expected] = [keys(bins, length), new Int32Array(bins), new Int32Array(bins)];
      fast.sync(values, actual);
      count(values, expected);
      expect(actual.every((each, at) => each === expected[at])).toBe(true);
    }
  });

  it('reports a key that has no bin', () => {
    const fast = accelerate(count, { device });
    expect(() => fast.sync(keys(9).with(N - 2, 9), new Int32Array(9))).toThrow(/9.*bins|bins.*9/);
  });
});

it('leaves alone bins that outnumber their updates, and those that the loop looks at', () => {
  const rank = (at, next, places) => {
    for (const i of parallel(at.length)) places[i] = Atomics.add(next, at[i], 1);
  };
  expect(scheduleOf(count, [keys(4000, 100), new Int32Array(4000)], 'simd')).not.toContain('bins');
  expect(scheduleOf(rank, [keys(9), new Int32Array(9), keys(9)], 'simd')).not.toContain('bins');
});
