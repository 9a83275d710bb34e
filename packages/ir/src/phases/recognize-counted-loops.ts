/**
 * `loop { before; if (i < n) {…} else { leave }; …; continue }` becomes `block { for { before; … }; before; leave }`,
 * which runs the same ops in the same order. The counter is carried too, for `leave`; the clean-up that follows removes
 * it if it is unused there, along with the test that is now always passed.
 */
import { newValue } from '../builder.js';
import type { Func, Label, OpOf, Value } from '../nodes.js';
import { rewriteFunc, type Rewriter } from '../rewriter.js';
import { someOp } from '../walk.js';
import { matchCountedLoop, type CountedLoop } from './counted-loop.js';
import type { LimitFinder } from './loop-limit.js';
import { simplify } from './simplify.js';

class LoopRecognizer {
  /** The `for` that each recognised loop's `continue`s now aim at. Its exits aim at the block. */
  readonly forLabels = new Map<Label, Label>();
  /** The comparisons that a `for` has taken over, and their outcome inside it. */
  private readonly passed = new Map<Value, boolean>();

  private readonly counters = new Set<Value>();

  run(func: Func, more?: LimitFinder): Func {
    return rewriteFunc(func, (op, rewriter) => {
      const { build } = rewriter;
      if (op.kind === 'continue' && this.forLabels.has(op.target)) {
        return build.emit({ kind: 'continue', target: this.forLabels.get(op.target)! }, rewriter.args(op));
      }
      if (this.passed.has(op.results[0])) return [build.constant('bool', this.passed.get(op.results[0])!)];
      // A counter that has passed its test is no NaN, which `while (i--)` also asks.
      if (op.kind === 'eq' && op.args[0] === op.args[1] && this.counters.has(rewriter.value(op.args[0])))
        return [build.constant('bool', true)];
      if (op.kind !== 'loop') return undefined;
      const counted = matchCountedLoop(op, more);
      return counted && this.rewrite(op, counted, rewriter);
    });
  }

  private rewrite(loop: OpOf<'loop'>, counted: CountedLoop, rewriter: Rewriter): readonly Value[] {
    const { build } = rewriter;
    const { test, requirements } = counted;
    const { slot, step } = counted.counter;
    const [{ params, ops }] = loop.regions;
    rewriter.ops(counted.hoisted);
    const amount = rewriter.value(step.amount);
    const initial = rewriter.args(loop);
    const limits = [initial[slot], counted.end(rewriter), step.subtracted ? build.op('neg', amount) : amount];

    const resultTypes = loop.results.map(({ type }) => type);
    return build.block(resultTypes, (block) => {
      const label: Label = { name: loop.label.name };
      rewriter.bindLabel(loop.label, block);
      this.forLabels.set(loop.label, label);
      const comparison = requirements[requirements.length - 1];
      this.passed.set(comparison.condition, comparison.truth);

      const counter = newValue('number');
      this.counters.add(counter);
      const carried = params.map(({ type, name }) => newValue(type, name));
      rewriter.bind(params, carried.with(slot, counter));
      const body = build.region([counter, ...carried], () => rewriter.ops(ops));
      const types = params.map(({ type }) => type);
      rewriter.bind(
        params,
        build.emit({ kind: 'for', label, test, marked: false }, [...limits, ...initial], types, [body]),
      );

      for (const { condition, truth } of requirements) rewriter.bind([condition], [build.constant('bool', !truth)]);
      rewriter.ops(counted.leaving);
    });
  }
}

/** Gives nothing if no loop is counted. What it gives needs to be simplified. */
export function rewriteCountedLoops(func: Func, more?: LimitFinder): Func | undefined {
  if (!someOp(func.body.ops, (op) => op.kind === 'loop')) return undefined;
  const recognizer = new LoopRecognizer();
  const rewritten = recognizer.run(func, more);
  return recognizer.forLabels.size > 0 ? rewritten : undefined;
}

/**
 * Turns each `loop` that steps a `number` towards an invariant limit into a `for`, and then simplifies. It finds most in
 * a function that has been simplified already.
 */
export function recognizeCountedLoops(func: Func): Func {
  const rewritten = rewriteCountedLoops(func);
  return rewritten ? simplify(rewritten) : func;
}
