/**
 * Moves a test for overflow out of a loop that only reads and computes. The loop notes the fault and runs on, so that it
 * has no branch, and can be unrolled.
 */
import { allOps, carriedOf, escapingJumps, isJump, isSpeculatable, rewriteFunc, terminatorOf } from '@squall/ir';
import type { ForOp, Func, Op, Rewriter, Value } from '@squall/ir';

const isTest = ({ kind, regions, results }: Op): boolean =>
  kind === 'if' &&
  results.length === 0 &&
  regions[0].ops[0].kind === 'fault' &&
  regions[0].ops[0].args.length === 0 &&
  regions[1].ops.length === 1;

/** The loop's one test, if nothing that it would prevent can do harm. */
function testOf(loop: ForOp): Op | undefined {
  const { ops, params } = loop.regions[0];
  const [test, ...others] = ops.filter(isTest);
  const last = terminatorOf(loop.regions[0]);
  const runsOn = last.kind === 'continue' && last.target === loop.label && escapingJumps(ops).length === 1;
  // One that walks an array ends soon enough.
  if (!test || others.length > 0 || !runsOn || !ops.some(({ kind }) => kind === 'load')) return undefined;
  // What a fault leaves in these is no index.
  const unsure = new Set(params.slice(1));
  const isHarmless = (op: Op): boolean => {
    if (op.kind === 'load') return ops.includes(op) && !op.args.some((arg) => unsure.has(arg));
    return op.kind === 'if' || isJump(op) || isSpeculatable(op);
  };
  for (const op of allOps(ops.filter((each) => each !== test))) {
    if (!isHarmless(op)) return undefined;
    if (op.kind === 'load' || op.kind === 'if' || op.args.some((arg) => unsure.has(arg)))
      for (const result of op.results) unsure.add(result);
  }
  return test;
}

function defer(loop: ForOp, test: Op, outer: Rewriter): readonly Value[] {
  const { build } = outer;
  const [start, end, step, ...initial] = outer.args(loop);
  const [counter] = loop.regions[0].params;
  const range = { start, end, step, test: loop.test, name: counter.name };
  const { ops } = loop.regions[0];
  const [hasFaulted, ...results] = build.for(
    range,
    [build.constant('bool', false), ...initial],
    (at, [sofar, ...carried]) => {
      const body = outer.fork();
      body.bind([counter, ...carriedOf(loop).params], [at, ...carried]);
      body.ops(ops.slice(0, -1).filter((op) => op !== test));
      return [build.op('or', sofar, body.value(test.args[0])), ...body.args(ops.at(-1)!)];
    },
  );
  const after = outer.fork();
  after.bind(test.args, [hasFaulted]);
  after.ops([test]);
  return results;
}

export const deferFaults = (func: Func): Func =>
  rewriteFunc(func, (op, rewriter) => {
    const test = op.kind === 'for' ? testOf(op) : undefined;
    return test && defer(op as ForOp, test, rewriter);
  });
