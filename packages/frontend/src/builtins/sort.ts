/** `sort()`. A short array, as in a median filter, gets a fixed network of exchanges between neighbours, which is stable. */
import { isFloat, type Operand } from '@squall/ir';
import { unsupported } from '../diagnostics.js';
import { call } from '../evaluate/calls.js';
import { compare } from '../evaluate/comparisons.js';
import { inIteration, type Env } from '../evaluate/env.js';
import { toSequence, type Sequence } from '../evaluate/sequences.js';
import { LIMITS } from '../limits.js';
import { choose } from '../model/choices.js';
import type { Emitter } from '../model/emitter.js';
import { is, isValue, type Term } from '../model/terms.js';
import { allocate, allocatePlain, elementLike } from './allocation.js';
import { slice } from './array-copies.js';
import { toVisited } from './array-loops.js';
import type { Builtin, Entry } from './index.js';
import { floatToBits } from './intrinsics.js';
import { mergeSort, type Order } from './merge-sort.js';
import { arrayMethods } from './methods.js';

/** The order of a typed array, in which -0 comes before 0, and NaN last. */
function floatPrecedes(ir: Emitter, a: Operand, b: Operand): Operand {
  const isLesserZero = ir.all(ir.apply('eq', a, b), ir.apply('lt', floatToBits(ir, b, 32), floatToBits(ir, a, 32)));
  return ir.any(ir.apply('lt', a, b), ir.all(ir.apply('ne', b, b), ir.apply('eq', a, a)), isLesserZero);
}

function orderFor(env: Env, array: Term, comparator: Term): Order {
  const { ir } = env;
  const { origin } = ir;
  if (comparator !== undefined) {
    // V8 asks one question of a typed array's comparator and another of a plain one's, which shows if it lacks a sign.
    const isTyped = elementLike(array) !== undefined;
    return (inner, later, earlier) => {
      const sign = call(inner, comparator, undefined, isTyped ? [earlier, later] : [later, earlier]);
      ir.origin = origin;
      return isTyped ? compare(env, 'lt', 0, sign) : compare(env, 'lt', sign, 0);
    };
  }
  const element =
    elementLike(array) ??
    unsupported('sort() compares the elements of a plain array as text', 'Write sort((a, b) => a - b).');
  if (isFloat(element)) return (_, a, b) => floatPrecedes(ir, a as Operand, b as Operand);
  return (_, a, b) => compare(env, 'lt', a, b);
}

function sortByNetwork(env: Env, sequence: Sequence, length: number, precedes: Order): void {
  const { ir } = env;
  const either = (when: Operand, swapped: Term, kept: Term): Term => {
    if (!isValue(when)) return when ? swapped : kept;
    return choose(ir, [
      { when, term: swapped },
      { when: ir.not(when), term: kept },
    ]);
  };
  const elements = Array.from({ length }, (_, at) => sequence.get(at));
  for (let round = 0; round < length; round++) {
    for (let at = round % 2; at + 1 < length; at += 2) {
      const [a, b] = elements.slice(at, at + 2);
      const inner = inIteration(env, () => round * length + at);
      const when = precedes(inner, b, a);
      elements.splice(at, 2, either(when, b, a), either(when, a, b));
    }
  }
  elements.forEach((element, at) => sequence.set(at, element));
}

const sort: Builtin = (env, [comparator], self) => {
  const sequence = toVisited(env, self);
  const { length } = sequence;
  const precedes = orderFor(env, self, comparator);
  if (typeof length === 'number' && length <= LIMITS.shortArrayLength) sortByNetwork(env, sequence, length, precedes);
  else if (is(self, 'view')) {
    const element = elementLike(self);
    const spare = element ? allocate(env, element, length) : allocatePlain(env, length);
    mergeSort(env, sequence, toSequence(env, spare), precedes, comparator === undefined);
  } else {
    unsupported(
      `A kernel can sort only a typed array, a long array of numbers, or a literal of at most ${LIMITS.shortArrayLength} elements`,
      'Sort a typed array of indices, as in order.sort((i, j) => points[i].x - points[j].x).',
    );
  }
  return self;
};

export const sorting = (): Entry[] =>
  arrayMethods({ sort, toSorted: (env, args, self) => sort(env, args, slice(env, self, 0, undefined)) });
