/**
 * Unrolls short innermost loops. A GPU thread waits hundreds of cycles for each load, unless it can start the next ones
 * first; and it counts and branches in the same slots in which it computes.
 */
import { allOps, escapingJumps, isInteger, isLoop, constantOf, rewriteFunc, unsignedOf } from '@squall/ir';
import type { Func, IntegerType, Op, OpOf, Rewriter, Value } from '@squall/ir';

/** The most ops that an unrolled body should have. */
const BUDGET = 128;
const MOST_COPIES = 8;

function copiesFor(op: Op): number {
  if (op.kind !== 'for' || op.test !== 'lt' || !isInteger(op.args[0].type) || Number(constantOf(op.args[2])) !== 1)
    return 1;
  const body = allOps(op.regions[0].ops).filter(({ kind }) => kind !== 'const');
  const isPlain = !body.some((each) => isLoop(each) || ['alloc', 'barrier', 'fault', 'log'].includes(each.kind));
  // The vendor's compiler can judge a short loop of known length for itself.
  const isKnown =
    op.args.slice(0, 2).every((limit) => constantOf(limit) !== undefined) &&
    Number(constantOf(op.args[1])) <= 2 * MOST_COPIES;
  if (!isPlain || isKnown || escapingJumps([op]).length > 0) return 1;
  return Math.min(MOST_COPIES, 2 ** Math.floor(Math.log2(Math.max(BUDGET / body.length, 1))));
}

function unroll(loop: OpOf<'for'>, copies: number, outer: Rewriter): readonly Value[] {
  const { build } = outer;
  const [start, end, , ...initial] = outer.args(loop);
  const [counter] = loop.regions[0].params;
  const iterate = (at: Value, carried: readonly Value[]): readonly Value[] => outer.iteration(loop, [at], carried);
  const unsigned = (value: Value): Value => build.convert(value, unsignedOf(start.type as IntegerType));
  const last = build.op('max', start, end);
  const spare = build.op('and', build.op('sub', unsigned(last), unsigned(start)), copies - 1);
  const middle = build.op('sub', last, build.convert(spare, start.type));
  const sofar = build.for({ start, end: middle, step: copies, name: counter.name }, initial, (at, carried) => {
    for (let copy = 0; copy < copies; copy++) carried = iterate(build.op('add', at, copy), carried);
    return carried;
  });
  return build.for({ start: middle, end, name: counter.name }, sofar, iterate);
}

export const unrollInnerLoops = (func: Func): Func =>
  rewriteFunc(func, (op, rewriter) => {
    const copies = copiesFor(op);
    return op.kind === 'for' && copies > 1 ? unroll(op, copies, rewriter) : undefined;
  });
