import { types } from 'node:util';
import {
  BFloat16Array,
  Float8E4M3Array,
  Float8E5M2Array,
  HalfArray,
  isNarrowFloatArray,
  type ArrayAccess,
  type NarrowFloatArray,
  type TypedArray,
} from '@squall/core';
import { brief } from './brief.js';

const CLASSES = {
  f32: Float32Array,
  f64: Float64Array,
  f16: HalfArray,
  bf16: BFloat16Array,
  e4m3: Float8E4M3Array,
  e5m2: Float8E5M2Array,
};

export type FloatType = keyof typeof CLASSES;
export type FloatArray = Float32Array | Float64Array | NarrowFloatArray;

/** By name, since it may come from another realm or another copy of Squall. */
function isOfType(value: unknown, type: FloatType): boolean {
  const { name } = CLASSES[type];
  if (types.isTypedArray(value)) return value[Symbol.toStringTag] === name;
  if (typeof value !== 'object' || value === null || !isNarrowFloatArray(value)) return false;
  return value instanceof CLASSES[type] || value.constructor.name === name;
}

/** Throws a `TypeError` unless the argument called `name` is an array of one of the `allowed` types. */
export function floatTypeOf<Type extends FloatType>(name: string, array: unknown, allowed: readonly Type[]): Type {
  const type = allowed.find((each) => isOfType(array, each));
  if (type) return type;
  const names = new Intl.ListFormat('en', { type: 'disjunction' }).format(allowed.map((each) => CLASSES[each].name));
  throw new TypeError(`${name} must be a ${names}, not ${brief(array)}`);
}

/**
 * Declares that a call uses the first elements of an array: as many as `shape` has, or `extent` if there are gaps or repeats
 * among them. Throws a `RangeError` if it is shorter. A `write` that leaves elements alone becomes a `readWrite`.
 */
export function operand(
  name: string,
  values: TypedArray | NarrowFloatArray,
  access: ArrayAccess['access'],
  shape: readonly number[],
  extent?: number,
): ArrayAccess & { readonly name: string } {
  const array = ArrayBuffer.isView(values) ? values : values.bits;
  const count = shape.reduce((all, size) => all * size, 1);
  if (array.length < (extent ?? count)) {
    const sizes = shape.filter((size) => size !== 1);
    const needs = extent === undefined || extent === count ? sizes.join(' × ') || 1 : `${extent}, with its strides`;
    throw new RangeError(`${name} has ${array.length} elements, and needs ${needs}`);
  }
  return { name, array, access: access === 'write' && array.length > count ? 'readWrite' : access };
}
