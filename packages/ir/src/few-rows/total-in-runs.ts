/** Totals runs of a row's long loop in one launch. A second runs the rows, with those totals in the loop's place. */
import type { Bound } from '../analysis/bounds.js';
import { Kind } from '../analysis/kinds.js';
import type { Func, Op, Value } from '../nodes.js';
import { effectsOf } from '../ops.js';
import { describeAccess, isAccess, mayShare, type Access, type AllocationOf } from '../parallel/accesses.js';
import { combineInOrder, identitiesOf } from '../parallel/accumulators.js';
import { counterOf, type Counting, type ForOp } from '../parallel/counting.js';
import type { Reductions } from '../parallel/reductions.js';
import { forEachIndependent, RunTotals } from '../parallel/run-totals.js';
import type { Rewrite, Rewriter } from '../rewriter.js';
import { allOps, carriedOf, freeValues, sliceOf, someOp } from '../walk.js';
import { counterAt, type Rows } from './rows.js';

type Values = readonly Value[];

/** A parallel loop of a row. */
export interface LongLoop extends Counting {
  readonly loop: ForOp;
  readonly reductions: Reductions;
  /** The row's ops before it, none of which leaves the row. */
  readonly before: readonly Op[];
}

const SHORTEST_RUN = 256;
/** A run's length is a multiple of this, which keeps vectors aligned. */
const UNIT = 8;
/** So fewer than 4,096 terms are left after the last run, which is too few to be split again. */
const MOST_RUNS = 512;

/** The ops that the loop depends on, if it and they can run before anything else of the row. */
function earlyOpsOf(
  { analysis }: Rows,
  { loop, reductions, before }: LongLoop,
  allocationOf: AllocationOf,
): Op[] | undefined {
  const { kinds } = analysis;
  // Any other number would lose precision in memory, and a bigint that is not wrapped would lose its sign.
  const isStorable = (value: Value, slot: number): boolean =>
    value.type === 'bigint'
      ? reductions.folds.some((fold) => fold.slot === slot && fold.wrap !== undefined)
      : value.type !== 'number' || kinds.isWhole(value) || kinds.of(value) === Kind.Data;
  if (reductions.selections.length > 0 || reductions.folds.some((fold) => fold.doubtful)) return undefined;
  const needed = sliceOf(before, freeValues([loop]));
  if (
    !carriedOf(loop).params.every(isStorable) ||
    someOp([...needed, loop], (op) => effectsOf(op).writes || op.kind === 'alloc')
  )
    return undefined;
  const accessesOf = (ops: readonly Op[]): Access[] =>
    allOps(ops)
      .filter(isAccess)
      .map((op) => describeAccess(analysis, op));
  const reads = accessesOf([...needed, loop]);
  const disturbs = (access: Access): boolean =>
    access.writes && reads.some((read) => mayShare(access, read, allocationOf));
  return accessesOf(before).some(disturbs) ? undefined : needed;
}

/** There are `count` rows, and `wanted` runs in all would fill the device. */
export function totalInRuns(
  rows: Rows,
  long: LongLoop,
  { count, wanted }: { readonly count: Bound; readonly wanted: number },
  allocationOf: AllocationOf,
): Func | undefined {
  const early = earlyOpsOf(rows, long, allocationOf);
  if (!early) return undefined;
  const { analysis, uniforms, innermost } = rows;
  const { bounds } = analysis.ranges;
  const { loop, reductions, trips } = long;
  const floorOf = (size: Bound, parts: Bound): Bound => bounds.apply('floor', bounds.div(size, parts));
  const aim = bounds.min(MOST_RUNS, floorOf(bounds.of(wanted), count));
  const length = bounds.max(SHORTEST_RUN, bounds.mul(UNIT, floorOf(trips, bounds.mul(UNIT, aim))));
  const runs = floorOf(trips, length);
  const done = bounds.mul(runs, length);

  return rows.replace((outer) => {
    const { build } = outer;
    const valueOf = (bound: Bound, name: string): Value => uniforms.value(build, bound, name);
    const totals = new RunTotals(build, analysis, uniforms, long, valueOf(bounds.mul(runs, count), 'parts'));
    const partOf = (run: Value, row: Value): Value =>
      build.op('add', build.op('mul', run, valueOf(count, 'rows')), row);
    const initialIn = (row: Rewriter): Values => carriedOf(loop).initial.map((value) => row.value(value));
    const iterate = (row: Rewriter, first: Value, steps: Bound, initial: Values): Values =>
      build.for({ start: 0, end: valueOf(steps, 'steps'), name: counterOf(loop).name }, initial, (step, carried) =>
        row.iteration(loop, [counterAt(build, uniforms, long, build.op('add', first, step))], carried),
      );

    forEachIndependent(build, valueOf(runs, 'runs'), 'run', (run) =>
      rows.each(outer, (row, number) => {
        row.ops(early);
        const first = build.op('mul', run, valueOf(length, 'steps'));
        totals.store(partOf(run, number), iterate(row, first, length, identitiesOf(build, reductions, initialIn(row))));
      }),
    );
    rows.each(outer, (row, number) => {
      const fromTotals: Rewrite = (op, self) => {
        if (op !== loop) return undefined;
        const sofar = build.for({ start: 0, end: valueOf(runs, 'runs'), name: 'run' }, initialIn(self), (run, left) =>
          combineInOrder(build, reductions, left, totals.load(partOf(run, number))),
        );
        return iterate(self, valueOf(done, 'done'), bounds.sub(trips, done), totals.narrow(sofar));
      };
      row.iteration(innermost, [row.value(counterOf(innermost))], [], fromTotals);
    });
  });
}
