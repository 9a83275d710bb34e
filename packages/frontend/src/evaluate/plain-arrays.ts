/**
 * A long plain array is a buffer of numbers. It may stand for booleans, and may have a second buffer that tells what
 * each element is. One that the kernel makes is first taken to need neither.
 */
import { constantOf, type Operand, type Value } from '@squall/ir';
import { refuse, unsupported } from '../diagnostics.js';
import type { Lessons } from '../lessons.js';
import { choiceOf, optionsOf } from '../model/choices.js';
import { describe } from '../model/inspect.js';
import { hasType, isNullish, Presence, type Term, type View } from '../model/terms.js';
import { mapOptions } from './conversions.js';
import type { Env } from './env.js';

/** The lesson that an array is used while it may still have missing elements. */
export const HOLES = 'holes';
export const booleansLesson = (madeAt: string): string => `booleans ${madeAt}`;
export const nullishLesson = (madeAt: string): string => `nullish ${madeAt}`;

/** The flags of a holey array. */
export function presenceOf(lessons: Lessons, view: View): Value {
  if (!view.presence) lessons.require(HOLES);
  return view.presence!;
}

/** The position is in the buffer. */
export function isPresent({ ir, lessons }: Env, view: View, position: Value): Operand {
  return !view.holey || ir.apply('ne', ir.load(presenceOf(lessons, view), position), Presence.Missing);
}

export function loadPlain({ ir, lessons, boundary }: Env, view: View, position: Value): Term {
  const index = constantOf(position.op?.kind === 'checkIndex' ? position.op.args[0] : position);
  const stored = (typeof index === 'number' && boundary.tables.sizeIn(view, index)) || ir.load(view.buffer, position);
  const flag = view.holey ? ir.load(presenceOf(lessons, view), position) : Presence.Stored;
  const isStored = ir.apply('eq', flag, Presence.Stored);
  const isNull = view.holdsNullish === true && ir.apply('eq', flag, Presence.Null);
  return choiceOf([
    { when: isStored, term: view.holdsBooleans ? ir.apply('ne', stored, 0) : stored },
    { when: isNull, term: null },
    { when: ir.not(ir.any(isStored, isNull)), term: undefined },
  ]);
}

export function refuseRows(): never {
  unsupported(
    'A kernel can make a long array of arrays only with map() or Array.from(), from new rows of one length',
    'Write Array.from({ length: rows }, () => new Float64Array(columns)), or use one flat array.',
  );
}

function refuseElement({ name = 'This array', holdsBooleans }: View, term: Term): never {
  if (describe(term) === 'an array') refuseRows();
  refuse(
    'TYPE_MISMATCH',
    `${name} can hold only ${holdsBooleans ? 'booleans' : 'numbers'}, but this is ${describe(term)}`,
    'Store one kind of value in it, and use one typed array for each field of an object.',
  );
}

/** What a store to the array takes. */
export function encodePlain({ ir, flow, lessons }: Env, view: View, term: Term): Operand {
  const { madeAt } = view;
  const mayBeDefined = optionsOf(term, flow.facts).length > 1;
  return flow.dispatch(term, (one) => {
    if (isNullish(one) && view.holdsNullish) return 0;
    // Whatever is read from a holey array may be undefined, and seldom is.
    if (one === undefined && mayBeDefined) flow.fail(`A kernel cannot store undefined in ${view.name ?? 'an array'}`);
    if (hasType(one, view.holdsBooleans ? 'bool' : 'number')) return ir.cast(one as Operand, 'number');
    if (hasType(one, 'bool') && madeAt !== undefined) lessons.require(booleansLesson(madeAt));
    if (isNullish(one) && madeAt !== undefined) lessons.require(nullishLesson(madeAt));
    return refuseElement(view, one);
  }) as Operand;
}

/** What a store of the term leaves in the array's `presence`. */
export function presenceFor(env: Env, view: View, term: Term): Operand {
  const flagOf = (one: Term): number =>
    one === null ? Presence.Null : one === undefined ? Presence.Undefined : Presence.Stored;
  return view.holdsNullish ? (mapOptions(env, term, flagOf) as Operand) : Presence.Stored;
}
