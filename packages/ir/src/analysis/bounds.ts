/**
 * Symbolic bounds: expressions over the numbers that are known at a launch (lengths, scalar arguments, offsets).
 *
 * Each also carries its value for one sample launch. The sample never makes a bound unsound: it only decides which
 * assumptions are worth making, and each assumption becomes a guard that the host checks before every launch.
 */

/** Zero times anything is zero here, because an infinite bound stands for "some finite number or other". */
const times = (a: number, b: number): number => (a === 0 || b === 0 ? 0 : a * b);

const OPERATORS = {
  add: (a: number, b: number) => a + b,
  mul: times,
  div: (a: number, b: number) => a / b,
  rem: (a: number, b: number) => a % b,
  min: (a: number, b: number) => Math.min(a, b),
  max: (a: number, b: number) => Math.max(a, b),
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  sqrt: (a: number) => Math.sqrt(Math.max(a, 0)),
  exp2: (a: number) => 2 ** a,
  /** The least `2 ** n - 1` that is no less than `a`, up to 32 bits. */
  mask: (a: number) => 2 ** (32 - Math.clz32(Math.min(Math.max(a, 0), 2 ** 32 - 1))) - 1,
  /** The least `n` for which `2 ** n` is no less than `a`, up to 32. */
  bits: (a: number) => 32 - Math.clz32(Math.min(Math.max(a, 1), 2 ** 32) - 1),
  /** `2 ** b / a` rounded down, with no error, for whole numbers. */
  inverse: (a: number, b: number) => (a >= 1 && Number.isInteger(a + b) ? Number(2n ** BigInt(b) / BigInt(a)) : NaN),
  /** `b` if `a` is not negative, and otherwise no upper bound at all. */
  provided: (a: number, b: number) => (a >= 0 ? b : Infinity),
  /** 1 for a whole number or an infinity; with `b` set, not for -0. */
  isWhole: (a: number, b: number) => Number(Math.floor(a) === a && !(b && Object.is(a, -0))),
};

type Operator = keyof typeof OPERATORS;
type Monotone = 'floor' | 'ceil' | 'trunc' | 'sqrt' | 'exp2' | 'mask' | 'bits';

export interface Bound {
  /** Operands have lower ids. */
  readonly id: number;
  readonly operator: Operator | 'constant' | 'input';
  readonly operands: readonly Bound[];
  /** A constant's value, or an input's index. */
  readonly literal: number;
  /** What it can be at any launch. */
  readonly min: number;
  readonly max: number;
  /** NaN where there is no sample. */
  readonly sample: number;
}

export type BoundLike = Bound | number;

/** `low <= high` */
export type Condition = readonly [low: Bound, high: Bound];

export const isConstant = (bound: Bound, value = bound.literal): boolean =>
  bound.operator === 'constant' && bound.literal === value;

export class Bounds {
  /** What has been assumed. Code compiled with these bounds is right only for launches that meet all of it. */
  readonly guards: Condition[] = [];
  /** What could not be assumed, and would give better code at a launch that meets every condition of one entry. */
  readonly hopes: (readonly Condition[])[] = [];
  private readonly interned = new Map<Bound['operator'], Map<number, Bound>>();
  private count = 0;

  /** Without `samples`, nothing is assumed. */
  constructor(private readonly samples?: readonly number[]) {}

  of(value: BoundLike): Bound {
    return typeof value === 'number' ? this.intern('constant', [], value + 0, value, value, value) : value;
  }

  input(index: number, min = -Infinity, max = Infinity): Bound {
    return this.intern('input', [], index, min, max, this.samples?.[index] ?? NaN);
  }

  add(left: BoundLike, right: BoundLike): Bound {
    const [a, b] = this.ordered(left, right);
    if (isConstant(b, 0)) return a;
    if (a.operator === 'add' && isSmallInteger(a.operands[1]) && isSmallInteger(b) && isModest(a)) {
      return this.add(a.operands[0], a.operands[1].literal + b.literal);
    }
    if (isModest(a) && (isNegationOf(a, b) || isNegationOf(b, a))) return this.of(0);
    return this.node('add', [a, b], a.min + b.min, a.max + b.max);
  }

  sub(a: BoundLike, b: BoundLike): Bound {
    return this.add(a, this.neg(b));
  }

  neg(a: BoundLike): Bound {
    return this.mul(a, -1);
  }

  mul(left: BoundLike, right: BoundLike): Bound {
    const [a, b] = this.ordered(left, right);
    if (isConstant(b, 1)) return a;
    if (isConstant(b, 0)) return b;
    if (isConstant(b, -1) && a.operator === 'mul' && a.operands[1].operator === 'constant') {
      return this.mul(a.operands[0], -a.operands[1].literal);
    }
    const corners = [times(a.min, b.min), times(a.min, b.max), times(a.max, b.min), times(a.max, b.max)];
    return this.node('mul', [a, b], Math.min(...corners), Math.max(...corners));
  }

  div(dividend: BoundLike, divisor: BoundLike): Bound {
    const [a, b] = [this.of(dividend), this.of(divisor)];
    if (isConstant(b, 1)) return a;
    if (b.min <= 0 && b.max >= 0) return this.node('div', [a, b]);
    const corners = [a.min / b.min, a.min / b.max, a.max / b.min, a.max / b.max];
    return this.node('div', [a, b], Math.min(...corners), Math.max(...corners));
  }

  rem(dividend: BoundLike, divisor: BoundLike): Bound {
    return this.node('rem', [this.of(dividend), this.of(divisor)]);
  }

  min(...values: BoundLike[]): Bound {
    return values.map((value) => this.of(value)).reduce((a, b) => this.extreme('min', a, b));
  }

  max(...values: BoundLike[]): Bound {
    return values.map((value) => this.of(value)).reduce((a, b) => this.extreme('max', a, b));
  }

  abs(a: BoundLike): Bound {
    return this.max(a, this.neg(a));
  }

  apply(operator: Monotone, operand: BoundLike): Bound {
    const a = this.of(operand);
    return this.node(operator, [a], OPERATORS[operator](a.min), OPERATORS[operator](a.max));
  }

  /** An upper bound that holds only if `condition` is not negative. */
  provided(condition: Bound, upper: Bound): Bound {
    return condition.min >= 0 ? upper : this.node('provided', [condition, upper], upper.min, Infinity);
  }

  inverse(a: Bound, exponent: Bound): Bound {
    return this.node('inverse', [a, exponent]);
  }

  isWhole(a: Bound, rejectNegativeZero: boolean): Bound {
    return this.node('isWhole', [a, this.of(Number(rejectNegativeZero))], 0, 1);
  }

  /** Whether the values are in ascending order, if need be by a guard. */
  assume(...values: BoundLike[]): boolean {
    return this.assumeAll(values.slice(1).map((high, index) => [values[index], high]));
  }

  /** All or nothing. With `hope`, a refusal is recorded, so that a launch where they hold may get better code. */
  assumeAll(conditions: readonly (readonly [BoundLike, BoundLike])[], hope = false): boolean {
    const open = conditions
      .map(([low, high]): Condition => [this.of(low), this.of(high)])
      .filter(([low, high]) => !(low.max <= high.min));
    const holds = open.every(([low, high]) => low.sample <= high.sample);
    if (holds) this.guards.push(...open);
    else if (hope && open.every(([low, high]) => low.min <= high.max)) this.hopes.push(open);
    return holds;
  }

  /** Guards that `value` is no NaN. */
  assumeNumeric(value: Bound): boolean {
    if (Number.isNaN(value.sample)) return false;
    this.guards.push([value, value]);
    return true;
  }

  /** Runs an attempt, and takes back what it assumed unless it succeeds. */
  tentatively(attempt: () => boolean): boolean {
    const guards = this.guards.length;
    const succeeded = attempt();
    if (!succeeded) this.guards.length = guards;
    return succeeded;
  }

  private extreme(operator: 'min' | 'max', a: Bound, b: Bound): Bound {
    if (a === b || (operator === 'min' ? a.max <= b.min : a.min >= b.max)) return a;
    if (operator === 'min' ? b.max <= a.min : b.min >= a.max) return b;
    const pick = OPERATORS[operator];
    return this.node(operator, this.ordered(a, b), pick(a.min, b.min), pick(a.max, b.max));
  }

  /** The operands of a commutative operator in one order, with a constant last. */
  private ordered(left: BoundLike, right: BoundLike): [Bound, Bound] {
    const [a, b] = [this.of(left), this.of(right)];
    return b.operator !== 'constant' && (a.operator === 'constant' || a.id > b.id) ? [b, a] : [a, b];
  }

  private node(operator: Operator, operands: readonly Bound[], min = -Infinity, max = Infinity): Bound {
    const sample = OPERATORS[operator](operands[0].sample, operands[1]?.sample);
    if (operands.every((operand) => operand.operator === 'constant')) return this.of(sample);
    return min === max ? this.of(min) : this.intern(operator, operands, 0, min, max, sample);
  }

  private intern(
    operator: Bound['operator'],
    operands: readonly Bound[],
    literal: number,
    min: number,
    max: number,
    sample: number,
  ): Bound {
    const key = operands.length === 0 ? literal : operands[0].id * 2 ** 26 + (operands[1]?.id ?? 0);
    let known = this.interned.get(operator);
    if (!known) this.interned.set(operator, (known = new Map()));
    let bound = known.get(key);
    if (!bound) {
      const [least, most] = [Number.isNaN(min) ? -Infinity : min, Number.isNaN(max) ? Infinity : max];
      bound = { id: this.count++, operator, operands, literal, min: least, max: most, sample };
      known.set(key, bound);
    }
    return bound;
  }
}

const isSmallInteger = (a: Bound): boolean =>
  a.operator === 'constant' && Number.isInteger(a.literal) && Math.abs(a.literal) < 2 ** 32;
const isModest = (a: Bound): boolean => a.min >= -(2 ** 52) && a.max <= 2 ** 52;
const isNegationOf = (a: Bound, b: Bound): boolean =>
  a.operator === 'mul' && a.operands[0] === b && isConstant(a.operands[1], -1);

/** Computes a fixed set of bounds for each launch. */
export class BoundEvaluator {
  private readonly steps: readonly Bound[];
  private readonly values: Float64Array;

  constructor(roots: Iterable<Bound>) {
    const needed = new Set(roots);
    for (const bound of needed) for (const operand of bound.operands) needed.add(operand);
    const sorted = [...needed].sort((a, b) => a.id - b.id);
    this.values = new Float64Array((sorted.at(-1)?.id ?? 0) + 1);
    for (const bound of sorted) this.values[bound.id] = bound.literal;
    this.steps = sorted.filter((bound) => bound.operator !== 'constant');
  }

  update(inputs: readonly number[]): void {
    const { values } = this;
    for (const { id, operator, operands, literal } of this.steps) {
      values[id] =
        operands.length === 0
          ? inputs[literal]
          : OPERATORS[operator as Operator](values[operands[0].id], values[operands[operands.length - 1].id]);
    }
  }

  value(bound: Bound): number {
    return this.values[bound.id];
  }

  holds(conditions: readonly Condition[]): boolean {
    return conditions.every(([low, high]) => this.values[low.id] <= this.values[high.id]);
  }
}
