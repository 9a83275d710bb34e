/** Pure ops as JavaScript. A `u32` is held unsigned, a 64-bit integer as a bigint, and an `f32` already rounded. */
import { bitsOf, isFloat, isInteger, isLibraryFunction, type PureKind, type Scalar, type Type } from '@squall/ir';

export interface Expression {
  readonly text: string;
  /** Whether it can be an operand without parentheses. */
  readonly isPrimary: boolean;
  /** The same without its last rounding or wrapping, which a store to an array of its type does anyway. */
  readonly raw?: Expression;
}

export const primary = (text: string): Expression => ({ text, isPrimary: true });
const compound = (text: string): Expression => ({ text, isPrimary: false });
const operand = ({ text, isPrimary }: Expression): string => (isPrimary ? text : `(${text})`);

export const infix = (left: Expression, operator: string, right: Expression): Expression =>
  compound(`${operand(left)} ${operator} ${operand(right)}`);
const prefix = (operator: string, value: Expression): Expression => compound(operator + operand(value));
export const call = (callee: string, ...args: readonly Expression[]): Expression =>
  primary(`${callee}(${args.map(({ text }) => text).join(', ')})`);
const conditional = (condition: Expression, ifTrue: Expression, ifFalse: Expression): Expression =>
  compound(`${operand(condition)} ? ${operand(ifTrue)} : ${operand(ifFalse)}`);

export function literal(value: Scalar): Expression {
  const text = typeof value === 'bigint' ? `${value}n` : Object.is(value, -0) ? '-0' : String(value);
  return { text, isPrimary: !text.startsWith('-') };
}

export const isBigInt = (type: Type): boolean => type === 'i64' || type === 'u64';

const NORMALISERS: Partial<Record<Type, (raw: Expression) => Expression>> = {
  i32: (raw) => infix(raw, '|', literal(0)),
  u32: (raw) => infix(raw, '>>>', literal(0)),
  i64: (raw) => call('BigInt.asIntN', literal(64), raw),
  u64: (raw) => call('BigInt.asUintN', literal(64), raw),
  f32: (raw) => call('Math.fround', raw),
};

/** Rounds or wraps into the type. */
function normalise(raw: Expression, type: Type): Expression {
  const normaliser = NORMALISERS[type];
  return normaliser ? { ...normaliser(raw), raw } : { ...raw, raw: undefined };
}

type Table = Partial<Record<PureKind, string>>;

const COMPARISONS: Table = { eq: '===', ne: '!==', lt: '<', le: '<=' };
const ARITHMETIC: Table = { add: '+', sub: '-', mul: '*', div: '/', rem: '%' };
const BITWISE: Table = { and: '&', or: '|', xor: '^', shl: '<<', shr: '>>' };
const LOGICAL: Table = { and: '&&', or: '||', xor: '!==' };
const EXACT_FLOAT_FUNCTIONS: Table = {
  abs: 'Math.abs',
  min: 'Math.min',
  max: 'Math.max',
  floor: 'Math.floor',
  ceil: 'Math.ceil',
  trunc: 'Math.trunc',
  roundEven: 'roundEven',
};
const INT32_FUNCTIONS: Table = {
  min: 'Math.min',
  max: 'Math.max',
  clz: 'Math.clz32',
  popcount: 'popcount32',
  mulHigh: 'mulHigh32',
};

type Printer = (kind: PureKind, args: readonly Expression[], type: Type) => Expression | undefined;

const printFloat: Printer = (kind, args, type) => {
  const [a, b] = args;
  if (ARITHMETIC[kind]) return normalise(infix(a, ARITHMETIC[kind], b), type);
  if (EXACT_FLOAT_FUNCTIONS[kind]) return call(EXACT_FLOAT_FUNCTIONS[kind], ...args);
  if (kind === 'neg') return prefix('-', a);
  if (kind === 'fma') return call(type === 'f32' ? 'fma32' : 'fma64', ...args);
  if (kind === 'rsqrt') return normalise(infix(literal(1), '/', call('Math.sqrt', a)), type);
  if (kind !== 'sqrt' && !isLibraryFunction(kind)) return undefined;
  return normalise(call(`Math.${kind === 'ln' ? 'log' : kind}`, ...args), type);
};

const printInt32: Printer = (kind, args, type) => {
  const [a, b] = args;
  const fromSigned = (value: Expression): Expression => (type === 'i32' ? value : normalise(value, type));
  if (kind === 'mul') return fromSigned(call('Math.imul', a, b));
  if (kind === 'shr' && type === 'u32') return infix(a, '>>>', b);
  if (kind === 'not') return fromSigned(prefix('~', a));
  if (kind === 'neg') return normalise(prefix('-', a), type);
  if (kind === 'abs') return normalise(call('Math.abs', a), type);
  if (ARITHMETIC[kind]) return normalise(infix(a, ARITHMETIC[kind], b), type);
  if (BITWISE[kind]) return fromSigned(infix(a, BITWISE[kind], b));
  return INT32_FUNCTIONS[kind] ? call(INT32_FUNCTIONS[kind], ...args) : undefined;
};

const printInt64: Printer = (kind, [a, b], type) => {
  if (kind === 'min' || kind === 'max') return call(`${kind}64`, a, b);
  if (kind === 'abs') return normalise(call('abs64', a), type);
  if (kind === 'neg' || kind === 'not') return normalise(prefix(kind === 'neg' ? '-' : '~', a), type);
  if (kind === 'mulHigh') return infix(infix(a, '*', b), '>>', literal(64n));
  // A shift whose result goes unused may have any count, and must not build an enormous bigint.
  const isOpenShift = (kind === 'shl' || kind === 'shr') && !/^\d\d?n$/.test(b.text);
  const operator = ARITHMETIC[kind] ?? BITWISE[kind];
  // Node 20's optimiser aborts the process when it shifts right a 64-bit bigint that comes straight from a branch.
  const left = kind === 'shr' ? normalise(a, type) : a;
  return operator ? normalise(infix(left, operator, isOpenShift ? infix(b, '&', literal(63n)) : b), type) : undefined;
};

const printBool: Printer = (kind, [a, b]) => (LOGICAL[kind] ? infix(a, LOGICAL[kind], b) : prefix('!', a));

/** The floats nearest to each end of an integer type, from inside. */
const SATURATION: Partial<Record<Type, readonly [lowest: number, highest: number]>> = {
  i32: [-(2 ** 31), 2 ** 31 - 1],
  u32: [0, 2 ** 32 - 1],
  i64: [-(2 ** 63), 2 ** 63 - 2 ** 10],
  u64: [0, 2 ** 64 - 2 ** 11],
};

function printConversion(value: Expression, from: Type, to: Type, checked: boolean): Expression {
  if (from === to) return value;
  if (from === 'bool') return conditional(value, literal(isBigInt(to) ? 1n : 1), literal(isBigInt(to) ? 0n : 0));
  if (isFloat(from) && isInteger(to)) {
    // A GPU saturates, so code that counts on JavaScript's wrapping must go wrong here too.
    const source = checked ? call('saturate', value, ...SATURATION[to]!.map(literal)) : value;
    return normalise(isBigInt(to) ? call('truncate64', source) : source, to);
  }
  if (!isBigInt(from)) return normalise(isBigInt(to) ? call('BigInt', value) : value, to);
  if (isBigInt(to)) return normalise(value, to);
  if (isFloat(to)) return call(to === 'f32' ? 'integerToF32' : 'Number', value);
  return call('Number', call(to === 'i32' ? 'BigInt.asIntN' : 'BigInt.asUintN', literal(32), value));
}

function printBitcast(value: Expression, from: Type, to: Type): Expression {
  if (isFloat(to)) return call(`${to}FromBits`, value);
  return normalise(isFloat(from) ? call(`${from}ToBits`, value) : value, to);
}

export const isIntegerDivision = (kind: string, type: Type): boolean =>
  (kind === 'div' || kind === 'rem') && isInteger(type);

function printerFor(type: Type): Printer | undefined {
  if (isInteger(type)) return bitsOf(type) === 64 ? printInt64 : printInt32;
  return isFloat(type) ? printFloat : type === 'bool' ? printBool : undefined;
}

/** `type` is that of the first operand. Each operand is evaluated at most once. */
export function printPure(
  kind: PureKind,
  args: readonly Expression[],
  type: Type,
  resultType: Type,
  checked: boolean,
): Expression {
  const [a, b, c] = args;
  if (kind === 'select') return conditional(a, b, c);
  if (kind === 'convert') return printConversion(a, type, resultType, checked);
  if (kind === 'bitcast') return printBitcast(a, type, resultType);
  if (COMPARISONS[kind]) return infix(a, COMPARISONS[kind], b);
  const operands = checked && isIntegerDivision(kind, type) ? [a, call('checkDivisor', b)] : args;
  const printed = printerFor(type)?.(kind, operands, type);
  if (!printed) throw new Error(`The js device cannot print ${kind} of ${type}`);
  return printed;
}
