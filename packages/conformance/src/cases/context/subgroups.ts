import { KernelContext, WorkerGrid1D, WorkerGrid2D } from '@squall/api';
import { agrees } from '../../harness/agrees.js';
import { faults } from '../../harness/failures.js';
import { anyInts, floatOutput, intOutput, ints, wholeFloats } from '../../harness/samples.js';

const LANES = 32;
const ITEMS = 128;

const range = (length: number): number[] => Array.from({ length }, (_, at) => at);
const sum = (terms: readonly number[]): number => terms.reduce((a, b) => a + b, 0);
/** The work-items of the subgroup that has this one. */
const peersOf = (item: number): number[] => range(LANES).map((lane) => item - (item % LANES) + lane);
const maskOf = (items: readonly number[]): number => sum(items.map((item) => 2 ** (item % LANES)));

export const subgroups = [
  agrees({
    name: 'reductions, scans, shuffles and ballots, in a group of two dimensions',
    kernel: (ctx: KernelContext, a: Int32Array, x: Float32Array, wholes: Int32Array, floats: Float32Array) => {
      const item = 2 * ctx.subgroupSize * ctx.groupIdy + ctx.subgroupSize * ctx.subgroupId + ctx.laneId;
      const small = a[item] >> 20;
      const ofWholes = [
        // The sum is past 32 bits.
        ctx.subgroupAdd(a[item]) % 1009,
        ctx.subgroupMin(a[item]),
        ctx.subgroupMax(a[item] >>> 0),
        ctx.subgroupExclusiveScan(small),
        ctx.subgroupShuffle(a[item], small),
        ctx.subgroupBallot(small > 0) + ctx.subgroupCount,
      ];
      const ofFloats = [
        ctx.subgroupAdd(x[item]),
        ctx.subgroupMax(x[item]),
        ctx.subgroupScan(x[item]),
        ctx.subgroupBroadcast(x[item], 7),
      ];
      wholes.set(ofWholes, 6 * item);
      floats.set(ofFloats, 4 * item);
    },
    grid: () => new WorkerGrid2D(16, ITEMS / 16).setLocalWork(16, 4),
    reference: (_ctx, a, x, wholes, floats) =>
      a.forEach((own, item) => {
        const peers = peersOf(item);
        const [numbers, fractions] = [a, x].map((array) => peers.map((peer) => array[peer]));
        const [lane, small] = [item % LANES, numbers.map((number) => number >> 20)];
        const extremes = [Math.min(...numbers), Math.max(...numbers.map((number) => number >>> 0))];
        const positive = maskOf(peers.filter((_, at) => small[at] > 0));
        wholes.set(
          [sum(numbers) % 1009, ...extremes, sum(small.slice(0, lane)), numbers[(own >> 20) & 31], positive + 2],
          6 * item,
        );
        floats.set([sum(fractions), Math.max(...fractions), sum(fractions.slice(0, lane + 1)), fractions[7]], 4 * item);
      }),
    calls: () => [
      [
        new KernelContext(),
        anyInts(ITEMS),
        wholeFloats(ITEMS).fill(NaN, 40, 41),
        intOutput(6 * ITEMS),
        floatOutput(4 * ITEMS),
      ],
    ],
  }),
  agrees({
    name: 'only the active lanes count, after a return, in a branch and in a loop',
    kernel: (ctx: KernelContext, a: Int32Array, out: Int32Array) => {
      const item = ctx.globalIdx;
      if (item >= a.length) return;
      let total = a[item] % 2 === 0 ? ctx.subgroupBroadcast(item) : ctx.subgroupShuffle(item, ctx.laneId + 1);
      for (let round = 0; round < a[item]; round++) total += ctx.subgroupScan(a[item]);
      out[item] = total ^ ctx.subgroupBallot(true);
    },
    grid: (_ctx, a) => new WorkerGrid1D(a.length).setLocalWork(2 * LANES),
    reference: (_ctx, a, out) =>
      a.forEach((own, item) => {
        const present = peersOf(item).filter((peer) => peer < a.length);
        const alike = present.filter((peer) => a[peer] % 2 === own % 2);
        const next = peersOf(item)[(item + 1) % LANES];
        const scans = range(own).map((round) =>
          sum(present.map((peer) => (peer <= item && round < a[peer] ? a[peer] : 0))),
        );
        out[item] = ((own % 2 === 0 ? alike[0] : alike.includes(next) ? next : item) + sum(scans)) ^ maskOf(present);
      }),
    sizes: [70, 100],
    args: (n) => [new KernelContext(), ints(n, 0, 5), intOutput(n)],
  }),
  faults({
    name: 'a fault beside a subgroup op strands neither the subgroup nor the group',
    kernel: (ctx: KernelContext, indices: Int32Array, prices: Int32Array) => {
      for (let round = 0; round < 3; round++) {
        const least = ctx.subgroupMin(prices[indices[ctx.globalIdx] + round]);
        ctx.localBarrier();
        indices[ctx.globalIdx] += Number(least > 100);
      }
    },
    options: { grid: new WorkerGrid1D(ITEMS).setLocalWork(2 * LANES) },
    calls: () => [10, 9].map((index) => [new KernelContext(), new Int32Array(ITEMS).fill(index, 70, 71), ints(10)]),
    code: 'OUT_OF_BOUNDS',
    mentions: [/prices/],
  }),
];
