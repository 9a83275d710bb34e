import { accelerate, KernelContext, parallel, WorkerGrid1D } from '@squall/api';
import { describe, expect, it } from 'vitest';
import { runAgainstNode } from './support/against-node.js';

function largestCount(a: Int32Array, bins: number): void {
  for (const i of parallel(a.length)) {
    const counts = new Int32Array(bins);
    for (let k = 0; k < 50; k++) counts[(a[i] * k) % bins]++;
    a[i] = counts.reduce((most, count) => Math.max(most, count));
  }
}

describe('an array that each iteration makes', () => {
  const fast = accelerate(largestCount, { device: 'js' });

  it.each([12, 100_000])('may have a length, %d, that is known only at the launch', (bins) => {
    const [actual, expected] = [Int32Array.of(1, 6, 12), Int32Array.of(1, 6, 12)];
    fast.sync(actual, bins);
    largestCount(expected, bins);
    expect(actual).toEqual(expected);
  });

  it('may be made anew in each round of an inner loop, from the one before', () => {
    function mix(a: Int32Array): void {
      for (const i of parallel(a.length)) {
        const first = Int32Array.of(a[i], 1, 2);
        let state = first;
        for (let round = 0; round < i; round++) {
          state[0]++;
          state = state.map((x, at) => x + state[(at + 1) % 3]);
        }
        a[i] = state[2] + first[0];
      }
    }
    const { profile } = runAgainstNode(mix, () => [Int32Array.of(1, 6, 12, 5)], { device: 'js' });
    expect(profile.launches).toBe(1);
  });

  it('is not overwritten while an older one is still held', () => {
    function fibonacci(n: number): Int32Array {
      let [before, last] = [Int32Array.of(0, 2), Int32Array.of(1, 1)];
      for (let i = 0; i < n; i++) [before, last] = [last, last.map((x, at) => x + before[at])];
      return before;
    }
    runAgainstNode(fibonacci, () => [9], { device: 'js' });
  });
});

it("a work-item's arrays are refused past the limit, with the sizes", () => {
  function kernel(ctx: KernelContext, a: Int32Array): void {
    const table = new Int32Array(100_000);
    table[a[0]] = 1;
    a[ctx.globalIdx] = table[a[1]];
  }
  const fast = accelerate(kernel, { device: 'js', grid: new WorkerGrid1D(2) });
  expect(() => fast.sync(new KernelContext(), Int32Array.of(1, 2))).toThrow(/400000 bytes, and the limit is 32768/);
});
