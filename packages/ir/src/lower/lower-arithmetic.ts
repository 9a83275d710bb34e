import type { Analysis } from '../analysis/analyze.js';
import { I32_MAX, I32_MIN } from '../analysis/intervals.js';
import { isBitwise, isComparison, isRounding } from '../analysis/kinds.js';
import type { Builder } from '../builder.js';
import { evaluatePure } from '../evaluate.js';
import type { Op, OpOf, Value } from '../nodes.js';
import type { PureKind } from '../ops.js';
import type { Rewriter } from '../rewriter.js';
import { isFloat, isInteger, unsignedOf, type Type } from '../types.js';
import { constantOf } from '../walk.js';
import { floorDivide, roundHalfUp, signOf, wrapToInt32 } from './conversions.js';
import { hasWordDividend, type Reciprocal } from './reciprocals.js';
import type { Representation } from './representation.js';

type PureOp = OpOf<PureKind>;

/** Lowers the pure ops on `number`. */
export class ArithmeticLowering {
  private readonly build: Builder;

  constructor(
    private readonly rewriter: Rewriter,
    private readonly analysis: Analysis,
    private readonly types: Representation,
    private readonly fuse: boolean,
    private readonly reciprocals?: ReadonlyMap<Value, Reciprocal>,
  ) {
    this.build = rewriter.build;
  }

  /** An old value as a new one of this type, which must be able to hold it. */
  as(value: Value, type: Type): Value {
    const constant = value.type === 'number' ? constantOf(value) : undefined;
    return constant === undefined
      ? this.build.convert(this.rewriter.value(value), type)
      : this.build.constant(type, constant);
  }

  /** An old `number` with all of its digits. */
  exactly(value: Value): Value {
    const isConstantFraction = constantOf(value) !== undefined && !this.analysis.kinds.isWhole(value);
    return this.as(value, isConstantFraction ? 'f64' : this.types.of(value));
  }

  /** `value | 0`, as the op sees it. */
  int32(op: Op, value: Value): Value {
    const { ranges } = this.analysis;
    const constant = constantOf(value);
    if (constant !== undefined) return this.build.constant('i32', Number(constant) | 0);
    const x = this.quotient(value, 'trunc') ?? this.exactly(value);
    const range = ranges.at(op, value);
    const fits = isFloat(x.type) && ranges.intervals.within(range, I32_MIN, I32_MAX);
    return wrapToInt32(this.build, x, { fits, nan: range.nan });
  }

  lower(op: PureOp): Value {
    const [result] = op.results;
    if (isComparison(op)) return this.compare(op);
    if (result.type !== 'number') {
      const x = isInteger(result.type) || constantOf(op.args[0]) === undefined ? this.exactly(op.args[0]) : undefined;
      return x ? this.build.convert(x, result.type) : this.as(op.args[0], result.type);
    }
    return this.build.convert(this.compute(op), this.types.of(result));
  }

  private compute(op: PureOp): Value {
    const { build, types } = this;
    const [result] = op.results;
    const type = types.of(result);
    const chosen = this.analysis.ranges.fixedChoice(op);
    if (chosen) return this.as(chosen, type);
    if (op.kind === 'convert') return this.rewriter.value(op.args[0]);
    if (op.kind === 'fround') return build.convert(this.exactly(op.args[0]), 'f32');
    if (op.kind === 'select')
      return build.select(this.rewriter.value(op.args[0]), this.as(op.args[1], type), this.as(op.args[2], type));
    if (isBitwise(op)) return this.bitwise(op);
    if (isRounding(op)) return this.round(op);
    if (!this.analysis.kinds.isWhole(result)) return this.fraction(op, type);
    if (op.kind === 'rem') return this.remainder(op);
    const working = isFloat(type) ? type : (types.integerFor(op, [this.analysis.ranges.of(result)]) ?? 'f64');
    return build.op(op.kind, ...op.args.map((arg) => this.as(arg, working)));
  }

  private fraction(op: PureOp, type: Type): Value {
    const { build, analysis } = this;
    const isLoose = (value: Value): boolean => !analysis.kinds.isWhole(value) && !analysis.isPrecise(value);
    /** The operands of an op whose rounding may be left out. */
    const absorb = (value: Value, kind: PureKind): Value[] | undefined =>
      value.op?.kind === kind && isLoose(op.results[0]) && isLoose(value) && this.types.of(value) === type
        ? value.op.args.map((arg) => this.as(arg, type))
        : undefined;
    const [a, b] = op.args;
    if (this.fuse && (op.kind === 'add' || op.kind === 'sub')) {
      const signed = (x: Value): Value => (op.kind === 'sub' ? build.op('neg', x) : x);
      const isSpare = (value: Value): boolean => analysis.flow.uses(value).length === 1 && a !== b;
      const right = isSpare(b) && absorb(b, 'mul');
      if (right) return build.op('fma', signed(right[0]), right[1], this.as(a, type));
      const left = isSpare(a) && absorb(a, 'mul');
      if (left) return build.op('fma', left[0], left[1], signed(this.as(b, type)));
    }
    const exponent = op.kind === 'pow' && isLoose(op.results[0]) ? constantOf(b) : undefined;
    // Up to the fifth power, the roundings of the products stay within the 4 ulp that `**` is allowed.
    if (exponent === 3 || exponent === 4 || exponent === 5) {
      const x = this.as(a, type);
      const square = build.op('mul', x, x);
      const even = exponent === 3 ? square : build.op('mul', square, square);
      return exponent === 4 ? even : build.op('mul', even, x);
    }
    const root = op.kind === 'div' && type === 'f32' && constantOf(a) === 1 && absorb(b, 'sqrt');
    return root ? build.op('rsqrt', root[0]) : build.op(op.kind, ...op.args.map((arg) => this.as(arg, type)));
  }

  private bitwise(op: PureOp): Value {
    const { build } = this;
    const [a, b] = op.args.map((arg) => this.int32(op, arg));
    const unsigned = (x: Value): Value => build.convert(x, 'u32');
    switch (op.kind) {
      case 'imul':
        return build.convert(build.op('mul', unsigned(a), unsigned(b)), 'i32');
      case 'ushr':
        return build.op('shr', unsigned(a), unsigned(build.op('and', b, 31)));
      case 'shl':
      case 'shr':
        return build.op(op.kind, a, build.op('and', b, 31));
      default:
        return b ? build.op(op.kind, a, b) : build.op(op.kind, a);
    }
  }

  private round(op: PureOp): Value {
    const { build } = this;
    const [operand] = op.args;
    const isIntegerResult = isInteger(this.types.of(op.results[0]));
    const quotient = isIntegerResult && (op.kind === 'floor' || op.kind === 'trunc') && this.quotient(operand, op.kind);
    if (quotient) return quotient;
    const x = this.exactly(operand);
    if (op.kind === 'sign') return signOf(build, x);
    if (this.analysis.kinds.isWhole(operand)) return x;
    return op.kind === 'round' ? roundHalfUp(build, x) : build.op(op.kind, x);
  }

  /** The operands of an integer division or remainder: unsigned where they can be, since that is cheaper. */
  private divisionOperands(op: Op): [Value, Value] | undefined {
    const { ranges } = this.analysis;
    const { intervals } = ranges;
    if (!op.args.every((arg) => this.analysis.kinds.isWhole(arg))) return undefined;
    const [a, b] = op.args.map((arg) => ranges.at(op, arg));
    const isPositiveDivisor = intervals.isNonNegative(b);
    // Dividing the least i32 by -1 overflows.
    const holding = this.types.integerFor(op, isPositiveDivisor ? [] : [intervals.transfer('neg', [a], true, false)]);
    if (!holding) return undefined;
    const type = isPositiveDivisor && intervals.isNonNegative(a) ? unsignedOf(holding) : holding;
    const [x, y] = op.args.map((arg) => this.build.convert(this.as(arg, holding), type));
    return [x, y];
  }

  private byReciprocal(op: Op): Value | undefined {
    const { build } = this;
    const reciprocal = this.reciprocals?.get(op.args[1]);
    if (!reciprocal || !hasWordDividend(this.analysis, op)) return undefined;
    const [dividend, multiplier, shift] = [op.args[0], reciprocal.multiplier, reciprocal.shift].map((value) =>
      this.as(value, 'u32'),
    );
    return build.op('shr', build.op('mulHigh', build.op('shl', dividend, 1), multiplier), shift);
  }

  /** The rounded quotient by integer division, if the value is one of whole numbers. */
  private quotient({ op }: Value, rounding: 'floor' | 'trunc'): Value | undefined {
    if (op?.kind !== 'div' || !op.args.every((arg) => this.analysis.kinds.isWhole(arg))) return undefined;
    const product = this.byReciprocal(op);
    if (product) return product;
    const operands = this.analysis.ranges.isNonZeroAt(op, op.args[1]) && this.divisionOperands(op);
    if (!operands) return undefined;
    const isUnsigned = operands[0].type[0] === 'u';
    return rounding === 'trunc' || isUnsigned
      ? this.build.op('div', ...operands)
      : floorDivide(this.build, ...operands);
  }

  private remainder(op: PureOp): Value {
    const { build } = this;
    const { ranges } = this.analysis;
    const operands = !ranges.of(op.results[0]).negativeZero && this.divisionOperands(op);
    if (!operands) return build.op('rem', ...op.args.map((arg) => this.as(arg, 'f64')));
    const [a, b] = operands;
    const quotient = this.byReciprocal(op);
    if (quotient) return build.op('sub', a, build.op('mul', build.convert(quotient, a.type), b));
    if (ranges.isNonZeroAt(op, op.args[1])) return build.op('rem', a, b);
    const isZero = build.op('eq', b, 0);
    return build.select(isZero, NaN, build.convert(build.op('rem', a, build.select(isZero, 1, b)), 'f64'));
  }

  private compare(op: PureOp): Value {
    const { build, types } = this;
    const type = types.integerFor(op);
    if (type) return build.op(op.kind, ...op.args.map((arg) => this.as(arg, type)));
    // An integer is on one side of any constant that is too large for it, such as Infinity.
    const stand = (arg: Value): number | undefined => {
      const constant = constantOf(arg) as number | undefined;
      if (constant !== undefined) return Math.abs(constant) >= 2 ** 63 ? constant : undefined;
      return isInteger(types.of(arg)) ? 0 : undefined;
    };
    const [a, b] = op.args.map(stand);
    if (a !== undefined && b !== undefined && a !== b) {
      return build.constant('bool', evaluatePure(op.kind, [a, b], 'number', 'bool'));
    }
    const float = types.floatFor(op, op.args);
    return build.op(op.kind, ...op.args.map((arg) => this.as(arg, float)));
  }
}
