/**
 * The *interior* of a launch is the box of iterations in which its tests of the edges all go the usual way: the clamps of
 * a blur, or the `if` that leaves out what lies beyond an image.
 */
import { allOps, isConstant, type Analysis, type Bound, type Linear, type Op, type Value } from '@squall/ir';
import { countersOf, countsOf, type Parallel } from './launch.js';

/** A test that fails for more of a dimension than this is no border. */
const WIDEST_BORDER = 1 / 8;

export class Interior {
  /** For each dimension, the first iteration and the one past the last. */
  readonly starts: Bound[];
  readonly ends: Bound[];
  /** What each decided op gives: a truth, or one of its operands. */
  readonly outcomes = new Map<Op, boolean | Value>();
  private readonly counters: readonly Value[];
  private readonly counts: readonly Bound[];
  private readonly forms = new Map<Value, Linear>();

  constructor(
    private readonly analysis: Analysis,
    launch: Parallel,
    /** Without this, it is the whole launch. */
    hasBorder = true,
  ) {
    this.counters = countersOf(launch);
    this.counts = countsOf(analysis, launch);
    this.starts = this.counts.map(() => analysis.ranges.bounds.of(0));
    this.ends = [...this.counts];
    for (const op of hasBorder ? allOps(launch.regions[0].ops) : []) {
      const outcome = this.decide(op);
      if (outcome === undefined) continue;
      this.outcomes.set(op, outcome);
      const form = typeof outcome === 'object' && this.formOf(outcome);
      if (form) this.forms.set(op.results[0], form);
    }
  }

  /** Whether a test has a known outcome there. */
  isSure({ op, type }: Value): boolean {
    if (!op) return false;
    return (
      this.outcomes.has(op) || (type === 'bool' && op.args.every((arg) => arg.type === 'bool' && this.isSure(arg)))
    );
  }

  /** The share of subgroups in which some thread has a tile at the border, and keeps the rest waiting. */
  shareAtBorder(tile: readonly number[], subgroupSize: number): number {
    const shares = this.counts.map(({ sample: count }, axis) => {
      const reach = tile[axis] * (axis === tile.length - 1 ? subgroupSize : 1);
      const sides = [this.starts[axis].sample, count - this.ends[axis].sample];
      return Math.min(sides.reduce((all, side) => all + Math.ceil(side / reach) * reach, 0) / count, 1);
    });
    return 1 - shares.reduce((inside, share) => inside * (1 - share), 1);
  }

  /** A whole number's form in the interior. */
  formOf(value: Value): Linear | undefined {
    const { ranges } = this.analysis;
    const { algebra } = ranges;
    let form = ranges.linear(value);
    for (const [atom, coefficient] of form?.terms ?? []) {
      if (this.forms.has(atom)) form = algebra.add(algebra.without(form!, atom), this.forms.get(atom)!, coefficient);
    }
    return form;
  }

  private decide(op: Op): boolean | Value | undefined {
    const [a, b] = op.args;
    const truthOf = ({ op: test }: Value): unknown => test && this.outcomes.get(test);
    switch (op.kind) {
      case 'select':
        return typeof truthOf(a) === 'boolean' ? op.args[truthOf(a) ? 1 : 2] : undefined;
      case 'not':
        return typeof truthOf(a) === 'boolean' ? !truthOf(a) : undefined;
      case 'lt':
      case 'le': {
        const gap = Number(op.kind === 'lt');
        return this.keepsApart(op, a, b, gap) || (this.keepsApart(op, b, a, 1 - gap) ? false : undefined);
      }
      case 'eq':
      case 'ne':
        return this.keepsApart(op, a, b, 1) || this.keepsApart(op, b, a, 1) ? op.kind === 'ne' : undefined;
      case 'min':
      case 'max': {
        const least = [0, 1].find((at) => this.keepsApart(op, op.args[at], op.args[1 - at], 0));
        return least === undefined ? undefined : op.args[op.kind === 'min' ? least : 1 - least];
      }
      default:
        return undefined;
    }
  }

  /** Shrinks the box until `low + gap <= high`, if that takes off only a border. */
  private keepsApart(op: Op, low: Value, high: Value, gap: number): boolean {
    const { ranges, flow } = this.analysis;
    const { bounds, algebra, intervals } = ranges;
    const [from, to] = [low, high].map((value) => this.formOf(value));
    const both = from && to && intervals.union([ranges.at(op, low), ranges.at(op, high)]);
    if (!both || both.nan || both.negativeZero) return false;
    const distance = algebra.shift(algebra.add(to, from, -1), -gap);
    const axes = this.counters.flatMap((counter, axis) => (distance.terms.has(counter) ? [axis] : []));
    if (axes.length !== 1) return false;
    const [axis] = axes;
    const slope = distance.terms.get(this.counters[axis])!;
    const rest = algebra.without(distance, this.counters[axis]);
    const isCounter = (atom: Value): boolean => !atom.op && flow.owner(atom)?.regions[0].params[0] === atom;
    if (!isConstant(slope) || ![...rest.terms.keys()].every(isCounter)) return false;

    const edge = bounds.div(ranges.solver.lower(rest, undefined), -slope.literal);
    const count = this.counts[axis];
    const limit = slope.literal > 0 ? bounds.apply('ceil', edge) : bounds.add(bounds.apply('floor', edge), 1);
    const border = slope.literal > 0 ? limit.sample : count.sample - limit.sample;
    if (!(border <= WIDEST_BORDER * count.sample) || !intervals.within(both, -(2 ** 50), 2 ** 50)) return false;
    if (slope.literal > 0) this.starts[axis] = bounds.min(bounds.max(this.starts[axis], limit), count);
    else this.ends[axis] = bounds.max(bounds.min(this.ends[axis], limit), 0);
    return true;
  }
}
