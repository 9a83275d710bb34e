/**
 * A triangle of products, such as half of a covariance matrix, as the contraction of the square around it. That does twice
 * the arithmetic at many times the speed. Only the triangle's totals are used.
 */
import {
  allOps,
  constantOf,
  counterOf,
  escapingJumps,
  isAccess,
  isCountable,
  isLoop,
  isSpeculatable,
  launchOf,
  newValue,
  reductionsInLanes,
  rewriteFunc,
  type Analysis,
  type ForOp,
  type Func,
  type Op,
} from '@squall/ir';
import { planContraction, type ContractionPlan } from './contraction.js';
import { isUnchecked, type Parallel, type Planned, type Planning } from './launch.js';

/** Whether one limit is fixed, and the other moves a step with each row. */
function isTriangular({ ranges }: Analysis, loop: ForOp, launch: Parallel): boolean {
  const [start, end] = loop.args.slice(0, 2).map((limit) => ranges.linear(limit)?.terms);
  const moving = start?.size === 0 ? end : end?.size === 0 ? start : undefined;
  const slope = moving?.size === 1 ? moving.get(launch.regions[0].params[launch.rank - 1]) : undefined;
  return Math.abs(slope?.literal ?? 0) === 1 && constantOf(loop.args[2]) === 1 && ['lt', 'le'].includes(loop.test);
}

/** The ops of an iteration up to the end of its first loop. */
function headOf({ regions: [{ ops }] }: Op): readonly Op[] {
  return ops.slice(0, ops.findIndex(isLoop) + 1);
}

function squared(analysis: Analysis, launch: Parallel, loop: ForOp, { uniforms }: Planning): Func {
  const { ranges, flow } = analysis;
  const { bounds } = ranges;
  const first = ranges.at(loop, loop.args[0]).lo;
  const count = bounds.add(bounds.sub(ranges.at(loop, loop.args[1]).hi, first), Number(loop.test === 'le'));
  return rewriteFunc(flow.func, (op, rewriter) => {
    if (op !== launch) return undefined;
    const { build } = rewriter;
    const [{ params, ops }, combiner] = launch.regions;
    const label = rewriter.bindLabel(launch.label);
    const counters = [...params, counterOf(loop)].map(({ type, name }) => newValue(type, name));
    const body = build.region(counters, () => {
      rewriter.bind(params, counters);
      rewriter.ops(ops.slice(0, -2));
      const column = build.op('add', counters.at(-1)!, uniforms.value(build, first, 'first'));
      rewriter.bind([counterOf(loop)], [column]);
      const head = headOf(loop);
      rewriter.ops(head);
      const [start, end] = rewriter.args(loop);
      const isInside = build.op('and', build.op('le', start, column), build.passes(loop.test, column, end));
      build.if(isInside, [], () => rewriter.ops(loop.regions[0].ops.slice(head.length, -1)));
      build.continue(label);
    });
    const counts = [...rewriter.args(launch), uniforms.value(build, bounds.max(count, 0), 'columns')];
    return build.emit({ ...launch, label, rank: counts.length }, counts, [], [body, rewriter.region(combiner)]);
  });
}

export function planTriangle(given: Analysis, own: Parallel, planning: Planning): Planned<ContractionPlan> | undefined {
  const { ops } = own.regions[0];
  const loop = ops.at(-2);
  if (loop?.kind !== 'for' || own.results.length + loop.results.length > 0 || headOf(loop).length === 0)
    return undefined;
  const isPlain = ops.slice(0, -2).every(isSpeculatable) && escapingJumps(loop.regions[0].ops).length === 1;
  if (!isPlain || !isTriangular(given, loop, own) || !isCountable(given, loop)) return undefined;
  if (!reductionsInLanes(given, loop, planning.allocationOf)) return undefined;

  const analysis = planning.advance('squareTriangle', squared(given, own, loop, planning));
  const launch = launchOf(analysis);
  // What is read outside the triangle has to exist.
  const reads = launch && allOps(headOf(launch)).filter(isAccess);
  return reads?.every((read) => isUnchecked(analysis, read)) ? planContraction(analysis, launch!, planning) : undefined;
}
