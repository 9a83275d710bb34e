/**
 * Leaves only two sorts of op around a barrier: a `block`, and a `loop` whose one `continue` is its last op. So
 * work-items can part only by an `exit`, and meet again where it leads.
 */
import {
  escapingJumps,
  newValue,
  rewriteFunc,
  type Func,
  type Label,
  type OpOf,
  type Rewriter,
  type Value,
} from '@squall/ir';
import { hasBarrier } from '../barrier-faults.js';

type Values = readonly Value[];

const typesOf = (values: Values): Value['type'][] => values.map(({ type }) => type);

function branchAsBlock(op: OpOf<'if'>, rewriter: Rewriter): Values {
  const { build } = rewriter;
  const [ifTrue, ifFalse] = op.regions;
  const fails = build.op('not', rewriter.value(op.args[0]));
  return build.block(typesOf(op.results), (label) => {
    rewriter.bindLabel(op.label, label);
    if (ifFalse.ops.length === 1) {
      build.if(fails, [], () => rewriter.ops(ifFalse.ops));
      return rewriter.ops(ifTrue.ops);
    }
    build.block([], (otherwise) => {
      build.if(fails, [], () => build.exit(otherwise));
      rewriter.ops(ifTrue.ops);
    });
    rewriter.ops(ifFalse.ops);
  });
}

/** `holdsMeeting` tells which ops to treat so. */
export function straightenControl(func: Func, holdsMeeting = hasBarrier): Func {
  /** For a loop, the block whose end now stands for its next iteration. */
  const iterations = new Map<Label, Label>();

  /** Gives what the next iteration starts from. */
  function iterate(op: OpOf<'loop' | 'for'>, rewriter: Rewriter, carried: Values): Values {
    const { ops } = op.regions[0];
    const last = ops.at(-1)!;
    const repeats = escapingJumps(ops).filter(({ kind, target }) => kind === 'continue' && target === op.label);
    if (repeats.length === 1 && repeats[0] === last) {
      rewriter.ops(ops.slice(0, -1));
      return rewriter.build.terminated ? carried.map(({ type }) => newValue(type)) : rewriter.args(last);
    }
    return rewriter.build.block(typesOf(carried), (label) => {
      iterations.set(op.label, label);
      rewriter.ops(ops);
    });
  }

  function repeat(op: OpOf<'loop' | 'for'>, rewriter: Rewriter): Values {
    const { build } = rewriter;
    const args = rewriter.args(op);
    const initial = op.kind === 'for' ? [args[0], ...args.slice(3)] : args;
    return build.loop(initial, typesOf(op.results), (params, label) => {
      rewriter.bindLabel(op.label, label);
      rewriter.bind(op.regions[0].params, params);
      if (op.kind === 'loop') return iterate(op, rewriter, params);
      const [counter, ...carried] = params;
      build.if(build.op('not', build.passes(op.test, counter, args[1])), [], () => build.exit(label, carried));
      const next = iterate(op, rewriter, carried);
      return [build.op('add', counter, args[2]), ...next];
    });
  }

  return rewriteFunc(func, (op, rewriter) => {
    if (op.kind === 'continue' && iterations.has(op.target)) {
      rewriter.build.exit(iterations.get(op.target)!, rewriter.args(op));
      return [];
    }
    if (!holdsMeeting([op])) return undefined;
    if (op.kind === 'if') return branchAsBlock(op, rewriter);
    return op.kind === 'loop' || op.kind === 'for' ? repeat(op, rewriter) : undefined;
  });
}
