/** How a kernel sees plain arrays from outside: as typed copies, one for each field that it uses. */
import { bufferType, ELEMENTS, type ElementType, type Operand, type Value } from '@squall/ir';
import { refuse, unsupported } from '../diagnostics.js';
import { LIMITS } from '../limits.js';
import { choiceOf } from '../model/choices.js';
import { hasType, is, type Row, type Term, type View } from '../model/terms.js';
import type { Boundary } from './boundary.js';
import type { CopyPlan } from './copies.js';
import { findProperty } from './guards.js';
import { readLayout, readOwnership, readRowLength, valuesAt, type Layout } from './layouts.js';
import type { Place } from './place.js';

/** The values at one path of fields, over all the elements of an array. */
export interface Column {
  read(index: Operand): Term;
  write(index: Operand, term: Term): void;
}

const SCALAR_ELEMENTS = { number: 'f64', boolean: 'u8', bigint: 'i64' } as const;

const nameOf = (table: Place, path: readonly string[]): string => [table.label ?? 'array', ...path].join('.');

/** The lesson that an array which looked like a list of sizes is written. */
const SIZES_CHANGE = 'sizes change';
/** In one array, and in all: each becomes an argument of a launch. */
const MOST_SIZES = { each: 8, all: 32 };

/** The lesson that the kernel reorders the rows of an array. */
const ROWS_MOVE = 'rows move';

export class Tables {
  readonly plans: Omit<CopyPlan, 'written'>[] = [];
  /** The place of each array that is copied. */
  readonly places = new Set<Place>();
  private readonly buffers: { table: Place; data: Value; starts?: Value; narrowing?: string }[] = [];
  private readonly sizes = new Map<string, Value>();
  private readonly sizeLists = new Set<Place>();
  private readonly columns = new Map<string, Column>();
  private readonly lengths = new Map<Place, Value>();

  constructor(private readonly boundary: Boundary) {}

  import(place: Place): Term {
    const layout = this.layoutAt(place, []);
    const holdsData = layout.form !== 'mixed' || (place.value as unknown[]).length === 0;
    if (place.reach === 'argument' && holdsData) this.boundary.traits.hasPlainArrays = true;
    if (layout.form !== 'number' && layout.form !== 'sparse') return place.host;
    const isSparse = layout.form === 'sparse';
    const small = !isSparse && layout.small;
    const element = small ? 'i32' : 'f64';
    const view = this.boundary.wholeView(
      this.copy(place, { path: [], form: 'column', element, isSparse }, small),
      element,
    );
    const holes = isSparse && { holey: true, presence: this.partOfLastCopy('presence', 'u8') };
    return { ...view, ...holes, prototype: Array.prototype, identity: this.boundary.identify(place) };
  }

  /** Whether the array's elements are too unlike to share columns, so that each is a place of its own. */
  isList(table: Place): boolean {
    const { form } = this.layoutAt(table, []);
    return form === 'mixed' || form === 'undefined' || this.boundary.lessons.has(`list ${table.key}`);
  }

  lengthOf(table: Place): Value {
    if (!this.lengths.has(table)) this.lengths.set(table, this.boundary.scalar(table.property('length')));
    return this.lengths.get(table)!;
  }

  /**
   * A parameter for an element of a short array of whole numbers, such as a `shape`. Unlike a load, it is known at launch,
   * so it can be a loop's limit or an index's stride.
   */
  sizeIn(view: View, index: number): Value | undefined {
    const copy = this.buffers.findIndex(({ data }) => data === view.buffer);
    if (copy < 0 || view.holey || this.plans[copy].form !== 'column') return undefined;
    const { table } = this.buffers[copy];
    const numbers = table.value as number[];
    const key = `${copy} ${index}`;
    const isSize = numbers.length <= MOST_SIZES.each && index in numbers && numbers.every(Number.isInteger);
    if (isSize) this.sizeLists.add(table);
    if (
      isSize &&
      !this.boundary.lessons.has(SIZES_CHANGE) &&
      !this.sizes.has(key) &&
      this.sizes.size < MOST_SIZES.all
    ) {
      const size = this.boundary.parameter('number', `${table.label ?? 'size'}${index}`, {
        from: 'element',
        copy,
        index,
      });
      this.sizes.set(key, size);
    }
    return this.sizes.get(key);
  }

  prototypeOf({ table, path }: Row): object {
    return Object.getPrototypeOf(valuesAt((table.value as unknown[]).slice(0, 1), path)[0]) as object;
  }

  /** Whether the records get this member from their prototype. */
  inherits(row: Row, key: string): boolean {
    if (!findProperty(this.prototypeOf(row), key)) return false;
    return !row.table.observe(`owns ${JSON.stringify([row.path, key])}`, readOwnership(row.path, key));
  }

  column(table: Place, path: readonly string[]): Column {
    const key = `${table.key} ${JSON.stringify(path)}`;
    if (!this.columns.has(key)) this.columns.set(key, this.makeColumn(table, path));
    return this.columns.get(key)!;
  }

  /** The plans, once it is known which buffers are written. */
  seal(mayWrite: (buffer: Value) => boolean): CopyPlan[] {
    const { boundary } = this;
    const isWritten = ({ data, starts }: (typeof this.buffers)[number]): boolean =>
      mayWrite(data) || (starts !== undefined && boundary.lessons.has(ROWS_MOVE) && mayWrite(starts));
    const written = this.buffers.filter(isWritten);
    for (const table of this.sizeLists) {
      if (written.some((other) => boundary.isSameObject(table, other.table))) boundary.lessons.note(SIZES_CHANGE);
    }
    boundary.lessons.require(...written.flatMap(({ narrowing }) => narrowing ?? []));
    return this.plans.map((plan, at) => ({ ...plan, written: isWritten(this.buffers[at]) }));
  }

  /** A captured table of small whole numbers stays whole, unless the kernel turns out to write it. */
  private narrowing(table: Place, path: readonly string[]): string {
    return `written ${table.key} ${JSON.stringify(path)}`;
  }

  private layoutAt(table: Place, path: readonly string[]): Layout {
    const narrows = table.reach !== 'argument' && !this.boundary.lessons.has(this.narrowing(table, path));
    return JSON.parse(table.observe(`layout ${JSON.stringify(path)}`, readLayout(path, narrows)) as string) as Layout;
  }

  private partOfLastCopy(part: 'starts' | 'lengths' | 'presence', element: ElementType): Value {
    const copy = this.plans.length - 1;
    return this.boundary.parameter(bufferType('global', element), `${this.plans[copy].name}.${part}`, {
      from: 'copy',
      copy,
      part,
    });
  }

  private copy(table: Place, plan: Omit<CopyPlan, 'slot' | 'name' | 'written'>, small = false): Value {
    const { path, element } = plan;
    const name = nameOf(table, path);
    const copy = this.plans.push({ ...plan, slot: table.guard(), name }) - 1;
    const data = this.boundary.parameter(bufferType('global', element), name, { from: 'copy', copy, part: 'data' });
    this.buffers.push({ table, data, narrowing: small ? this.narrowing(table, path) : undefined });
    this.places.add(table);
    return data;
  }

  private makeColumn(table: Place, path: readonly string[]): Column {
    const layout = this.layoutAt(table, path);
    const write = (): never =>
      refuse(
        'OUTSIDE_ASSIGNMENT',
        `A kernel can assign only to the numbers and booleans that ${nameOf(table, [])} already holds`,
        path.length > 0 && (layout.form === 'undefined' || layout.form === 'sparse')
          ? `Give every element a number as its ${path.join('.')} before the call.`
          : 'Assign to the elements or fields one by one.',
      );
    switch (layout.form) {
      case 'undefined':
        return { read: () => undefined, write };
      case 'sparse':
        return { read: this.sparseReader(table, path), write };
      case 'labels':
        return { read: this.labelReader(table, path, layout.labels), write };
      case 'record':
        return { read: (index) => ({ kind: 'row', table, path, parts: [index] }), write };
      case 'rows':
        return this.rowColumn(table, path, layout, write);
      case 'mixed':
        if ((table.value as unknown[]).length <= LIMITS.shortArrayLength) {
          this.boundary.lessons.require(`list ${table.key}`);
        }
        return unsupported(
          `${nameOf(table, path)} is not the same kind of value in every element`,
          'Give every element a number, a boolean or an array of numbers there.',
        );
      default:
        return this.scalarColumn(table, path, layout.form, layout.form === 'number' && layout.small);
    }
  }

  private scalarColumn(
    table: Place,
    path: readonly string[],
    form: keyof typeof SCALAR_ELEMENTS,
    small: boolean,
  ): Column {
    const { ir } = this.boundary;
    const data = this.copy(table, { path, form: 'column', element: small ? 'i32' : SCALAR_ELEMENTS[form] }, small);
    return {
      read(index) {
        const element = ir.load(data, ir.value(index));
        return form === 'boolean' ? ir.apply('ne', element, 0) : element;
      },
      write(index, term) {
        if (form === 'bigint') unsupported('A kernel cannot write bigints to a plain array', 'Use a BigInt64Array.');
        if (!hasType(term, form === 'boolean' ? 'bool' : 'number')) {
          refuse('TYPE_MISMATCH', `${nameOf(table, path)} holds ${form}s, and a kernel can store nothing else in it`);
        }
        ir.store(data, ir.value(index), ir.value(ir.cast(term as Operand, 'number')));
      },
    };
  }

  private sparseReader(table: Place, path: readonly string[]): Column['read'] {
    const { ir } = this.boundary;
    const data = this.copy(table, { path, form: 'column', element: 'f64', isSparse: true });
    const presence = this.partOfLastCopy('presence', 'u8');
    return (index) => {
      const isPresent = ir.apply('ne', ir.load(presence, ir.value(index)), 0);
      return choiceOf([
        { when: isPresent, term: ir.load(data, ir.value(index)) },
        { when: ir.not(isPresent), term: undefined },
      ]);
    };
  }

  private labelReader(table: Place, path: readonly string[], labels: readonly string[]): Column['read'] {
    const { ir } = this.boundary;
    const data = this.copy(table, { path, form: 'column', element: 'u8', labels });
    return (index) => {
      const code = ir.load(data, ir.value(index));
      return choiceOf(labels.map((term, at) => ({ when: ir.apply('eq', code, at), term })));
    };
  }

  private rowColumn(
    table: Place,
    path: readonly string[],
    layout: Layout & { form: 'rows' },
    refuseWrite: () => never,
  ): Column {
    const { boundary } = this;
    const { ir } = boundary;
    const element = layout.typed ?? (layout.booleans ? 'u8' : layout.small ? 'i32' : 'f64');
    if (layout.typed) boundary.noteElement(table, element);
    const name = nameOf(table, path);
    const buffer = this.copy(table, { path, form: 'rows', element }, layout.small);
    const { prototype } = (layout.typed ? ELEMENTS[element].array : Array) as { prototype: object };
    const row = (offset: Operand, length: Operand): View => ({
      kind: 'view',
      prototype,
      buffer,
      offset,
      length,
      holdsBooleans: layout.booleans,
      name: `a row of ${name}`,
    });
    // One of its own rows may take another's place, as in a pivot.
    const toMoved = (term: Term): View => {
      if (path.length > 0 || !is(term, 'view') || term.buffer !== buffer || term.identity !== undefined) refuseWrite();
      boundary.lessons.require(ROWS_MOVE);
      return term as View;
    };
    if (layout.regular && !boundary.lessons.has(ROWS_MOVE)) {
      // Affine indices let loops over the rows be proved independent.
      const width = boundary.scalar(table.child(`width ${JSON.stringify(path)}`, readRowLength(path), `${name}.width`));
      return { read: (index) => row(ir.apply('mul', index, width), width), write: (_, term) => void toMoved(term) };
    }
    const [starts, lengths] = (['starts', 'lengths'] as const).map((part) => this.partOfLastCopy(part, 'i32'));
    this.buffers.at(-1)!.starts = starts;
    return {
      read: (index) => row(ir.load(starts, ir.value(index)), ir.load(lengths, ir.value(index))),
      write(index, term) {
        const { offset, length } = toMoved(term);
        ir.store(starts, ir.value(index), ir.value(offset));
        ir.store(lengths, ir.value(index), ir.value(length));
      },
    };
  }
}
