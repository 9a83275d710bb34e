import assert from 'node:assert/strict';
import { accelerate, atomicAdd, atomicMax, atomicMin, KernelContext, parallel, WorkerGrid1D } from '@squall/api';
import { agrees } from '../../harness/agrees.js';
import { scenario } from '../../harness/case.js';
import { anyInts, intOutput, ints, marked, NONEMPTY_SIZES, wholeFloats, wholes } from '../../harness/samples.js';

type Words = Int32Array | Uint32Array;

/** What a work-item does to seven cells. The results are the same in any order. */
function updateCells(cells: Int8Array | Uint16Array, x: number): void {
  Atomics.add(cells, 0, x);
  Atomics.and(cells, 1, x | 0x0d);
  Atomics.or(cells, 2, x & 0x1210);
  Atomics.xor(cells, 3, x);
  Atomics.compareExchange(cells, 4, 77, -3);
  Atomics.store(cells, 5, -2);
  atomicMin(cells, 6, x);
}

function updateFloats(cells: Float32Array, x: number): void {
  atomicAdd(cells, 0, x / 4);
  atomicMin(cells, 1, x);
  atomicMax(cells, 2, x === 5 ? NaN : x);
}

export const atomics = [
  agrees({
    name: 'Atomics update contended cells',
    kernel: (a: Int32Array, cells: Int32Array) => {
      for (const i of parallel(a.length)) {
        Atomics.add(cells, 0, a[i]);
        Atomics.sub(cells, 1, a[i]);
        Atomics.and(cells, 2, a[i] | 0x0f);
        Atomics.or(cells, 3, a[i] & 0xf0f0);
        Atomics.xor(cells, 4, a[i]);
      }
    },
    args: (n) => [anyInts(n), intOutput(5)],
  }),
  agrees({
    name: 'Atomics return the old value, signed or unsigned',
    kernel: (cells: Words, out: Int32Array) => {
      for (const i of parallel(cells.length)) {
        let at = 6 * i;
        out[at++] = Atomics.add(cells, i, 2 ** 31) % 1009;
        out[at++] = Atomics.compareExchange(cells, i, cells[i] + (i & 1), -5) % 1009;
        out[at++] = Atomics.load(cells, i) % 1009;
        out[at++] = Atomics.exchange(cells, i, i) % 1009;
        out[at++] = Atomics.sub(cells, i, 500) % 1009;
        out[at] = Atomics.store(cells, i, -i) % 1009;
      }
    },
    calls: () => [
      [anyInts(257), intOutput(6 * 257)],
      [Uint32Array.from(anyInts(257)), intOutput(6 * 257)],
    ],
  }),
  agrees({
    name: 'Atomics on 8, 16 and 64 bits',
    kernel: (keys: Int32Array, bytes: Uint8Array, shorts: Int16Array, longs: BigInt64Array) => {
      for (const i of parallel(keys.length)) {
        Atomics.add(bytes, keys[i], 7);
        Atomics.sub(shorts, keys[i], 999);
        Atomics.add(longs, keys[i], BigInt(i) << 31n);
      }
    },
    args: (n) => [ints(n, 0, 4), marked(Uint8Array, 5), marked(Int16Array, 5), new BigInt64Array(5)],
  }),
  agrees({
    name: 'a compareExchange loop',
    kernel: (a: Int32Array, peak: Int32Array) => {
      for (const i of parallel(a.length)) {
        let seen = Atomics.load(peak, 0);
        while (a[i] > seen) {
          const found = Atomics.compareExchange(peak, 0, seen, a[i]);
          if (found === seen) break;
          seen = found;
        }
      }
    },
    args: (n) => [anyInts(n), intOutput(1)],
  }),
  agrees({
    name: 'Atomics in a local array',
    kernel: (ctx: KernelContext, keys: Uint8Array, bins: Int32Array) => {
      const local = ctx.localArray(Int32Array, 16);
      if (ctx.localIdx < 16) local[ctx.localIdx] = 0;
      ctx.localBarrier();
      if (ctx.globalIdx < keys.length) Atomics.add(local, keys[ctx.globalIdx], 1);
      ctx.localBarrier();
      if (ctx.localIdx < 16) Atomics.add(bins, ctx.localIdx, local[ctx.localIdx]);
    },
    grid: (_ctx, keys) => new WorkerGrid1D(keys.length).setLocalWork(64),
    reference: (_ctx, keys, bins) => keys.forEach((key) => bins[key]++),
    sizes: NONEMPTY_SIZES,
    args: (n) => [new KernelContext(), wholes(Uint8Array, n, 0, 15), intOutput(16)],
  }),
  agrees({
    name: 'atomics on bytes, halves and floats, local and global',
    kernel: (
      ctx: KernelContext,
      x: Float32Array,
      bytes: Int8Array,
      shorts: Uint16Array,
      floats: Float32Array,
      sums: Float32Array,
    ) => {
      const item = ctx.localIdx;
      const locals = [
        ctx.localArray(Int8Array, 7),
        ctx.localArray(Uint16Array, 7),
        ctx.localArray(Float32Array, 7),
      ] as const;
      if (item < 7) locals.forEach((local) => (local[item] = 77));
      ctx.localBarrier();
      updateCells(locals[0], 99 * x[item]);
      updateCells(locals[1], 99 * x[item]);
      updateFloats(locals[2], x[item]);
      updateFloats(sums, x[item]);
      ctx.localBarrier();
      if (item < 7) [bytes, shorts, floats].forEach((out, at) => (out[item] = locals[at][item]));
    },
    grid: () => new WorkerGrid1D(64).setLocalWork(64),
    reference: (_ctx, x, bytes, shorts, floats, sums) => {
      for (const cells of [bytes, shorts]) x.forEach((each) => updateCells(cells, 99 * each));
      for (const cells of [floats, sums]) x.forEach((each) => updateFloats(cells, each));
    },
    calls: () =>
      [5, 6].map((odd) => {
        const outputs = [
          marked(Int8Array, 7),
          marked(Uint16Array, 7),
          marked(Float32Array, 7),
          marked(Float32Array, 3),
        ] as const;
        return [new KernelContext(), wholeFloats(64, -99, 4).fill(odd, 9, 10), ...outputs];
      }),
  }),
  scenario('Atomics.add hands out each ticket once', async (device) => {
    const takeTicket = (ctx: KernelContext, next: Int32Array, holders: Int32Array) => {
      holders[Atomics.add(next, 0, 1)] = ctx.globalIdx;
    };
    const [next, holders] = [new Int32Array(1), new Int32Array(1024)];
    await accelerate(takeTicket, { device, grid: new WorkerGrid1D(1024).setLocalWork(64) })(
      new KernelContext(),
      next,
      holders,
    );
    assert.equal(next[0], 1024);
    assert.deepEqual(
      holders.toSorted(),
      holders.map((_, i) => i),
    );
  }),
];
