/** Typed arrays and narrow float arrays alike, as a format and the view that holds its bits. */
import { intrinsicName } from '@squall/core';
import { elementOf, type ElementType } from '@squall/ir';
import { unsupported } from '../diagnostics.js';
import type { Env } from '../evaluate/env.js';
import { getProperty } from '../evaluate/properties.js';
import { prototypeOf } from '../evaluate/reflection.js';
import { isPlain } from '../evaluate/sequences.js';
import { describe, holdsHalves } from '../model/inspect.js';
import { is, isCompound, type Term, type View } from '../model/terms.js';

/** What holds the bits of each. */
export const NARROW_FORMATS = { f16: 'u16', bf16: 'u16', e4m3: 'u8', e5m2: 'u8' } as const;

export type NarrowFormat = keyof typeof NARROW_FORMATS;

export interface Elements {
  readonly format: NarrowFormat | ElementType;
  readonly view: View;
}

/** For a class such as `HalfArray`, or one that extends it, from any copy of the core package. */
function formatOfClass(type: unknown): NarrowFormat | undefined {
  if (typeof type !== 'function') return undefined;
  const name = intrinsicName(type) ?? '';
  return Object.hasOwn(NARROW_FORMATS, name) ? (name as NarrowFormat) : formatOfClass(Object.getPrototypeOf(type));
}

export const narrowFormatOf = (type: Term): NarrowFormat | undefined =>
  is(type, 'host') ? formatOfClass(type.place.pin()) : undefined;

/** `method` is for the message. The term is no choice. */
export function toElements(env: Env, array: Term, method: string): Elements {
  if (is(array, 'view') && !isPlain(array) && array.prototype !== DataView.prototype)
    return { format: holdsHalves(array) ? 'f16' : elementOf(array.buffer.type), view: array };
  const prototype = isCompound(array) ? prototypeOf(env, array) : undefined;
  const format = is(prototype, 'host') ? formatOfClass((prototype.place.value as object).constructor) : undefined;
  const bits = format && env.flow.narrow(getProperty(env, array, 'bits'));
  if (format && is(bits, 'view')) return { format, view: bits };
  return unsupported(`${method}() needs a typed array or a narrow float array, but this is ${describe(array)}`);
}
