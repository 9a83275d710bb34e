/** Constant folding and algebraic simplification of one pure op. Every rule is exact, signed zeros and NaN included. */
import type { Builder } from './builder.js';
import { evaluateIfDefined } from './evaluate.js';
import type { Value } from './nodes.js';
import { PURE_OPS, type PureKind, type PureOpInfo } from './ops.js';
import { bitsOf, isFloat, isInteger, isSigned, isVector, unsignedOf, type Scalar, type Type } from './types.js';
import { constantOf } from './walk.js';

type Rule = (build: Builder, args: readonly Value[], type: Type) => Value | undefined;

const isExact = (type: Type): boolean => isInteger(type) || type === 'bigint';

function is(value: Value, expected: number): boolean {
  const constant = constantOf(value);
  return constant !== undefined && Object.is(Number(constant), expected);
}

function foldConstants(build: Builder, kind: PureKind, args: readonly Value[], type: Type): Value | undefined {
  const constants: Scalar[] = [];
  for (const arg of args) {
    const constant = constantOf(arg);
    if (constant === undefined) return undefined;
    constants.push(constant);
  }
  const result = evaluateIfDefined(kind, constants, args[0].type, type);
  return result === undefined ? undefined : build.constant(type, result);
}

const INT32_RESULTS: ReadonlySet<string> = new Set(['and', 'or', 'xor', 'not', 'shl', 'shr', 'imul']);

/** Whether `value | 0` is `value`. */
const needsNoWrap = (value: Value): boolean => value.type !== 'number' || INT32_RESULTS.has(value.op?.kind ?? '');

const withoutZero: Rule = (_, [a, b]) => (is(b, 0) && needsNoWrap(a) ? a : undefined);
const idempotent: Rule = (_, [a, b]) => (a === b ? a : undefined);

const ROUNDED: ReadonlySet<string> = new Set(['floor', 'ceil', 'trunc', 'round', 'length', 'ushr', ...INT32_RESULTS]);
const rounding: Rule = (_, [a]) => (ROUNDED.has(a.op?.kind ?? '') ? a : undefined);

const reflexive =
  (outcome: boolean): Rule =>
  (build, [a, b]) =>
    a === b && isExact(a.type) ? build.constant('bool', outcome) : undefined;

const isPowerOfTwo = (x: number): boolean => x > 0 && 2 ** Math.round(Math.log2(x)) === x;

/** Whether every value of `from` is a value of `to`. */
function widens(from: Type, to: Type): boolean {
  if (to === 'f64' || to === 'number') return from === 'f32' || from === 'f64' || from === 'i32' || from === 'u32';
  if (to === 'bigint') return isInteger(from);
  return (to === 'i64' && (from === 'i32' || from === 'u32')) || (to === 'u64' && from === 'u32');
}

/** The low half of a 64-bit sum or product of 32-bit values needs only 32-bit arithmetic. */
function narrow(build: Builder, value: Value, type: 'i32' | 'u32', depth = 0): Value | undefined {
  const { op } = value;
  if (op?.kind === 'const') return build.convert(value, type);
  if (op?.kind === 'convert' && isInteger(op.args[0].type) && bitsOf(op.args[0].type) === 32) {
    return build.convert(op.args[0], type);
  }
  if (depth > 3 || (op?.kind !== 'add' && op?.kind !== 'sub' && op?.kind !== 'mul')) return undefined;
  const [a, b] = op.args.map((arg) => narrow(build, arg, unsignedOf(type) as 'u32', depth + 1));
  return a && b && build.convert(build.op(op.kind, a, b), type);
}

/** Whether a mask or a shift has left a `u64` with only 32 bits. */
function fitsWord({ op }: Value): boolean {
  if (op?.kind !== 'and' && op?.kind !== 'shr') return false;
  const right = Number(constantOf(op.args[1]));
  return op.kind === 'and' ? right < 2 ** 32 : right >= 32 && right < 64;
}

const convert: Rule = (build, [value], type) => {
  if (value.type === type) return value;
  const { op } = value;
  if (op?.kind === 'convert') {
    const [source] = op.args;
    const wrapsTwice = isInteger(source.type) && isInteger(value.type) && isInteger(type);
    if (wrapsTwice ? bitsOf(type) <= bitsOf(value.type) : widens(source.type, value.type)) {
      return build.convert(source, type);
    }
  }
  if (value.type === 'i64' && (type === 'i32' || type === 'u32')) return narrow(build, value, type);
  // Range analysis follows only `number`s, and learns the range from the type.
  if (value.type === 'u64' && type === 'number' && fitsWord(value))
    return build.convert(build.convert(value, 'u32'), type);
  if (value.type === 'f64' && type === 'f32') return narrowFloat(build, value);
  return undefined;
};

/** f64 has so many more digits than f32 that rounding one operation twice equals rounding it once. */
function narrowFloat(build: Builder, { op }: Value): Value | undefined {
  if (op?.kind !== 'add' && op?.kind !== 'sub' && op?.kind !== 'mul' && op?.kind !== 'div') return undefined;
  const isF32 = (arg: Value): boolean =>
    arg.op?.kind === 'const'
      ? Math.fround(Number(arg.op.value)) === arg.op.value
      : arg.op?.kind === 'convert' && arg.op.args[0].type === 'f32';
  return op.args.every(isF32) ? build.op(op.kind, ...op.args.map((arg) => build.convert(arg, 'f32'))) : undefined;
}

const select: Rule = (build, [condition, a, b], type) => {
  const known = constantOf(condition);
  if (known !== undefined) return known ? a : b;
  if (a === b || (constantOf(a) !== undefined && Object.is(constantOf(a), constantOf(b)))) return a;
  if (condition.op?.kind === 'not') return build.select(condition.op.args[0], b, a);
  if (type !== 'bool') return undefined;
  if (is(b, 0) || b === condition) return build.op('and', condition, a);
  if (is(a, 1) || a === condition) return build.op('or', condition, b);
  if (is(a, 0)) return build.op('and', build.op('not', condition), b);
  return is(b, 1) ? build.op('or', build.op('not', condition), a) : undefined;
};

/** Commutative ops have a constant operand on the right by the time that these run. */
const RULES: Partial<Record<PureKind, Rule>> = {
  add: (_, [a, b], type) => (is(b, isExact(type) ? 0 : -0) ? a : undefined),
  sub: (_, [a, b]) => (is(b, 0) ? a : undefined),
  mul: (_, [a, b], type) => (is(b, 1) ? a : isExact(type) && is(b, 0) ? b : undefined),
  div: (build, [a, b], type) => {
    if (is(b, 1)) return a;
    const divisor = Math.abs(Number(constantOf(b)));
    const hasExactInverse = isFloat(type) && isPowerOfTwo(divisor) && divisor < 2 ** 100 && divisor > 2 ** -100;
    return hasExactInverse ? build.op('mul', a, 1 / Number(constantOf(b))) : undefined;
  },
  neg: (_, [a]) => (a.op?.kind === 'neg' ? a.op.args[0] : undefined),
  abs: (_, [a], type) => (isInteger(type) && !isSigned(type) ? a : undefined),
  pow: (build, [a, b]) => (is(b, 1) ? a : is(b, 2) ? build.op('mul', a, a) : undefined),
  min: idempotent,
  max: idempotent,
  and: (_, [a, b], type) => {
    if (is(b, 0)) return b;
    return (type === 'bool' ? is(b, 1) : is(b, -1)) || a === b ? (needsNoWrap(a) ? a : undefined) : undefined;
  },
  or: (build, [a, b], type) => {
    if (type === 'bool' && is(b, 1)) return b;
    return a === b && needsNoWrap(a) ? a : withoutZero(build, [a, b], type);
  },
  xor: withoutZero,
  shl: withoutZero,
  shr: withoutZero,
  not: (build, [a], type) => {
    const { op } = a;
    if (op?.kind === 'not') return type === 'number' ? build.op('or', op.args[0], 0) : op.args[0];
    if (op?.kind === 'eq' || op?.kind === 'ne') return build.op(op.kind === 'eq' ? 'ne' : 'eq', ...op.args);
    if ((op?.kind === 'lt' || op?.kind === 'le') && isExact(op.args[0].type)) {
      return build.op(op.kind === 'lt' ? 'le' : 'lt', op.args[1], op.args[0]);
    }
    return undefined;
  },
  floor: rounding,
  ceil: rounding,
  trunc: rounding,
  round: rounding,
  eq: reflexive(true),
  ne: reflexive(false),
  lt: (build, [a, b]) => (a === b ? build.constant('bool', false) : undefined),
  le: reflexive(true),
  select,
  convert,
  bitcast: (build, [a], type) =>
    a.op?.kind === 'bitcast' && isFloat(type) ? build.convert(a.op.args[0], type) : undefined,
};

function foldLanes(build: Builder, kind: PureKind, [a, b, c]: readonly Value[]): Value | undefined {
  if (kind === 'not') return a.op?.kind === 'not' ? a.op.args[0] : undefined;
  if (kind !== 'select') return (kind === 'and' || kind === 'or') && a === b ? a : undefined;
  return b === c ? b : a.op?.kind === 'not' ? build.select(a.op.args[0], c, b) : undefined;
}

/** A simpler value that equals `kind(args)`, if there is one. */
export function fold(build: Builder, kind: PureKind, args: readonly Value[], type: Type): Value | undefined {
  if (isVector(type)) return foldLanes(build, kind, args);
  const constant = kind === 'select' ? undefined : foldConstants(build, kind, args, type);
  if (constant) return constant;
  const { commutative }: PureOpInfo = PURE_OPS[kind];
  if (commutative && args[0].op?.kind === 'const' && args[1].op?.kind !== 'const') {
    return build.pure(kind, [args[1], args[0]], type);
  }
  return RULES[kind]?.(build, args, type);
}
