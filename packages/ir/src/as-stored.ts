import type { Builder } from './builder.js';
import type { Value } from './nodes.js';
import { ELEMENTS, type ElementType } from './types.js';

/** What loading a register's value would give, once it was stored. */
export function asStored(build: Builder, value: Value, element: ElementType): Value {
  const bits = ELEMENTS[element].bytes * 8;
  if (bits >= 32) return value;
  if (element.startsWith('u')) return build.op('and', value, 2 ** bits - 1);
  return build.op('shr', build.op('shl', value, 32 - bits), 32 - bits);
}
