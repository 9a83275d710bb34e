/**
 * Gives more of a GPU's threads to a nest of few rows with long loops, such as the means of some columns, or a small product
 * with a long inner dimension. It makes two nests of one, and each of those may come here in its turn.
 */
import type { Analysis } from '../analysis/analyze.js';
import type { Context } from '../launch/restructure.js';
import type { Uniforms } from '../launch/uniforms.js';
import type { Func, Op } from '../nodes.js';
import { isLoop } from '../ops.js';
import { counterOf, countingOf, type ForOp } from '../parallel/counting.js';
import type { Dimension, Nest } from '../parallel/nests.js';
import { judgeLoop } from '../parallel/verdicts.js';
import { allOps, escapingJumps, someOp } from '../walk.js';
import { partLastLoop } from './part-last-loop.js';
import { Rows } from './rows.js';
import { totalInRuns, type LongLoop } from './total-in-runs.js';

interface Shape {
  /** With no more rows than this, and no fewer trips, one launch would take longer than a second one costs. */
  readonly rows: number;
  readonly trips: number;
  /** How many runs in all fill a GPU. */
  readonly runs: number;
}

/** A team has up to 32 threads down a column, and 1,024 along a row. */
const SHAPES = {
  product: { rows: 2 ** 16, trips: 2 ** 12, runs: 2 ** 19 },
  columns: { rows: 2 ** 11, trips: 2 ** 13, runs: 2 ** 14 },
  rows: { rows: 2 ** 6, trips: 2 ** 18, runs: 2 ** 12 },
} satisfies Record<string, Shape>;
const FEWEST_TERMS = 2 ** 19;

function shapeOf({ ranges }: Analysis, loop: ForOp, dimensions: readonly Dimension[]): Shape {
  const strides = allOps([loop])
    .filter(({ kind }) => kind === 'load')
    .flatMap(({ args }) => ranges.linear(args[1])?.terms ?? [])
    .filter((terms) => terms.has(counterOf(loop)));
  const isShared = (dimension: Dimension): boolean => strides.some((terms) => !terms.has(counterOf(dimension.loop)));
  if (dimensions.filter(isShared).length >= 2) return SHAPES.product;
  return strides.some((terms) => Math.abs(terms.get(counterOf(loop))!.sample) > 1) ? SHAPES.columns : SHAPES.rows;
}

/** The row's first or last loop with so many trips, if it is parallel and is sure to be reached. */
function longLoopOf(
  { analysis, innermost }: Rows,
  trips: number,
  end: 'find' | 'findLast',
  { allocationOf }: Context,
): LongLoop | undefined {
  const { ranges } = analysis;
  const { ops } = innermost.regions[0];
  const loop = ops[end]((op): op is ForOp => op.kind === 'for' && (countingOf(ranges, op)?.trips.sample ?? 0) >= trips);
  if (!loop) return undefined;
  const { parallel, reductions, sharing } = judgeLoop(analysis, loop, allocationOf);
  const counting = countingOf(ranges, loop)!;
  const before = ops.slice(0, ops.indexOf(loop));
  const isReached = escapingJumps(before).length === 0 && !someOp(before, ({ kind }) => kind === 'fault');
  const isFree = parallel && sharing!.updates.size + sharing!.scratch.length === 0;
  return isFree && isReached && ranges.bounds.assume(trips, counting.trips)
    ? { loop, reductions: reductions!, before, ...counting }
    : undefined;
}

export function spreadRows(whole: Analysis, nest: Nest, uniforms: Uniforms, context: Context): Func | undefined {
  const { ranges, flow } = whole;
  const { bounds } = ranges;
  const { root, dimensions, cells, atomics, scratch } = nest;
  if (root.results.length + cells.size + atomics.length + scratch.length > 0) return undefined;
  const isDimension = (op: Op): boolean => dimensions.some(({ loop }) => loop === op);
  const isLevel = (op?: Op): boolean =>
    !op || isDimension(op) || dimensions.some(({ loop }) => flow.contains(op, loop));
  const count = dimensions.reduce((all, { trips }) => bounds.mul(all, trips), bounds.of(1));
  const isWorth = (op: Op): op is ForOp => {
    if (op.kind !== 'for' || isDimension(op) || !isLevel(flow.parent(op))) return false;
    const trips = context.verdictOf(op).parallel && countingOf(ranges, op)?.trips;
    if (!trips) return false;
    const shape = shapeOf(whole, op, dimensions);
    return bounds.assumeAll(
      [
        [1, count],
        [count, shape.rows],
        [shape.trips, trips],
        [FEWEST_TERMS, bounds.mul(count, trips)],
      ],
      true,
    );
  };
  const found = allOps([root]).find(isWorth);
  const rows = found && Rows.of(whole, nest, uniforms, context);
  if (!rows) return undefined;

  const { trips, runs } = shapeOf(whole, found, dimensions);
  const last = longLoopOf(rows, trips, 'findLast', context);
  const endsRow = last?.loop.results.length === 0 && last.loop === rows.innermost.regions[0].ops.at(-2);
  if (endsRow && someOp(last.before, isLoop)) {
    const parted = partLastLoop(rows, last, count);
    if (parted) return context.tidy('partLastLoop', parted);
  }
  const first = longLoopOf(rows, trips, 'find', context);
  const split = first?.loop.results.length && totalInRuns(rows, first, { count, wanted: runs }, context.allocationOf);
  return split ? context.tidy('totalInRuns', split) : undefined;
}
