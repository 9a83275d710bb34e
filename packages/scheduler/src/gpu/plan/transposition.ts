/** Finds the loads that walk memory along another dimension than the threads do, which go through a tile in local memory. */
import { describeAccess, isAccess, isSpeculatable, allOps, mayShare, type Analysis, type Op } from '@squall/ir';
import { walkersAmong } from './contiguous.js';
import {
  arithmeticOf,
  countersOf,
  countsOf,
  fitsTiles,
  GROUP_SIZE,
  isStraight,
  isUnchecked,
  largestGroup,
  localRoomOf,
  mayLeave,
  type Parallel,
  type Planned,
  type Planning,
} from './launch.js';

export interface TranspositionPlan {
  readonly kind: 'transposition';
  /** The dimension along which the `kept` loads are contiguous. */
  readonly axis: number;
  readonly side: number;
  readonly groupSize: number;
}

const SHORTEST_SIDE = 24;
/** With a shorter stride, a subgroup's lanes use most of each line anyway. */
const SHORTEST_STRIDE_BYTES = 32;

/** Whether a load can be made by another thread, before the iteration starts. */
function canStage(analysis: Analysis, launch: Parallel, load: Op & { kind: 'load' }, planning: Planning): boolean {
  const { ops } = launch.regions[0];
  const before = ops.slice(0, ops.indexOf(load));
  const own = describeAccess(analysis, load);
  const writes = allOps(before)
    .filter(isAccess)
    .map((op) => describeAccess(analysis, op))
    .filter(({ writes }) => writes);
  const arithmetic = arithmeticOf(load.args[1]);
  const isGiven = ({ op }: Op['args'][number]): boolean =>
    !op || op.kind === 'const' || arithmetic.includes(op) || !analysis.flow.contains(launch, op);
  return (
    !mayLeave(before) &&
    arithmetic.every((op) => (op.kind === 'checkIndex' || isSpeculatable(op)) && op.args.every(isGiven)) &&
    !writes.some((write) => mayShare(own, write, planning.allocationOf)) &&
    isUnchecked(analysis, load)
  );
}

export function planTransposition(
  analysis: Analysis,
  launch: Parallel,
  planning: Planning,
): Planned<TranspositionPlan> | undefined {
  const { target, sizes, choices } = planning;
  const [counters, counts] = [countersOf(launch), countsOf(analysis, launch)];
  if (!isStraight(launch)) return undefined;
  for (let axis = launch.rank - 2; axis >= 0; axis--) {
    const staged = walkersAmong(analysis, launch.regions[0].ops, launch, counters[axis]).filter(
      ({ op, index, bytes }) =>
        op.kind === 'load' &&
        Math.abs(index!.terms.get(counters.at(-1)!)?.sample ?? 0) * bytes >= SHORTEST_STRIDE_BYTES &&
        canStage(analysis, launch, op, planning),
    );
    if (staged.length === 0) continue;
    const shortest = Math.min(sizes.of(counts[axis]), sizes.of(counts.at(-1)!));
    const bytes = staged.reduce((all, access) => all + Math.max(access.bytes, 4), 0);
    const sides = [64, 32].filter(
      (side) => side * (side + 1) * bytes <= Math.min(localRoomOf(target, launch), 48 * 1024),
    );
    const groupSize = Math.min(largestGroup(target), GROUP_SIZE);
    if (shortest < SHORTEST_SIDE || sides.length === 0 || groupSize < 64 || !fitsTiles(analysis, launch)) continue;
    const side = choices.pick('side', shortest > 4 * sides[0] ? sides[0] : sides.at(-1)!, sides);
    const marks = new Map(staged.map(({ op }, kept) => [op, { kept }]));
    return { plan: { kind: 'transposition', axis, side, groupSize }, analysis, marks };
  }
  return undefined;
}
