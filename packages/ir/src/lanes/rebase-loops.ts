/**
 * Counts a window from zero: `for (v = y - 2; v <= y + 2; v++)` has the same length wherever it is. One that is clamped to
 * an edge, from `Math.max(0, y - 2)`, takes all of its steps and skips those that are outside.
 */
import type { Analysis } from '../analysis/analyze.js';
import type { Bound } from '../analysis/bounds.js';
import { newValue } from '../builder.js';
import type { Uniforms } from '../launch/uniforms.js';
import type { Func, Op, Value } from '../nodes.js';
import { counterOf, type ForOp } from '../parallel/counting.js';
import { rewriteFunc, type Rewriter } from '../rewriter.js';
import { allOps, carriedOf, constantOf } from '../walk.js';

/** A longer window may lie mostly outside. */
const LONGEST_CLAMPED = 16;
/** Below this, differences are exact. */
const LARGEST = 2 ** 50;

interface Window {
  readonly start: Value;
  readonly distance: Bound;
  /** The limits that it is clamped to. */
  readonly least: readonly Value[];
  readonly most: readonly Value[];
}

const partsOf = (limit: Value, kind: 'min' | 'max'): readonly Value[] =>
  limit.op?.kind === kind ? limit.op.args : [limit];

function windowOf({ ranges, kinds, premises }: Analysis, loop: ForOp): Window | undefined {
  const { bounds, algebra, intervals } = ranges;
  if (counterOf(loop).type !== 'number' || constantOf(loop.args[2]) !== 1 || !['lt', 'le'].includes(loop.test))
    return undefined;
  const [starts, ends] = [partsOf(loop.args[0], 'max'), partsOf(loop.args[1], 'min')];
  const isModest = (limit: Value): boolean => {
    const range = ranges.at(loop, limit);
    return (
      kinds.isWhole(limit) &&
      !range.nan &&
      !(range.negativeZero && premises.arithmetic.exact) &&
      intervals.within(range, -LARGEST, LARGEST)
    );
  };
  for (const start of starts) {
    for (const end of ends) {
      const [from, to] = [ranges.linear(start), ranges.linear(end)];
      const difference = from?.terms.size && to && algebra.add(to, from, -1);
      if (!difference || difference.terms.size > 0 || ![...starts, ...ends].every(isModest)) continue;
      const [least, most] = [starts.filter((each) => each !== start), ends.filter((each) => each !== end)];
      if (least.length + most.length === 0 || bounds.assumeAll([[difference.constant, LONGEST_CLAMPED]]))
        return { start, distance: difference.constant, least, most };
    }
  }
  return undefined;
}

function rebase(loop: ForOp, window: Window, rewriter: Rewriter, uniforms: Uniforms): readonly Value[] {
  const { build } = rewriter;
  const [, , step, ...initial] = rewriter.args(loop);
  const label = rewriter.bindLabel(loop.label);
  const [offset, carried] = [newValue('number', 'offset'), initial.map(({ type }) => newValue(type))];
  const body = build.region([offset, ...carried], () => {
    const counter = build.op('add', rewriter.value(window.start), offset);
    const tests = [
      ...window.least.map((least) => build.op('le', rewriter.value(least), counter)),
      ...window.most.map((most) => build.passes(loop.test, counter, rewriter.value(most))),
    ];
    for (const isInside of tests) build.if(build.op('not', isInside), [], () => build.continue(label, carried));
    rewriter.bind([counterOf(loop), ...carriedOf(loop).params], [counter, ...carried]);
    rewriter.ops(loop.regions[0].ops);
  });
  const args = [build.constant('number', 0), uniforms.value(build, window.distance, 'span'), step, ...initial];
  const types = initial.map(({ type }) => type);
  return build.emit({ kind: 'for', label, test: loop.test, marked: loop.marked }, args, types, [body]);
}

/** For the loops inside a launch. Gives nothing if there is none to change. */
export function rebaseLoops(analysis: Analysis, launch: Op, uniforms: Uniforms): Func | undefined {
  const windows = new Map<Op, Window>();
  for (const op of allOps(launch.regions[0].ops)) {
    const window = op.kind === 'for' && windowOf(analysis, op);
    if (window) windows.set(op, window);
  }
  if (windows.size === 0) return undefined;
  const rebased = rewriteFunc(analysis.flow.func, (op, rewriter) =>
    op.kind === 'for' && windows.has(op) ? rebase(op, windows.get(op)!, rewriter, uniforms) : undefined,
  );
  return uniforms.declare(rebased);
}
