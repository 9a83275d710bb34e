/** Writes out the iterations of short loops, over a stencil's cells or a pixel's channels, so that their offsets are constants. */
import { newValue } from '../builder.js';
import type { Func, Op, OpOf, Value } from '../nodes.js';
import { isLibraryFunction, isLoop } from '../ops.js';
import { rewriteFunc, type Rewriter } from '../rewriter.js';
import { allOps, constantOf, someOp } from '../walk.js';

type Values = readonly Value[];

/** For a dimension of the launch, which could otherwise have the lanes or be shared among threads. */
const MOST_CHANNELS = 4;
const LIBRARY_OPS = 36;

export interface UnrollingLimits {
  readonly trips: number;
  /** For all the copies of one loop. */
  readonly ops: number;
}

const MODEST: UnrollingLimits = { trips: 9, ops: 320 };

export const sizeOfCode = (ops: readonly Op[]): number =>
  allOps(ops).reduce((all, { kind }) => all + (isLibraryFunction(kind) ? LIBRARY_OPS : Number(kind !== 'const')), 0);

const canCopy = ({ regions: [{ ops }] }: Op, copies: number, limits: UnrollingLimits): boolean =>
  copies * sizeOfCode(ops) <= limits.ops && !someOp(ops, (op) => isLoop(op) || op.kind === 'alloc');

function countersOf({ args, test }: OpOf<'for'>, limits: UnrollingLimits): number[] | undefined {
  const [start, end, step] = args.slice(0, 3).map(constantOf);
  if (typeof start !== 'number' || typeof end !== 'number' || typeof step !== 'number') return undefined;
  const passes = (at: number): boolean => ({ lt: at < end, le: at <= end, gt: at > end, ge: at >= end })[test];
  const counters: number[] = [];
  for (let at = start; passes(at); at += step) if (counters.push(at) > limits.trips) return undefined;
  return counters;
}

/** Runs the body once for each of the values of its parameter `slot`. `others` are those of any other counters. */
function copyBody(
  loop: OpOf<'for' | 'parallel'>,
  outer: Rewriter,
  counters: readonly number[],
  [slot, others]: readonly [number, Values],
  initial: Values,
): Values {
  return counters.reduce(
    (carried, counter) =>
      outer.iteration(loop, others.toSpliced(slot, 0, outer.build.constant('number', counter)), carried),
    initial,
  );
}

function withoutDimension(launch: OpOf<'parallel'>, axis: number, rewriter: Rewriter): Values {
  const { build } = rewriter;
  const [body, combiner] = launch.regions;
  const rank = launch.rank - 1;
  const label = rewriter.bindLabel(launch.label);
  const params = body.params.toSpliced(axis, 1).map(({ type, name }) => newValue(type, name));
  const counters = Array.from({ length: Number(constantOf(launch.args[axis])) }, (_, at) => at);
  const copies = build.region(params, () =>
    build.continue(label, copyBody(launch, rewriter, counters, [axis, params.slice(0, rank)], params.slice(rank))),
  );
  const [args, types] = [rewriter.args(launch).toSpliced(axis, 1), launch.results.map(({ type }) => type)];
  return build.emit({ ...launch, label, rank }, args, types, [copies, rewriter.region(combiner)]);
}

type LimitsOf = (loop: Op) => UnrollingLimits;

/** The innermost `for` loops among `candidates` whose counters are constants. Gives nothing if there is none. */
export function unrollKnownLoops(func: Func, candidates: readonly Op[], limitsOf: LimitsOf): Func | undefined {
  const short = new Map<Op, number[]>();
  for (const op of candidates) {
    const counters = op.kind === 'for' ? countersOf(op, limitsOf(op)) : undefined;
    if (counters && canCopy(op, counters.length, limitsOf(op))) short.set(op, counters);
  }
  if (short.size === 0) return undefined;
  return rewriteFunc(func, (op, rewriter) =>
    op.kind === 'for' && short.has(op)
      ? copyBody(op, rewriter, short.get(op)!, [0, []], rewriter.args(op).slice(3))
      : undefined,
  );
}

/** One level of them, from the inside. Gives nothing if there is none. */
export function unrollShortLoops(
  func: Func,
  launch: OpOf<'parallel'>,
  limitsOf: LimitsOf = () => MODEST,
): Func | undefined {
  const unrolled = unrollKnownLoops(func, allOps(launch.regions[0].ops), limitsOf);
  if (unrolled) return unrolled;
  const counts = launch.args.slice(0, launch.rank).map((count) => Number(constantOf(count)));
  const axis = counts.findLastIndex((count) => count <= MOST_CHANNELS && canCopy(launch, count, MODEST));
  if (axis < 0 || launch.rank === 1) return undefined;
  return rewriteFunc(func, (op, rewriter) => (op === launch ? withoutDimension(launch, axis, rewriter) : undefined));
}
