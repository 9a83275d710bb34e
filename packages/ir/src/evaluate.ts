import { float32FromBits, float32ToBits, float64FromBits, float64ToBits } from '@squall/core';
import type { LoopTest } from './nodes.js';
import { PURE_OPS, type PureKind, type PureOpInfo } from './ops.js';
import { bitsOf, isFloat, isInteger, type Scalar, type ScalarType, type Type } from './types.js';

/** Rounds an integer to f32 once. Going through f64 alone would round twice. */
function integerToF32(value: bigint): number {
  const magnitude = value < 0n ? -value : value;
  const sticky = magnitude < 1n << 53n || (magnitude & 0xfffn) === 0n ? magnitude : (magnitude & ~0xfffn) | 0x800n;
  return Math.fround(Number(value < 0n ? -sticky : sticky));
}

/** The meaning of `convert`, and the normal form of a constant. */
export function convertScalar(value: Scalar, type: ScalarType): Scalar {
  if (type === 'bool') return typeof value === 'bigint' ? (value & 1n) === 1n : Boolean(value);
  if (type === 'number' || type === 'f64') return Number(value);
  if (type === 'f32') return typeof value === 'bigint' ? integerToF32(value) : Math.fround(Number(value));
  const whole = typeof value === 'number' ? BigInt(Number.isFinite(value) ? Math.trunc(value) : 0) : BigInt(value);
  if (type === 'bigint') return whole;
  const wrapped = type[0] === 'i' ? BigInt.asIntN(bitsOf(type), whole) : BigInt.asUintN(bitsOf(type), whole);
  return bitsOf(type) === 64 ? wrapped : Number(wrapped);
}

function bitcast(value: Scalar, from: Type, to: ScalarType): Scalar {
  if (to === 'f32') return float32FromBits(Number(value));
  if (to === 'f64') return float64FromBits(BigInt(value));
  return convertScalar(from === 'f32' ? float32ToBits(Number(value)) : float64ToBits(Number(value)), to);
}

/** `a * b + c` rounded once to f32. The product is exact in f64, and an inexact sum is made odd so that it is no tie. */
function fmaF32(a: number, b: number, c: number): number {
  const product = a * b;
  const sum = product + c;
  const addend = sum - product;
  const error = product - (sum - addend) + (c - addend);
  if (error === 0 || !Number.isFinite(sum)) return Math.fround(sum);
  const towardsZero = float64ToBits(sum) - (error > 0 === sum > 0 ? 0n : 1n);
  return Math.fround(float64FromBits(towardsZero | 1n));
}

const isShift = (kind: PureKind): boolean => kind === 'shl' || kind === 'shr';

/** Computes a pure op on scalars. Throws a `RangeError` for an integer division by zero. */
export function evaluatePure(kind: PureKind, args: readonly Scalar[], operandType: Type, resultType: Type): Scalar {
  const type = resultType as ScalarType;
  if (kind === 'select') return args[0] ? args[1] : args[2];
  if (kind === 'convert') return convertScalar(args[0], type);
  if (kind === 'bitcast') return bitcast(args[0], operandType, type);
  const { onNumbers, onIntegers }: PureOpInfo = PURE_OPS[kind];
  if (operandType === 'number' || isFloat(operandType)) {
    const [a, b, c] = args as readonly number[];
    if (type !== 'f32') return onNumbers!(a, b, c);
    return kind === 'fma' ? fmaF32(a, b, c) : Math.fround(onNumbers!(a, b, c) as number);
  }
  const bits = isInteger(operandType) ? bitsOf(operandType) : 0;
  // A shift that has been speculated may have any count. Its result is unused, but must not be a vast bigint.
  const right = bits > 0 && isShift(kind) ? BigInt(args[1]) & BigInt(bits - 1) : BigInt(args[1] ?? 0);
  return convertScalar(onIntegers!(BigInt(args[0]), right, bits), type);
}

/** Bigint shifts by more than this are left to run time, where the result is known to overflow. */
const LARGEST_FOLDED_SHIFT = 4096;

/** As `evaluatePure`, for a compiler: it gives nothing where the op is undefined, as it may be in code that never runs. */
export function evaluateIfDefined(
  kind: PureKind,
  args: readonly Scalar[],
  operandType: Type,
  resultType: Type,
): Scalar | undefined {
  if (isInteger(resultType) || resultType === 'bigint') {
    const right = Number(args[1]);
    if ((kind === 'div' || kind === 'rem') && right === 0) return undefined;
    if (isShift(kind) && Math.abs(right) > LARGEST_FOLDED_SHIFT) return undefined;
  }
  const result = evaluatePure(kind, args, operandType, resultType);
  // A constant cannot hold a NaN's bits.
  return kind === 'bitcast' && Number.isNaN(result) ? undefined : result;
}

/** Whether a `checkIndex` passes. */
export const isIndex = (index: number, length: number): boolean =>
  Number.isInteger(index) && index >= 0 && index < length;

/** Whether a `for` loop with this test goes on. */
export function passesTest(test: LoopTest, counter: Scalar, end: Scalar): boolean {
  if (test === 'lt' || test === 'le') return test === 'lt' ? counter < end : counter <= end;
  return test === 'gt' ? counter > end : counter >= end;
}
