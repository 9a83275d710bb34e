/**
 * The reads and checks that run at every call. They are made here, away from the values of the call being translated,
 * so that they cannot keep those alive.
 */
import type { TypedArray } from '@squall/core';
import { readPrivateField } from '../source/index.js';

export type Read = (parent: unknown) => unknown;
export type Check = (value: unknown) => boolean;
/** A check on several of a call's values, which it finds by their slots. */
export type Relation = (values: readonly unknown[]) => boolean;
export type Lookup = (name: string) => { value: unknown } | undefined;

export const readConstant =
  (value: unknown): Read =>
  () =>
    value;

export const readProperty =
  (key: PropertyKey): Read =>
  (parent) =>
    (parent as Record<PropertyKey, unknown>)[key];

export const readVariable =
  (name: string): Read =>
  (lookup) =>
    (lookup as Lookup | undefined)?.(name)?.value;

export const readPresence =
  (key: PropertyKey, own: boolean): Read =>
  (parent) =>
    own ? Object.hasOwn(parent as object, key) : key in (parent as object);

export function findProperty(
  object: object | null,
  key: PropertyKey,
): (PropertyDescriptor & { owner: object }) | undefined {
  for (let owner = object; owner; owner = Object.getPrototypeOf(owner) as object | null) {
    const descriptor = Object.getOwnPropertyDescriptor(owner, key);
    if (descriptor) return { ...descriptor, owner };
  }
  return undefined;
}

/** Unlike a descriptor, it allocates nothing. */
const lookUpGetter = Reflect.get(Object.prototype, '__lookupGetter__') as (this: unknown, key: PropertyKey) => unknown;

export const readGetter =
  (key: PropertyKey): Read =>
  (parent) =>
    lookUpGetter.call(parent, key);

export const readPrivate =
  (name: string): Read =>
  (parent) =>
    readPrivateField(parent as object, name)?.value;

/** Asks a weak collection about the parent. */
export const readEntry =
  (collection: object, method: 'has' | 'get'): Read =>
  (parent) =>
    (collection as WeakMap<object, unknown>)[method](parent as object);

export const readLength: Read = (parent) => (parent as unknown[]).length;

export const readKeys: Read = (parent) => JSON.stringify(Object.keys(parent as object));

export const readBytes: Read = (parent) => {
  const { buffer, byteOffset, byteLength } = parent as DataView;
  return new Uint8Array(buffer, byteOffset, byteLength);
};

export const readHalves: Read = (parent) => {
  const { buffer, byteOffset, length } = parent as TypedArray;
  return new Uint16Array(buffer, byteOffset, length);
};

export const sourceOf = (fn: unknown): string => Function.prototype.toString.call(fn);

export const isNative = (fn: unknown): boolean => /\{\s*\[native code\]\s*\}$/.test(sourceOf(fn).slice(-40));

export const isSame =
  (expected: unknown): Check =>
  (value) =>
    Object.is(value, expected);

export const hasTypeOf =
  (type: string): Check =>
  (value) =>
    typeof value === type;

export const hasSource =
  (text: string): Check =>
  (value) =>
    typeof value === 'function' && sourceOf(value) === text;

export const hasPrototype =
  (prototype: unknown): Check =>
  (value) =>
    typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === prototype;

export class DetachedError extends TypeError {}

export function rejectDetached({ buffer }: ArrayBufferView): void {
  try {
    new Uint8Array(buffer, 0, 0);
  } catch {
    throw new DetachedError('An array of the kernel has a detached ArrayBuffer');
  }
}

export const isArrayOf =
  (prototype: unknown): Check =>
  (value) => {
    if (!ArrayBuffer.isView(value) || Object.getPrototypeOf(value) !== prototype) return false;
    if ((value as TypedArray).length === 0) rejectDetached(value);
    return true;
  };

export const keepsIdentity =
  (a: number, b: number, same: boolean): Relation =>
  (values) =>
    (values[a] === values[b]) === same;

function overlap(a: unknown, b: unknown): boolean {
  if (!ArrayBuffer.isView(a)) return a === (ArrayBuffer.isView(b) ? b.buffer : b);
  if (!ArrayBuffer.isView(b)) return a.buffer === b;
  const end = Math.min(a.byteOffset + a.byteLength, b.byteOffset + b.byteLength);
  return a.buffer === b.buffer && Math.max(a.byteOffset, b.byteOffset) < end;
}

export const areDisjoint = (arrays: readonly unknown[]): boolean =>
  arrays.every((a, at) => arrays.every((b, other) => other >= at || !overlap(a, b)));

export const keepsDisjointness =
  (slots: readonly number[], wereDisjoint: boolean): Relation =>
  (values) =>
    areDisjoint(slots.map((slot) => values[slot])) === wereDisjoint;
