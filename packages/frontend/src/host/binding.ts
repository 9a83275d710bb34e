/** The part of a translation that runs at every call. */
import { toPlaceholder, type TypedArray } from '@squall/core';
import { ELEMENTS, evaluatePure, type ElementType, type PureKind, type Scalar, type Type } from '@squall/ir';
import type { Call, Datum, Translation, TypedRow } from '../contract.js';
import { makeCopies, rejectSharing, type Copy, type CopyPlan } from './copies.js';
import type { Relation } from './guards.js';
import { valuesAt } from './layouts.js';
import type { Step } from './place.js';
import { assemble, type ResultPlan } from './results.js';

/** Arithmetic that the host can do on a call's values. */
export type Formula =
  | Scalar
  | { readonly slot: number; readonly length?: boolean }
  | { readonly kind: PureKind; readonly args: readonly Formula[]; readonly from: Type; readonly to: Type };

/** Where a call gets one parameter. */
export type Input =
  | { readonly from: 'slot'; readonly slot: number }
  | { readonly from: 'formula'; readonly formula: Formula }
  | { readonly from: 'seed'; readonly word: number }
  | { readonly from: 'copy'; readonly copy: number; readonly part: 'data' | 'starts' | 'lengths' | 'presence' }
  | { readonly from: 'element'; readonly copy: number; readonly index: number }
  /** An array over the `ArrayBuffer` in a slot: all of it, or the range that starts at a byte and has a length. */
  | {
      readonly from: 'buffer';
      readonly slot: number;
      readonly element: ElementType;
      readonly range?: readonly [Formula, Formula];
    };

export interface Variant {
  readonly translation: Translation;
  readonly argumentCount: number;
  readonly steps: readonly Step[];
  readonly relations: readonly Relation[];
  readonly inputs: readonly Input[];
  /** For each input, whether the kernel may write it. */
  readonly written: readonly boolean[];
  readonly copies: readonly CopyPlan[];
  readonly scalarFields: readonly { readonly slot: number; readonly key: string }[];
  readonly result: ResultPlan;
}

function compute(formula: Formula, values: readonly unknown[]): Scalar {
  if (typeof formula !== 'object') return formula;
  if ('slot' in formula)
    return formula.length ? (values[formula.slot] as TypedArray).length : (values[formula.slot] as Scalar);
  const args = formula.args.map((arg) => compute(arg, values));
  return evaluatePure(formula.kind, args, formula.from, formula.to);
}

function arrayOver(input: Input & { from: 'buffer' }, values: readonly unknown[]): TypedArray {
  const buffer = values[input.slot] as ArrayBufferLike;
  const { array, bytes } = ELEMENTS[input.element];
  if (!input.range) return new array(buffer, 0, Math.floor(buffer.byteLength / bytes));
  const [start, length] = input.range.map((formula) => compute(formula, values) as number);
  const fits = start >= 0 && start % bytes === 0 && length >= 0 && start + length * bytes <= buffer.byteLength;
  // The kernel faults if it gets as far as making an array that does not fit.
  return fits ? new array(buffer, start, length) : new array(0);
}

const seedBits = new DataView(new ArrayBuffer(8));

function seedWord(seed: number, word: number): number {
  seedBits.setFloat64(0, seed);
  return seedBits.getInt32(word * 4);
}

/** How many calls have written to plain arrays. */
let writeBacks = 0;

export class BoundCall implements Call {
  private readonly boundAt = writeBacks;
  private copies: readonly Copy[] = [];

  constructor(
    private readonly variant: Variant,
    private readonly values: readonly unknown[],
  ) {}

  get translation(): Translation {
    return this.variant.translation;
  }

  get written(): readonly boolean[] {
    return this.variant.written;
  }

  get usesSeed(): boolean {
    return this.variant.inputs.some(({ from }) => from === 'seed');
  }

  get memory(): object[] {
    const memory = new Set<object>();
    const add = (value: unknown): void => {
      if (typeof value === 'object') memory.add(ArrayBuffer.isView(value) ? value.buffer : (value as object));
    };
    for (const input of this.variant.inputs) if ('slot' in input) add(this.values[input.slot]);
    for (const { slot, path, form } of this.variant.copies) {
      add(this.values[slot]);
      if (form === 'rows') valuesAt(this.values[slot], path).forEach(add);
    }
    return [...memory];
  }

  get isOutdated(): boolean {
    if (this.boundAt === writeBacks) return false;
    const { variant, values } = this;
    return variant.steps.some(
      ({ parent, read, check }) =>
        parent > 0 && Array.isArray(values[parent]) && check && !check(toPlaceholder(read(values[parent]))),
    );
  }

  isSameFor(args: readonly unknown[]): boolean {
    const { variant, values } = this;
    return variant.steps.every(({ parent, read, check }, at) => {
      const value = toPlaceholder(read(parent === 0 ? args : values[parent]));
      return Object.is(value, values[at + 1]) && (check?.(value) ?? true);
    });
  }

  typedRows(): TypedRow[] {
    return this.variant.copies.flatMap(({ slot, path, form, written }) => {
      const rows = form === 'rows' ? valuesAt(this.values[slot], path) : [];
      return rows.filter((row) => ArrayBuffer.isView(row)).map((row) => ({ array: row as TypedArray, written }));
    });
  }

  inputs(seed: number): Datum[] {
    const { variant, values } = this;
    if (variant.copies.length === 0) return variant.inputs.map((input) => this.datum(input, seed));
    this.copies = makeCopies(variant.copies, values);
    const data = variant.inputs.map((input) => this.datum(input, seed));
    rejectSharing(this.copies, {
      arrays: data.flatMap((array, at) => (typeof array === 'object' ? [{ array, written: variant.written[at] }] : [])),
      fields: variant.scalarFields.map(({ slot, key }) => ({ owner: values[slot], key })),
    });
    return data;
  }

  private datum(input: Input, seed: number): Datum {
    switch (input.from) {
      case 'slot':
        return this.values[input.slot] as Datum;
      case 'formula':
        return compute(input.formula, this.values);
      case 'seed':
        return seedWord(seed, input.word);
      case 'copy':
        return this.copies[input.copy][input.part];
      case 'element':
        // The kernel faults if it gets as far as reading one that is not there.
        return this.copies[input.copy].data[input.index] ?? 0;
      case 'buffer':
        return arrayOver(input, this.values);
    }
  }

  finish(results: readonly Datum[], written: ReadonlySet<TypedArray>): unknown {
    const changed = this.copies.filter((copy) => copy.written && written.has(copy.data));
    const reordered = this.copies.filter(
      ({ plan, starts }) => plan.path.length === 0 && starts.length > 0 && written.has(starts),
    );
    if (changed.length + reordered.length > 0) writeBacks++;
    for (const copy of reordered) copy.reorder();
    for (const copy of changed) copy.writeBack();
    return assemble(this.variant.result, { results, values: this.values, copies: this.copies });
  }
}

/** The call, if the variant's guards all hold for these arguments and for the captures as they are now. */
export function bindVariant(variant: Variant, args: readonly unknown[]): Call | undefined {
  if (args.length !== variant.argumentCount) return undefined;
  const values: unknown[] = [args];
  for (const { parent, read, check } of variant.steps) {
    const value = toPlaceholder(read(values[parent]));
    if (check && !check(value)) return undefined;
    values.push(value);
  }
  for (const holds of variant.relations) if (!holds(values)) return undefined;
  return new BoundCall(variant, values);
}
