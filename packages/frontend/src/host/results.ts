/** Takes a kernel's return value apart into IR results, and puts it together again after a call. */
import { fromPlaceholder, type TypedArray } from '@squall/core';
import { spaceOf, type Operand, type Value } from '@squall/ir';
import type { Datum } from '../contract.js';
import { refuseStrings, unsupported } from '../diagnostics.js';
import { presenceOf } from '../evaluate/plain-arrays.js';
import { describe, holdsHalves, readField } from '../model/inspect.js';
import { is, isNullish, isScalar, isString, MISSING, PARENT, Presence } from '../model/terms.js';
import type { Struct, Term, View } from '../model/terms.js';
import type { Boundary } from './boundary.js';
import type { Copy } from './copies.js';
import { valuesAt } from './layouts.js';

/** Numbers are positions among the IR function's results, but for `slot`, which is among the call's values. */
export type ResultPlan =
  | { readonly form: 'constant'; readonly value: null | undefined | typeof MISSING }
  | { readonly form: 'scalar'; readonly at: number }
  | { readonly form: 'outside'; readonly slot: number }
  | { readonly form: 'row'; readonly slot: number; readonly path: readonly string[]; readonly index: number }
  | ArrayPlan
  | { readonly form: 'grid'; readonly firstRow: ArrayPlan; readonly length: number }
  | { readonly form: 'tuple' | 'record'; readonly prototype: object | null; readonly fields: [string, ResultPlan][] }
  | { readonly form: 'choice'; readonly options: readonly { readonly when: number; readonly plan: ResultPlan }[] };

interface ArrayPlan {
  readonly form: 'array';
  readonly prototype: object;
  readonly holdsBooleans?: boolean;
  readonly presence?: number;
  readonly at: number;
  readonly offset: number;
  readonly length: number;
}

function refuseResult(what: string): never {
  unsupported(
    `A kernel cannot return ${what}`,
    'Return numbers, bigints, booleans or typed arrays, or a tuple or record of them.',
  );
}

export class ResultPlanner {
  readonly results: Value[] = [];
  private readonly structs = new Map<Struct, ResultPlan | undefined>();

  constructor(private readonly boundary: Boundary) {}

  plan(term: Term): ResultPlan {
    if (isNullish(term) || term === MISSING) return { form: 'constant', value: term as undefined };
    if (isScalar(term)) return { form: 'scalar', at: this.add(term) };
    if (isString(term)) refuseStrings();
    if (is(term, 'host')) return { form: 'outside', slot: term.place.guard() };
    if (is(term, 'view')) {
      const place = this.boundary.placeOf(term);
      return place ? { form: 'outside', slot: place.guard() } : this.planView(term);
    }
    if (is(term, 'grid'))
      return { form: 'grid', firstRow: this.planView(term.parts[0]), length: this.add(term.parts[1]) };
    if (is(term, 'struct')) return this.planStruct(term);
    if (is(term, 'row'))
      return { form: 'row', slot: term.table.guard(), path: term.path, index: this.add(term.parts[0]) };
    if (!is(term, 'choice')) refuseResult(describe(term));
    const options = term.options.map((option) => ({ when: this.add(option.when), plan: this.plan(option.term) }));
    return { form: 'choice', options };
  }

  private add(operand: Operand): number {
    return this.results.push(this.boundary.ir.value(operand)) - 1;
  }

  private planView(view: View): ArrayPlan {
    if (holdsHalves(view)) refuseResult('a part of a Float16Array');
    if (view.prototype === DataView.prototype || spaceOf(view.buffer.type) !== 'global') refuseResult(describe(view));
    const [at, offset, length] = [view.buffer, view.offset, view.length].map((part) => this.add(part));
    const presence = view.holey ? this.add(presenceOf(this.boundary.lessons, view)) : undefined;
    return {
      form: 'array',
      prototype: view.prototype,
      holdsBooleans: view.holdsBooleans,
      presence,
      at,
      offset,
      length,
    };
  }

  private planStruct(struct: Struct): ResultPlan {
    if (this.structs.has(struct)) return this.structs.get(struct) ?? refuseResult('an object that contains itself');
    this.structs.set(struct, undefined);
    const parent = readField(struct, PARENT);
    if (parent !== MISSING && !is(parent, 'host')) refuseResult('an instance of a class that is declared in it');
    const prototype = is(parent, 'host') ? (parent.place.pin() as object) : Object.prototype;
    const keys = [...struct.fields.keys()].filter((key) => typeof key === 'string');
    if (keys.some((key) => key.startsWith('#'))) refuseResult('an object that has private members');
    const fields = keys.map((key): [string, ResultPlan] => [key, this.plan(readField(struct, key))]);
    const plan: ResultPlan = { form: struct.role === 'tuple' ? 'tuple' : 'record', prototype, fields };
    this.structs.set(struct, plan);
    return plan;
  }
}

export interface Outcome {
  readonly results: readonly Datum[];
  readonly values: readonly unknown[];
  readonly copies: readonly Copy[];
}

/** An array that was made from one of a subclass, built once by that class's constructor, as `map` builds it. */
function inSubclass({ prototype }: ArrayPlan, array: TypedArray, known: Map<TypedArray, TypedArray>): TypedArray {
  if (prototype === Buffer.prototype || !(prototype instanceof array.constructor)) return array;
  if (!known.has(array)) {
    const species: unknown = Reflect.get(prototype.constructor, Symbol.species) ?? array.constructor;
    const made = new (species as new (length: number) => TypedArray)(array.length);
    made.set(array as never);
    known.set(array, made);
  }
  return known.get(array)!;
}

/** The array that a range of the buffer in the results stands for. */
function toArray(plan: ArrayPlan, results: readonly Datum[], range: TypedArray, offset: number): unknown {
  if (plan.prototype === Buffer.prototype && !Buffer.isBuffer(range))
    return Buffer.from(range.buffer, range.byteOffset, range.length);
  if (plan.prototype !== Array.prototype) return range;
  const presence = plan.presence === undefined ? undefined : (results[plan.presence] as TypedArray);
  const array = new Array<unknown>(range.length);
  for (let at = 0; at < range.length; at++) {
    const flag = presence?.[offset + at] ?? Presence.Stored;
    if (flag === Presence.Stored) array[at] = plan.holdsBooleans ? range[at] !== 0 : range[at];
    else if (flag !== Presence.Missing) array[at] = flag === Presence.Null ? null : undefined;
  }
  return array;
}

export function assemble(plan: ResultPlan, outcome: Outcome, subclassed = new Map<TypedArray, TypedArray>()): unknown {
  const { results, values, copies } = outcome;
  switch (plan.form) {
    case 'constant':
      return plan.value;
    case 'scalar':
      return results[plan.at];
    case 'outside':
      return fromPlaceholder(values[plan.slot]);
    case 'row':
      return valuesAt(values[plan.slot], plan.path)[results[plan.index] as number];
    case 'choice':
      return assemble(plan.options.find(({ when }) => results[when])!.plan, outcome, subclassed);
    case 'array': {
      const array = inSubclass(plan, results[plan.at] as TypedArray, subclassed);
      const [offset, length] = [results[plan.offset], results[plan.length]] as number[];
      const original = copies.find(({ data }) => data === array)?.original(offset, length);
      const range = length === array.length ? array : array.subarray(offset, offset + length);
      if (original) return original;
      const owner = fromPlaceholder(range);
      return owner === range ? toArray(plan, results, range, offset) : owner;
    }
    case 'grid': {
      const { firstRow } = plan;
      const cells = inSubclass(firstRow, results[firstRow.at] as TypedArray, subclassed);
      const width = results[firstRow.length] as number;
      return Array.from({ length: results[plan.length] as number }, (_, row) =>
        toArray(firstRow, results, cells.slice(row * width, (row + 1) * width), row * width),
      );
    }
    default: {
      const object = (plan.form === 'tuple' ? [] : Object.create(plan.prototype)) as Record<string, unknown>;
      for (const [key, field] of plan.fields) {
        const value = assemble(field, outcome, subclassed);
        if (value !== MISSING) object[key] = value;
      }
      return object;
    }
  }
}
