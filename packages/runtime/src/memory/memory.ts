import type { TypedArray } from '@squall/core';
import { appendTo } from '@squall/ir';
import type { Stream } from '../execute/stream.js';
import type { Work } from '../execute/work.js';
import { Allocation, changedArray } from './allocation.js';
import { storeOf } from './device-store.js';
import { intersect, spanning, union, type Spans } from './spans.js';
import { Budget } from './supply.js';

export const bytesOf = ({ byteOffset, byteLength }: TypedArray): Spans => spanning(byteOffset, byteOffset + byteLength);

/** Throws if one is detached, and gives a check that none has shrunk since. An empty array would pass for finished work. */
export function watchLengths(arrays: readonly TypedArray[]): () => void {
  const lengths = arrays.map((array) => (array.at(0), array.length));
  return () => {
    if (arrays.some(({ length }, at) => length < lengths[at])) throw changedArray();
  };
}

/** Arrays and allocations that overlap, directly or through others. */
interface Cluster {
  start: number;
  end: number;
  readonly arrays: TypedArray[];
  readonly allocations: Allocation[];
}

function clustersOf(arrays: readonly TypedArray[], allocations: readonly Allocation[]): Cluster[] {
  const singles: Cluster[] = [
    ...arrays.map((array) => ({
      start: array.byteOffset,
      end: array.byteOffset + array.byteLength,
      arrays: [array],
      allocations: [],
    })),
    ...allocations.map((each) => ({ start: each.start, end: each.end, arrays: [], allocations: [each] })),
  ];
  const clusters: Cluster[] = [];
  for (const single of singles.sort((a, b) => a.start - b.start)) {
    const last = clusters.at(-1);
    if (!last || single.start >= last.end) {
      clusters.push(single);
      continue;
    }
    last.end = Math.max(last.end, single.end);
    last.arrays.push(...single.arrays);
    last.allocations.push(...single.allocations);
  }
  return clusters;
}

/** The widest element. */
const WIDEST = 8;

/**
 * The allocations of one call or plan. Arrays that overlap share one, so that a kernel sees them overlap; any other array
 * starts its own, and so is aligned for vector accesses.
 */
export class Memory {
  readonly budget = new Budget();
  private readonly byBuffer = new Map<ArrayBufferLike, Allocation[]>();
  /** Stands for every empty array. */
  private readonly nothing = new Allocation(new ArrayBuffer(0), 0, 0, { supply: this.budget });

  /** The array must have been adopted. */
  allocationOf(array: TypedArray): Allocation {
    const allocation = this.find(array);
    if (!allocation) throw changedArray();
    return allocation;
  }

  find(array: TypedArray): Allocation | undefined {
    if (array.byteLength === 0) return this.nothing;
    const store = storeOf(array);
    if (store) return store.allocation;
    return this.byBuffer
      .get(array.buffer)
      ?.find(({ start, end }) => start <= array.byteOffset && array.byteOffset + array.byteLength <= end);
  }

  within(buffer: ArrayBufferLike): readonly Allocation[] {
    return this.byBuffer.get(buffer) ?? [];
  }

  /** The bytes that each allocation has of these arrays, which need not have been adopted. */
  partsOf(arrays: readonly TypedArray[]): [Allocation, Spans][] {
    const wanted = new Map<ArrayBufferLike, Spans[]>();
    for (const array of arrays) if (this.byBuffer.has(array.buffer)) appendTo(wanted, array.buffer, bytesOf(array));
    return [...wanted].flatMap(([buffer, sets]) => {
      const spans = union(sets.flat());
      return this.within(buffer).map((each): [Allocation, Spans] => [
        each,
        intersect(spans, spanning(each.start, each.end)),
      ]);
    });
  }

  /** The index of an array's first element in its allocation. */
  offsetOf(array: TypedArray): number {
    return array.byteLength === 0 ? 0 : (array.byteOffset - this.allocationOf(array).start) / array.BYTES_PER_ELEMENT;
  }

  *adopt(arrays: readonly TypedArray[], stream: Stream): Work<void> {
    const newcomers = new Map<ArrayBufferLike, TypedArray[]>();
    for (const array of arrays)
      if (!this.find(array) || !Number.isInteger(this.offsetOf(array))) appendTo(newcomers, array.buffer, array);
    for (const [buffer, added] of newcomers) {
      const existing = this.byBuffer.get(buffer) ?? [];
      let clusters = clustersOf(added, existing);
      const isMisaligned = ({ start, arrays: members, allocations }: Cluster): boolean =>
        members.length > 0 &&
        (allocations.length > 0
          ? start % WIDEST !== 0
          : members.some((array) => start % array.BYTES_PER_ELEMENT !== 0));
      // Starting earlier aligns every element, and may reach another cluster.
      for (let odd; (odd = clusters.find(isMisaligned));) {
        added.push(new Uint8Array(buffer, odd.start - (odd.start % WIDEST), (odd.start % WIDEST) + 1));
        clusters = clustersOf(added, existing);
      }
      yield* this.regroup(buffer, clusters, stream);
    }
  }

  /** The old allocations stay until the new ones have their bytes, so that a failure loses nothing. */
  private *regroup(buffer: ArrayBufferLike, clusters: readonly Cluster[], stream: Stream): Work<void> {
    const existing = this.within(buffer);
    const next = clusters.map(({ start, end, arrays, allocations }) =>
      arrays.length === 0 ? allocations[0] : new Allocation(buffer, start, end, { supply: this.budget }),
    );
    try {
      for (const [at, { allocations }] of clusters.entries())
        for (const old of allocations) if (old !== next[at]) yield* old.copyInto(next[at], stream);
      if (existing.length > 0) yield* stream.flush();
      this.byBuffer.set(buffer, next);
    } finally {
      const kept = new Set(this.within(buffer));
      for (const allocation of [...existing, ...next]) if (!kept.has(allocation)) allocation.release(stream);
    }
  }

  /** Adds an array that a kernel has just made. */
  adoptBlank({ buffer, byteLength }: TypedArray, role?: string): void {
    // A single element, such as a total between two loops, counts against no limit.
    const supply = byteLength > WIDEST ? this.budget : undefined;
    this.byBuffer.set(buffer, [new Allocation(buffer, 0, byteLength, { isBlank: true, supply, role })]);
  }

  /** Gives up the allocations of one `ArrayBuffer`. */
  release(buffer: ArrayBufferLike, stream: Stream): void {
    for (const allocation of this.byBuffer.get(buffer) ?? []) allocation.release(stream);
    this.byBuffer.delete(buffer);
  }

  shedSpareCopies(stream: Stream): void {
    for (const allocation of [...this.byBuffer.values()].flat()) allocation.shedSpareCopies(stream);
  }

  releaseAllBut(kept: ReadonlySet<object>, stream: Stream): void {
    for (const buffer of this.byBuffer.keys()) if (!kept.has(buffer)) this.release(buffer, stream);
    if (kept.size === 0) this.nothing.release(stream);
  }
}
