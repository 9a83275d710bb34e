/** The room that scalars take in registers and in buffers of words. Anything narrower than 32 bits takes a word. */
import type { Type, Value } from '@squall/ir';

export const wordsIn = (type: Type): number => (type.endsWith('64') ? 2 : 1);

export const wordsOf = (types: readonly Type[]): number => types.reduce((all, type) => all + wordsIn(type), 0);

export const bytesOf = ({ type }: Value): number => 4 * wordsIn(type);
