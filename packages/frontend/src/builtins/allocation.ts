/** The ways to make an array. */
import { bufferType, ELEMENTS, elementOf, type ElementType, type Operand, type Value } from '@squall/ir';
import { refuseStrings, unsupported } from '../diagnostics.js';
import { call } from '../evaluate/calls.js';
import { holdsFor, toInteger } from '../evaluate/conversions.js';
import { userLoop, type Env } from '../evaluate/env.js';
import { booleansLesson, HOLES, nullishLesson } from '../evaluate/plain-arrays.js';
import { getMember } from '../evaluate/properties.js';
import { asSequence, isPlain, toSequence, walk, type Sequence, type Walk } from '../evaluate/sequences.js';
import { isTally, shortArray } from '../evaluate/tallies.js';
import type { Place } from '../host/place.js';
import { LIMITS } from '../limits.js';
import { holdsHalves } from '../model/inspect.js';
import { hasType, is, isCompound, isString, isValue, MISSING, type Term, type View } from '../model/terms.js';
import { GridBuilder } from './grids.js';
import { consumeIterator } from './iterators.js';
import type { Builtin, Entry } from './index.js';
import { membersOf, TYPED_ARRAYS } from './methods.js';

const ELEMENT_TYPES = Object.keys(ELEMENTS) as ElementType[];

export function elementOfClass(type: Term): ElementType | undefined {
  return ELEMENT_TYPES.find((element) => is(type, 'host') && type.place.value === ELEMENTS[element].array);
}

export function newView({ ir }: Env, buffer: Value, length: Operand): View {
  const { prototype } = ELEMENTS[elementOf(buffer.type)].array as unknown as { prototype: object };
  return { kind: 'view', prototype, buffer, offset: 0, length, identity: -ir.tick() };
}

/** An array of zeros. The length must be whole and not negative. */
export function allocate(env: Env, element: ElementType, length: Operand): View {
  const { ir } = env;
  return newView(env, ir.emit({ kind: 'alloc' }, [ir.value(length)], [bufferType('global', element)])[0], length);
}

/** Unless it is `holey`, each element must be written before any is read. */
export function allocatePlain(env: Env, length: Operand, holey = false): View {
  const { ir, lessons } = env;
  const madeAt = ir.origin.key;
  const [holdsBooleans, holdsNullish] = [booleansLesson, nullishLesson].map((lesson) => lessons.has(lesson(madeAt)));
  const presence = holdsNullish || (holey && lessons.has(HOLES)) ? allocate(env, 'u8', length).buffer : undefined;
  const traits = { holdsBooleans, holdsNullish, holey: holey || holdsNullish, presence, madeAt };
  return { ...allocate(env, holdsBooleans ? 'u8' : 'f64', length), prototype: Array.prototype, ...traits };
}

/** A buffer with these elements. */
export function newPlainArray(env: Env, elements: readonly Term[]): View {
  const array = allocatePlain(env, elements.length);
  const sequence = toSequence(env, array);
  elements.forEach((element, at) => sequence.set(at, element));
  return array;
}

/** An array with these elements, which is a tuple unless it has to be a buffer. */
export const arrayOf = (env: Env, elements: readonly Term[]): Term =>
  isTally(env) ? newPlainArray(env, elements) : shortArray(env, elements);

function toLength(env: Env, term: Term): Operand {
  const { ir, flow } = env;
  const length = toInteger(env, term);
  if (isValue(length) && length.op?.kind === 'length') return length;
  flow.require(
    ir.all(ir.apply('le', 0, length), ir.apply('le', length, 2 ** 32)),
    ['Invalid array length: ', ''],
    length,
  );
  return length;
}

/** What kind of array to make: a typed one, or else a plain one. */
export function elementLike(array: Term): ElementType | undefined {
  if (!is(array, 'view') || isPlain(array)) return undefined;
  if (holdsHalves(array))
    unsupported('A kernel cannot make a Float16Array', 'Write Float32Array.from(a), or use a HalfArray.');
  return elementOf(array.buffer.type);
}

/** A subclass, such as Buffer, maps, filters and slices to its own kind. */
export const ofKind = (made: Term, source: Term): Term =>
  is(made, 'view') && is(source, 'view') ? { ...made, prototype: source.prototype } : made;

const isShort = (length: Operand): boolean => typeof length === 'number' && length <= LIMITS.shortArrayLength;

/** Makes an array, with each element from `produce`. A plain one is a tuple if it can be, and otherwise a buffer. */
export function generate(
  env: Env,
  element: ElementType | undefined,
  { length, unrolled }: Pick<Sequence, 'length' | 'unrolled'>,
  produce: (env: Env, index: Operand) => Term,
  options: Walk = {},
): Term {
  if (!element && (unrolled || isShort(length))) {
    const elements: Term[] = [];
    walk(env, { length, unrolled: true }, {}, (inner, index) => elements.push(produce(inner, index)));
    return arrayOf(env, elements);
  }
  const { ir, flow } = env;
  const { origin } = ir;
  const array = element ? allocate(env, element, length) : allocatePlain(env, length);
  const sequence = toSequence(env, array);
  const produceAt = (inner: Env, index: Operand): Term => {
    const produced = produce(inner, index);
    ir.origin = origin;
    return flow.narrow(produced);
  };
  if (element) {
    walk(env, { length, unrolled }, options, (inner, index) => sequence.set(index, produceAt(inner, index)));
    return array;
  }
  const rows = new GridBuilder(env);
  const { ops } = flow.region([], () =>
    walk(env, { length, unrolled }, options, (inner, index) =>
      rows.add(
        index,
        () => produceAt(inner, index),
        (produced) => sequence.set(index, produced),
      ),
    ),
  );
  const grid = rows.allocate(length);
  ir.splice(ops);
  return grid ?? array;
}

function arrayLike(env: Env, source: Term): Omit<Sequence, 'set'> {
  const sequence = consumeIterator(env, source) ?? asSequence(env, source);
  if (sequence) return sequence;
  const isRecord = is(source, 'struct') || (is(source, 'host') && !(Symbol.iterator in (source.place.value as object)));
  if (!isRecord) return toSequence(env, source);
  const length = env.ir.apply('max', toInteger(env, getMember(env, source, 'length')), 0);
  return { length, unrolled: false, get: (index) => getMember(env, source, index) };
}

export function from(env: Env, element: ElementType | undefined, [source, mapper, self]: readonly Term[]): Term {
  return env.flow.dispatch(source, (one) => {
    const sequence = arrayLike(env, one);
    // A copy has undefined in the place of each hole.
    if (!element && mapper === undefined && sequence.has) env.lessons.require(nullishLesson(env.ir.origin.key));
    if (mapper === undefined) return generate(env, element, sequence, (_, index) => sequence.get(index));
    const produce = (inner: Env, index: Operand): Term => call(inner, mapper, self, [sequence.get(index), index]);
    return generate(env, element, sequence, produce, { origin: userLoop(env) });
  });
}

export function bufferPlaceOf(term: Term): Place | undefined {
  const tag = is(term, 'host') && Object.prototype.toString.call(term.place.value);
  return is(term, 'host') && /^\[object (Shared)?ArrayBuffer]$/.test(tag || '') ? term.place : undefined;
}

export function viewOfBuffer(env: Env, buffer: Place, element: ElementType, [offset, count]: readonly Term[]): View {
  const { ir, flow, boundary } = env;
  const { bytes } = ELEMENTS[element];
  const size = boundary.property(buffer, 'byteLength') as Operand;
  const start = toInteger(env, offset);
  const room = ir.apply('div', ir.apply('sub', size, start), bytes);
  const length = count === undefined ? room : toInteger(env, count);
  const isAligned = (byte: Operand): Operand => bytes === 1 || ir.apply('eq', ir.apply('rem', byte, bytes), 0);
  const fits = ir.all(ir.apply('le', 0, start), ir.apply('le', 0, length), ir.apply('le', length, room));
  flow.require(
    ir.all(fits, isAligned(start), count !== undefined || isAligned(size)),
    ['An array of ', ` elements of ${bytes} bytes cannot start at byte `, ' of a buffer of ', ' bytes'],
    ...[length, start, size],
  );
  return boundary.windows.over(buffer, element, start, ir.apply('floor', length));
}

const typedArray =
  (element: ElementType): Builtin =>
  (env, [source, ...range]) =>
    env.flow.dispatch(source, (one) => {
      if (isString(one)) refuseStrings();
      if (!isCompound(one)) return allocate(env, element, toLength(env, one));
      const buffer = bufferPlaceOf(one);
      return buffer ? viewOfBuffer(env, buffer, element, range) : from(env, element, [one]);
    });

const plainArray: Builtin = (env, args) => {
  const { ir, heap } = env;
  if (args.length !== 1 || !hasType(args[0], 'number')) return heap.tuple(args);
  const length = toLength(env, args[0]);
  env.flow.require(ir.apply('eq', length, args[0] as Operand), ['Invalid array length: ', ''], args[0] as Operand);
  if (!isShort(length) || isTally(env)) return allocatePlain(env, length, true);
  return shortArray(env, Array<Term>(length as number).fill(MISSING));
};

export function isArray(term: Term): boolean {
  if (is(term, 'host')) return Array.isArray(term.place.value);
  return is(term, 'view') ? isPlain(term) : is(term, 'grid') || (is(term, 'struct') && term.role === 'tuple');
}

const elementOfReceiver = (type: Term): ElementType =>
  elementOfClass(type) ??
  unsupported('A kernel can make only the standard typed arrays', 'Write new Float32Array(n), or the like.');

export function arrayConstructors(): Entry[] {
  return [
    [Array, plainArray],
    ...ELEMENT_TYPES.map((element): Entry => [ELEMENTS[element].array, typedArray(element)]),
  ];
}

export function arrayFactories(): Entry[] {
  return [
    [Array, plainArray],
    [ArrayBuffer.isView, (env, [term]) => holdsFor(env, term, (one) => is(one, 'view') && !isPlain(one))],
    ...membersOf([Array], {
      of: (env, args) => env.heap.tuple(args),
      from: (env, args) => from(env, undefined, args),
      isArray: (env, [term]) => holdsFor(env, term, isArray),
    }),
    ...membersOf(TYPED_ARRAYS, {
      of: (env, args, type) => from(env, elementOfReceiver(type), [env.heap.tuple(args)]),
      from: (env, args, type) => from(env, elementOfReceiver(type), args),
    }),
  ];
}
