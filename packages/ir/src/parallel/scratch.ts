/** Finds arrays from outside a loop that each iteration fills before it reads them, so that each can have its own. */
import type { Analysis } from '../analysis/analyze.js';
import type { Bound, Bounds } from '../analysis/bounds.js';
import { latticeOf, repeats, walkSureStores, type Lattice, type SureStore } from '../analysis/sure-stores.js';
import { MAX_PRIVATE_BYTES, privateCapacity } from '../lower/lower-memory.js';
import type { Value } from '../nodes.js';
import { appendTo, constantOf } from '../walk.js';
import { haveSameTerms, type Access, type AccessOp } from './accesses.js';
import { counterOf, type ForOp } from './counting.js';

export interface Scratch {
  readonly buffer: Value;
  /** The elements that the loop uses. */
  readonly start: Bound;
  readonly length: Bound;
  /** The room that a copy takes. */
  readonly bytes: number;
  /** Whether the last iteration has to leave its elements in the real array. */
  readonly isKept: boolean;
}

type Run = readonly [start: Bound, end: Bound];

/** So that a few such arrays fit, beside those that the iteration makes. */
const MAX_SCRATCH_BYTES = MAX_PRIVATE_BYTES / 4;

/** How far the runs reach from `start` with no gap. */
function reachFrom(bounds: Bounds, start: Bound, runs: readonly Run[]): Bound {
  return runs
    .toSorted(([a], [b]) => a.sample - b.sample)
    .reduce((reached, [from, to]) => (bounds.assume(from, reached) ? bounds.max(reached, to) : reached), start);
}

/** What lattices of one shape fill, alone or interleaved. */
function runsOf(bounds: Bounds, alike: readonly Lattice[]): Run[] {
  const firsts = alike.map(({ start }): Run => [start, bounds.add(start, 1)]);
  const axes = alike[0].axes.toSorted((a, b) => Math.abs(a.stride.sample) - Math.abs(b.stride.sample));
  if (axes.length === 0) return firsts;
  let start = bounds.min(...alike.map((lattice) => lattice.start));
  let end = reachFrom(bounds, start, firsts);
  for (const { stride, count } of axes) {
    if (!bounds.assume(1, count)) return [];
    if (!bounds.assume(bounds.abs(stride), bounds.sub(end, start))) continue;
    const travel = bounds.mul(stride, bounds.add(count, -1));
    [start, end] = [bounds.add(start, bounds.min(travel, 0)), bounds.add(end, bounds.max(travel, 0))];
  }
  return [[start, end]];
}

/** Whether the stores fill the run, if need be by guards. */
function fills(analysis: Analysis, stores: readonly SureStore[], [start, end]: Run): boolean {
  const { bounds } = analysis.ranges;
  const byShape = new Map<string, Lattice[]>();
  for (const lattice of stores.flatMap((store) => latticeOf(analysis, store) ?? []))
    appendTo(byShape, lattice.axes.map(({ stride, count }) => [stride.id, count.id]).join(), lattice);
  const runs = [...byShape.values()].flatMap((alike) => runsOf(bounds, alike));
  return bounds.assume(end, reachFrom(bounds, start, runs));
}

/**
 * Where a read's needs end, if its own loop fills the elements from there on ahead of it, as `w[i] = f(w[i - 16])` does.
 */
function filledAheadFrom(
  analysis: Analysis,
  { op, index }: Access,
  isOwn: (op: AccessOp) => boolean,
): Bound | undefined {
  const { ranges, flow } = analysis;
  const { bounds } = ranges;
  const [inner] = flow.loopsAround(op);
  if (inner.kind !== 'for' || index?.terms.size !== 1 || constantOf(inner.args[2]) !== 1) return undefined;
  const start = ranges.uniform(inner.args[0]);
  if (!start || index.terms.get(counterOf(inner)) !== bounds.of(1)) return undefined;
  const ahead = walkSureStores(analysis, inner.regions[0], isOwn).find(
    (store) =>
      store.axes.length + store.caps.length === 0 &&
      haveSameTerms(store.index, index) &&
      bounds.assume(bounds.add(index.constant, 1), store.index.constant),
  );
  return ahead && bounds.add(start, ahead.index.constant);
}

/** `accesses` are all of the loop's to one allocation. */
export function findScratch(analysis: Analysis, loop: ForOp, accesses: readonly Access[]): Scratch | undefined {
  const { ranges, flow, premises } = analysis;
  const { bounds } = ranges;
  const [buffer] = accesses[0].op.args;
  if (
    flow.owner(buffer) ||
    accesses.some(({ op }) => op.args[0] !== buffer || op.kind === 'atomic' || !flow.contains(loop, op))
  )
    return undefined;
  const reachOf = (some: readonly Access[]): Run => {
    const reaches = some.map(({ op }) => ranges.at(op, op.args[1]));
    return [bounds.min(...reaches.map(({ lo }) => lo)), bounds.add(bounds.max(...reaches.map(({ hi }) => hi)), 1)];
  };

  const [start, end] = reachOf(accesses);
  const length = bounds.max(bounds.sub(end, start), 0);
  const capacity = privateCapacity(length);
  const bytes = capacity * accesses[0].bytes;
  const isKept = !premises.transient?.has(buffer) || flow.uses(buffer).length > accesses.length;
  const own = new Map(accesses.map((access) => [access.op, access]));
  const needsOf = (read: Access): Run => {
    const [from, to] = reachOf([read]);
    const isInner = flow.loopsAround(read.op)[0] !== loop;
    return [from, bounds.min(to, (isInner && filledAheadFrom(analysis, read, (op) => own.has(op))) || to)];
  };
  const isOwn = (): boolean => {
    let isFilledFirst = true;
    const sure = walkSureStores(analysis, loop.regions[0], (op, done) => {
      if (own.has(op) && op.kind === 'load') {
        isFilledFirst &&=
          done.some((store) => repeats(analysis, op, store)) || fills(analysis, done, needsOf(own.get(op)!));
      }
      return own.has(op);
    });
    if (!isFilledFirst || (isKept && !fills(analysis, sure, [start, end]))) return false;
    return bounds.assume(length, capacity) && bounds.assume(0, start, 2 ** 50);
  };
  return bytes <= MAX_SCRATCH_BYTES && bounds.tentatively(isOwn) ? { buffer, start, length, bytes, isKept } : undefined;
}
