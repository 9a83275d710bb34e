/**
 * Range analysis: a symbolic interval for every `number`, and a linear form for every whole one. It is what lets
 * lowering drop bounds checks and choose 32 bits, and what dependence analysis reasons with.
 */
import { SUBGROUP_SIZE } from '../matrices.js';
import type { Label, LoopTest, Op, OpOf, Region, Value } from '../nodes.js';
import { isLoop, isPure, type PureKind } from '../ops.js';
import { ELEMENTS, elementOf, type ElementType } from '../types.js';
import { appendTo, constantOf, escapingJumps } from '../walk.js';
import type { Bound, Bounds } from './bounds.js';
import { findFixedChoice } from './choices.js';
import { FactSolver, type Facts } from './facts.js';
import type { Flow, LoopOp } from './flow.js';
import { Intervals, U32_MAX, type Range } from './intervals.js';
import type { Kinds } from './kinds.js';
import { LinearAlgebra, type Linear } from './linear.js';
import { linearize } from './linearize.js';
import { solveLoop } from './loop-ranges.js';

export interface RangeInputs {
  readonly flow: Flow;
  readonly kinds: Kinds;
  readonly bounds: Bounds;
  /** The `number` parameters that are known at launch. */
  readonly params: ReadonlyMap<Value, Bound>;
  /** Whether a fraction is computed exactly as Node does. */
  readonly isPrecise: (fraction: Value) => boolean;
  readonly signedZeros: boolean;
}

interface Known {
  readonly range: Range;
  readonly order: number;
  readonly linear?: Linear;
}

/** Below 2^53, with room for the sums that elimination forms, so that nothing rounds. */
const LINEAR_LIMIT = 2 ** 50;
const MAX_TERMS = 12;

export class Ranges {
  readonly flow: Flow;
  readonly kinds: Kinds;
  readonly bounds: Bounds;
  readonly intervals: Intervals;
  readonly algebra: LinearAlgebra;
  readonly solver: FactSolver;
  /** Loops are visited several times, so nests multiply the work. When this runs out, their values stay unknown. */
  budget: number;
  private readonly known = new Map<Value, Known>();
  private readonly factsAtOp = new Map<Op, Facts | undefined>();
  private readonly exits = new Map<Label, Op[]>();
  private readonly choices = new Map<Op, Value | undefined>();
  private definitions = 0;

  constructor(private readonly inputs: RangeInputs) {
    ({ flow: this.flow, kinds: this.kinds, bounds: this.bounds } = inputs);
    this.intervals = new Intervals(this.bounds, inputs.signedZeros);
    this.algebra = new LinearAlgebra(this.bounds);
    this.solver = new FactSolver(this.bounds, this.intervals, this.algebra, {
      range: (atom) => this.of(atom),
      order: (atom) => this.known.get(atom)!.order,
    });
    this.budget = 8 * this.flow.ops.length + 10_000;
    for (const param of this.flow.func.body.params) {
      const bound = inputs.params.get(param);
      if (bound) this.defineParameter(param, bound);
      else this.define(param, this.intervals.unknown);
    }
    this.visit(this.flow.func.body, undefined);
  }

  /** The range of a value wherever it is used. */
  of(value: Value): Range {
    return this.known.get(value)?.range ?? this.intervals.unknown;
  }

  /** The range of a value where this op runs. */
  at(op: Op, value: Value): Range {
    return this.under(this.factsAt(op), value);
  }

  factsAt(op: Op): Facts | undefined {
    return this.factsAtOp.get(op);
  }

  /** Absent for a fraction. */
  linear(value: Value): Linear | undefined {
    return this.known.get(value)?.linear;
  }

  /** The value, if it is known at launch. */
  uniform(value: Value): Bound | undefined {
    const form = this.linear(value);
    if (form?.terms.size === 0) return form.constant;
    return value.op?.kind === 'const' ? this.bounds.of(Number(value.op.value)) : this.inputs.params.get(value);
  }

  /** The operand that a `min`, `max` or `select` always gives, if one does. */
  fixedChoice(op: Op): Value | undefined {
    return this.choices.get(op);
  }

  isNonZeroAt(op: Op, value: Value): boolean {
    return this.solver.isNonZero(value, this.factsAt(op)) || this.intervals.excludesZero(this.at(op, value));
  }

  under(facts: Facts | undefined, value: Value): Range {
    const range = this.solver.narrowed(value, facts);
    const form = this.linear(value);
    return form && facts && (form.terms.size > 1 || !form.terms.has(value)) ? this.tighten(range, form, facts) : range;
  }

  define(value: Value, range: Range, linear?: Linear): void {
    if (value.type !== 'number') return;
    const whole = this.kinds.isWhole(value);
    this.known.set(value, {
      range: whole || this.inputs.isPrecise(value) ? range : this.intervals.loosen(range),
      order: this.definitions++,
      linear: whole ? (linear ?? this.algebra.atom(value)) : undefined,
    });
  }

  visit(region: Region, outer: Facts | undefined): void {
    let facts = outer;
    for (const op of region.ops) {
      this.budget--;
      this.factsAtOp.set(op, facts);
      if (op.kind === 'exit') appendTo(this.exits, op.target, op);
      else if (op.kind === 'if') facts = this.visitIf(op, op.label, facts);
      else if (op.kind === 'block') {
        this.exits.delete(op.label);
        this.visit(op.regions[0], facts);
        this.mergeExits(op, op.label);
      } else if (isLoop(op)) this.visitLoop(op);
      else if (op.results[0]?.type === 'number') this.visitNumber(op, facts);
    }
  }

  /** Adds what follows from `counter <test> end`. */
  withTest(test: LoopTest, counter: Value, end: Value, facts: Facts | undefined): Facts | undefined {
    const strict = test === 'lt' || test === 'gt';
    return test === 'lt' || test === 'le'
      ? this.withOrder(counter, end, strict, facts)
      : this.withOrder(end, counter, strict, facts);
  }

  private defineParameter(param: Value, bound: Bound): void {
    const isFinite = bound.min > -Infinity && bound.max < Infinity;
    const nan = !isFinite && !(this.isExact(param) && this.bounds.assumeNumeric(bound));
    // A whole parameter has been guarded against -0 where that matters.
    const range = this.intervals.of(bound, bound, nan, !this.kinds.isWhole(param));
    const isLinear = this.kinds.isWhole(param) && !nan && this.intervals.within(range, -LINEAR_LIMIT, LINEAR_LIMIT);
    this.define(param, nan ? this.intervals.unknown : range, isLinear ? this.algebra.constant(bound) : undefined);
  }

  private isExact(value: Value): boolean {
    return this.kinds.isWhole(value) || this.inputs.isPrecise(value);
  }

  private tighten(range: Range, form: Linear, facts: Facts | undefined): Range {
    // Its terms may have cancelled, as those of a row's two ends do.
    if (form.terms.size === 0)
      return range.lo.sample < range.hi.sample ? { ...range, lo: form.constant, hi: form.constant } : range;
    const solved = this.intervals.of(this.solver.lower(form, facts), this.solver.upper(form, facts), false, true);
    return this.intervals.intersect(range, solved);
  }

  private mergeExits(op: Op, label: Label): void {
    const exits = this.exits.get(label) ?? [];
    op.results.forEach((result, index) => {
      if (result.type !== 'number') return;
      this.define(result, this.intervals.union(exits.map((exit) => this.at(exit, exit.args[index]))));
    });
  }

  /** Returns the facts after the op: when only one arm gets there, its condition still holds. */
  private visitIf(op: Op, label: Label, facts: Facts | undefined): Facts | undefined {
    this.exits.delete(label);
    const arms = op.regions.map((region, index) => {
      const before = this.exits.get(label)?.length ?? 0;
      const inside = this.withCondition(op.args[0], index === 0, facts);
      this.visit(region, inside);
      return { inside, falls: (this.exits.get(label)?.length ?? 0) > before };
    });
    this.mergeExits(op, label);
    return arms[0].falls === arms[1].falls ? facts : arms[arms[0].falls ? 0 : 1].inside;
  }

  private visitLoop(op: LoopOp): void {
    solveLoop(this, op, (facts) => {
      this.exits.delete(op.label);
      this.visit(op.regions[0], facts);
    });
    if (op.kind === 'loop') this.mergeExits(op, op.label);
    if (op.kind !== 'parallel') return;
    op.regions[1].params.forEach((param, index) => this.define(param, this.of(op.results[index % op.results.length])));
    this.visit(op.regions[1], this.factsAt(op));
  }

  private visitNumber(op: Op, facts: Facts | undefined): void {
    const { intervals, bounds } = this;
    const [result] = op.results;
    const below = (limit: Value): Range => intervals.of(0, bounds.add(this.under(facts, limit).hi, -1));
    const chosen = findFixedChoice(this, op, facts);
    this.choices.set(op, chosen);
    if (chosen) this.define(result, this.under(facts, chosen), this.linear(chosen));
    else if (op.kind === 'const') {
      const value = Number(op.value);
      const linear = Math.abs(value) <= LINEAR_LIMIT ? this.algebra.constant(value) : undefined;
      this.define(result, intervals.constant(value), linear);
    } else if (op.kind === 'checkIndex') {
      const index = this.under(facts, op.args[0]);
      const rounded = intervals.of(bounds.apply('floor', index.lo), bounds.apply('ceil', index.hi));
      this.define(result, intervals.intersect(below(op.args[1]), rounded), this.linear(op.args[0]));
    } else if (op.kind === 'threadId') this.define(result, op.args[0] ? below(op.args[0]) : intervals.of(0, U32_MAX));
    else if (op.kind === 'load' || op.kind === 'atomic')
      for (const element of op.results) this.define(element, this.ofType(elementOf(op.args[0].type)));
    else if (op.kind === 'subgroup') this.define(result, this.acrossLanes(op, facts));
    else if (op.kind === 'convert') this.define(result, this.ofConversion(op.args[0]));
    else if (op.kind === 'select') {
      const arms = [true, false].map((truth) => this.withCondition(op.args[0], truth, facts));
      this.define(result, intervals.union(arms.map((inside, index) => this.under(inside, op.args[index + 1]))));
    } else if (isPure(op)) this.visitArithmetic(op, op.kind, facts);
    else this.define(result, intervals.unknown);
  }

  /** The other active lanes are at this same op, so the same facts bound their operands. */
  private acrossLanes({ operator, args }: OpOf<'subgroup'>, facts: Facts | undefined): Range {
    const { intervals } = this;
    if (operator === 'ballot') return this.ofType('u32');
    const own = this.under(facts, args[0]);
    if (operator !== 'add' && operator !== 'scan' && operator !== 'exclusiveScan') return own;
    if (!this.kinds.isWhole(args[0])) return intervals.unknown;
    return intervals.transfer('mul', [own, intervals.of(0, SUBGROUP_SIZE)], true, false);
  }

  private ofType(type: ElementType): Range {
    if (type === 'i64' || type === 'u64') return this.intervals.of(-(2 ** 64), 2 ** 64);
    const { range } = ELEMENTS[type];
    return range ? this.intervals.of(...range) : this.intervals.unknown;
  }

  private ofConversion({ type, op }: Value): Range {
    if (type === 'bool') return this.intervals.of(0, 1);
    if (op?.kind === 'singleToHalf') return this.ofType('u16');
    const mask = op?.kind === 'and' ? Number(constantOf(op.args[1])) : NaN;
    if (mask >= 0) return this.intervals.of(0, mask);
    return this.ofType(type === 'bigint' ? 'i64' : (type as ElementType));
  }

  private visitArithmetic(op: Op, kind: PureKind, facts: Facts | undefined): void {
    const { intervals } = this;
    const [result] = op.results;
    const exactOperands = op.args.map((arg) => this.under(facts, arg));
    const operands = this.isExact(result) ? exactOperands : exactOperands.map((range) => intervals.loosen(range));
    const whole = this.isExact(result) && op.args.every((arg) => this.kinds.isWhole(arg));
    const nonZero = (kind === 'div' || kind === 'rem') && this.solver.isNonZero(op.args[1], facts);
    const range = intervals.transfer(kind, operands, whole, nonZero);
    const form = whole && !range.nan && !operands.some(({ nan }) => nan) && linearize(this, op, operands);
    if (!form || form.terms.size > MAX_TERMS) return this.define(result, range);
    if (!intervals.within(intervals.union([range, ...operands]), -LINEAR_LIMIT, LINEAR_LIMIT)) {
      return this.define(result, range);
    }
    this.define(result, this.tighten(range, form, facts), form);
  }

  private withCondition(condition: Value, truth: boolean, facts: Facts | undefined): Facts | undefined {
    const { op } = condition;
    if (!op) return facts;
    const [a, b] = op.args;
    if (op.kind === 'not') return this.withCondition(a, !truth, facts);
    if (op.kind === (truth ? 'and' : 'or')) return this.withCondition(b, truth, this.withCondition(a, truth, facts));
    if (op.kind === 'if') return this.withShortCircuit(op, op.results.indexOf(condition), truth, facts);
    if (a?.type !== 'number') return facts;
    if (op.kind === 'lt' || op.kind === 'le') {
      if (op.kind === 'lt' && constantOf(a) === 0 && b.op?.kind === 'abs') {
        return truth ? this.withNonZero(b.op.args[0], facts) : facts;
      }
      if (truth) return this.withOrder(a, b, op.kind === 'lt', facts);
      const isOrdered = !this.under(facts, a).nan && !this.under(facts, b).nan;
      return isOrdered ? this.withOrder(b, a, op.kind === 'le', facts) : facts;
    }
    if (op.kind !== 'eq' && op.kind !== 'ne') return facts;
    if ((op.kind === 'eq') === truth) return this.withOrder(b, a, false, this.withOrder(a, b, false, facts));
    return this.withUnequal(a, b, constantOf(b) === 0 ? this.withNonZero(a, facts) : facts);
  }

  /** `a && b` and `a || b`: if one arm can only give the other outcome, all that held at the other's end still does. */
  private withShortCircuit(op: Op, index: number, truth: boolean, facts: Facts | undefined): Facts | undefined {
    const exits = op.regions
      .flatMap(({ ops }) => escapingJumps(ops))
      .filter((jump) => 'label' in op && jump.target === op.label);
    const possible = exits.filter(({ args }) => constantOf(args[index]) !== !truth);
    if (exits.length !== 2 || possible.length !== 1) return facts;
    const taken = op.regions.findIndex(({ ops }) => ops.includes(possible[0]));
    if (taken < 0) return facts;
    return this.withCondition(possible[0].args[index], truth, this.withCondition(op.args[0], taken === 0, facts));
  }

  private withNonZero(value: Value, facts: Facts | undefined): Facts | undefined {
    const { lo } = this.under(facts, value);
    const isPositive = this.kinds.isWhole(value) && lo.min >= 0;
    const range = isPositive ? this.intervals.of(1, Infinity, true) : undefined;
    return { older: facts, subject: value, nonZero: true, range };
  }

  /** A value that differs from the end of its own range is inside it. */
  private withUnequal(a: Value, b: Value, facts: Facts | undefined): Facts | undefined {
    if (!this.kinds.isWhole(a) || !this.kinds.isWhole(b)) return facts;
    const [left, right] = [this.under(facts, a), this.under(facts, b)];
    if (left.nan || right.nan) return facts;
    if (this.bounds.assume(left.hi, right.lo)) return this.withOrder(a, b, true, facts);
    return this.bounds.assume(right.hi, left.lo) ? this.withOrder(b, a, true, facts) : facts;
  }

  /** Adds that `a < b` or `a <= b`. */
  private withOrder(a: Value, b: Value, strict: boolean, outer: Facts | undefined): Facts | undefined {
    const { bounds, intervals, algebra } = this;
    if (!this.isExact(a) || !this.isExact(b)) return outer;
    const [left, right] = [this.under(outer, a), this.under(outer, b)];
    const step = strict ? 1 : 0;
    let facts = outer;
    // What is below a minimum is below both of its operands.
    for (const each of b.op?.kind === 'min' ? b.op.args : []) facts = this.withOrder(a, each, strict, facts);
    for (const each of a.op?.kind === 'max' ? a.op.args : []) facts = this.withOrder(each, b, strict, facts);
    // Past 2^53, taking 1 off a bound changes nothing, and it is still a bound.
    if (this.kinds.isWhole(a)) {
      const hi = bounds.add(bounds.apply(strict ? 'ceil' : 'floor', right.hi), -step);
      facts = { older: facts, subject: a, range: intervals.of(-Infinity, hi, false, true) };
    }
    if (this.kinds.isWhole(b)) {
      const lo = bounds.add(bounds.apply(strict ? 'floor' : 'ceil', left.lo), step);
      facts = { older: facts, subject: b, range: intervals.of(lo, Infinity, false, true) };
    }
    const [low, high] = [this.linear(a), this.linear(b)];
    if (!low || !high) return facts;
    const isPlain = low.terms.size + high.terms.size === 1 && (low.terms.has(a) || high.terms.has(b));
    const isModest = (): boolean =>
      intervals.within(intervals.union([this.under(facts, a), this.under(facts, b)]), -LINEAR_LIMIT, LINEAR_LIMIT);
    if (isPlain || !isModest()) return facts;
    return this.solver.withNonNegative(algebra.shift(algebra.add(high, low, -1), -step), facts);
  }
}
