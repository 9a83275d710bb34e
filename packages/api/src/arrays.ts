import { inspect, types } from 'node:util';
import type { TypedArray } from '@squall/core';
import { DeviceArray } from './device-array.js';

/** A typed array, or an object that holds some, such as a `Matrix2D` or an `ImageData`. */
export type Transferable = TypedArray | object;

/** At any depth. */
function arraysIn(root: unknown): (TypedArray | DeviceArray)[] {
  const arrays: (TypedArray | DeviceArray)[] = [];
  const reached = new Set([root]);
  for (const value of reached) {
    if (value instanceof DeviceArray || types.isTypedArray(value)) arrays.push(value as TypedArray | DeviceArray);
    else if (value instanceof DataView) arrays.push(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    else if (typeof value === 'object' && value !== null)
      for (const member of Object.values(value)) if (typeof member === 'object') reached.add(member);
  }
  return arrays;
}

/** The typed arrays among the arguments of `method`. */
export function typedArraysOf(method: string, values: readonly unknown[]): TypedArray[] {
  return values.flatMap((value) => {
    const arrays = arraysIn(value);
    // A DeviceArray moves only when it is read or written.
    if (arrays.length > 0) return arrays.filter((array): array is TypedArray => !(array instanceof DeviceArray));
    const note = Array.isArray(value)
      ? '. A plain array needs no declaration: it is copied for each task that takes it'
      : '';
    throw new TypeError(`${method} takes typed arrays, not ${inspect(value, { depth: 0, maxArrayLength: 3 })}${note}`);
  });
}
