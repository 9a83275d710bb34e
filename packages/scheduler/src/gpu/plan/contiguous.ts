/** Finds the accesses that neighbouring iterations of a loop can make as one vector. */
import {
  allOps,
  describeAccess,
  isAccess,
  spaceOf,
  type Access,
  type AccessMarks,
  type Analysis,
  type Bound,
  type Op,
  type Value,
} from '@squall/ir';
import { countersOf, isStraight, type Parallel } from './launch.js';
import { multipleOf } from './sizes.js';

/** A longer body is limited by its arithmetic, and would only need more registers. */
const MAX_OPS = 160;

export interface Vectors {
  /** How many neighbouring iterations one thread takes. */
  readonly lanes: number;
  readonly marks: Map<Op, AccessMarks>;
}

const noVectors = (): Vectors => ({ lanes: 1, marks: new Map() });

/** The loads and stores among `ops` whose index steps by one with `counter`, and by nothing else that `loop` changes. */
export function walkersAmong(analysis: Analysis, ops: readonly Op[], loop: Op, counter: Value): Access[] {
  const { flow, ranges } = analysis;
  const others = loop.kind === 'parallel' ? countersOf(loop) : [loop.regions[0].params[0]];
  const isSteady = (atom: Value): boolean => others.includes(atom) || !flow.defines(loop, atom);
  const isAligned = (buffer: Value): boolean =>
    !flow.owner(buffer) || (buffer.op?.kind === 'alloc' && spaceOf(buffer.type) === 'local');
  return ops
    .filter(isAccess)
    .filter((op) => op.kind !== 'atomic' && op.results.length + op.args.length === 3 && isAligned(op.args[0]))
    .map((op) => describeAccess(analysis, op))
    .filter(
      ({ index }) => index?.terms.get(counter) === ranges.bounds.of(1) && [...index.terms.keys()].every(isSteady),
    );
}

/** What must be multiples of a vector's lanes, for it to be aligned wherever `counter` is. */
export const offsetsOf = ({ index }: Access, counter: Value): Bound[] => [
  index!.constant,
  ...[...index!.terms].flatMap(([atom, coefficient]) => (atom === counter ? [] : [coefficient])),
];

/**
 * For loops that are to share a number of lanes. `opsOf` gives the ops that run for every iteration. Where that gives the
 * narrowest elements fewer than `leastBytes`, the widest take several vectors. It adds guards.
 */
export function findVectors(
  analysis: Analysis,
  loops: readonly Parallel[],
  vectorBytes: number,
  opsOf = (loop: Parallel): readonly Op[] => loop.regions[0].ops,
  leastBytes = 0,
): Vectors {
  const { bounds } = analysis.ranges;
  const candidates = loops.flatMap((loop) => {
    const counter = countersOf(loop).at(-1)!;
    return walkersAmong(analysis, opsOf(loop), loop, counter).map((access) => ({ access, counter }));
  });
  const widths = candidates.map(({ access }) => access.bytes);
  const fitting = vectorBytes / Math.max(...widths);
  if (!(fitting >= 2 && fitting <= 16)) return noVectors();
  const lanes = Math.max(fitting, leastBytes / Math.min(...widths));
  const aligned = candidates.filter(({ access, counter }) =>
    bounds.assumeAll(
      offsetsOf(access, counter).map((offset) => multipleOf(bounds, offset, lanes)),
      true,
    ),
  );
  const marks = new Map<Op, AccessMarks>(aligned.map(({ access }) => [access.op, { contiguous: true }]));
  return marks.size > 0 ? { lanes, marks } : noVectors();
}

/** As `findVectors`, where it pays. Stores left narrow would each fill only a part of what a subgroup writes at once. */
export function findWholeVectors(
  analysis: Analysis,
  loops: readonly Parallel[],
  vectorBytes: number,
  leastBytes = 0,
): Vectors {
  const bodies = loops.map(({ regions }) => allOps(regions[0].ops));
  const stores = bodies.flat().filter(({ kind }) => kind === 'store');
  const walkers = loops.flatMap((loop) => walkersAmong(analysis, loop.regions[0].ops, loop, countersOf(loop).at(-1)!));
  const mayPay =
    loops.every(isStraight) &&
    bodies.every(({ length }) => length <= MAX_OPS) &&
    stores.every((store) => walkers.some(({ op }) => op === store));
  const vectors = mayPay ? findVectors(analysis, loops, vectorBytes, undefined, leastBytes) : noVectors();
  return stores.every((store) => vectors.marks.has(store)) ? vectors : noVectors();
}
