/** Whether the host should run a loop itself, so that the loops inside it become launches. */
import type { Analysis } from '../analysis/analyze.js';
import type { Bound } from '../analysis/bounds.js';
import type { LoopOp } from '../analysis/flow.js';
import { maxTrips } from '../analysis/loop-ranges.js';
import type { Value } from '../nodes.js';
import { isLoop } from '../ops.js';
import type { Nest } from '../parallel/nests.js';
import { fitsPrivateMemory, type Verdict } from '../parallel/verdicts.js';
import { allOps, someOp } from '../walk.js';

/** A limit this large comes from a type, and says nothing of the loop. */
const UNKNOWN = 2 ** 31 - 1;
/** So few launches cost little, whatever their size. */
const FEW_LAUNCHES = 256;
const MANY_LAUNCHES = 4096;
/** The iterations that pay for a launch: when there are some launches, when there are many, and beside idle threads. */
const WORTH = { some: 32, many: 2048, idle: 16_384 };
const FEW_THREADS = 64;
/** A team of a GPU's threads gets through this many iterations in the time that a launch takes. */
const WORTH_BESIDE_A_TEAM = 2 ** 17;

/**
 * Whether the verdict may change once the host fixes the root's variables: two arrays that it swaps, a step, or a factor
 * that keeps an index from being linear.
 */
function isUndecided({ flow, ranges }: Analysis, root: LoopOp, loop: LoopOp, { unknowns = [] }: Verdict): boolean {
  const isRootVariable = (value: Value): boolean => flow.defines(root, value) && !flow.defines(loop, value);
  const opaque = unknowns.flatMap((value) => {
    const form = value === loop.args[2] ? undefined : ranges.linear(value);
    return form ? [...form.terms.keys()].filter((atom) => flow.defines(loop, atom)) : [value];
  });
  const reached = new Set(opaque);
  for (const value of reached) {
    if (isRootVariable(value) && !ranges.uniform(value)) return true;
    // What is loaded stays unknown, wherever it is loaded from.
    if (flow.defines(loop, value) && value.op?.kind !== 'load')
      for (const arg of value.op?.args ?? []) reached.add(arg);
  }
  return false;
}

function workOf(analysis: Analysis, loop: LoopOp): Bound {
  const { ranges, flow } = analysis;
  const inner = allOps(loop.regions[0].ops)
    .filter(isLoop)
    .filter((each) => flow.loopsAround(each)[0] === loop);
  const known = inner.map((each) => workOf(analysis, each)).filter(({ sample }) => sample < UNKNOWN);
  return ranges.bounds.mul(maxTrips(ranges, loop), ranges.bounds.max(1, ...known));
}

/** `nest` is how the loop would run as one launch, unless that is on one thread. A GPU `hasTeams` for its inner loops. */
export function shouldDescend(
  analysis: Analysis,
  root: LoopOp,
  verdictOf: (loop: LoopOp) => Verdict,
  nest?: Nest,
  hasTeams = false,
): boolean {
  const { ranges } = analysis;
  const { bounds } = ranges;
  const isMarked = (loop: LoopOp): boolean => loop.kind === 'for' && loop.marked;
  if (!(nest && isMarked(root)) && !fitsPrivateMemory(analysis, [root])) return true;
  const inner = allOps(root.regions[0].ops).filter(isLoop);
  if (nest) {
    const threads = nest.dimensions.reduce((all, { trips }) => bounds.mul(all, trips), bounds.of(1));
    const isWide = (loop: LoopOp): boolean => {
      const trips = maxTrips(ranges, loop);
      // A team shares one level, and leaves a nest's others to each thread.
      const isShared =
        hasTeams && analysis.flow.parent(loop) === nest.dimensions.at(-1)!.loop && !someOp(loop.regions[0].ops, isLoop);
      return (
        trips.sample < UNKNOWN &&
        verdictOf(loop).parallel &&
        bounds.assumeAll(
          [
            [threads, FEW_THREADS],
            [isShared ? bounds.mul(threads, WORTH_BESIDE_A_TEAM) : WORTH.idle, trips],
          ],
          true,
        )
      );
    };
    return inner.some((loop) => !nest.dimensions.some((dimension) => dimension.loop === loop) && isWide(loop));
  }

  return inner.some((loop) => {
    const verdict = verdictOf(loop);
    if (!verdict.parallel && !isUndecided(analysis, root, loop, verdict)) return false;
    const launches = analysis.flow
      .loopsAround(loop)
      .reduce((all, outer) => bounds.mul(all, maxTrips(ranges, outer)), bounds.of(1));
    const work = workOf(analysis, loop);
    if (work.sample >= UNKNOWN && (isMarked(loop) || launches.sample >= UNKNOWN)) return true;
    if (bounds.assume(launches, verdict.parallel ? FEW_LAUNCHES : MANY_LAUNCHES)) return true;
    const isMany = launches.sample > MANY_LAUNCHES && launches.sample < UNKNOWN;
    return work.sample < UNKNOWN && bounds.assumeAll([[isMany ? WORTH.many : WORTH.some, work]], true);
  });
}
