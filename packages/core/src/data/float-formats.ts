/** Conversions of narrow floats. They go through the bits of an f32, so that an f32 kernel needs no f64 for them. */
import { markIntrinsic } from '../intrinsic.js';
import { float32FromBits, float32ToBits } from '../numeric.js';

interface Format {
  readonly signBit: number;
  readonly fractionBits: number;
  readonly bias: number;
  /** The bits of the largest finite value. The next ones are those of an overflow. */
  readonly largest: number;
  /** The bits that a NaN is stored as. */
  readonly nan: number;
}

const FLOAT16: Format = { signBit: 15, fractionBits: 10, bias: 15, largest: 0x7bff, nan: 0x7e00 };
const E4M3: Format = { signBit: 7, fractionBits: 3, bias: 7, largest: 0x7e, nan: 0x7f };
const E5M2: Format = { signBit: 7, fractionBits: 2, bias: 15, largest: 0x7b, nan: 0x7e };

/** The bits of an f32 that is `x`, or else is the odd one of its two neighbours, so that rounding it again is as rounding `x`. */
function roundToOdd(x: number): number {
  const word = float32ToBits(x);
  const [exact, rounded] = [Math.abs(x), Math.abs(float32FromBits(word))];
  if (exact < rounded) return ((word - 1) | 1) >>> 0;
  return rounded < exact ? (word | 1) >>> 0 : word;
}

function encode({ signBit, fractionBits, bias, largest, nan }: Format, word: number): number {
  const magnitude = word & 0x7fffffff;
  const field = Math.max(magnitude >> 23, 1);
  const significand = (magnitude - ((field - 1) << 23)) | 0;
  const exponent = field - 127 + bias;
  const dropped = Math.min(23 - fractionBits + Math.max(1 - exponent, 0), 25);
  const nearest = (significand + (1 << (dropped - 1)) - 1 + ((significand >> dropped) & 1)) >> dropped;
  const bits = Math.min((((Math.max(exponent, 1) - 1) << fractionBits) + nearest) | 0, largest + 1);
  return magnitude > 0x7f800000 ? nan : ((word >>> 31) << signBit) | bits;
}

function decode({ signBit, fractionBits, bias, largest, nan }: Format, bits: number): number {
  const magnitude = bits & ((1 << signBit) - 1);
  const special = magnitude === largest + 1 && magnitude !== nan ? 0x7f800000 : 0x7fc00000;
  // A subnormal is made as a difference of normal numbers, because a device may flush those of f32.
  const implied = magnitude >> fractionBits === 0 ? (128 - bias) << 23 : 0;
  const finite = (magnitude << (23 - fractionBits)) + (implied || (127 - bias) << 23);
  const value = float32FromBits(magnitude > largest ? special : finite) - float32FromBits(implied);
  return (bits >> signBit) & 1 ? -value : value;
}

/** From the bits of an f32 to those of the nearest half, and back. The compiler has ops for these, as GPUs have. */
export const singleToHalf = (word: number): number => encode(FLOAT16, word);
export const halfToSingle = (bits: number): number => float32ToBits(decode(FLOAT16, bits));
markIntrinsic(singleToHalf, 'singleToHalf');
markIntrinsic(halfToSingle, 'halfToSingle');

/** The 16 bits of `x` rounded to IEEE half precision, with ties to even. */
export function float16ToBits(x: number): number {
  return Number.isNaN(x) ? FLOAT16.nan : singleToHalf(roundToOdd(x));
}

export function float16FromBits(bits: number): number {
  return float32FromBits(halfToSingle(bits));
}

/** The 16 bits of `x` rounded to a bfloat16, with ties to even. */
export function bfloat16ToBits(x: number): number {
  const word = roundToOdd(x) | 0;
  return Number.isNaN(x) ? 0x7fc0 : (((word & 0x7fffffff) + 0x7fff + ((word >> 16) & 1)) | (word & 0x80000000)) >>> 16;
}

export function bfloat16FromBits(bits: number): number {
  return float32FromBits(bits << 16);
}

/** The 8 bits of `x` rounded to E4M3, with ties to even. It has no infinity, so past ±464 the result is NaN. */
export function float8E4M3ToBits(x: number): number {
  return encode(E4M3, roundToOdd(x));
}

export function float8E4M3FromBits(bits: number): number {
  return decode(E4M3, bits);
}

/** The 8 bits of `x` rounded to E5M2, with ties to even. */
export function float8E5M2ToBits(x: number): number {
  return encode(E5M2, roundToOdd(x));
}

export function float8E5M2FromBits(bits: number): number {
  return decode(E5M2, bits);
}
