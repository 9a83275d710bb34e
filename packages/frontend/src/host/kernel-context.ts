import { intrinsicName } from '@squall/core';

/** Whether this is the prototype of `KernelContext`, from any copy of the core package. */
function isContextPrototype(prototype: object): boolean {
  const owner: unknown = Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value;
  return typeof owner === 'function' && intrinsicName(owner) === 'KernelContext';
}

export function isKernelContext(value: object): boolean {
  const prototype = Object.getPrototypeOf(value) as object | null;
  return prototype !== null && (isContextPrototype(prototype) || isKernelContext(prototype));
}
