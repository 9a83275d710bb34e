/** What JavaScript's `Atomics` lacks. In Node they are plain updates, and so are not for memory that threads share. */
import { markIntrinsic } from './intrinsic.js';
import type { TypedArray } from './typed-arrays.js';

type AtomicArray = Exclude<TypedArray, Uint8ClampedArray>;

/** Converts `value` as a store to the array would, updates the element with it, and gives the element as it was. */
export type AtomicUpdate = <T extends AtomicArray>(array: T, index: number, value: T[number]) => T[number];

function atomic(name: string, combine: (old: number, operand: number) => number): AtomicUpdate {
  const update: AtomicUpdate = (array, index, value) => {
    // The operators that `combine` uses take two bigints as well.
    const elements = array as Float64Array;
    const old = elements[index];
    if (old === undefined)
      throw new RangeError(`${name}: the array has ${array.length} elements, and no index ${index}`);
    elements[index] = value as number;
    elements[index] = combine(old, elements[index]);
    return old;
  };
  markIntrinsic(update, name);
  return Object.defineProperty(update, 'name', { value: name });
}

/** Adds to an element, of floats too, and gives its old value. */
export const atomicAdd = atomic('atomicAdd', (old, operand) => old + operand);

/** Lowers an element to `value`, as `Math.min` would, and gives its old value. */
export const atomicMin = atomic('atomicMin', (a, b) => (typeof a === 'number' ? Math.min(a, b) : a < b ? a : b));

/** Raises an element to `value`, as `Math.max` would, and gives its old value. */
export const atomicMax = atomic('atomicMax', (a, b) => (typeof a === 'number' ? Math.max(a, b) : a > b ? a : b));
