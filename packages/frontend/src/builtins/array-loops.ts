/** The methods of arrays that visit elements. */
import type * as es from 'acorn';
import type { Operand } from '@squall/ir';
import { unsupported } from '../diagnostics.js';
import { call } from '../evaluate/calls.js';
import { equals } from '../evaluate/comparisons.js';
import { holdsFor, isTruthy } from '../evaluate/conversions.js';
import { userLoop, type Env } from '../evaluate/env.js';
import { toSequence, walk, type Sequence, type Walk } from '../evaluate/sequences.js';
import { cellsAssignedBy } from '../evaluate/variables.js';
import { withoutOptions } from '../model/choices.js';
import { hasType, is, MISSING, type Cell, type Term } from '../model/terms.js';
import { allocate, allocatePlain, elementLike, generate, ofKind } from './allocation.js';
import { toIndex, toPosition } from './array-copies.js';
import type { Builtin, Entry } from './index.js';
import { arrayMethods } from './methods.js';

/** These methods skip missing elements. A short array that may have some is refused, and meeting one in a long array is a fault. */
export function toVisited(env: Env, array: Term): Sequence {
  const sequence = toSequence(env, array);
  const { has } = sequence;
  if (has) {
    const get = (index: Operand): Term => {
      env.flow.require(has(index), ['Element ', ` of ${sequence.name ?? 'the array'} was never written`], index);
      const mayBeUndefined = is(array, 'view') && array.holdsNullish;
      return withoutOptions(sequence.get(index), (term) => term === undefined && !mayBeUndefined);
    };
    return { ...sequence, has: undefined, get };
  }
  const fields = is(array, 'struct') ? [...array.fields.values()] : [];
  const isFull =
    !is(array, 'struct') || fields.filter(({ value }) => value !== MISSING).length > Number(sequence.length);
  if (isFull) return sequence;
  return unsupported('This array may have missing elements, as a new Array(n) does', 'Write new Array(n).fill(0).');
}

function loopFor(env: Env, callback: Term, ...own: Cell[]): Walk {
  const captured = is(callback, 'closure') ? cellsAssignedBy(callback.scope, callback.node as es.AnyNode) : [];
  return { written: [...own, ...captured], origin: userLoop(env) };
}

const forEach: Builtin = (env, [callback, receiver], self) => {
  const sequence = toVisited(env, self);
  return void walk(env, sequence, loopFor(env, callback), (inner, index) =>
    call(inner, callback, receiver, [sequence.get(index), index, self]),
  );
};

const map: Builtin = (env, [callback, receiver], self) => {
  const sequence = toVisited(env, self);
  const produce = (inner: Env, index: Operand): Term =>
    call(inner, callback, receiver, [sequence.get(index), index, self]);
  const mapped = generate(env, elementLike(self), sequence, produce, loopFor(env, callback));
  return ofKind(mapped, self);
};

const filter: Builtin = (env, [callback, receiver], self) => {
  const { ir, heap, flow } = env;
  const { origin } = ir;
  const sequence = toVisited(env, self);
  const element = elementLike(self);
  const room = toSequence(env, element ? allocate(env, element, sequence.length) : allocatePlain(env, sequence.length));
  const kept = heap.cell(0, 'kept');
  walk(env, sequence, loopFor(env, callback, kept), (inner, index) => {
    const candidate = sequence.get(index);
    const passes = isTruthy(env, call(inner, callback, receiver, [candidate, index, self]));
    ir.origin = origin;
    flow.branch(passes, () => {
      room.set(kept.value as Operand, flow.narrow(candidate));
      return void heap.write(kept, ir.apply('add', kept.value as Operand, 1));
    });
  });
  const shape = { length: kept.value as Operand, unrolled: false };
  return ofKind(
    generate(env, element, shape, (_, index) => room.get(index)),
    self,
  );
};

const reducing =
  (backwards: boolean): Builtin =>
  (env, [callback, ...initial], self) => {
    const { ir, heap, flow } = env;
    const sequence = toVisited(env, self);
    const { length } = sequence;
    let range: Walk = {};
    if (initial.length === 0) {
      flow.require(ir.apply('lt', 0, length), ['An empty array cannot be reduced with no initial value']);
      range = backwards ? { end: ir.apply('sub', length, 1) } : { start: 1 };
    }
    const total = heap.cell(initial.length > 0 ? initial[0] : sequence.get(range.end ?? 0), 'total');
    walk(env, sequence, { ...loopFor(env, callback, total), ...range, backwards }, (inner, index) =>
      heap.write(total, call(inner, callback, undefined, [total.value, sequence.get(index), index, self])),
    );
    return total.value;
  };

interface Search {
  readonly matches: (env: Env, element: Term, index: Operand) => Operand;
  readonly found: (element: Term, index: Operand) => Term;
  readonly otherwise: Term;
}

function search(env: Env, array: Term, options: Walk, { matches, found, otherwise }: Search): Term {
  const { flow } = env;
  const sequence = toVisited(env, array);
  return flow.block((end) => {
    walk(env, sequence, options, (inner, index) => {
      const element = sequence.get(index);
      flow.branch(matches(inner, element, index), () => flow.jump(end, found(element, index)));
    });
    return otherwise;
  });
}

const finding =
  (found: Search['found'], otherwise: Term, { backwards = false, wanted = true } = {}): Builtin =>
  (env, [callback, receiver], self) => {
    const matches: Search['matches'] = (inner, element, index) => {
      const truth = isTruthy(env, call(inner, callback, receiver, [element, index, self]));
      return wanted ? truth : env.ir.not(truth);
    };
    return search(env, self, { ...loopFor(env, callback), backwards }, { matches, found, otherwise });
  };

const lookingFor =
  (found: Search['found'], otherwise: Term, findsNaN: boolean): Builtin =>
  (env, [wanted, first], self) => {
    const { ir } = env;
    const isNotANumber = (term: Term): Operand =>
      holdsFor(env, term, (one) => hasType(one, 'number') && ir.apply('ne', one as Operand, one as Operand));
    const matches: Search['matches'] = (_, element) =>
      ir.any(equals(env, element, wanted), findsNaN && ir.all(isNotANumber(element), isNotANumber(wanted)));
    const start = toPosition(env, first, toSequence(env, self).length, 0);
    return search(env, self, { start, origin: userLoop(env) }, { matches, found, otherwise });
  };

const lastIndexOf: Builtin = (env, [wanted, ...last], self) => {
  const { ir } = env;
  const { length } = toSequence(env, self);
  const end = last.length === 0 ? length : ir.apply('min', ir.apply('add', toIndex(env, length, last[0]), 1), length);
  const matches: Search['matches'] = (_, element) => equals(env, element, wanted);
  return search(
    env,
    self,
    { end, backwards: true, origin: userLoop(env) },
    { matches, found: theIndex, otherwise: -1 },
  );
};

const theElement: Search['found'] = (element) => element;
const theIndex: Search['found'] = (_, index) => index;

export function arrayLoops(): Entry[] {
  return arrayMethods({
    forEach,
    map,
    filter,
    reduce: reducing(false),
    reduceRight: reducing(true),
    some: finding(() => true, false),
    every: finding(() => false, true, { wanted: false }),
    find: finding(theElement, undefined),
    findIndex: finding(theIndex, -1),
    findLast: finding(theElement, undefined, { backwards: true }),
    findLastIndex: finding(theIndex, -1, { backwards: true }),
    indexOf: lookingFor(theIndex, -1, false),
    lastIndexOf,
    includes: lookingFor(() => true, false, true),
  });
}
