/**
 * A bigint becomes its low 64 bits and a *high* part: 0 or -1 when that extends the bits to the true value, and `LOST`
 * when the value has outgrown them. The low bits are right either way, so wrapping uses ignore the high part, and it is
 * then dead code. Any other use faults if it is lost.
 */
import { Builder, newValue } from '../builder.js';
import type { Func, Op, Value } from '../nodes.js';
import { rewriteFunc } from '../rewriter.js';
import { ELEMENTS, elementOf, isSigned, type Scalar } from '../types.js';
import { constantOf } from '../walk.js';
import { splitValues, type Pair } from './split-values.js';

const LOST = 2;

/** The two machine values that stand for a bigint. */
export function splitBigint(value: bigint): [low: bigint, high: number] {
  const high = value >> 64n;
  return [BigInt.asUintN(64, value), high === 0n || high === -1n ? Number(high) : LOST];
}

export const joinBigint = (low: Scalar, high: Scalar): bigint => BigInt(low) + (BigInt(high) << 64n);

/** The true high part of a sum of `terms` values, which may be beyond 0 and -1. */
interface Excess {
  readonly value: Value;
  readonly terms: number;
}

/** Far fewer than would overflow it. */
const MOST_TERMS = 2 ** 16;

const isSignMask = ({ op }: Value): boolean => op?.kind === 'neg' && op.args[0].op?.kind === 'convert';

class BigintBuilder {
  /** `excesses` is by high part. With it, a chain of sums is tested once, at its end. */
  constructor(
    private readonly build: Builder,
    private readonly excesses: Map<Value, Excess>,
  ) {}

  rewrite(op: Op, args: readonly (Value | Pair)[]): readonly (Value | Pair)[] {
    const { build } = this;
    const [a, b] = args as readonly Pair[];
    switch (op.kind) {
      case 'const':
        return [this.constant(op.value as bigint)];
      case 'add':
      case 'sub':
        return [this.addOrSubtract(op.kind, a, b)];
      case 'neg':
        return [this.addOrSubtract('sub', this.constant(0n), a)];
      case 'mul':
        return [this.multiply(a, b)];
      case 'div':
      case 'rem':
        return [this.divide(op.kind, a, b)];
      case 'not':
        return [[build.op('not', a[0]), this.unlessLost(build.op('not', a[1]), a[1])]];
      case 'and':
      case 'or':
      case 'xor':
        return [this.bitwise(op.kind, a, b)];
      case 'shl':
      case 'shr':
        return [this.shift(op.kind, a, b)];
      case 'eq':
      case 'ne':
      case 'lt':
      case 'le':
        return [this.compare(op.kind, a, b)];
      case 'convert':
        return [Array.isArray(a) ? this.convertFrom(a as Pair, op.results[0]) : this.convertTo(args[0] as Value)];
      case 'load':
      case 'store':
      case 'atomic': {
        const { register } = ELEMENTS[elementOf(op.args[0].type)];
        const operands = args.map((arg) => ('type' in arg ? arg : build.convert(arg[0], register)));
        return build.emit(op, operands, op.kind === 'store' ? [] : [register]).map((result) => this.convertTo(result));
      }
      case 'log':
      case 'fault': {
        args.forEach((arg) => 'type' in arg || this.require(arg));
        const text = op.text.flatMap((part, index) => (op.args[index]?.type === 'bigint' ? [part, ''] : [part]));
        return build.emit({ ...op, text }, args.flat());
      }
      default:
        throw new Error(`${op.kind} has no meaning for a bigint`);
    }
  }

  require([, high]: Pair): void {
    this.faultIf(this.isLost(high));
  }

  private faultIf(condition: Value): void {
    const text = ['A bigint needs more than 64 bits here'];
    const hint = 'If it is meant to wrap, say so with BigInt.asUintN(64, x), BigInt.asIntN(64, x) or a mask.';
    this.build.if(condition, [], () => void this.build.emit({ kind: 'fault', code: 'OVERFLOW', text, hint }));
  }

  private constant(value: bigint): Pair {
    const [low, high] = splitBigint(value);
    return [this.build.constant('u64', low), this.build.constant('i32', high)];
  }

  private isLost(high: Value): Value {
    const { build } = this;
    return isSignMask(high)
      ? build.constant('bool', false)
      : build.op('lt', 1, build.convert(build.op('add', this.excessOf(high)?.value ?? high, 1), 'u32'));
  }

  private excessOf(high: Value): Excess | undefined {
    const isTrue = isSignMask(high) || Number(constantOf(high) ?? LOST) !== LOST;
    return isTrue ? { value: high, terms: 1 } : this.excesses.get(high);
  }

  private unlessLost(high: Value, ...inputs: Value[]): Value {
    const lost = inputs.map((input) => this.isLost(input)).reduce((a, b) => this.build.op('or', a, b));
    return this.build.select(lost, LOST, high);
  }

  private signMask(isNegative: Value): Value {
    return this.build.op('neg', this.build.convert(isNegative, 'i32'));
  }

  private isNegative([, high]: Pair): Value {
    return this.build.op('lt', high, 0);
  }

  private magnitude(a: Pair): Value {
    return this.build.select(this.isNegative(a), this.build.op('neg', a[0]), a[0]);
  }

  /** Also true of -2^64, whose magnitude does not fit. */
  private lacksMagnitude(a: Pair): Value {
    const { build } = this;
    return build.op('or', this.isLost(a[1]), build.op('and', this.isNegative(a), build.op('eq', a[0], 0)));
  }

  private withSign(magnitude: Value, isNegative: Value): Pair {
    const { build } = this;
    const high = this.signMask(build.op('and', isNegative, build.op('ne', magnitude, 0)));
    return [build.select(isNegative, build.op('neg', magnitude), magnitude), high];
  }

  private addOrSubtract(kind: 'add' | 'sub', a: Pair, b: Pair): Pair {
    const { build } = this;
    const low = build.op(kind, a[0], b[0]);
    const carry = kind === 'add' ? build.op('lt', low, a[0]) : build.op('lt', a[0], b[0]);
    const highOf = (x: Value, y: Value): Value => build.op(kind, build.op(kind, x, y), build.convert(carry, 'i32'));
    const [x, y] = [this.excessOf(a[1]), this.excessOf(b[1])];
    if (!x || !y || x.terms + y.terms > MOST_TERMS) {
      const high = highOf(a[1], b[1]);
      return [low, this.unlessLost(high, high, a[1], b[1])];
    }
    const value = highOf(x.value, y.value);
    const high = this.unlessLost(value, value);
    if (high.op?.kind === 'select') this.excesses.set(high, { value, terms: x.terms + y.terms });
    return [low, high];
  }

  private multiply(a: Pair, b: Pair): Pair {
    const { build } = this;
    const low = build.op('mul', a[0], b[0]);
    const overflows = build.op('ne', build.op('mulHigh', this.magnitude(a), this.magnitude(b)), 0);
    const lost = build.op('or', overflows, build.op('or', this.lacksMagnitude(a), this.lacksMagnitude(b)));
    const isNegative = build.op('and', build.op('ne', a[1], b[1]), build.op('ne', low, 0));
    return [low, build.select(lost, LOST, this.signMask(isNegative))];
  }

  private divide(kind: 'div' | 'rem', a: Pair, b: Pair): Pair {
    const { build } = this;
    this.faultIf(build.op('or', this.lacksMagnitude(a), this.lacksMagnitude(b)));
    const isNegative = kind === 'rem' ? this.isNegative(a) : build.op('ne', a[1], b[1]);
    return this.withSign(build.op(kind, this.magnitude(a), this.magnitude(b)), isNegative);
  }

  private bitwise(kind: 'and' | 'or' | 'xor', a: Pair, b: Pair): Pair {
    const { build } = this;
    const [low, high] = [build.op(kind, a[0], b[0]), this.unlessLost(build.op(kind, a[1], b[1]), a[1], b[1])];
    if (kind === 'xor') return [low, high];
    const absorbing = kind === 'and' ? 0 : -1;
    const isMasked = build.op('or', build.op('eq', a[1], absorbing), build.op('eq', b[1], absorbing));
    return [low, build.select(isMasked, absorbing, high)];
  }

  private shiftedRight([low, high]: Pair, count: Value): Value {
    const { build } = this;
    const fill = build.convert(high, 'u64');
    const shifted = build.op('xor', build.op('shr', build.op('xor', low, fill), build.op('and', count, 63)), fill);
    return build.select(build.op('lt', count, 64), shifted, fill);
  }

  /** A negative count shifts the other way. */
  private shift(kind: 'shl' | 'shr', a: Pair, by: Pair): Pair {
    const { build } = this;
    this.faultIf(this.lacksMagnitude(by));
    const count = this.magnitude(by);
    const left = (): Pair => {
      const isNear = build.op('lt', count, 64);
      const low = build.select(isNear, build.op('shl', a[0], build.op('and', count, 63)), 0);
      const survives = build.op('eq', this.shiftedRight([low, a[1]], count), a[0]);
      const fits = build.op('and', survives, build.op('or', isNear, build.op('eq', a[1], 0)));
      return [low, build.select(fits, a[1], LOST)];
    };
    const right = (): Pair => {
      this.require(a);
      return [this.shiftedRight(a, count), a[1]];
    };
    const [low, high] = build.if(
      this.isNegative(by),
      ['u64', 'i32'],
      ...(kind === 'shl' ? ([right, left] as const) : ([left, right] as const)),
    );
    return [low, high];
  }

  private compare(kind: 'eq' | 'ne' | 'lt' | 'le', a: Pair, b: Pair): Value {
    const { build } = this;
    this.faultIf(build.op('or', this.isLost(a[1]), this.isLost(b[1])));
    const [x, y] = [a, b].map(([, high]) => this.excessOf(high)?.value ?? high);
    return build.select(build.op('eq', x, y), build.op(kind, a[0], b[0]), build.op(kind, x, y));
  }

  private convertFrom(a: Pair, { type }: Value): Value {
    const { build } = this;
    if (type !== 'number') return build.convert(a[0], type);
    this.faultIf(this.lacksMagnitude(a));
    const magnitude = build.convert(this.magnitude(a), 'number');
    return build.select(this.isNegative(a), build.op('sub', 0, magnitude), magnitude);
  }

  private convertTo(value: Value): Pair {
    const { build } = this;
    if (value.type !== 'number') {
      const high = isSigned(value.type) ? this.signMask(build.op('lt', value, 0)) : build.constant('i32', 0);
      return [build.convert(value, 'u64'), high];
    }
    const size = build.op('abs', value);
    const [low, high] = build.if(
      build.op('lt', size, 2 ** 63),
      ['u64', 'i32'],
      () => this.convertTo(build.convert(value, 'i64')),
      () => {
        const excess = build.op('mul', build.op('floor', build.op('mul', size, 2 ** -64)), 2 ** 64);
        const wrapped = this.withSign(build.convert(build.op('sub', size, excess), 'u64'), build.op('lt', value, 0));
        return [wrapped[0], build.select(build.op('lt', size, 2 ** 64), wrapped[1], LOST)];
      },
    );
    return [low, high];
  }
}

/** `onParam` learns which two parameters replace each bigint one. A bigint result becomes two as well. */
export function expandBigints(func: Func, onParam: (param: Value, halves: Pair) => void = () => {}): Func {
  // The host needs the true value of a result. A conversion checks for that, and nothing else of it survives.
  const checked = rewriteFunc(func, (op, rewriter) => {
    if (op.kind !== 'exit' || op.target !== func.label) return undefined;
    for (const value of rewriter.args(op).filter(({ type }) => type === 'bigint')) {
      rewriter.build.origin = value.op?.origin;
      rewriter.build.convert(value, 'number');
    }
    return undefined;
  });
  const excesses = new Map<Value, Excess>();
  return splitValues(checked, {
    halves: (type) => (type === 'bigint' ? ['u64', 'i32'] : undefined),
    param(param) {
      const halves = [newValue('u64', param.name), newValue('i32', `${param.name ?? 'big'}High`)] as const;
      onParam(param, halves);
      return halves;
    },
    rewrite: (op, args, build) => new BigintBuilder(build, excesses).rewrite(op, args),
  });
}
