/** Chooses the tiles of a contraction, and how each side's terms are best read from memory. */
import type { MatrixShape } from '@squall/core';
import {
  counterOf,
  countingOf,
  describeAccess,
  findContraction,
  isAccess,
  type AccessMarks,
  type Analysis,
  type Bound,
  type Contraction,
  type Op,
  type Value,
} from '@squall/ir';
import { offsetsOf, walkersAmong } from './contiguous.js';
import { countersOf, countsOf, fitsTiles, isStraight, iterationsOf } from './launch.js';
import type { Parallel, Planned, Planning } from './launch.js';

/** How the terms of the rows, or of the columns, lie in memory. */
export interface Side {
  /** Whether those of one row or column are neighbours, rather than those of one step. */
  readonly alongSteps: boolean;
  /** How many of them the `contiguous` loads are aligned for. */
  readonly lanes: number;
}

/** What is known before lowering. The tiles depend on the machine's types, and so are chosen after it. */
export interface ContractionPlan {
  readonly kind: 'contraction';
  readonly axes: readonly [row: number, column: number];
  readonly sides: readonly [rows: Side, columns: Side];
  /** The lanes of the `contiguous` accesses around the loop. */
  readonly lanes: number;
  /** At the sample launch. */
  readonly size: { readonly rows: number; readonly columns: number; readonly batches: number };
  /** Those that the precision allows. */
  readonly shapes: readonly MatrixShape[];
}

const [SHORTEST_SIDE, FEWEST_STEPS] = [12, 8];
/** With fewer totals than this for each compute unit, and many steps, teams that share the steps do better. */
const [FEWEST_TOTALS, MANY_STEPS] = [256, 256];

function planSide(
  analysis: Analysis,
  { loop }: Contraction,
  [counter, count]: readonly [Value, Bound],
  marks: Map<Op, AccessMarks>,
  { target, sizes }: Planning,
): Side {
  const { ranges } = analysis;
  const step = counterOf(loop);
  const { start, trips } = countingOf(ranges, loop)!;
  const loads = loop.regions[0].ops
    .filter(isAccess)
    .filter((op) => describeAccess(analysis, op).index?.terms.has(counter));
  const launch = analysis.flow.parent(loop)!;
  const isAffine = (op: Op): boolean =>
    [...ranges.linear(op.args[1])!.terms.keys()].every(
      (atom) => atom === step || countersOf(launch as Parallel).includes(atom),
    );
  const [bySteps, bySide] = [step, counter].map((along) => walkersAmong(analysis, loads.filter(isAffine), loop, along));
  const alongSteps = bySteps.length >= bySide.length;
  const [walkers, along, ends] = alongSteps ? [bySteps, step, [start, trips]] : [bySide, counter, [count]];
  const lanes = target.vectorBytes / Math.max(...walkers.map(({ bytes }) => bytes));
  const offsets = walkers.flatMap((access) => offsetsOf(access, along));
  if (!(lanes >= 2 && lanes <= 16 && sizes.allowMultiples([...ends, ...offsets], lanes)))
    return { alongSteps, lanes: 1 };
  for (const { op } of walkers) marks.set(op, { contiguous: true });
  return { alongSteps, lanes };
}

/** A thread finishes this many neighbouring totals at a time. */
const FINISHED_TOGETHER = 4;

export function planContraction(
  analysis: Analysis,
  launch: Parallel,
  planning: Planning,
): Planned<ContractionPlan> | undefined {
  const { target, sizes, choices } = planning;
  const { ranges, premises } = analysis;
  const contraction = findContraction(launch);
  const steps = contraction && countingOf(ranges, contraction.loop);
  if (!steps) return undefined;
  const axes = [contraction.rowAxis, contraction.columnAxis] as const;
  const [counters, counts] = [countersOf(launch), countsOf(analysis, launch)];
  const [rows, columns] = axes.map((axis) => counts[axis]);
  const totals = iterationsOf(analysis, launch);
  const isLarge = ranges.bounds.assumeAll(
    [
      [SHORTEST_SIDE, rows],
      [SHORTEST_SIDE, columns],
      [FEWEST_STEPS, steps.trips],
    ],
    true,
  );
  const fits = isLarge && ranges.bounds.assume(0, steps.start, 2 ** 29) && ranges.bounds.assume(steps.trips, 2 ** 30);
  if (!fits || !fitsTiles(analysis, launch)) return undefined;
  const isNarrow = sizes.of(totals) < FEWEST_TOTALS * target.computeUnits && sizes.of(steps.trips) >= MANY_STEPS;
  if (!choices.pick('contraction', Number(!isNarrow), [0, 1])) return undefined;

  const marks = new Map<Op, AccessMarks>();
  const [first, second] = axes.map((axis) =>
    planSide(analysis, contraction, [counters[axis], counts[axis]], marks, planning),
  );
  const around = [...contraction.before, ...contraction.after];
  const rest = { ...launch, regions: [{ ...launch.regions[0], ops: around }] };
  const lanes = isStraight(rest) ? FINISHED_TOGETHER : 1;
  for (const access of lanes > 1 ? walkersAmong(analysis, around, launch, counters[axes[1]]) : []) {
    const offsets = offsetsOf(access, counters[axes[1]]);
    if (access.bytes * lanes <= target.vectorBytes && sizes.allowMultiples(offsets, lanes))
      marks.set(access.op, { contiguous: true });
  }
  // The tiles suit the sample itself, and serve the launches of its class.
  for (const count of [rows, columns]) sizes.of(count);
  const size = { rows: rows.sample, columns: columns.sample, batches: totals.sample / rows.sample / columns.sample };
  const shapes = ((target.subgroupSize > 0 && target.matrices) || []).filter(
    ({ element }) => !premises.arithmetic.exact || element.endsWith('8'),
  );
  return { plan: { kind: 'contraction', axes, sides: [first, second], lanes, size, shapes }, analysis, marks };
}
