/** Prototypes, keys and the operators that ask about them. */
import type { Operand } from '@squall/ir';
import { refuse, refuseStrings, unsupported } from '../diagnostics.js';
import { readKeys, readPresence } from '../host/guards.js';
import { readOwnership, readSharedKeys } from '../host/layouts.js';
import { describe, readField, typeName } from '../model/inspect.js';
import { hasType, is, isCompound, isNullish, isScalar, isString, MISSING, PARENT } from '../model/terms.js';
import type { Key, Row, Struct, Term } from '../model/terms.js';
import { staticsOf } from './classes.js';
import { equals } from './comparisons.js';
import { holdsFor, toKey } from './conversions.js';
import { checkIndex, hasIndex } from './elements.js';
import type { Env } from './env.js';
import { getMember, getProperty } from './properties.js';
import { asSequence } from './sequences.js';

const BUILT_IN_PROTOTYPES: Readonly<Record<string, object>> = {
  number: Number.prototype,
  bigint: BigInt.prototype,
  boolean: Boolean.prototype,
  string: String.prototype,
  function: Function.prototype,
};

/** For anything but a choice. */
export function prototypeOf({ boundary }: Env, term: Term): Term {
  if (is(term, 'struct')) {
    const parent = readField(term, PARENT);
    return parent === MISSING ? boundary.fixed(term.role === 'tuple' ? Array.prototype : Object.prototype) : parent;
  }
  if (is(term, 'view')) return boundary.fixed(term.prototype);
  if (is(term, 'grid')) return boundary.fixed(Array.prototype);
  if (is(term, 'row')) return boundary.fixed(boundary.tables.prototypeOf(term));
  if (!is(term, 'host')) return boundary.fixed(BUILT_IN_PROTOTYPES[typeName(term)] ?? Object.prototype);
  if (term.place.reach !== 'fixed') term.place.guard();
  const prototype = Object.getPrototypeOf(term.place.value) as object | null;
  return prototype && boundary.fixed(prototype);
}

function refuseVaryingKeys(): never {
  unsupported('The keys of this object are not known until the kernel runs', 'Give it the same fields in every case.');
}

function keysOfRow({ table, path }: Row): string[] {
  const keys = table.observe(`keys ${path}`, readSharedKeys(path)) ?? refuseVaryingKeys();
  return JSON.parse(keys as string) as string[];
}

/** As `Object.keys`, for anything but a choice. */
export function ownKeys(env: Env, term: Term): string[] {
  if (isString(term)) refuseStrings();
  if (is(term, 'row')) return keysOfRow(term);
  if (is(term, 'view') || is(term, 'grid') || is(term, 'choice')) {
    unsupported(`A kernel cannot list the keys of ${describe(term)}`, 'Loop over its indices, or use for…of.');
  }
  if (is(term, 'host')) return JSON.parse(term.place.observe('keys', readKeys) as string) as string[];
  if (!is(term, 'struct')) return [];
  const keys = [...term.fields.keys()].filter((key): key is string => {
    if (typeof key !== 'string' || key.startsWith('#') || (term.role === 'tuple' && key === 'length')) return false;
    const isPresent = holdsFor(env, readField(term, key), (field) => field !== MISSING);
    return typeof isPresent === 'boolean' ? isPresent : refuseVaryingKeys();
  });
  // An object puts its integer keys first.
  return Object.keys(Object.fromEntries(keys.map((key) => [key, true])));
}

/** The keys that `for…in` visits. Those of a class's prototype are not enumerable. */
export function enumerableKeys(env: Env, term: Term): string[] {
  if (!isCompound(term)) return ownKeys(env, term);
  const isOfClass = is(term, 'struct') && staticsOf(readField(term, 'constructor')) !== undefined;
  const parent = prototypeOf(env, term);
  const isLast = is(parent, 'host') && parent.place.value === Object.prototype;
  return [...new Set([...(isOfClass ? [] : ownKeys(env, term)), ...(isLast ? [] : enumerableKeys(env, parent))])];
}

/** The keys under which a number may find something, in the object or in what it inherits from. */
export function numericKeys(env: Env, object: Term): string[] {
  function inherited(term: Term): string[] {
    if (is(term, 'choice')) return term.options.flatMap((option) => inherited(option.term));
    if (!isCompound(term)) return [];
    const own = is(term, 'host') ? Object.getOwnPropertyNames(term.place.value) : ownKeys(env, term);
    return [...own, ...inherited(prototypeOf(env, term))];
  }
  const keys = new Set([...ownKeys(env, object), ...inherited(prototypeOf(env, object))]);
  return [...keys].filter((key) => String(Number(key)) === key);
}

const FROZEN = Symbol('frozen');

export function freeze({ heap }: Env, object: Term): void {
  if (is(object, 'struct')) heap.writeField(object, FROZEN, true);
}

export function requireUnfrozen(env: Env, struct: Struct): void {
  if (!struct.fields.has(FROZEN)) return;
  const isOpen = holdsFor(env, readField(struct, FROZEN), (flag) => flag === MISSING);
  env.flow.require(isOpen, ['Cannot change an object that is frozen']);
}

function hasNamed(env: Env, object: Term, key: Key, own: boolean): Operand {
  if (is(object, 'host')) {
    return object.place.observe(`has ${own} ${String(key)}`, readPresence(key, own)) as boolean;
  }
  const inherits = (): Operand =>
    !own && holdsFor(env, prototypeOf(env, object), (parent) => parent !== null && hasNamed(env, parent, key, false));
  if (is(object, 'struct')) return holdsFor(env, readField(object, key), (field) => field !== MISSING || inherits());
  if (!is(object, 'row') || typeof key !== 'string') return inherits();
  if (!object.table.observe(`owns ${JSON.stringify([object.path, key])}`, readOwnership(object.path, key)))
    return inherits();
  return keysOfRow(object).includes(key);
}

export function hasProperty(env: Env, object: Term, key: Term, own = false): Term {
  const { flow } = env;
  return flow.dispatch(object, (owner) =>
    flow.dispatch(key, (name) => {
      if (!isCompound(owner) || isString(owner)) flow.fail(`Cannot look for a key in ${describe(owner)}`);
      const sequence = hasType(name, 'number') ? asSequence(env, owner) : undefined;
      if (sequence && !sequence.unrolled) {
        const [index, { has }] = [name as Operand, sequence];
        const exists = hasIndex(env, sequence, index);
        return has
          ? flow.branch(
              exists,
              () => has(checkIndex(env, sequence, index)),
              () => false,
            )
          : exists;
      }
      return hasNamed(env, owner, toKey(name), own);
    }),
  );
}

export function isInstanceOf(env: Env, object: Term, type: Term): Term {
  return env.flow.dispatch(type, (one) => {
    if (typeName(one) !== 'function') refuse('TYPE_MISMATCH', `instanceof needs a class, but this is ${describe(one)}`);
    const wanted = is(one, 'host')
      ? env.boundary.fixed((one.place.pin() as { prototype: object }).prototype)
      : getProperty(env, one, 'prototype');
    const descends = (term: Term): Operand =>
      holdsFor(
        env,
        prototypeOf(env, term),
        (parent) => parent !== null && (equals(env, parent, wanted) === true || descends(parent)),
      );
    return holdsFor(env, object, (term) => !isNullish(term) && !isScalar(term) && !isString(term) && descends(term));
  });
}

/** Calls `put` with each own key and its value, as a spread does. */
export function copyProperties(env: Env, source: Term, put: (key: string, value: Term) => void): void {
  env.flow.dispatch(source, (one) => {
    for (const key of ownKeys(env, one)) put(key, getMember(env, one, key));
    return undefined;
  });
}
