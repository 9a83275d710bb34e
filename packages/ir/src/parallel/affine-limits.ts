/**
 * Counts the loops whose test is affine in their counters, as `at + size <= n` and `i < j` are. Moving terms across the
 * comparison is exact only for whole numbers of modest size, which takes a launch's guards to know.
 */
import type { Analysis } from '../analysis/analyze.js';
import type { Bound } from '../analysis/bounds.js';
import type { Linear } from '../analysis/linear.js';
import type { Uniforms } from '../launch/uniforms.js';
import type { Func, Op, Value } from '../nodes.js';
import type { Counter, Counters, Limit } from '../phases/loop-limit.js';
import { rewriteCountedLoops } from '../phases/recognize-counted-loops.js';

/** With these, no partial sum of the test passes 2^53. */
const LARGEST_TERM = 2 ** 32;
const LARGEST_FACTOR = 2 ** 12;
const MOST_TERMS = 8;

/** The difference between the two sides of a test. */
class Difference {
  /** What it is in the first iteration. */
  first: Linear;
  /** The counters in it, each with its step and with what that adds to the difference. */
  readonly moves: { counter: Counter; step: Bound; gain: Bound }[] = [];
  private terms = 0;

  constructor(
    private readonly analysis: Analysis,
    private readonly loop: Counters,
  ) {
    this.first = analysis.ranges.algebra.constant(0);
  }

  /** Adds `factor * value`, and tells whether that is affine. */
  add(value: Value, factor: Bound): boolean {
    const { bounds } = this.analysis.ranges;
    const { op } = value;
    if (!bounds.assume(bounds.abs(factor), LARGEST_FACTOR) || !this.analysis.kinds.isWhole(value)) return false;
    if (this.loop.isInvariant(value)) return this.addInvariant(value, factor);
    const counter = this.loop.counterOf(value);
    if (counter) return this.addCounter(counter, factor);
    if (op?.kind === 'add' || op?.kind === 'sub')
      return this.add(op.args[0], factor) && this.add(op.args[1], op.kind === 'add' ? factor : bounds.neg(factor));
    if (op?.kind !== 'mul') return false;
    const amounts = op.args.map((arg) => this.wholeUniform(arg));
    const side = amounts.findIndex((amount) => amount !== undefined && amount.sample !== 0);
    if (side < 0 || !bounds.assume(1, bounds.abs(amounts[side]!))) return false;
    return this.add(op.args[1 - side], bounds.mul(factor, amounts[side]!));
  }

  private wholeUniform(value: Value): Bound | undefined {
    const form = this.analysis.ranges.linear(value);
    return form?.terms.size === 0 ? form.constant : undefined;
  }

  private addInvariant(value: Value, factor: Bound): boolean {
    const { ranges } = this.analysis;
    const range = ranges.of(value);
    if (++this.terms > MOST_TERMS || range.nan || !ranges.intervals.within(range, -LARGEST_TERM, LARGEST_TERM))
      return false;
    this.first = ranges.algebra.add(this.first, ranges.linear(value)!, factor);
    return true;
  }

  private addCounter(counter: Counter, factor: Bound): boolean {
    const { bounds } = this.analysis.ranges;
    const amount = this.wholeUniform(counter.step.amount);
    if (!amount || !bounds.assume(bounds.abs(amount), LARGEST_TERM)) return false;
    const step = counter.step.subtracted ? bounds.neg(amount) : amount;
    const gain = bounds.mul(step, factor);
    this.moves.push({ counter, step, gain });
    // Counters that pull against each other could go far before the test fails.
    return bounds.assume(1, gain) && this.addInvariant(counter.start, factor);
  }
}

function affineLimit(analysis: Analysis, uniforms: Uniforms, loop: Counters, test: Op): Limit | undefined {
  const { ranges, flow } = analysis;
  const { bounds, algebra } = ranges;
  const difference = new Difference(analysis, loop);
  const isAffine = test.args.every((side, at) => difference.add(side, bounds.of(at === 0 ? 1 : -1)));
  if (!isAffine || difference.moves.length === 0) return undefined;

  // The loop goes on while some of this is left.
  const room = algebra.shift(algebra.scale(difference.first, -1), test.kind === 'le' ? 1 : 0);
  const gain = difference.moves.reduce((all, move) => bounds.add(all, move.gain), bounds.of(0));
  const [{ counter, step }] = difference.moves;
  const sign = Math.sign(step.sample);
  if (!bounds.assume(1, bounds.mul(step, sign))) return undefined;
  let travel = algebra.scale(room, sign);
  if (room.terms.size === 0) {
    const trips = bounds.apply('ceil', bounds.div(room.constant, gain));
    // A section's own `for` is never launched empty.
    if (flow.loopsAround(test).length === 1 && !bounds.assumeAll([[1, trips]], true)) return undefined;
    travel = algebra.constant(bounds.mul(trips, step));
  } else if (flow.loopsAround(test).length === 1 || !bounds.assume(gain, bounds.mul(step, sign), gain))
    return undefined;

  const end = algebra.add(ranges.linear(counter.start)!, travel);
  return {
    counter,
    test: sign > 0 ? 'lt' : 'gt',
    invariants: [...end.terms.keys()],
    end: (rewriter) => uniforms.linear(rewriter, end),
  };
}

/** Gives nothing if there is no such loop. */
export function countAffineLoops(analysis: Analysis, uniforms: Uniforms): Func | undefined {
  const counted = rewriteCountedLoops(analysis.flow.func, (loop, test) => {
    let limit: Limit | undefined;
    analysis.ranges.bounds.tentatively(() => (limit = affineLimit(analysis, uniforms, loop, test)) !== undefined);
    return limit;
  });
  return counted && uniforms.declare(counted);
}
