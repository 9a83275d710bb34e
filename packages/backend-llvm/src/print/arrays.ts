/** Where a kernel's own arrays live. */
import { allOps, elementOf, spaceOf, type Func, type Value } from '@squall/backend-sdk';
import { ELEMENTS, reservedLength } from '@squall/backend-sdk/unstable';

export const ARRAY_ALIGNMENT = 64;

/** A kernel may run on any thread, and some systems give a thread a stack of only 128 KiB. */
const STACK_BYTES = 16 * 1024;

export interface OwnArray {
  readonly buffer: Value;
  readonly length: number;
  readonly bytes: number;
}

export interface Arrays {
  /** LLVM can keep these in registers. */
  readonly onStack: readonly OwnArray[];
  /** These are parameters, carved in this order from the thread's scratch memory. */
  readonly inScratch: readonly OwnArray[];
}

export function placeArrays(func: Func): Arrays {
  const arrays = allOps(func.body.ops)
    .filter(({ kind }) => kind === 'alloc')
    .map((op): OwnArray => {
      const [buffer, length] = [op.results[0], reservedLength(op)];
      const lines = Math.ceil((length * ELEMENTS[elementOf(buffer.type)].bytes) / ARRAY_ALIGNMENT);
      return { buffer, length, bytes: lines * ARRAY_ALIGNMENT };
    });
  let room = STACK_BYTES;
  const onStack = arrays
    .toSorted((a, b) => a.bytes - b.bytes)
    .filter(({ buffer, bytes }) => spaceOf(buffer.type) === 'private' && (room -= bytes) >= 0);
  return { onStack, inScratch: arrays.filter((array) => !onStack.includes(array)) };
}
