/** One way to treat everything that has elements: typed arrays, tuples, and plain arrays from outside. */
import { float16FromBits, float16ToBits } from '@squall/core';
import { elementOf, sourceTypeOf, type Operand, type Value } from '@squall/ir';
import { consumeIterator } from '../builtins/iterators.js';
import { refuse, refuseGrowth, refuseSize, refuseStrings, unsupported } from '../diagnostics.js';
import { readLength } from '../host/guards.js';
import type { Place } from '../host/place.js';
import { LIMITS } from '../limits.js';
import { choose } from '../model/choices.js';
import { describe, holdsHalves, readField } from '../model/inspect.js';
import { count, type LoopOptions } from '../model/loops.js';
import { is, isString, isValue, MISSING } from '../model/terms.js';
import type { Grid, Struct, Term, View } from '../model/terms.js';
import { callAsBuiltin } from './calls.js';
import { mapOptions, toBigInt, toNumber } from './conversions.js';
import { inIteration, type Env } from './env.js';
import { encodePlain, isPresent, loadPlain, presenceFor, refuseRows } from './plain-arrays.js';
import { requireUnfrozen } from './reflection.js';
import { noteRead, noteWrite } from './tallies.js';

export interface Sequence {
  readonly name?: string;
  readonly length: Operand;
  /** Whether its elements are held apart, so that its length is known and loops over it are unrolled. */
  readonly unrolled: boolean;
  /** For a long array that may have missing elements: whether it has this one. The index must exist. */
  readonly has?: (index: Operand) => Operand;
  /** The index must exist. */
  get(index: Operand): Term;
  set(index: Operand, element: Term): void;
}

export const isPlain = (view: View): boolean => view.prototype === Array.prototype;

/** What a store to the view takes. */
export function toElement(env: Env, view: View, term: Term): Value {
  if (isPlain(view)) return env.ir.value(encodePlain(env, view, term));
  const holdsBigInts = sourceTypeOf(elementOf(view.buffer.type)) === 'bigint';
  return env.ir.value(holdsBigInts ? toBigInt(env, term) : toNumber(env, term));
}

function viewSequence(env: Env, view: View): Sequence {
  const { ir } = env;
  const { buffer, offset, length, name, presence } = view;
  const positionOf = (index: Operand): Value => ir.value(ir.offset(offset, index));
  const recode = (codec: (x: number) => number, term: Term): Term =>
    holdsHalves(view) ? callAsBuiltin(env, codec, term) : term;
  return {
    name,
    length,
    unrolled: false,
    has: view.holey ? (index) => isPresent(env, view, positionOf(index)) : undefined,
    get(index) {
      const position = positionOf(index);
      return isPlain(view) ? loadPlain(env, view, position) : recode(float16FromBits, ir.load(buffer, position));
    },
    set(index, element) {
      const stored = recode(float16ToBits, toElement(env, view, element)) as Operand;
      const position = positionOf(index);
      ir.store(buffer, position, ir.value(stored));
      if (presence) ir.store(presence, position, ir.value(presenceFor(env, view, element)));
    },
  };
}

function gridSequence({ ir }: Env, { parts: [first, length] }: Grid): Sequence {
  return {
    name: first.buffer.name,
    length,
    unrolled: false,
    get: (index) => ({ ...first, offset: ir.apply('mul', index, first.length) }),
    set: refuseRows,
  };
}

function selectElement({ ir }: Env, length: number, index: Operand, elementAt: (at: number) => Term): Term {
  if (!isValue(index)) return elementAt(Number(index));
  return choose(
    ir,
    Array.from({ length }, (_, at) => ({ when: ir.apply('eq', index, at), term: elementAt(at) })),
  );
}

function tupleSequence(env: Env, tuple: Struct): Sequence {
  const { ir, heap } = env;
  const length = readField(tuple, 'length');
  if (typeof length !== 'number') refuseGrowth();
  const elementAt = (at: number): Term =>
    mapOptions(env, readField(tuple, String(at)), (element) => (element === MISSING ? undefined : element));
  return {
    name: tuple.name,
    length,
    unrolled: true,
    get(index) {
      if (isValue(index)) noteRead(tuple, index);
      return selectElement(env, length, index, elementAt);
    },
    set(index, element) {
      requireUnfrozen(env, tuple);
      if (!isValue(index)) return heap.writeField(tuple, String(index), element);
      noteWrite(env, tuple, index);
      for (let at = 0; at < length; at++) {
        const when = ir.apply('eq', index, at);
        const kept = { when: ir.not(when), term: readField(tuple, String(at)) };
        heap.writeField(tuple, String(at), choose(ir, [{ when, term: element }, kept]));
      }
    },
  };
}

export function checkTupleLength(length: number): void {
  if (length > LIMITS.tupleLength) {
    refuseSize(`An array of ${length} separate values is too long: the limit is ${LIMITS.tupleLength}`);
  }
}

function listSequence(env: Env, list: Place): Sequence {
  const length = list.property('length').pin() as number;
  return {
    name: list.label,
    length,
    unrolled: true,
    get(index) {
      if (isValue(index)) checkTupleLength(length);
      return selectElement(env, length, index, (at) => env.boundary.property(list, String(at)));
    },
    set: () =>
      refuse(
        'OUTSIDE_ASSIGNMENT',
        `A kernel cannot replace the elements of ${list.label ?? 'this array'}, which are not all numbers`,
        'Pass a typed array, or fill the array with numbers first.',
      ),
  };
}

function tableSequence({ boundary: { tables } }: Env, table: Place): Sequence {
  return {
    name: table.label,
    length: tables.lengthOf(table),
    unrolled: false,
    get: (index) => tables.column(table, []).read(index),
    set: (index, element) => tables.column(table, []).write(index, element),
  };
}

/** For anything but a choice. */
export function asSequence(env: Env, term: Term): Sequence | undefined {
  if (is(term, 'view')) return term.prototype === DataView.prototype ? undefined : viewSequence(env, term);
  if (is(term, 'grid')) return gridSequence(env, term);
  if (is(term, 'struct')) return term.role === 'tuple' ? tupleSequence(env, term) : undefined;
  if (!is(term, 'host') || !Array.isArray(term.place.value)) return undefined;
  return env.boundary.tables.isList(term.place) ? listSequence(env, term.place) : tableSequence(env, term.place);
}

export function toSequence(env: Env, term: Term): Sequence {
  if (isString(term)) refuseStrings();
  if (term === undefined || term === null) env.flow.fail(`An array is needed here, but this is ${term}`);
  return (
    asSequence(env, term) ??
    unsupported(`An array is needed here, but this is ${describe(term)}`, 'Keep the data in a typed array.')
  );
}

function refuseSpread(name: string): never {
  unsupported(
    `${name} cannot be spread, because its length is not known until the kernel runs`,
    'Loop over its elements, or copy it with slice().',
  );
}

/** Where an array is found, if it is from outside and short enough to specialise the translation on its length. */
export function placeIfShort({ boundary }: Env, array: Term): Place | undefined {
  const place = is(array, 'view') ? boundary.placeOf(array) : is(array, 'host') ? array.place : undefined;
  return place && (place.value as unknown[]).length <= LIMITS.shortArrayLength ? place : undefined;
}

/** The elements of an array whose length is known, or is short enough to specialise the translation on. */
export function elementsOf(env: Env, term: Term): Term[] {
  const narrowed = is(term, 'choice') ? env.flow.dispatch(term, (one) => env.heap.tuple(elementsOf(env, one))) : term;
  if (is(narrowed, 'choice')) refuseSpread('This array');
  const sequence = consumeIterator(env, narrowed) ?? toSequence(env, narrowed);
  let { length } = sequence;
  if (isValue(length)) length = (placeIfShort(env, narrowed)?.observe('known length', readLength) as number) ?? length;
  if (typeof length !== 'number') refuseSpread(sequence.name ?? 'This array');
  checkTupleLength(length);
  return Array.from({ length }, (_, at) => sequence.get(at));
}

export interface Walk extends LoopOptions {
  readonly start?: Operand;
  readonly end?: Operand;
  readonly backwards?: boolean;
}

/** Visits the indices of a sequence, in a loop or unrolled. */
export function walk<Place extends Env>(
  env: Place,
  sequence: Pick<Sequence, 'length' | 'unrolled'>,
  { start = 0, end = sequence.length, backwards = false, ...options }: Walk,
  visit: (env: Place, index: Operand) => void,
): void {
  const { ir, flow } = env;
  const { origin } = ir;
  const round = (index: Operand): void => {
    ir.origin = origin;
    visit(
      inIteration(env, () => index),
      index,
    );
  };
  if (sequence.unrolled && typeof start === 'number' && typeof end === 'number') {
    for (let at = start; at < end; at++) round(backwards ? start + end - 1 - at : at);
  } else if (backwards) {
    count(flow, { ...options, start: ir.apply('sub', end, 1), end: start, step: -1, test: 'ge' }, round);
  } else count(flow, { ...options, start, end }, round);
  ir.origin = origin;
}
