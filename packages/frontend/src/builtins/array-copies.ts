/** The methods of arrays that take or move ranges of elements. */
import type { Operand } from '@squall/ir';
import { refuseGrowth } from '../diagnostics.js';
import { mapOptions, toInteger, toNumber } from '../evaluate/conversions.js';
import { readElement, writeElement } from '../evaluate/elements.js';
import type { Env } from '../evaluate/env.js';
import {
  checkTupleLength,
  elementsOf,
  isPlain,
  placeIfShort,
  toElement,
  toSequence,
  walk,
} from '../evaluate/sequences.js';
import { LIMITS } from '../limits.js';
import { is, isValue, type Term, type View } from '../model/terms.js';
import { allocatePlain, arrayOf, elementLike, generate, isArray, ofKind } from './allocation.js';
import type { Builtin, Entry } from './index.js';
import { arrayMethods, membersOf } from './methods.js';

/** A position that counts from the end if it is negative, and is clamped to the array. */
export function toPosition(env: Env, term: Term, length: Operand, fallback: Operand): Operand {
  const { ir } = env;
  return mapOptions(env, term, (one) => {
    if (one === undefined) return fallback;
    const position = toInteger(env, one);
    if (position === 0) return 0;
    const fromEnd = ir.apply('max', ir.apply('add', length, position), 0);
    return ir.pick(ir.apply('lt', position, 0), fromEnd, ir.apply('min', position, length));
  }) as Operand;
}

function toRange(env: Env, length: Operand, first: Term, last: Term): { start: Operand; end: Operand; count: Operand } {
  const { ir } = env;
  const [start, end] = [toPosition(env, first, length, 0), toPosition(env, last, length, length)];
  return { start, end, count: start === 0 ? end : ir.apply('max', ir.apply('sub', end, start), 0) };
}

const subarray: Builtin = (env, [first, last], self) => {
  const { ir } = env;
  if (!is(self, 'view')) return env.flow.fail('subarray() needs a typed array');
  const { start, count } = toRange(env, self.length, first, last);
  return { ...self, offset: ir.offset(self.offset, start), length: count, identity: -ir.tick(), name: undefined };
};

export function slice(env: Env, array: Term, first: Term, last: Term, plain = false): Term {
  const sequence = toSequence(env, array);
  const { start, count } = toRange(env, sequence.length, first, last);
  const shape = { length: count, unrolled: sequence.unrolled && !isValue(count) };
  return generate(env, plain ? undefined : elementLike(array), shape, (_, index) =>
    sequence.get(env.ir.offset(start, index)),
  );
}

const fill: Builtin = (env, [value, first, last], self) => {
  const sequence = toSequence(env, self);
  const { start, end } = toRange(env, sequence.length, first, last);
  const element = is(self, 'view') && !isPlain(self) ? toElement(env, self, env.flow.narrow(value)) : value;
  walk(env, sequence, { start, end }, (_, index) => sequence.set(index, element));
  const isFilled = is(self, 'view') && self.holey && !self.holdsNullish && first === undefined && last === undefined;
  return isFilled ? { ...self, holey: false, presence: undefined } : self;
};

/** A Buffer throws for a position that a typed array would clamp. */
const fillBuffer: Builtin = (env, args, self) => {
  const { ir, flow } = env;
  const { length } = toSequence(env, self);
  const [start, end] =
    args[1] === undefined ? [0, length] : [args[1], args[2] ?? length].map((at) => toNumber(env, at));
  const isWhole = (at: Operand): Operand => ir.apply('eq', ir.apply('abs', ir.apply('trunc', at)), at);
  const fits = args[1] === undefined || ir.all(isWhole(start), isWhole(end), ir.apply('le', end, length));
  flow.require(fits, ['fill() cannot go from ', ' to ', ' in a Buffer whose length is ', ''], start, end, length);
  return fill(env, args[1] === undefined ? [args[0]] : args, self);
};

/** Whether two views share no memory, may share only by being parts of one buffer, or may overlap in any way. */
function relate({ boundary }: Env, a: View, b: View): 'apart' | 'aligned' | 'unknown' {
  const isMade = ({ buffer }: View): boolean => buffer.op?.kind === 'alloc';
  const isFixed = (view: View): boolean => isMade(view) || boundary.inputs.has(view.buffer);
  if (a.buffer === b.buffer) return 'aligned';
  if (!isMade(a) && !isMade(b) && !boundary.areArraysDisjoint()) return 'unknown';
  return a.buffer.type !== b.buffer.type || (isFixed(a) && isFixed(b)) ? 'apart' : 'aligned';
}

/** Copies as if through a temporary, which is made only where the direction that is safe cannot be told. */
function move(env: Env, target: Term, at: Operand, source: Term): void {
  const { ir, flow } = env;
  const [to, from] = [toSequence(env, target), toSequence(env, source)];
  const copy = (backwards: boolean): undefined =>
    void walk(env, from, { backwards }, (_, index) => to.set(ir.offset(at, index), from.get(index)));
  if (!is(target, 'view') || !is(source, 'view')) return copy(false);
  const relation = relate(env, target, source);
  if (relation === 'apart') return copy(false);
  if (relation === 'unknown') return move(env, target, at, slice(env, source, 0, undefined));
  const isAhead = ir.apply('lt', source.offset, ir.offset(target.offset, at));
  flow.branch(
    isAhead,
    () => copy(true),
    () => copy(false),
  );
}

const set: Builtin = (env, [source, offset], self) =>
  env.flow.dispatch(source, (one) => {
    const { ir, flow } = env;
    const [{ length }, { length: count }] = [toSequence(env, self), toSequence(env, one)];
    const at = toInteger(env, offset);
    const fits = ir.all(ir.apply('le', 0, at), ir.apply('le', ir.offset(at, count), length));
    flow.require(
      fits,
      ['set() cannot put ', ' elements at index ', ' of an array whose length is ', ''],
      count,
      at,
      length,
    );
    return void move(env, self, at, one);
  });

const copyWithin: Builtin = (env, [target, first, last], self) => {
  const { ir } = env;
  const { length } = toSequence(env, self);
  const at = toPosition(env, target, length, 0);
  const { start, count } = toRange(env, length, first, last);
  const end = ir.offset(start, ir.apply('min', count, ir.apply('sub', length, at)));
  move(env, self, at, is(self, 'view') ? subarray(env, [start, end], self) : slice(env, self, start, end));
  return self;
};

const reverse: Builtin = (env, _, self) => {
  const { ir } = env;
  const sequence = toSequence(env, self);
  walk(env, sequence, { end: ir.apply('floor', ir.apply('div', sequence.length, 2)) }, (_, index) => {
    const mirror = ir.apply('sub', ir.apply('sub', sequence.length, 1), index);
    const [low, high] = [sequence.get(index), sequence.get(mirror)];
    sequence.set(index, high);
    sequence.set(mirror, low);
  });
  return self;
};

/** An index that counts from the end if it is negative. */
export function toIndex(env: Env, length: Operand, position: Term): Operand {
  const { ir } = env;
  const index = toInteger(env, position);
  return ir.pick(ir.apply('lt', index, 0), ir.apply('add', length, index), index);
}

const at: Builtin = (env, [position], self) => {
  const sequence = toSequence(env, self);
  return readElement(env, sequence, toIndex(env, sequence.length, position));
};

/** Whether a spread of it takes a loop. */
export const isLong = (env: Env, array: Term): boolean => {
  const length = is(array, 'view') ? array.length : 0;
  return isValue(length) ? !placeIfShort(env, array) : Number(length) > LIMITS.shortArrayLength;
};

/** A plain array with the elements of all these. */
export function joinArrays(env: Env, arrays: readonly Term[]): Term {
  const { ir } = env;
  if (!arrays.some((array) => isLong(env, array))) {
    const elements = arrays.flatMap((array) => elementsOf(env, array));
    checkTupleLength(elements.length);
    return arrayOf(env, elements);
  }
  const parts = arrays.map((array) => toSequence(env, array));
  const starts = parts.reduce<Operand[]>((all, { length }) => [...all, ir.offset(all.at(-1)!, length)], [0]);
  const joined = allocatePlain(env, starts.at(-1)!);
  const target = toSequence(env, joined);
  parts.forEach((part, at) =>
    walk(env, part, {}, (_, index) => target.set(ir.offset(starts[at], index), part.get(index))),
  );
  return joined;
}

const concat: Builtin = (env, args, self) =>
  joinArrays(
    env,
    [self, ...args].map((part) =>
      is(part, 'choice') ? refuseGrowth() : isArray(part) ? part : env.heap.tuple([part]),
    ),
  );

const replacing: Builtin = (env, [position, value], self) => {
  const copy = slice(env, self, 0, undefined);
  const sequence = toSequence(env, copy);
  writeElement(env, sequence, toIndex(env, sequence.length, position), value);
  return copy;
};

export function arrayCopies(): Entry[] {
  return [
    ...arrayMethods({
      ...{ subarray, fill, set, copyWithin, reverse, at, concat, with: replacing },
      slice: (env, [first, last], self) => ofKind(slice(env, self, first, last), self),
      toReversed: (env, _, self) => reverse(env, [], slice(env, self, 0, undefined)),
    }),
    // A Buffer's slice() shares its memory.
    ...membersOf([Buffer.prototype as object], { subarray, fill: fillBuffer, slice: subarray }),
  ];
}
