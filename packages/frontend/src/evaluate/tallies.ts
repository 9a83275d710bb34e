/**
 * A short array is held as separate values, so `counts[k]++` would read and write all of them, and keep its loop in order.
 * One that is made outside any loop and updated so inside one is made again as a buffer, whose updates are accumulations.
 */
import type { Value } from '@squall/ir';
import { hasType, idOf, MISSING, type Struct, type Term } from '../model/terms.js';
import type { Env } from './env.js';

/** The lesson that some array is a tally, and the one that the kernel then turned out to need its tuples. */
export const TALLIES = 'tallies';
export const NO_TALLIES = 'no tallies';

const lessonFor = (madeAt: string): string => `tally ${madeAt}`;

const candidates = new WeakMap<Struct, { readonly madeAt: string; readonly indicesRead: Set<string> }>();

/** The same for an index that is written out twice. */
function spell(index: Value, depth = 4): string {
  const { op } = index;
  if (!op || op.kind === 'const' || op.regions.length > 0 || depth === 0) return String(idOf(index));
  return `${op.kind}(${op.args.map((arg) => spell(arg, depth - 1)).join()})`;
}

/** Whether the array that is made at the present place is to be a buffer, however short. */
export function isTally({ ir, lessons }: Env): boolean {
  return lessons.has(TALLIES) && !lessons.has(NO_TALLIES) && lessons.has(lessonFor(ir.origin.key));
}

/** A tuple that is made at the present place, and may turn out to be a tally. */
export function shortArray({ ir, heap, iteration, boundary }: Env, elements: readonly Term[]): Struct {
  const tuple = heap.tuple(elements);
  const mayBe =
    !iteration && !boundary.traits.perWorkItem && elements.every((term) => term === MISSING || hasType(term, 'number'));
  if (mayBe) candidates.set(tuple, { madeAt: ir.origin.key, indicesRead: new Set() });
  return tuple;
}

export function noteRead(tuple: Struct, index: Value): void {
  candidates.get(tuple)?.indicesRead.add(spell(index));
}

export function noteWrite({ lessons, iteration }: Env, tuple: Struct, index: Value): void {
  const candidate = candidates.get(tuple);
  if (!iteration || !candidate?.indicesRead.has(spell(index))) return;
  lessons.note(TALLIES);
  lessons.note(lessonFor(candidate.madeAt));
}
