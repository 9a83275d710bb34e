/** Which elements of each buffer a launch reads, may write and is sure to write, so that only those need to move. */
import type { Analysis } from '../analysis/analyze.js';
import type { Bound } from '../analysis/bounds.js';
import { boundsOfLattice, latticeOf, repeats, walkSureStores, type Lattice } from '../analysis/sure-stores.js';
import type { Value } from '../nodes.js';
import { describeAccess } from '../parallel/accesses.js';
import { elementsInTransfer } from './transfers.js';

/** The indices from `lo` to `hi`, both included. */
export interface Extent {
  readonly lo: Bound;
  readonly hi: Bound;
}

export interface Footprint {
  /** What it reads without having written it. */
  read?: Extent;
  written?: Extent;
  /** Written unless the launch faults. */
  readonly covered: Lattice[];
}

/** Looking further back for a store that a load repeats would take quadratic time. */
const RECENT_STORES = 32;

/** By buffer parameter. Indices count from the start of the allocation. */
export function findFootprints(analysis: Analysis): ReadonlyMap<Value, Footprint> {
  const { ranges, flow } = analysis;
  const footprints = new Map<Value, Footprint>();
  const of = (buffer: Value): Footprint =>
    footprints.get(buffer) ?? footprints.set(buffer, { covered: [] }).get(buffer)!;
  const joined = (range: Extent, extent = range): Extent => ({
    lo: ranges.bounds.min(extent.lo, range.lo),
    hi: ranges.bounds.max(extent.hi, range.hi),
  });
  const sure = walkSureStores(analysis, flow.func.body, (op, done) => {
    const { roots, writes } = describeAccess(analysis, op);
    const range = ranges.at(op, op.args[1]);
    const reads = op.kind !== 'store' && !done.slice(-RECENT_STORES).some((store) => repeats(analysis, op, store));
    for (const footprint of roots.map(of)) {
      if (reads) footprint.read = joined(range, footprint.read);
      if (writes) footprint.written = joined(range, footprint.written);
    }
    return true;
  });
  for (const op of flow.ops.filter(({ kind }) => kind === 'copyAsync')) {
    const [, , source, index] = op.args;
    const { lo, hi } = ranges.at(op, index);
    const copied = { lo, hi: ranges.bounds.add(hi, elementsInTransfer(source) - 1) };
    for (const footprint of flow.roots(source).map(of)) footprint.read = joined(copied, footprint.read);
  }
  for (const store of sure) {
    const lattice = latticeOf(analysis, store);
    if (lattice) of(store.buffer).covered.push(lattice);
  }
  return footprints;
}

export const boundsOfFootprint = ({ read, written, covered }: Footprint): Bound[] => [
  ...[read, written].flatMap((extent) => (extent ? [extent.lo, extent.hi] : [])),
  ...covered.flatMap(boundsOfLattice),
];
