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

// These leave alone what has not changed, since it may be frozen. They are two so that V8 sees one kind of key in each.
function setElement(array: unknown[], at: number, value: unknown): void {
  if (!Object.is(array[at], value)) array[at] = value;
}

function setField(record: Fields, key: string, value: unknown): void {
  if (!Object.is(record[key], value)) record[key] = value;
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
    [this.starts, this.lengths] = [new Int32Array(rows.length), new Int32Array(rows.length)];
    let size = 0;
    rows.forEach((row, at) => {
      const known = this.rows.get(row);
      this.starts[at] = known ?? size;
      this.lengths[at] = row.length;
      if (known !== undefined) return;
      this.rows.set(row, size);
      size += row.length;
    });
    this.data = new ELEMENTS[plan.element].array(plan.form === 'rows' ? size : values.length);
    const { labels } = plan;
    const numbers = labels ? values.map((label) => labels.indexOf(label as string)) : values;
    if (plan.form === 'column') this.data.set(numbers as never[]);
    this.presence = Uint8Array.from(plan.isSparse ? values : [], (value) => Number(value !== undefined));
    rows.forEach((row, at) => this.data.set(row as never[], this.starts[at]));
    this.written = plan.written;
  }

  /** The objects that hold a column's values. */
  get owners(): Fields[] {
    return valuesAt(this.source, this.plan.path.slice(0, -1)) as Fields[];
  }

  writeBack(): void {
    const { data, plan, source } = this;
    const valueAt = (at: number): unknown => (plan.element === 'u8' ? data[at] !== 0 : data[at]);
    const key = plan.path.at(-1);
    if (plan.form === 'rows') {
      this.rows.forEach((start, row) => {
        if (ArrayBuffer.isView(row)) row.set(data.subarray(start, start + row.length) as never);
        else for (let at = 0; at < row.length; at++) setElement(row, at, valueAt(start + at));
      });
    } else if (key === undefined) {
      for (let at = 0; at < data.length; at++)
        if (!plan.isSparse || this.presence[at]) setElement(source, at, valueAt(at));
    } else this.owners.forEach((owner, at) => setField(owner, key, valueAt(at)));
  }

  /** Puts the rows in the order that the kernel has left in `starts` and `lengths`. */
  reorder(): void {
    const byRange = new Map([...this.rows].map(([row, start]) => [`${start} ${row.length}`, row]));
    this.starts.forEach((start, at) => {
      const row = this.source[at] as NumberRow;
      const stays = this.rows.get(row) === start && row.length === this.lengths[at];
      if (!stays) this.source[at] = byRange.get(`${start} ${this.lengths[at]}`);
    });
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

/** The objects that a copy is of: its rows, or the records that have its field, or the array itself. */
const objectsOf = (copy: Copy): readonly unknown[] =>
  copy.plan.form === 'rows' ? [...copy.rows.keys()] : copy.plan.path.length === 0 ? [copy.source] : copy.owners;

/** The field that a copy is of, unless it is of whole arrays. */
const fieldOf = ({ plan }: Copy): string | undefined => (plan.form === 'rows' ? undefined : plan.path.at(-1));

function rejectSharedObjects(written: Copy, copies: readonly Copy[], { fields }: DirectUses): void {
  const field = fieldOf(written);
  const objects = written.plan.form === 'rows' ? undefined : objectsOf(written);
  const own = objects ? new Set(objects) : (written.rows as ReadonlyMap<unknown, number>);
  const isOwn = (object: unknown): boolean => own.has(object);
  const isShared =
    (objects !== undefined && own.size < objects.length) ||
    copies.some((other) => other !== written && fieldOf(other) === field && objectsOf(other).some(isOwn)) ||
    fields.some(({ owner, key }) => (field === undefined ? /^\d+$/.test(key) : key === field) && isOwn(owner));
  if (isShared) refuseShared(written);
}

function rejectSharedBytes(copies: readonly Copy[], { arrays }: DirectUses): void {
  type Span = { array: TypedArray; written: boolean; copy?: Copy };
  const rows = copies
    .filter(({ rows: [first] }) => ArrayBuffer.isView(first?.[0]))
    .flatMap((copy) => [...copy.rows.keys()].map((row) => ({ array: row as TypedArray, written: copy.written, copy })));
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
  for (const copy of distinct) if (copy.written) rejectSharedObjects(copy, distinct, direct);
  rejectSharedBytes(distinct, direct);
}
