/** Chooses a team of threads for each iteration of a launch, such as a subgroup for each row of a matrix. */
import {
  isCountable,
  isLoop,
  launchOf,
  parallelizeInner,
  reductionsInLanes,
  sizeOfCode,
  someOp,
  type Analysis,
  type ForOp,
  type Op,
  type Reductions,
} from '@squall/ir';
import { powerOfTwoBelow } from '../../geometry.js';
import { cheapest, powersOfTwo } from './choices.js';
import { findWholeVectors } from './contiguous.js';
import {
  fitsTiles,
  GROUP_SIZE,
  largestGroup,
  localRoomOf,
  residentGroupsOf,
  type Parallel,
  type Planned,
  type Planning,
} from './launch.js';
import { mergeAccesses } from './merge-accesses.js';
import { slideWindows } from './slide-windows.js';
import { TeamAccesses } from './team-accesses.js';
import { shareArrays } from './team-arrays.js';
import { TeamCosts, type TeamShape } from './team-costs.js';

export interface TeamPlan extends TeamShape {
  readonly kind: 'teams';
  readonly groupSize: number;
  readonly residentGroups?: number;
  /** A member takes this many neighbouring iterations of a shared loop at a time, and `unroll` such chunks together. */
  readonly lanes: number;
  readonly unroll: number;
  readonly needsBarriers: boolean;
  readonly fencesStores: boolean;
  readonly leaderRunsTail: boolean;
  /** For the loops with `kept` accesses: how many chunks a member has, and how many of those are sure to be in range. */
  readonly onChip?: { readonly chunks: number; readonly sure: number };
}

/** A team must be this much faster than one thread, by the estimate. */
const MARGIN = 1.25;
const FEWEST_ROWS_ACROSS = 32;
/** Elements in each member's registers: of one kept row, and of them all. */
const KEPT = { preferred: 32, most: 64 };
/** The ops that a member should have in flight. */
const UNROLLED_OPS = { reading: 448, other: 192 };
/** Narrower loads keep too few bytes in flight. */
const LEAST_LOAD_BYTES = 8;

/** Whole chunks of a row that is kept, for a team of this size. */
const chunksOf = (count: number, size: number, lanes: number): number => count / size / lanes;

class TeamPlanner {
  private readonly costs: TeamCosts;
  private readonly verdicts = new Map<Op, Reductions | undefined>();
  private readonly largest: number;

  constructor(
    private readonly analysis: Analysis,
    launch: Parallel,
    private readonly planning: Planning,
    /** Whether a team needs a group to itself, for its arrays. */
    private readonly hasArrays = false,
  ) {
    this.costs = new TeamCosts(analysis, launch, planning.target, planning.sizes);
    this.largest = largestGroup(planning.target);
  }

  plan(launch: Parallel): Planned<TeamPlan> | undefined {
    const { costs, planning, largest } = this;
    const { choices, advance, uniforms } = planning;
    const shapes = [false, true].flatMap((across) =>
      powersOfTwo(2, across ? largest / FEWEST_ROWS_ACROSS : largest).map((size) => ({ size, across })),
    );
    const estimates = shapes.map((shape) => ({
      shape,
      ...costs.estimate(shape, (loop) => this.canShare(loop, shape, launch)),
    }));
    const viable = estimates.filter(({ loops }) => loops.length > 0);
    const first = cheapest(viable, ({ slots }) => slots);
    if (!first) return undefined;
    const wins = first.slots * MARGIN < costs.estimate({ size: 1, across: false }, () => false).slots;
    const layouts = [...new Set(viable.map(({ shape }) => (shape.across ? 2 : 1)))];
    const layout = choices.pick('teams', wins ? (first.shape.across ? 2 : 1) : 0, [0, ...layouts]);
    const best = cheapest(
      viable.filter(({ shape }) => layout === (shape.across ? 2 : 1)),
      ({ slots }) => slots,
    );
    if (!best) return undefined;

    const loops = new Map(best.loops.map((loop) => [loop, this.verdicts.get(loop)!]));
    let analysis = advance('shareLoops', parallelizeInner(this.analysis, loops, uniforms));
    const unrolled = !best.shape.across && launchOf(analysis) && slideWindows(analysis, launchOf(analysis)!, planning);
    if (unrolled) analysis = advance('slideWindows', unrolled);
    const merged = launchOf(analysis) && mergeAccesses(analysis, launchOf(analysis)!, planning);
    if (merged) analysis = advance('mergeAccesses', merged);
    const sizes = shapes.filter((shape) => shape.across === best.shape.across && this.suits(shape, best.loops, launch));
    return this.complete(
      analysis,
      best.shape,
      sizes.map(({ size }) => size),
      Math.max(...best.loops.map((loop) => costs.tripsOf(loop))),
    );
  }

  /** Control flow around a shared loop must be the same for all the threads that meet in it. */
  private suits({ size, across }: TeamShape, loops: readonly Op[], launch: Parallel): boolean {
    const isNested = loops.some((loop) => this.analysis.flow.parent(loop) !== launch);
    return !(isNested || this.hasArrays) || (!across && size >= Math.max(this.planning.target.subgroupSize, 32));
  }

  private canShare(loop: ForOp, shape: TeamShape, launch: Parallel): boolean {
    const { analysis, verdicts } = this;
    if (!this.suits(shape, [loop], launch)) return false;
    if (!verdicts.has(loop))
      verdicts.set(
        loop,
        isCountable(analysis, loop) ? reductionsInLanes(analysis, loop, this.planning.allocationOf) : undefined,
      );
    return verdicts.get(loop) !== undefined;
  }

  private complete(
    analysis: Analysis,
    { size: estimated, across }: TeamShape,
    sizes: readonly number[],
    trips: number,
  ): Planned<TeamPlan> | undefined {
    const { planning } = this;
    const { target, choices } = planning;
    const launch = launchOf(analysis);
    const accesses = launch && new TeamAccesses(analysis, launch, planning);
    if (!accesses?.loops.length || !accesses.isSound || !fitsTiles(analysis, launch!)) return undefined;
    const { loops, needsBarriers, fencesStores, leaderRunsTail } = accesses;
    const isLong = !across && trips >= 4 * estimated;
    const kept = across ? [] : accesses.findKept();
    const onlyReads = kept.length === 0 && !someOp(loops, ({ kind }) => kind === 'store' || kind === 'atomic');
    const vectorBytes = isLong ? target.vectorBytes : 0;
    const { lanes, marks } = findWholeVectors(analysis, loops, vectorBytes, onlyReads ? LEAST_LOAD_BYTES : 0);
    const count = kept.length > 0 ? analysis.ranges.uniform(analysis.flow.parent(kept[0][0])!.args[0]) : undefined;
    const holds = (size: number): boolean => (count!.sample / size) * kept.length <= KEPT.most;
    const isAmple = (size: number): boolean =>
      size >= estimated && holds(size) && count!.sample / size <= KEPT.preferred;
    const holding = count && (sizes.find(isAmple) ?? sizes.at(-1));
    const size = choices.pick('teamSize', holding && holds(holding) ? holding : estimated, sizes);
    let onChip: TeamPlan['onChip'];
    if (count && holds(size)) {
      const [sure, chunks] = [Math.floor, Math.ceil].map((round) => round(chunksOf(count.sample, size, lanes)));
      const range = [
        [sure * size * lanes, count],
        [count, chunks * size * lanes],
      ] as const;
      if (chunks > 0 && planning.sizes.allowMultiples([count], lanes) && planning.sizes.allow(range))
        onChip = { chunks, sure };
    }
    if (onChip) kept.forEach((ops, slot) => ops.forEach((op) => marks.set(op, { ...marks.get(op), kept: slot })));

    const isNested = loops.some((loop) => analysis.flow.parent(loop) !== launch);
    const isAlone = this.hasArrays || (isNested && (size !== target.subgroupSize || needsBarriers));
    const least = across ? size * FEWEST_ROWS_ACROSS : size;
    const groupSizes = powersOfTwo(Math.max(least, 64), this.largest);
    const preferred = Math.max(least, Math.min(GROUP_SIZE, this.largest));
    const groupSize = isAlone ? size : choices.pick('groupSize', preferred, groupSizes);
    const exchanged = loops.reduce((all, { results }) => all + 8 * (results.length + 1) * groupSize, 0);
    if (exchanged > localRoomOf(target, launch!) / (this.hasArrays ? 3 : 1)) return undefined;

    const longest = Math.max(...loops.map(({ regions }) => sizeOfCode(regions[0].ops)));
    const most = loops.some(({ regions }) => someOp(regions[0].ops, isLoop)) ? 1 : 8;
    const unrolled = Math.min(
      (onlyReads ? UNROLLED_OPS.reading : UNROLLED_OPS.other) / longest / lanes,
      trips / size / lanes,
      Math.max(16 / lanes, onlyReads ? 4 : 1),
      most,
    );
    const unroll = choices.pick('unroll', powerOfTwoBelow(Math.max(unrolled, 1)), [1, 2, 4, 8]);
    // Given more registers, the vendor's compiler spends them on early loads, and too few rows are in flight.
    const words = kept.reduce((all, [{ args }]) => all + (args[0].type.includes('64') ? 2 : 1), 0);
    const registers = onChip && Math.max(2.5 * onChip.chunks * lanes * words, 64);
    const fitting = registers && Math.min(residentGroupsOf(groupSize, registers), 16);
    const residentGroups = fitting && choices.pick('residentGroups', fitting, [1, fitting + 1]);
    const plan = { size, across, groupSize, residentGroups, lanes, unroll, onChip };
    return { plan: { kind: 'teams', ...plan, needsBarriers, fencesStores, leaderRunsTail }, analysis, marks };
  }
}

export function planTeams(given: Analysis, own: Parallel, planning: Planning): Planned<TeamPlan> | undefined {
  if (!someOp(own.regions[0].ops, isLoop)) return undefined;
  const shared = shareArrays(given, own, planning);
  const analysis = shared ? planning.advance('shareArrays', shared) : given;
  const launch = launchOf(analysis);
  return launch && new TeamPlanner(analysis, launch, planning, shared !== undefined).plan(launch);
}
