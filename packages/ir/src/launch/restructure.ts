/** Makes one launch of several loops, or several of one, where this launch's numbers allow it. */
import { analyze, type Analysis } from '../analysis/analyze.js';
import type { LoopOp } from '../analysis/flow.js';
import { forwardStores } from '../fusion/forward-stores.js';
import type { Func, Op } from '../nodes.js';
import { isLoop } from '../ops.js';
import type { AllocationOf } from '../parallel/accesses.js';
import type { ForOp } from '../parallel/counting.js';
import { distribute } from '../parallel/distribute.js';
import { chooseNest, type Nest } from '../parallel/nests.js';
import { recomputeLagging } from '../parallel/recompute-lagging.js';
import { carryElement } from '../parallel/scans/carry-element.js';
import { findScan, type Scan } from '../parallel/scans/find-scan.js';
import { unflatten } from '../parallel/unflatten.js';
import { judgeLoop, type Verdict } from '../parallel/verdicts.js';
import { aliasingIn } from '../phases/aliasing.js';
import { allOps } from '../walk.js';
import { shouldDescend } from './descent.js';
import type { Uniforms } from './uniforms.js';

export interface Context {
  readonly allocationOf: AllocationOf;
  readonly verdictOf: (loop: LoopOp) => Verdict;
  /** Cleans up after the phase that is named. */
  readonly tidy: (phase: string, func: Func) => Func;
}

/** The loops that take one's place, and what is now to be said of that one. */
interface Parts {
  readonly func: Func;
  readonly verdict: Verdict;
}

function dimensionsOf(analysis: Analysis, loop: ForOp, allocationOf: AllocationOf): number {
  const verdictOf = (level: ForOp): Verdict => judgeLoop(analysis, level, allocationOf);
  return chooseNest(analysis, loop, verdictOf, allocationOf, true)?.dimensions.length ?? 0;
}

/** A fused loop with its temporaries as variables, if that many of its levels can run as one launch. */
export function fuse(
  whole: Analysis,
  levels: number,
  reorder: boolean,
  { allocationOf, tidy }: Context,
): { analysis: Analysis; nest: Nest } | undefined {
  function nestOf(analysis: Analysis): Nest | undefined {
    const verdicts = new Map<LoopOp, Verdict>();
    const verdictOf = (loop: LoopOp): Verdict =>
      verdicts.get(loop) ?? verdicts.set(loop, judgeLoop(analysis, loop, allocationOf)).get(loop)!;
    const [root, ...siblings] = analysis.flow.func.body.ops.filter(isLoop);
    if (root?.kind !== 'for' || siblings.length > 0 || !verdictOf(root).parallel) return undefined;
    const nest = chooseNest(analysis, root, verdictOf, allocationOf, reorder);
    const fused = nest?.dimensions.filter(({ loop }) => analysis.flow.loopsAround(loop).length < levels);
    // An array that each iteration fills and reads again may have been filled by one loop for the next.
    const isSound = nest && fused?.length === levels && nest.scratch.length === 0;
    return isSound && !shouldDescend(analysis, root, verdictOf, nest) ? nest : undefined;
  }

  // The proof comes first, since it rests on accesses that are about to go.
  if (!nestOf(whole)) return undefined;
  const { flow, premises } = whole;
  const mayAlias = aliasingIn(flow.func, (a, b) => allocationOf(a) === allocationOf(b));
  const analysis = analyze(tidy('forwardStores', forwardStores(flow.func, premises.transient!, mayAlias)), premises);
  const nest = nestOf(analysis);
  return nest && { analysis, nest };
}

export const SCAN_VERDICT: Verdict = {
  parallel: true,
  reason: () => 'it is a scan: its totals are found for runs of iterations, which can then go on from them at once',
};

export function longScanOf(
  analysis: Analysis,
  root: ForOp,
  shortest: number | undefined,
  { allocationOf, verdictOf }: Context,
): Scan | undefined {
  const { maySplit, reductions } = verdictOf(root);
  if (!maySplit || reductions || shortest === undefined) return undefined;
  const scan = findScan(analysis, root, allocationOf);
  return scan && analysis.ranges.bounds.assumeAll([[shortest, scan.trips]], true) ? scan : undefined;
}

/** A parallel loop with shorter rows is better left as one stream. */
const SHORTEST_ROW = 16;
const MOST_DIGITS = 5;

/** The section's loop in a form that runs better, if it has one: as a nest, with less carried, or as a scan. */
export function reshape(
  whole: Analysis,
  root: ForOp,
  uniforms: Uniforms,
  { allocationOf, verdictOf, tidy }: Context,
): Analysis | undefined {
  const attempt = (phase: string, func: Func | undefined, isBetter: (analysis: Analysis, loop: ForOp) => boolean) => {
    const analysis = func && analyze(tidy(phase, func), whole.premises);
    const loop = analysis?.flow.func.body.ops.find(isLoop);
    return loop?.kind === 'for' && isBetter(analysis!, loop) ? analysis : undefined;
  };
  const hasTwoDimensions = (analysis: Analysis, loop: ForOp): boolean =>
    analysis.flow.ops
      .filter(isLoop)
      .slice(0, 2)
      .every((level) => judgeLoop(analysis, level, allocationOf).parallel) &&
    dimensionsOf(analysis, loop, allocationOf) >= 2;
  const isScan = (analysis: Analysis, loop: ForOp): boolean => findScan(analysis, loop, allocationOf) !== undefined;
  const isParallel = (analysis: Analysis, loop: ForOp): boolean => judgeLoop(analysis, loop, allocationOf).parallel;
  const { maySplit, reductions } = verdictOf(root);
  // Rows of any length will do, over any number of levels, if that is what it takes to prove the loop parallel.
  const intoDigits = (analysis: Analysis, loop: ForOp, levels: number): Analysis | undefined => {
    const nest = attempt('unflatten', unflatten(analysis, loop, uniforms, 2), () => true);
    const outer = nest?.flow.func.body.ops.find(isLoop) as ForOp;
    if (!nest || isParallel(nest, outer)) return nest;
    return levels > 2 ? intoDigits(nest, outer, levels - 1) : undefined;
  };
  return (
    attempt('unflatten', unflatten(whole, root, uniforms, SHORTEST_ROW), hasTwoDimensions) ??
    (maySplit ? intoDigits(whole, root, MOST_DIGITS) : undefined) ??
    attempt(
      'recomputeLagging',
      maySplit && !reductions ? recomputeLagging(whole, root, allocationOf) : undefined,
      isParallel,
    ) ??
    attempt('carryElement', maySplit ? carryElement(whole, root, allocationOf) : undefined, isScan)
  );
}

/** Splits a parallel loop whose body has a deep nest beside other work, such as the clearing of a product's row. */
export function separate(whole: Analysis, { root, dimensions }: Nest, context: Context): Parts | undefined {
  const { allocationOf, verdictOf, tidy } = context;
  const depthOf = ({ flow }: Analysis, loop: Op): number =>
    Math.max(...allOps([loop]).map((op) => flow.loopsAround(op).length));
  const isDeep = dimensions.length === 1 && depthOf(whole, root) >= 3;
  const distributed = isDeep ? distribute(whole, root, allocationOf) : undefined;
  if (!distributed) return undefined;
  const func = tidy('distribute', distributed);
  const analysis = analyze(func, whole.premises);
  const pieces = func.body.ops.filter((op) => op.kind === 'for');
  const counts = pieces.map((piece) => dimensionsOf(analysis, piece, allocationOf));
  const gains = pieces.some((piece, at) => depthOf(analysis, piece) >= 3 && counts[at] >= 2);
  return gains && !counts.includes(0) ? { func, verdict: verdictOf(root) } : undefined;
}

/** Splits the loop, if that lets a part of it run in parallel. */
export function split(whole: Analysis, root: ForOp, { allocationOf, verdictOf, tidy }: Context): Parts | undefined {
  const { reason, maySplit } = verdictOf(root);
  const distributed = maySplit ? distribute(whole, root, allocationOf) : undefined;
  if (!distributed) return undefined;
  const func = tidy('distribute', distributed);
  const analysis = analyze(func, whole.premises);
  const verdicts = func.body.ops.filter(isLoop).map((piece) => judgeLoop(analysis, piece, allocationOf));
  const count = verdicts.filter(({ parallel }) => parallel).length;
  if (count === 0) return undefined;
  const parallel = count === verdicts.length;
  const parts = `it is split into ${verdicts.length} loops`;
  const why = (): string =>
    parallel
      ? `${parts}, each with independent iterations`
      : `${reason()}; but ${parts}, of which ${count} can run in parallel`;
  return { func, verdict: { parallel, reason: why } };
}
