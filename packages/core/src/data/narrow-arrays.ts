import { markIntrinsic } from '../intrinsic.js';
import type { TypedArrayClass } from '../typed-arrays.js';
import {
  bfloat16FromBits,
  bfloat16ToBits,
  float16FromBits,
  float16ToBits,
  float8E4M3FromBits,
  float8E4M3ToBits,
  float8E5M2FromBits,
  float8E5M2ToBits,
} from './float-formats.js';

const NARROW_FLOATS = Symbol.for('squall.narrowFloats');

/** An array of floats that JavaScript has no typed array for. For precision, it counts as a `Float32Array` does. */
export abstract class NarrowFloatArray<Bits extends Uint8Array | Uint16Array = Uint8Array | Uint16Array> {
  /** The stored form of each element. */
  readonly bits: Bits;

  protected constructor(type: TypedArrayClass<Bits>, source: number | Bits) {
    if (typeof source !== 'number' && !(source instanceof type)) {
      throw new TypeError(`Expected a length, or a ${type.name} of bits. To convert numbers, call from()`);
    }
    this.bits = typeof source === 'number' ? new type(source) : source;
  }

  /** A new array of these numbers, each rounded to nearest, with ties to even. */
  static from<T extends NarrowFloatArray>(this: new (length: number) => T, values: ArrayLike<number>): T {
    const array = new this(values.length);
    for (let i = 0; i < values.length; i++) array.set(i, values[i]);
    return array;
  }

  get length(): number {
    return this.bits.length;
  }

  abstract get(index: number): number;

  /** Rounds to nearest, with ties to even. */
  abstract set(index: number, value: number): void;

  /** A copy, which is exact. */
  toFloat32Array(): Float32Array {
    const values = new Float32Array(this.length);
    for (let i = 0; i < values.length; i++) values[i] = this.get(i);
    return values;
  }
}
Object.defineProperty(NarrowFloatArray.prototype, NARROW_FLOATS, { value: true });

/** By brand, because the value may come from another copy of this package. */
export function isNarrowFloatArray(value: object): value is NarrowFloatArray {
  return NARROW_FLOATS in value;
}

/** IEEE half precision: 5 bits of exponent and 10 of fraction. */
export class HalfArray extends NarrowFloatArray<Uint16Array> {
  /** Zeros, or a view of bits that are already in this format. */
  constructor(lengthOrBits: number | Uint16Array) {
    super(Uint16Array, lengthOrBits);
  }

  get(index: number): number {
    return float16FromBits(this.bits[index]);
  }

  set(index: number, value: number): void {
    this.bits[index] = float16ToBits(value);
  }
}

/** The upper half of an f32: 8 bits of exponent and 7 of fraction. */
export class BFloat16Array extends NarrowFloatArray<Uint16Array> {
  /** Zeros, or a view of bits that are already in this format. */
  constructor(lengthOrBits: number | Uint16Array) {
    super(Uint16Array, lengthOrBits);
  }

  get(index: number): number {
    return bfloat16FromBits(this.bits[index]);
  }

  set(index: number, value: number): void {
    this.bits[index] = bfloat16ToBits(value);
  }
}

/** FP8 with 4 bits of exponent and 3 of fraction. It reaches 448, and overflows to NaN. */
export class Float8E4M3Array extends NarrowFloatArray<Uint8Array> {
  /** Zeros, or a view of bits that are already in this format. */
  constructor(lengthOrBits: number | Uint8Array) {
    super(Uint8Array, lengthOrBits);
  }

  get(index: number): number {
    return float8E4M3FromBits(this.bits[index]);
  }

  set(index: number, value: number): void {
    this.bits[index] = float8E4M3ToBits(value);
  }
}

/** FP8 with 5 bits of exponent and 2 of fraction. It reaches 57344, and overflows to an infinity. */
export class Float8E5M2Array extends NarrowFloatArray<Uint8Array> {
  /** Zeros, or a view of bits that are already in this format. */
  constructor(lengthOrBits: number | Uint8Array) {
    super(Uint8Array, lengthOrBits);
  }

  get(index: number): number {
    return float8E5M2FromBits(this.bits[index]);
  }

  set(index: number, value: number): void {
    this.bits[index] = float8E5M2ToBits(value);
  }
}

const FORMATS = { f16: HalfArray, bf16: BFloat16Array, e4m3: Float8E4M3Array, e5m2: Float8E5M2Array };
for (const [format, type] of Object.entries(FORMATS)) markIntrinsic(type, format);
