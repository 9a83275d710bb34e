/**
 * A fragment is a record that holds this lane's registers, tile by tile and row by row. Its shape is a string, because a loop
 * would make variables of numbers.
 */
import { Accumulator, type MatrixShape } from '@squall/core';
import { TILE, type Operand, type Value } from '@squall/ir';
import { refuse, unsupported } from '../../diagnostics.js';
import { isTruthy, toNumber } from '../../evaluate/conversions.js';
import type { Env } from '../../evaluate/env.js';
import { getMember } from '../../evaluate/properties.js';
import { elementsOf } from '../../evaluate/sequences.js';
import { describe, readField } from '../../model/inspect.js';
import { is, MISSING, type Term } from '../../model/terms.js';
import { toConstant } from '../constants.js';

interface Sizes {
  readonly rows: number;
  readonly columns: number;
}

export interface Factor extends Sizes {
  readonly role: 'left' | 'right';
  readonly element: MatrixShape['element'];
  readonly registers: readonly Value[];
}

export interface Totals extends Sizes {
  readonly role: 'totals';
  readonly element: 'f32' | 'i32';
  readonly registers: readonly Value[];
}

type Fragment = Factor | Totals;

const SHAPE = Symbol('shape');
const REGISTERS = Symbol('registers');

/** 256 registers of a lane, which is all that any GPU has. */
const MOST_ELEMENTS = 8192;

const NAMES = { left: 'a left fragment', right: 'a right fragment', totals: 'an accumulator' };

export const sizeText = ({ rows, columns }: Sizes): string => `${rows} × ${columns}`;

export function toTerm({ heap, boundary }: Env, { registers, ...shape }: Fragment): Term {
  const record = heap.struct('record', shape.role === 'totals' ? boundary.fixed(Accumulator.prototype) : undefined);
  heap.initialise(record, SHAPE, JSON.stringify(shape, ['role', 'element', 'rows', 'columns']));
  heap.initialise(record, REGISTERS, heap.tuple(registers));
  return record;
}

export function toFragment(env: Env, term: Term, role: 'totals'): Totals;
export function toFragment(env: Env, term: Term, role: Factor['role']): Factor;
export function toFragment(env: Env, term: Term, role: Fragment['role']): Fragment {
  // A choice among fragments becomes one, whose registers are chosen.
  const record = is(term, 'choice')
    ? env.flow.dispatch(term, (one) => toTerm(env, toFragment(env, one, role as 'totals')))
    : term;
  const text = is(record, 'struct') ? readField(record, SHAPE) : MISSING;
  if (is(text, 'choice'))
    unsupported('This fragment does not always have the same size and type', 'Use a variable for each.');
  const shape = typeof text === 'string' ? (JSON.parse(text) as Fragment) : undefined;
  if (!is(record, 'struct') || shape?.role !== role)
    refuse('TYPE_MISMATCH', `This is ${shape ? NAMES[shape.role] : describe(record)}, where ${NAMES[role]} is needed`);
  return { ...shape, registers: elementsOf(env, readField(record, REGISTERS)) as Value[] };
}

/** `units` are what the rows and the columns must be multiples of. */
export function toSizes(env: Env, terms: readonly Term[], units: readonly number[] = [TILE, TILE]): Sizes {
  const [rows, columns] = ['rows', 'columns'].map((name, axis) => {
    const size = toConstant(env, terms[axis], `The number of a fragment's ${name}`);
    if (size > 0 && size % units[axis] === 0) return size;
    return unsupported(
      `This fragment has ${size} ${name}, and needs a multiple of ${units[axis]}`,
      'Pad the matrix with zeros.',
    );
  });
  if (rows * columns > MOST_ELEMENTS) {
    const message = `A fragment of ${sizeText({ rows, columns })} has more than the ${MOST_ELEMENTS} elements that registers hold`;
    refuse('LIMIT_EXCEEDED', message, 'Give each subgroup a smaller part of the matrix.');
  }
  return { rows, columns };
}

/** Reads a `FragmentPlace`. The strides are from one row to the next, and from one column. */
export function toPlace(env: Env, place: Term, { rows, columns }: Sizes): { start: Operand; strides: Operand[] } {
  const [start = 0, stride, order = false] = ['start', 'stride', 'columnMajor'].map((key) =>
    place === undefined ? undefined : getMember(env, place, key),
  );
  const isColumnMajor = isTruthy(env, order);
  if (typeof isColumnMajor !== 'boolean')
    unsupported('columnMajor must be a constant', 'Load in a branch for each order.');
  const major = toNumber(env, stride === undefined ? (isColumnMajor ? rows : columns) : stride);
  return { start: toNumber(env, start), strides: isColumnMajor ? [1, major] : [major, 1] };
}
