/**
 * Joins the states of several paths into one. Wherever they hold different scalars, or one that was defined since the
 * mark and so is not visible after the join, the joined state gets a slot: a new IR value that each path must supply.
 *
 * Objects made since the mark are joined field by field into a new one. It may be, at run time, the same object as
 * another that is still in use, so such pairs are recorded as aliases: a write to one makes the other's field stale.
 */
import type { Operand, Value } from '@squall/ir';
import { choiceOf, optionsOf, viewFamily, type Facts } from './choices.js';
import type { Emitter } from './emitter.js';
import type { Heap, Mark } from './heap.js';
import { idOf, is, isCompound, isScalar, isValue, MISSING, newestOf, PARENT, STALE, typeOfOperand } from './terms.js';
import type { Cell, Closure, Compound, Key, Struct, Term, View } from './terms.js';

/** The state at the end of one path. Cells that are not in `changes` hold what they held at the mark. */
export interface Path {
  readonly changes: ReadonlyMap<Cell, Term>;
  readonly facts?: Facts;
  readonly result?: Term;
}

export interface Slot {
  readonly value: Value;
  /** By path. There is none for a path on which the slot is never used. */
  readonly operands: readonly (Operand | undefined)[];
}

/** What one variable or field holds on each of the paths where that matters. */
type Column<T = Term> = readonly { readonly path: number; readonly term: T }[];

const isUniform = (column: Column): boolean => column.every(({ term }) => Object.is(term, column[0].term));

const mapColumn = <From, To>(column: Column<From>, part: (term: From, path: number) => To): Column<To> =>
  column.map(({ path, term }) => ({ path, term: part(term, path) }));

const symbolIds = new Map<symbol, number>();

function primitiveFamily(term: string | symbol | null | undefined): string {
  if (typeof term !== 'symbol') return typeof term === 'string' ? `"${term}` : String(term);
  if (!symbolIds.has(term)) symbolIds.set(term, symbolIds.size);
  return `symbol ${symbolIds.get(term)}`;
}

function changedCells(paths: readonly Path[]): Set<Cell> {
  const cells = new Set<Cell>();
  for (const { changes } of paths) for (const cell of changes.keys()) cells.add(cell);
  return cells;
}

function link(a: Struct, b: Struct): void {
  (a.aliases ??= new Set()).add(b);
  (b.aliases ??= new Set()).add(a);
}

export class Merge {
  readonly slots: Slot[] = [];
  readonly changes = new Map<Cell, Term>();
  readonly result: Term;
  /** Describes the joined state but for the slots' contents. A loop has settled when two in a row are equal. */
  readonly outline: string[] = [];
  private readonly structs = new Map<string, { struct: Struct; column: Column<Struct> }>();

  /** The heap must have been undone to the mark. With `carried`, this is a loop's head and every scalar gets a slot. */
  constructor(
    private readonly ir: Emitter,
    private readonly heap: Heap,
    private readonly mark: Mark,
    private readonly paths: readonly Path[],
    private readonly carried?: ReadonlySet<Cell>,
  ) {
    const cells = carried ?? changedCells(paths);
    for (const cell of cells) {
      if (cell.born > mark.time) continue;
      const column = paths.map((_, path) => ({ path, term: this.read(cell, path) }));
      const joined = this.join(column, cell.name);
      if (Object.is(joined, cell.value)) continue;
      this.changes.set(cell, joined);
      if (carried) this.outline.push(`cell ${idOf(cell)}`);
    }
    this.result = this.join(paths.map(({ result }, path) => ({ path, term: result })));
    this.recordAliases();
  }

  /** What one path passes for the slots. */
  argumentsOf(path: number): Value[] {
    return this.slots.map(({ value, operands }) => {
      const operand = operands[path];
      return operand === undefined ? this.ir.filler(value.type) : this.ir.value(operand);
    });
  }

  /** For a join after which the paths' own young objects are still in use. */
  aliasOriginals(): void {
    for (const { struct, column } of this.structs.values()) {
      const originals = column.flatMap(({ term }) => [term, ...(term.aliases ?? [])]);
      for (const original of originals) if (original !== struct) link(struct, original);
    }
  }

  private read(cell: Cell | undefined, path: number): Term {
    if (!cell) return MISSING;
    const { changes } = this.paths[path];
    return changes.has(cell) ? changes.get(cell) : cell.value;
  }

  private isOld(term: Struct | Operand): boolean {
    if (typeof term !== 'object') return true;
    return (isValue(term) ? this.ir.bornAt(term) : term.born) <= this.mark.time;
  }

  private join(column: Column, name?: string): Term {
    if (
      column.every(({ term }) => isScalar(term) && typeOfOperand(term) === typeOfOperand(column[0].term as Operand))
    ) {
      return this.joinOperands(column as Column<Operand>, name, this.carried !== undefined);
    }
    if (typeof column[0].term !== 'object' && isUniform(column) && column[0].term !== STALE) return column[0].term;
    if (column.some(({ term }) => term === STALE)) {
      this.outline.push('stale');
      return STALE;
    }
    const families = this.sortIntoFamilies(column);
    if (families.size === 1) return this.joinFamily([...families.values()][0], name);
    this.outline.push(...families.keys());
    return choiceOf(
      [...families.values()].map((members) => {
        const conditions = new Map(members.map(({ path, when }) => [path, when]));
        const when = this.joinOperands(mapColumn(column, (_, path) => conditions.get(path) ?? false));
        return { when, term: this.joinFamily(members, name) };
      }),
    );
  }

  /** Groups the terms that one term can stand for, with at most one from each path. */
  private sortIntoFamilies(column: Column): Map<string, { path: number; when: Operand; term: Term }[]> {
    const candidates = column.flatMap(({ path, term }) =>
      optionsOf(term, this.paths[path].facts).map(({ when, term: option }) => ({ path, when, term: option })),
    );
    const structs = candidates.filter(({ term }) => is(term, 'struct'));
    // A choice among older objects is exact, but would grow without end if new ones kept joining it.
    const byFields =
      structs.some(({ term }) => !this.isOld(term as Struct)) &&
      new Set(structs.map(({ path }) => path)).size === structs.length;
    const families = new Map<string, typeof candidates>();
    for (const candidate of candidates) {
      const { term, path } = candidate;
      const keepsIdentity = is(term, 'struct') && !byFields && this.isOld(term);
      let family = keepsIdentity ? `object ${idOf(term)}` : this.familyOf(term, path);
      while (families.get(family)?.at(-1)?.path === path) family += '+';
      if (!families.has(family)) families.set(family, []);
      families.get(family)!.push(candidate);
    }
    return families;
  }

  private familyOf(term: Term, path: number): string {
    if (isScalar(term)) return typeOfOperand(term);
    if (!isCompound(term)) return primitiveFamily(term);
    switch (term.kind) {
      case 'view':
        return viewFamily(term);
      case 'grid':
        return `rows of ${viewFamily(term.parts[0])}`;
      case 'struct': {
        const trait = this.read(term.fields.get(term.role === 'tuple' ? 'length' : PARENT), path);
        return `${term.role} ${is(trait, 'host') ? idOf(trait) : typeof trait === 'number' ? trait : ''}`;
      }
      case 'closure': {
        let { scope } = term;
        while (scope && !this.isOld(scope)) scope = scope.fields.get(PARENT)?.value as Struct | undefined;
        return `closure ${idOf(term.node)} ${idOf(term.unit.place)} ${scope && idOf(scope)}`;
      }
      case 'text':
        return JSON.stringify([term.strings, term.parts.map(typeOfOperand), term.isIndex]);
      case 'row':
        return JSON.stringify([idOf(term.table), term.path]);
      case 'range':
      case 'bound':
      case 'accessor':
        return `${term.kind} ${term.parts.length}`;
      default:
        return `host ${idOf(term)}`;
    }
  }

  private joinFamily(column: Column, name?: string): Term {
    const first = column[0].term;
    if (isScalar(first)) return this.joinOperands(column as Column<Operand>, name, this.carried !== undefined);
    if (!isCompound(first) || first.kind === 'host' || first.kind === 'choice') return first;
    if (first.kind === 'struct') return this.joinStructs(column as Column<Struct>);
    if (first.kind === 'view') return this.joinViews(column as Column<View>, name);
    if (first.kind === 'closure') {
      const scope = first.scope && this.joinStructs(mapColumn(column as Column<Closure>, (each) => each.scope!));
      return scope === first.scope ? first : { ...first, scope };
    }
    const parts = first.parts.map((_, at) =>
      this.join(mapColumn(column as Column<typeof first>, (each) => each.parts[at])),
    );
    if (first.kind !== 'range') return { ...first, parts } as Compound;
    const state = this.joinStructs(mapColumn(column as Column<typeof first>, (each) => each.state));
    return { kind: 'range', parts: parts as [Operand, Operand, Operand], state };
  }

  private joinOperands(column: Column<Operand>, name?: string, always = false): Operand {
    const first = column[0].term;
    if (!always && isUniform(column) && this.isOld(first)) return first;
    const operands: Operand[] = [];
    for (const { path, term } of column) operands[path] = term;
    const value = this.ir.declare(typeOfOperand(first), name);
    this.slots.push({ value, operands });
    this.outline.push(value.type);
    return value;
  }

  private joinViews(column: Column<View>, name?: string): View {
    const first = column[0].term;
    const part = (read: (view: View) => Operand, label?: string): Operand =>
      this.joinOperands(mapColumn(column, read), label);
    // An array that an earlier iteration made would be mistaken for this iteration's.
    const newest = newestOf(column.map(({ term }) => term));
    const isRemade = this.carried !== undefined && newest > this.mark.time;
    const isIdentifiable = !isRemade && column.every(({ term }) => term.identity !== undefined);
    const before = this.slots.length;
    const joined: View = {
      ...first,
      buffer: part((view) => view.buffer, name) as Value,
      offset: part((view) => view.offset, name && `${name}Offset`),
      length: part((view) => view.length, name && `${name}Length`),
      identity: isIdentifiable ? part((view) => view.identity!) : undefined,
      newest,
      presence: first.presence && (part((view) => view.presence!) as Value),
      name: name ?? first.name,
    };
    if (this.slots.length === before && isUniform(column)) return first;
    this.outline.push(`view ${isIdentifiable} ${joined.holey}`);
    return joined;
  }

  private joinStructs(column: Column<Struct>): Struct {
    const first = column[0].term;
    if (isUniform(column) && this.isOld(first)) return first;
    const signature = column.map(({ path, term }) => `${path}:${idOf(term)}`).join();
    const known = this.structs.get(signature);
    if (known) return known.struct;
    const struct = this.heap.struct(first.role);
    struct.name = first.name;
    this.structs.set(signature, { struct, column });
    for (const key of new Set<Key>(column.flatMap(({ term }) => [...term.fields.keys()]))) {
      this.ir.spend();
      const contents = mapColumn(column, (term, path) => this.read(term.fields.get(key), path));
      if (contents.every(({ term }) => term === MISSING)) continue;
      this.outline.push(`field ${String(key)}`);
      const isFixed = first.role === 'tuple' && key === 'length' && typeof contents[0].term === 'number';
      const joined = isFixed ? contents[0].term : this.join(contents, typeof key === 'string' ? key : undefined);
      this.heap.initialise(struct, key, joined, first.fields.get(key)?.constant);
    }
    return struct;
  }

  private recordAliases(): void {
    if (this.structs.size === 0) return;
    // For each path, the joined structs that each of its own went into.
    const heirs = this.paths.map(() => new Map<Struct, Struct[]>());
    for (const { struct, column } of this.structs.values()) {
      for (const { path, term } of column) {
        for (const same of [term, ...(term.aliases ?? [])]) {
          if (this.isOld(same)) link(struct, same);
          for (const heir of heirs[path].get(same) ?? []) link(struct, heir);
        }
        heirs[path].set(term, [...(heirs[path].get(term) ?? []), struct]);
      }
    }
    for (const { struct } of this.structs.values()) this.outline.push(`aliases ${struct.aliases?.size}`);
  }
}
