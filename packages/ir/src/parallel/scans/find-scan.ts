/**
 * A *scan* is a loop that would be a reduction, but for reading its totals as it goes: a prefix sum, a running maximum, or
 * a filter that counts where the next element goes.
 */
import { analyze, type Analysis } from '../../analysis/analyze.js';
import type { Op } from '../../nodes.js';
import { effectsOf, isPure } from '../../ops.js';
import { simplify } from '../../phases/simplify.js';
import { rewriteFunc } from '../../rewriter.js';
import { allOps, carriedOf } from '../../walk.js';
import { describeAccess, isAccess, mayShare, type Access, type AllocationOf } from '../accesses.js';
import { findConflict } from '../conflicts.js';
import { countingOf, type Counting, type ForOp } from '../counting.js';
import { findReductions, type Reductions } from '../reductions.js';
import { findAppends } from './appends.js';

export interface Scan extends Counting {
  readonly loop: ForOp;
  readonly reductions: Reductions;
  /** The loop's writes, and what only they need. Without these, it computes just its totals. */
  readonly outputs: ReadonlySet<Op>;
  /** Whether several iterations may update one element. */
  readonly sharesUpdates: boolean;
}

/** How the carried values combine, in a copy of the loop that lacks its outputs. */
function reductionsWithout(
  { flow, premises }: Analysis,
  loop: ForOp,
  outputs: ReadonlySet<Op>,
): Reductions | undefined {
  const { func } = flow;
  const reduced = rewriteFunc({ ...func, results: loop.results.map(({ type }) => type) }, (op, rewriter) => {
    if (op === loop) rewriter.build.exit(func.label, rewriter.copy(op));
    return op === loop || outputs.has(op) ? [] : undefined;
  });
  const analysis = analyze(simplify(reduced), premises);
  const { returned } = analysis.flow;
  const copy = returned[0].op;
  if (copy?.kind !== 'for' || !returned.every((result, slot) => copy.results[slot] === result)) return undefined;
  const reductions = findReductions(analysis, copy);
  return typeof reductions === 'function' ? undefined : reductions;
}

function outputsOf({ flow }: Analysis, loop: ForOp, writes: readonly Access[]): Set<Op> {
  const outputs = new Set<Op>(writes.map(({ op }) => op));
  for (const op of allOps([loop]).reverse()) {
    const isRemovable = isPure(op) || op.kind === 'load' || op.kind === 'checkIndex';
    if (isRemovable && flow.uses(op.results[0]).every((use) => outputs.has(use))) outputs.add(op);
  }
  return outputs;
}

/** Whether the totals of any run of iterations can be had from a known start, and merged with no record of which is which. */
function canMerge({ kinds, premises, isPrecise }: Analysis, loop: ForOp, { folds, selections }: Reductions): boolean {
  const { params } = carriedOf(loop);
  return (
    folds.every(({ slot, operator, wrap, doubtful }) => {
      const carried = params[slot];
      if (carried.type === 'bigint') return wrap !== undefined;
      const rounds = carried.type === 'number' && !kinds.isWhole(carried) && (operator === 'add' || operator === 'mul');
      return !doubtful && !(rounds && isPrecise(carried));
    }) &&
    selections.every(
      ({ contest, slots }) =>
        contest &&
        slots.every((slot) => params[slot].type !== 'bigint') &&
        (contest.strict || (slots.length === 1 && !premises.arithmetic.exact)),
    )
  );
}

export function findScan(analysis: Analysis, loop: ForOp, allocationOf: AllocationOf): Scan | undefined {
  const { flow, ranges } = analysis;
  const accesses = allOps([loop])
    .filter(isAccess)
    .map((op) => describeAccess(analysis, op))
    .filter(({ roots }) => !roots.every((root) => flow.defines(loop, root)));
  const writes = accesses.filter(({ op }) => effectsOf(op).writes);
  if (writes.length === 0 || writes.some(({ op }) => op.results.some((old) => flow.uses(old).length > 0)))
    return undefined;

  // The totals are found before anything is written, so an iteration must not need its own writes for them.
  const outputs = outputsOf(analysis, loop, writes);
  const precedes = (read: Access, write: Access): boolean =>
    accesses.indexOf(read) < accesses.indexOf(write) && flow.loopsAround(write.op).length === 1;
  const reads = accesses.filter(({ op }) => !outputs.has(op));
  if (reads.some((read) => writes.some((write) => mayShare(read, write, allocationOf) && !precedes(read, write))))
    return undefined;

  const reductions = reductionsWithout(analysis, loop, outputs);
  if (!reductions || !canMerge(analysis, loop, reductions)) return undefined;

  const exempt = findAppends(analysis, loop, accesses, allocationOf);
  const sharing = findConflict(analysis, loop, { scope: loop, fixed: new Set(), vouched: false, exempt }, allocationOf);
  const counting = 'scratch' in sharing && sharing.scratch.length === 0 && countingOf(ranges, loop);
  return counting ? { ...counting, loop, reductions, outputs, sharesUpdates: sharing.updates.size > 0 } : undefined;
}
