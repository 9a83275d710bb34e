/**
 * Value numbering over scopes: an op that repeats a visible one takes its results. No op moves.
 *
 * A load repeats another only if nothing may have written its buffer since. Writes are dated in program order, and a
 * loop's are also dated at its start. A store's value is never forwarded, since storing converts it.
 */
import { Builder } from '../builder.js';
import type { Attributes, Func, Op, OpKind, Region, Value } from '../nodes.js';
import { isLaneKind, isLoop, PURE_OPS, type PureKind, type PureOpInfo } from '../ops.js';
import { Rewriter } from '../rewriter.js';
import type { Type } from '../types.js';
import { forEachOp } from '../walk.js';
import { aliasingIn, type MayAlias } from './aliasing.js';

const WRITES_FIRST_ARGUMENT: ReadonlySet<OpKind> = new Set(['store', 'storeLanes', 'storeMatrix', 'atomic']);
const WRITES_ANYTHING: ReadonlySet<OpKind> = new Set(['barrier', 'call', 'awaitCopies', 'assembly']);
const REPEATABLE: ReadonlySet<OpKind> = new Set(['length', 'checkIndex', 'reinterpret', 'address']);

/** The writes so far. Time advances with each. */
class WriteHistory {
  now = 0;
  private lastToAll = 0;
  private readonly lastTo = new Map<Value, number>();

  constructor(private readonly mayAlias: (a: Value, b: Value) => boolean) {}

  record(op: Op): void {
    if (WRITES_FIRST_ARGUMENT.has(op.kind)) this.lastTo.set(op.args[0], ++this.now);
    // What a `parallel` op's iterations see of memory, and what the host sees after it, are loads of their own.
    else if (WRITES_ANYTHING.has(op.kind) || op.kind === 'parallel') this.lastToAll = ++this.now;
  }

  mayHaveChanged(buffer: Value, since: number): boolean {
    if (this.lastToAll > since) return true;
    for (const [written, time] of this.lastTo) if (time > since && this.mayAlias(written, buffer)) return true;
    return false;
  }
}

interface Entry {
  readonly results: readonly Value[];
  readonly time: number;
}

/** Numbering in the builder also catches the ops that folding makes. */
class NumberingBuilder extends Builder {
  private readonly numbers = new Map<Value, number>();
  private readonly table = new Map<string, Entry | undefined>();
  /** What each entry replaced, to restore when its region closes. */
  private readonly shadowed: [key: string, entry: Entry | undefined][] = [];

  constructor(private readonly writes: WriteHistory) {
    super();
  }

  override region(params: readonly Value[], fill: () => void): ReturnType<Builder['region']> {
    const mark = this.shadowed.length;
    const region = super.region(params, fill);
    while (this.shadowed.length > mark) this.table.set(...this.shadowed.pop()!);
    return region;
  }

  override emit(
    attributes: Attributes,
    args: readonly Value[] = [],
    types: readonly Type[] = [],
    regions: readonly Region[] = [],
  ): readonly Value[] {
    const key = this.keyOf(attributes, args, types);
    if (key === undefined) return super.emit(attributes, args, types, regions);
    const found = this.table.get(key);
    if (found) return found.results;
    const results = this.remember(key, super.emit(attributes, args, types));
    // An index that has been checked passes the same check again.
    if (attributes.kind === 'checkIndex') this.remember(this.keyOf(attributes, [results[0], args[1]], types)!, results);
    return results;
  }

  /** The history is of the old function's buffers, so `op` is the old load. */
  numberLoad(op: Op, args: readonly Value[]): readonly Value[] {
    const types = op.results.map(({ type }) => type);
    const key = `${op.kind} ${types.join()} ${this.numbersOf(args).join()}`;
    const found = this.table.get(key);
    if (found && !this.writes.mayHaveChanged(op.args[0], found.time)) return found.results;
    return this.remember(key, super.emit(op, args, types));
  }

  private remember(key: string, results: readonly Value[]): readonly Value[] {
    this.shadowed.push([key, this.table.get(key)]);
    this.table.set(key, { results, time: this.writes.now });
    return results;
  }

  private numbersOf(values: readonly Value[]): number[] {
    return values.map((value) => {
      let number = this.numbers.get(value);
      if (number === undefined) this.numbers.set(value, (number = this.numbers.size));
      return number;
    });
  }

  private keyOf(attributes: Attributes, args: readonly Value[], [type]: readonly Type[]): string | undefined {
    const { kind } = attributes;
    if (kind === 'const') return `${type} ${Object.is(attributes.value, -0) ? '-0' : attributes.value}`;
    if (kind === 'threadId') return `${attributes.query} ${attributes.axis} ${type} ${this.numbersOf(args).join()}`;
    if (kind === 'subgroup' && attributes.operator === 'uniform') return `uniform ${this.numbersOf(args).join()}`;
    if (kind === 'permute') return `${attributes.picks.join()} ${this.numbersOf(args).join()}`;
    const pure: PureOpInfo | undefined = PURE_OPS[kind as PureKind];
    if (!pure && !REPEATABLE.has(kind) && !isLaneKind(kind)) return undefined;
    const operands = this.numbersOf(args);
    if (pure?.commutative && operands[0] > operands[1]) operands.reverse();
    return `${kind} ${type} ${operands.join()}`;
  }
}

/** Removes repeated pure ops, index checks and loads. Without `mayAlias`, any two parameters may share memory. */
export function numberValues(func: Func, mayAlias?: MayAlias): Func {
  const writes = new WriteHistory(aliasingIn(func, mayAlias));
  const build = new NumberingBuilder(writes);
  return new Rewriter(build, (op, rewriter) => {
    if (op.kind === 'load' || op.kind === 'loadLanes') return build.numberLoad(op, rewriter.args(op));
    if (isLoop(op)) forEachOp([op], (nested) => writes.record(nested));
    else writes.record(op);
    return undefined;
  }).func(func);
}
