/** Copies plain arrays into typed ones for a call, and back. */
import { CompileError, type TypedArray } from '@squall/core';
import { ELEMENTS, type ElementType } from '@squall/ir';
import { valuesAt, type Fields, type NumberRow } from './layouts.js';

export interface CopyPlan {
  /** Where the call has the array. */
  readonly slot: number;
  readonly path: readonly string[];
  /** Whether each element has a scalar at the path, or an array of numbers. */
  readonly form: 'column' | 'rows';
  readonly element: ElementType;
  /** For a column of strings: those that it may hold. The copy has their positions in this list. */
  readonly labels?: readonly string[];
  readonly isSparse?: boolean;
  readonly name: string;
  readonly written: boolean;
}

/** Memory that the kernel reaches without a copy. */
export interface DirectUses {
  readonly arrays: readonly { readonly array: TypedArray; readonly written: boolean }[];
  readonly fields: readonly { readonly owner: unknown; readonly key: string }[];
}

export class Copy {
  readonly data: TypedArray;
  readonly starts: Int32Array;
  readonly lengths: Int32Array;
  /** For a sparse column: 1 for each element that it has. */
  readonly presence: Uint8Array;
  /** Each distinct row, and where it starts. */
  readonly rows = new Map<NumberRow, number>();
  written: boolean;

  constructor(
    readonly plan: CopyPlan,
    readonly source: unknown[],
  ) {
    const values = valuesAt(source, plan.path);
    const rows = plan.form === 'rows' ? (values as NumberRow[]) : [];
    let size = 0;
    for (const row of rows) {
      if (this.rows.has(row)) continue;
      this.rows.set(row, size);
      size += row.length;
    }
    this.starts = Int32Array.from(rows, (row) => this.rows.get(row)!);
    this.lengths = Int32Array.from(rows, (row) => row.length);
    this.data = new ELEMENTS[plan.element].array(plan.form === 'rows' ? size : values.length);
    const { labels } = plan;
    const numbers = labels ? values.map((label) => labels.indexOf(label as string)) : values;
    if (plan.form === 'column') this.data.set(numbers as never[]);
    this.presence = Uint8Array.from(plan.isSparse ? values : [], (value) => Number(value !== undefined));
    for (const [row, start] of this.rows) this.data.set(row as never[], start);
    this.written = plan.written;
  }

  /** The objects that hold a column's values. */
  get owners(): Fields[] {
    return valuesAt(this.source, this.plan.path.slice(0, -1)) as Fields[];
  }

  writeBack(): void {
    const { data, plan, source } = this;
    // An object that is frozen, or has a setter, must not see an assignment that the kernel did not make.
    const update = (owner: object, key: string | number, at: number): void => {
      const value = plan.element === 'u8' ? data[at] !== 0 : data[at];
      if (!Object.is((owner as Fields)[key], value)) (owner as Fields)[key] = value;
    };
    const key = plan.path.at(-1);
    if (plan.form === 'rows') {
      for (const [row, start] of this.rows) {
        if (ArrayBuffer.isView(row)) row.set(data.subarray(start, start + row.length) as never);
        else for (let at = 0; at < row.length; at++) update(row, at, start + at);
      }
    } else if (key === undefined) {
      for (let at = 0; at < data.length; at++) if (!plan.isSparse || this.presence[at]) update(source, at, at);
    } else this.owners.forEach((owner, at) => update(owner, key, at));
  }

  /** The array that a range of the copy stands for, if any. */
  original(offset: number, length: number): unknown {
    if (this.plan.form === 'column') return this.source;
    for (const [row, start] of this.rows) if (start === offset && row.length === length) return row;
    return undefined;
  }
}

/** One copy for each plan. Plans that meet the same array share theirs. */
export function makeCopies(plans: readonly CopyPlan[], values: readonly unknown[]): Copy[] {
  const copies: Copy[] = [];
  for (const plan of plans) {
    const source = values[plan.slot] as unknown[];
    const twin = copies.find(
      (copy) => copy.source === source && copy.plan.element === plan.element && `${copy.plan.path}` === `${plan.path}`,
    );
    if (twin) twin.written ||= plan.written;
    copies.push(twin ?? new Copy(plan, source));
  }
  return copies;
}

function refuseShared({ plan }: Copy): never {
  throw new CompileError('UNSUPPORTED', `Part of ${plan.name} is reached in two ways, and the kernel writes to it`, {
    hint: 'Give each element its own array or object, or keep the data in one flat typed array.',
  });
}

function rejectSharedObjects(copies: readonly Copy[], { fields }: DirectUses): void {
  const claims = new Map<string | undefined, Map<unknown, Copy>>();
  const claim = (copy: Copy, owner: unknown, key?: string): void => {
    if (!claims.has(key)) claims.set(key, new Map());
    const rival = claims.get(key)!.get(owner);
    if (rival && (rival.written || copy.written)) refuseShared(copy);
    claims.get(key)!.set(owner, copy);
  };
  for (const copy of copies) {
    const key = copy.plan.path.at(-1);
    if (copy.plan.form === 'rows') for (const row of copy.rows.keys()) claim(copy, row);
    else if (key === undefined) claim(copy, copy.source);
    else for (const owner of copy.owners) claim(copy, owner, key);
  }
  for (const { owner, key } of fields) {
    const copy = claims.get(key)?.get(owner) ?? (/^\d+$/.test(key) ? claims.get(undefined)?.get(owner) : undefined);
    if (copy?.written) refuseShared(copy);
  }
}

function rejectSharedBytes(copies: readonly Copy[], { arrays }: DirectUses): void {
  type Span = { array: TypedArray; written: boolean; copy?: Copy };
  const rows = copies.flatMap((copy) =>
    [...copy.rows.keys()].flatMap((array) =>
      ArrayBuffer.isView(array) ? [{ array, written: copy.written, copy }] : [],
    ),
  );
  if (rows.length === 0) return;
  const open = new Map<ArrayBufferLike, Span[]>();
  const spans: Span[] = [...rows, ...arrays].filter(({ array }) => array.length > 0);
  for (const span of spans.sort((a, b) => a.array.byteOffset - b.array.byteOffset)) {
    const { buffer, byteOffset } = span.array;
    const rivals = (open.get(buffer) ?? []).filter(({ array }) => array.byteOffset + array.byteLength > byteOffset);
    for (const rival of rivals) {
      const copy = span.copy ?? rival.copy;
      if (copy && (span.written || rival.written)) refuseShared(copy);
    }
    open.set(buffer, [...rivals, span]);
  }
}

/** Refuses a call in which a write would reach only one of two copies of the same data. */
export function rejectSharing(copies: readonly Copy[], direct: DirectUses): void {
  const distinct = [...new Set(copies)];
  if (distinct.some(({ written }) => written)) rejectSharedObjects(distinct, direct);
  rejectSharedBytes(distinct, direct);
}
