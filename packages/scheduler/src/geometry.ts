/** The size of a launch's groups and grid, chosen for each launch from its counts and the kernel's occupancy. */
import type { Target, Triple } from '@squall/core';
import { cutIntoGroups, type Cuts } from './cpu/cuts.js';

export interface Geometry {
  readonly groupCount: Triple;
  readonly groupSize: Triple;
}

/** What the driver says of a compiled kernel. */
export interface Occupancy {
  readonly maxGroupSize: number;
  residentGroups(groupSize: number): number;
}

/** How a `parallel` op's iterations are shared out. */
export interface Spread {
  readonly style: 'chunks' | 'strided';
  /** For a CPU with a vector unit. */
  readonly cuts?: Cuts;
  /** For groups of `maxGroupSize` threads that each take a tile: its size along each dimension, or along all as one. */
  readonly tile?: readonly number[];
  /** How many iterations a thread takes at a time. */
  readonly lanes: number;
  readonly reduces: boolean;
  /** How many private bins each group has to clear and merge. */
  readonly bins: number;
  /** Whether a thread has loops of its own, so that rows of threads probably read the same data. */
  readonly reuses: boolean;
  readonly maxGroupSize: number;
}

export const ONE_THREAD: Geometry = { groupCount: [1, 1, 1], groupSize: [1, 1, 1] };

/** Lets a core that finishes early take another. */
const CHUNKS_PER_CORE = 8;
/** With fewer, merging a group's bins would take a good part of the atomics that they save. */
const ITERATIONS_A_BIN = 4;
const SMALLEST_GROUP = 32;
/** Counters are unsigned, with counts below 2^31, so a stride of up to this cannot wrap them. */
const LARGEST_STRIDE = 2 ** 31;

const powerOfTwoAbove = (x: number): number => 2 ** Math.ceil(Math.log2(Math.max(x, 1)));
export const powerOfTwoBelow = (x: number): number => 2 ** Math.floor(Math.log2(x));
const product = (values: readonly number[]): number => values.reduce((a, b) => a * b, 1);
const triple = (at: (axis: number) => number): Triple => [at(0), at(1), at(2)];

/** The largest size that keeps the most threads resident. */
export function bestGroupSize(kernel: Occupancy, limit: number, smallest: number): number {
  let best = powerOfTwoBelow(Math.min(limit, kernel.maxGroupSize));
  for (let size = best / 2; size >= smallest; size /= 2) {
    if (size * kernel.residentGroups(size) > best * kernel.residentGroups(best)) best = size;
  }
  return best;
}

/** Divides a group's threads among the axes, giving none more than it has work for while another could use them. */
export function shapeGroup(size: number, work: Triple, widest: number, { maxGroupShape }: Target): Triple {
  const limit = (axis: number): number => Math.min(powerOfTwoAbove(work[axis]), powerOfTwoBelow(maxGroupShape[axis]));
  const x = Math.min(size, widest, limit(0));
  const y = Math.min(size / x, limit(1));
  const z = Math.min(size / x / y, limit(2));
  return [Math.min(size / y / z, powerOfTwoBelow(maxGroupShape[0])), y, z];
}

/** `bestSize` is from `bestGroupSize`. `cycles` is the value of the lane plan's `work`, if there is one. */
export function geometryOf(
  spread: Spread,
  counts: readonly number[],
  kernel: Occupancy,
  bestSize: number,
  target: Target,
  cycles = Infinity,
): Geometry {
  if (spread.cuts)
    return { ...ONE_THREAD, groupCount: cutIntoGroups(spread.cuts, counts, cycles, spread.bins, target) };
  if (spread.style === 'chunks') {
    const rows = product(counts.slice(0, Math.max(counts.length - 1, 1)));
    return { ...ONE_THREAD, groupCount: [Math.max(1, Math.min(rows, target.computeUnits * CHUNKS_PER_CORE)), 1, 1] };
  }
  // Each group leaves partial totals, so a reduction or histogram takes no more groups than can run at once.
  const resident = (size: number): number =>
    spread.reduces || spread.bins > 0 ? target.computeUnits * kernel.residentGroups(size) : Infinity;
  if (spread.tile) {
    const { tile, maxGroupSize } = spread;
    const extent = tile.length === 1 ? [product(counts)] : counts;
    const tiles = product(extent.map((count, axis) => Math.ceil(count / tile[axis])));
    const groups = Math.max(1, Math.min(tiles, target.maxGroupCount[0], resident(maxGroupSize)));
    return { groupCount: [groups, 1, 1], groupSize: [maxGroupSize, 1, 1] };
  }
  const work = triple((axis) =>
    Math.max(1, [Math.ceil(counts.at(-1)! / spread.lanes), counts.at(-2) ?? 1, product(counts.slice(0, -2))][axis]),
  );
  const smallest = Math.min(bestSize, Math.max(SMALLEST_GROUP, target.subgroupSize));
  // With little work, smaller groups reach more compute units.
  const size = Math.min(bestSize, Math.max(smallest, powerOfTwoAbove(product(work) / target.computeUnits / 2)));
  const groupSize = shapeGroup(size, work, spread.reuses ? SMALLEST_GROUP : size, target);
  let budget = resident(size);
  if (!spread.reuses) budget = Math.min(budget, product(counts) / (ITERATIONS_A_BIN * spread.bins) || 1);
  const groupCount = triple((axis) => {
    const wanted = Math.ceil(work[axis] / groupSize[axis]);
    const count = Math.min(
      wanted,
      target.maxGroupCount[axis],
      LARGEST_STRIDE / groupSize[axis],
      Math.max(1, Math.floor(budget)),
    );
    budget /= count;
    return count;
  });
  return { groupCount, groupSize };
}
