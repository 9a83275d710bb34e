/**
 * What an expression evaluates to at compile time. A primitive that is known stands for itself, and a number, bigint or
 * boolean that is not known is an IR value. Everything else is a structure of those, of which the IR never learns.
 */
import type { ClassExpression, ClassDeclaration, Function as FunctionNode } from 'acorn';
import { constantOf, type Operand, type Value } from '@squall/ir';
import type { SourceText } from '../diagnostics.js';
import type { Place } from '../host/place.js';

export type Key = string | symbol;
export type ClassNode = ClassExpression | ClassDeclaration;

/** A variable or a field. */
export interface Cell {
  value: Term;
  readonly born: number;
  readonly name?: string;
  readonly constant?: boolean;
}

/** An object, a short array or a scope that the kernel made. */
export interface Struct {
  readonly kind: 'struct';
  readonly role: 'record' | 'tuple' | 'scope';
  readonly born: number;
  readonly fields: Map<Key, Cell>;
  /** The structs that may be this same object at run time. */
  aliases?: Set<Struct>;
  name?: string;
}

/** A range of a buffer: a typed array, a plain array of numbers or a `DataView`, as `prototype` tells. */
export interface View {
  readonly kind: 'view';
  readonly prototype: object;
  readonly buffer: Value;
  readonly offset: Operand;
  readonly length: Operand;
  /** A number that is equal for two views when they are the same object, where that can be told. For an array that the
   * kernel made, it is minus the time of that. */
  readonly identity?: Operand;
  /** For a view that stands for several arrays: when the kernel made the newest of them. */
  readonly newest?: number;
  /** Whether it may have missing elements, as a `new Array(n)` does. */
  readonly holey?: boolean;
  /** For a holey array that is read: a buffer like `buffer`, with each element's `Presence`. */
  readonly presence?: Value;
  /** Whether its 0 and 1 stand for booleans. */
  readonly holdsBooleans?: boolean;
  /** Whether `null` and `undefined` may be stored in it. It is then holey. */
  readonly holdsNullish?: boolean;
  /** For a plain array that the kernel made: the key of that site. */
  readonly madeAt?: string;
  name?: string;
}

/** What an element of a holey array is. */
export const Presence = { Missing: 0, Stored: 1, Undefined: 2, Null: 3 } as const;

/** An array that the kernel made, of rows that follow each other in one buffer. */
export interface Grid {
  readonly kind: 'grid';
  readonly parts: readonly [firstRow: View, length: Operand];
}

/** A function from outside the kernel. The functions nested in it share its text and captures. */
export interface Unit {
  readonly source: SourceText;
  readonly place: Place;
}

export interface Closure {
  readonly kind: 'closure';
  readonly node: FunctionNode | ClassNode;
  readonly unit: Unit;
  readonly scope?: Struct;
}

/** An object or function from outside the kernel. */
export interface Host {
  readonly kind: 'host';
  readonly place: Place;
}

export interface Option {
  readonly when: Operand;
  readonly term: Term;
}

/** One of several terms of different kinds. Exactly one `when` holds, and no option is itself a choice. */
export interface Choice {
  readonly kind: 'choice';
  readonly options: readonly Option[];
}

/** A string with run-time values in it. It has one more of `strings` than of `parts`. */
export interface Text {
  readonly kind: 'text';
  readonly strings: readonly string[];
  readonly parts: readonly Value[];
  /** Whether it is a key that `for…in` gave for an array, which may be used as the number in it. */
  readonly isIndex?: boolean;
}

/** What `parallel()` returns. */
export interface Range {
  readonly kind: 'range';
  readonly parts: readonly [start: Operand, end: Operand, step: Operand];
  /** Stands for the one call that made it, since it can be iterated only once. */
  readonly state: Struct;
}

export interface Bound {
  readonly kind: 'bound';
  readonly parts: readonly [target: Term, self: Term, ...args: Term[]];
}

/** The content of a field that has a getter or a setter. */
export interface Accessor {
  readonly kind: 'accessor';
  readonly parts: readonly [get: Term, set: Term];
}

/** The object at `path` within an element of an array of records from outside the kernel. */
export interface Row {
  readonly kind: 'row';
  readonly table: Place;
  readonly path: readonly string[];
  readonly parts: readonly [index: Operand];
}

export type Compound = Struct | View | Grid | Closure | Host | Choice | Text | Range | Bound | Accessor | Row;
export type Term = Operand | string | symbol | null | undefined | Compound;

/** In a cell: a field that the object lacks, or a variable before its declaration. */
export const MISSING = Symbol('missing');
/** In a cell: the field was written through another reference that may or may not be to this object. */
export const STALE = Symbol('stale');
/** The key of a record's prototype, and of a scope's parent. */
export const PARENT = Symbol('parent');

export const isCompound = (term: Term): term is Compound => typeof term === 'object' && term !== null && 'kind' in term;
export const isValue = (term: Term): term is Value => typeof term === 'object' && term !== null && !('kind' in term);
export const isNullish = (term: Term): term is null | undefined => term === undefined || term === null;

export function is<Kind extends Compound['kind']>(term: Term, kind: Kind): term is Extract<Compound, { kind: Kind }> {
  return isCompound(term) && term.kind === kind;
}

/** When the kernel made the newest of the arrays that these views may be, or 0 if it made none. */
export const newestOf = (views: readonly View[]): number =>
  views.reduce(
    (time, { identity, newest = 0 }) => Math.max(time, newest, typeof identity === 'number' ? -identity : 0),
    0,
  );

/** The terms that a compound holds other than in cells. */
export function partsOf(term: Exclude<Compound, Struct>): readonly Term[] {
  if (term.kind === 'choice') return term.options.map((option) => option.term);
  if (term.kind === 'closure') return [term.scope];
  return term.kind === 'range' ? [term.state] : 'parts' in term ? term.parts : [];
}

export const isScalar = (term: Term): term is Operand =>
  typeof term === 'number' || typeof term === 'bigint' || typeof term === 'boolean' || isValue(term);

export const isString = (term: Term): term is string | Text => typeof term === 'string' || is(term, 'text');

export function typeOfOperand(operand: Operand): Value['type'] {
  if (typeof operand === 'object') return operand.type;
  return typeof operand === 'boolean' ? 'bool' : typeof operand === 'bigint' ? 'bigint' : 'number';
}

export const hasType = (term: Term, type: 'number' | 'bigint' | 'bool'): boolean =>
  isScalar(term) && typeOfOperand(term) === type;

/** A constant as itself, so that the evaluator sees that it is known. */
export const lift = (value: Value): Operand => constantOf(value) ?? value;

/** Gives the user's name to a term that has none yet, for generated code and for messages. */
export function suggestName(term: Term, name: string): void {
  if (isValue(term) || is(term, 'struct')) term.name ??= name;
  else if (is(term, 'view')) {
    term.name ??= name;
    term.buffer.name ??= name;
  } else if (is(term, 'grid')) term.parts[0].buffer.name ??= name;
}

const ids = new WeakMap<object, number>();
let nextId = 0;

/** A number for an object's identity, to put in keys. */
export function idOf(object: object): number {
  if (!ids.has(object)) ids.set(object, nextId++);
  return ids.get(object)!;
}
