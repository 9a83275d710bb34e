/** `object[key]` and `object.key`, for every kind of term. */
import { ELEMENTS, elementOf, type Operand, type Value } from '@squall/ir';
import { contextMember } from '../builtins/kernel-context.js';
import { isStringMethod } from '../builtins/strings.js';
import { refuse, refuseGrowth, refuseStrings, unsupported } from '../diagnostics.js';
import { findProperty, isNative, readGetter } from '../host/guards.js';
import { isKernelContext } from '../host/kernel-context.js';
import type { Place } from '../host/place.js';
import { choose } from '../model/choices.js';
import { describe, readField } from '../model/inspect.js';
import { hasType, is, isCompound, isNullish, isScalar, isString, isValue, MISSING } from '../model/terms.js';
import type { Host, Key, Row, Struct, Term, View } from '../model/terms.js';
import { call } from './calls.js';
import { privateMethodsOf, staticsOf } from './classes.js';
import { toKey } from './conversions.js';
import { readElement, writeElement } from './elements.js';
import type { Env } from './env.js';
import { numericKeys, prototypeOf, requireUnfrozen } from './reflection.js';
import { asSequence, checkTupleLength, isPlain } from './sequences.js';

const isPrivate = (key: Key): boolean => typeof key === 'string' && key.startsWith('#');
const isIndexKey = (key: Key): key is string => typeof key === 'string' && /^(0|[1-9]\d*)$/.test(key);
/** The number in a key of `for…in`, or any other key as it is. */
const unquoted = (key: Term): Term => (is(key, 'text') && key.isIndex ? key.parts[0] : key);
const isTuple = (term: Term): term is Struct => is(term, 'struct') && term.role === 'tuple';

/** The index that a key stands for in an array, unless it is the name of a member. */
function toIndex({ ir }: Env, key: Term): Operand | undefined {
  if (typeof key === 'string' || typeof key === 'symbol') return isIndexKey(key) ? Number(key) : undefined;
  if (isString(key)) refuseStrings();
  return isScalar(key) && !hasType(key, 'bool') ? ir.cast(key, 'number') : NaN;
}

/** A module's getters only hand out its exports, so the host may run them. Any other is inlined. */
const runsOnHost = (getter: unknown, owner: object): boolean =>
  isNative(getter) || '__esModule' in owner || Reflect.get(owner, Symbol.toStringTag) === 'Module';

/** A private member of an object from outside. Its methods are found in the text of its class. */
function getPrivate(env: Env, object: Host | Row, name: string): Term {
  const methods = privateMethodsOf(env, object, name);
  if (methods) return getFromStruct(env, methods, name, object);
  const field = is(object, 'host') ? env.boundary.privateField(object.place, name) : undefined;
  if (field) return field.term;
  unsupported(
    `${name} cannot be read from this object, which was made outside the kernel`,
    "Use TypeScript's private instead.",
  );
}

function getFromHost(env: Env, place: Place, key: Key, receiver: Term): Term {
  const { boundary } = env;
  const object = place.value as object;
  if (isPrivate(key)) return getPrivate(env, place.host, key as string);
  const member = isKernelContext(object) ? contextMember(env, object, key) : undefined;
  if (member !== undefined) return member;
  const { get, owner } = findProperty(object, key) ?? {};
  if (!get || (receiver === place.host && runsOnHost(get, owner!))) return boundary.property(place, key);
  return call(env, boundary.import(place.child(`get ${String(key)}`, readGetter(key))), receiver, []);
}

function getFromView(env: Env, view: View, key: Key): Term {
  const { ir, boundary } = env;
  if (key === 'length') return view.prototype === DataView.prototype ? undefined : view.length;
  if (!isPlain(view)) {
    if (key === 'byteLength') return ir.apply('mul', view.length, ELEMENTS[elementOf(view.buffer.type)].bytes);
    if (key === 'byteOffset') return boundary.windows.byteOffsetOf(view);
    if (key === 'buffer') return boundary.windows.bufferOf(view);
  }
  const place = key in view.prototype ? undefined : boundary.placeOf(view);
  return place ? boundary.property(place, key) : getInherited(env, view, key, view);
}

function getFromRow(env: Env, row: Row, key: Key): Term {
  const { tables } = env.boundary;
  if (isPrivate(key)) return getPrivate(env, row, key as string);
  if (typeof key === 'symbol' || tables.inherits(row, key)) return getInherited(env, row, key, row);
  return tables.column(row.table, [...row.path, key]).read(row.parts[0]);
}

function getFromStruct(env: Env, struct: Struct, key: Key, receiver: Term): Term {
  const field = env.flow.narrow(readField(struct, key));
  const isSpecial = (term: Term): boolean => term === MISSING || is(term, 'accessor');
  if (is(field, 'choice') && !field.options.some(({ term }) => isSpecial(term))) return field;
  return env.flow.dispatch(field, (one) => {
    if (one === MISSING)
      return isIndexKey(key) && isTuple(struct) ? undefined : getInherited(env, struct, key, receiver);
    return is(one, 'accessor') ? one.parts[0] && call(env, one.parts[0], receiver, []) : one;
  });
}

export function getInherited(env: Env, object: Term, key: Key, receiver: Term): Term {
  return env.flow.dispatch(prototypeOf(env, object), (prototype) => {
    if (is(prototype, 'host')) return getFromHost(env, prototype.place, key, receiver);
    return prototype === null ? undefined : getProperty(env, prototype, key, receiver);
  });
}

/** For anything but a choice. */
export function getProperty(env: Env, object: Term, key: Key, receiver: Term = object): Term {
  if (isNullish(object)) env.flow.fail(`Cannot read properties of ${object} (reading '${String(key)}')`);
  if (typeof object === 'string' && key === 'length') return object.length;
  if (isString(object) && !isStringMethod(key)) refuseStrings();
  if (is(object, 'struct')) return getFromStruct(env, object, key, receiver);
  if (is(object, 'view')) return getFromView(env, object, key);
  if (is(object, 'grid') && key === 'length') return object.parts[1];
  if (is(object, 'row')) return getFromRow(env, object, key);
  if (is(object, 'host')) {
    const sequence = key === 'length' ? asSequence(env, object) : undefined;
    return sequence ? sequence.length : getFromHost(env, object.place, key, receiver);
  }
  const statics = staticsOf(object);
  if (statics) return getFromStruct(env, statics, key, receiver);
  if ((is(object, 'closure') || is(object, 'bound')) && ['name', 'length', 'prototype'].includes(key as string)) {
    unsupported(
      `A kernel cannot read the ${String(key)} of a function that it declares`,
      'Declare the function outside it.',
    );
  }
  return getInherited(env, object, key, receiver);
}

/** Looks a run-time number or boolean up in an object that serves as a table. */
function lookUp(env: Env, object: Term, key: Operand): Term {
  const { ir } = env;
  const isBoolean = hasType(key, 'bool');
  const names = isBoolean ? ['true', 'false'] : numericKeys(env, object);
  const options = names.map((name) => ({
    when: ir.apply('eq', ir.cast(key, 'number'), Number(isBoolean ? name === 'true' : name)),
    term: getProperty(env, object, name),
  }));
  const none = !isBoolean && ir.not(ir.any(...options.map(({ when }) => when)));
  return choose(ir, none === false ? options : [...options, { when: none, term: undefined }]);
}

/** `tested` says that the result is about to be tested for absence. */
export function getMember(env: Env, object: Term, key: Term, tested = false): Term {
  const { flow } = env;
  return flow.dispatch(object, (owner) =>
    flow.dispatch(unquoted(key), (name) => {
      const index = toIndex(env, name);
      const sequence = index === undefined || (isTuple(owner) && !isValue(index)) ? undefined : asSequence(env, owner);
      if (sequence) return readElement(env, sequence, index!, tested);
      if (!isValue(name)) return getProperty(env, owner, toKey(name));
      if (isNullish(owner))
        flow.fault('INVALID_VALUE', [`Cannot read properties of ${owner} (reading '`, "')"], [name]);
      if (isString(owner)) refuseStrings();
      if (isCompound(owner)) return lookUp(env, owner, name);
      return refuse(
        'TYPE_MISMATCH',
        `An array is needed here, but this is ${describe(owner)}`,
        'Check the order of the arguments.',
      );
    }),
  );
}

function findSetter(env: Env, object: Term, key: Key): Term {
  if (is(object, 'host')) {
    const { get, set } = findProperty(object.place.value as object, key) ?? {};
    if (get && !set) env.flow.fail(`Cannot set ${String(key)}, which has only a getter`);
    return set && env.boundary.fixed(set);
  }
  const field = is(object, 'struct') ? readField(object, key) : MISSING;
  if (is(field, 'accessor'))
    return field.parts[1] ?? env.flow.fail(`Cannot set ${String(key)}, which has only a getter`);
  if (field !== MISSING || !isCompound(object) || object.kind === 'choice') return undefined;
  return findSetter(env, prototypeOf(env, object), key);
}

/** A literal may be filled in at known indices, as `out = []; out[0] = x` does. */
function extendTuple({ ir, heap }: Env, tuple: Struct, key: Key): void {
  if (key === 'length') refuseGrowth();
  if (!isIndexKey(key)) return;
  checkTupleLength(Number(key) + 1);
  const length = readField(tuple, 'length') as Operand;
  const extended = ir.apply('max', length, Number(key) + 1);
  if (extended !== length) heap.writeField(tuple, 'length', extended);
}

export function refuseAssignment(object: Term, key: Key): never {
  if (key === 'length' && describe(object) === 'an array') refuseGrowth();
  if (!is(object, 'host')) {
    unsupported(
      `A kernel cannot set ${String(key)} on ${describe(object)}`,
      'Keep the value in a variable or a record.',
    );
  }
  refuse(
    'OUTSIDE_ASSIGNMENT',
    `A kernel cannot assign to ${object.place.property(key).label}, which belongs to an object from outside it`,
    'Return the value, or keep it in a typed array.',
  );
}

/** Whether an assignment changes nothing, as `Vector3.prototype.isVector3 = true` in a constructor does not. */
function holdsAlready({ boundary }: Env, object: Term, key: Key, value: Term): boolean {
  if (!is(object, 'host') || typeof value === 'object' || !Object.hasOwn(object.place.value as object, key))
    return false;
  return object.place.reach !== 'argument' && Object.is(boundary.property(object.place, key), value);
}

function setProperty(env: Env, object: Term, key: Key, value: Term): void {
  if (isNullish(object)) env.flow.fail(`Cannot set properties of ${object} (setting '${String(key)}')`);
  const holder = staticsOf(object) ?? object;
  const setter = findSetter(env, holder, key);
  if (setter) call(env, setter, object, [value]);
  else if (is(holder, 'struct')) {
    requireUnfrozen(env, holder);
    if (isTuple(holder)) extendTuple(env, holder, key);
    env.heap.writeField(holder, key, value);
  } else if (is(holder, 'row') && typeof key === 'string') {
    env.boundary.tables.column(holder.table, [...holder.path, key]).write(holder.parts[0], value);
  } else if (!holdsAlready(env, holder, key, value)) refuseAssignment(holder, key);
}

/** Writes under a run-time number, in a record that has that key already, as a short vector has its lanes. */
function setInTable(env: Env, object: Term, key: Value, value: Term): void {
  const { ir, flow } = env;
  const names = is(object, 'struct') && key.type === 'number' ? numericKeys(env, object) : [];
  if (names.length === 0) {
    unsupported(`A kernel cannot store at an index of ${describe(object)}`, 'Use a typed array.');
  }
  const matches = names.map((name) => ir.apply('eq', key, Number(name)));
  flow.require(ir.any(...matches), ['A kernel cannot add the key ', ' to a record'], key);
  names.forEach((name, at) => flow.branch(matches[at], () => void setProperty(env, object, name, value)));
}

export function setMember(env: Env, object: Term, key: Term, value: Term): void {
  const { flow } = env;
  const set = (owner: Term, name: Term): undefined => {
    const index = toIndex(env, name);
    const sequence = index === undefined || (isTuple(owner) && !isValue(index)) ? undefined : asSequence(env, owner);
    if (sequence) writeElement(env, sequence, index!, flow.narrow(value));
    else if (!isValue(name)) setProperty(env, owner, toKey(name), flow.narrow(value));
    else if (isNullish(owner))
      flow.fault('INVALID_VALUE', [`Cannot set properties of ${owner} (setting '`, "')"], [name]);
    else setInTable(env, owner, name, flow.narrow(value));
  };
  flow.dispatch(object, (owner) => flow.dispatch(unquoted(key), (name) => set(owner, name)));
}
