/**
 * Lets a loop's totals go to the loops that use them without the host waiting for them. Each is stored in a *cell*, an array of
 * one element, and a later launch loads it and does the arithmetic that the host would have done in between.
 */
import type { Arithmetic } from '../analysis/analyze.js';
import { Flow } from '../analysis/flow.js';
import { createOp, newValue } from '../builder.js';
import type { Func, Op, Value } from '../nodes.js';
import { isLoop, isPure, isSpeculatable } from '../ops.js';
import { bufferType } from '../types.js';
import { escapingJumps, freeValues } from '../walk.js';

export interface Cell {
  readonly total: Value;
  readonly address: readonly [array: Value, zero: Value];
  /** Its result is `total` itself. */
  readonly load: Op;
  /** Of the total, or of a value that stands for it. */
  store(value: Value): Op;
}

export class Totals {
  private readonly flow: Flow;
  private readonly cells = new Map<Value, Cell>();

  /** Only `floatData` can wait: whole numbers set counts and indices, which a launch is specialised on. */
  constructor(
    func: Func,
    private readonly floatData: ReadonlySet<Value>,
    private readonly element: Arithmetic['fractions'],
  ) {
    this.flow = new Flow(func);
  }

  /** Whether a later launch can run this op in the host's place. */
  canWait(op: Op): boolean {
    return isPure(op) && isSpeculatable(op) && op.results.every((result) => this.isDeferrable(result));
  }

  /** For loops that are one launch: a cell for each total that is used, if the first to need any of them is another loop. */
  cellsFor(loops: readonly Op[]): Cell[] {
    const { flow } = this;
    const totals = loops.flatMap(({ results }) => results).filter((total) => flow.uses(total).length > 0);
    const isNumber = (total: Value): boolean => total.type === 'number' && this.isDeferrable(total);
    if (totals.length === 0 || !totals.every(isNumber) || escapingJumps(loops).length > 0) return [];
    const { ops } = flow.regionOf(loops[0]);
    const waiting = new Set(totals);
    const needs = (values: readonly Value[]): boolean => values.some((value) => waiting.has(value));
    for (const op of ops.slice(ops.indexOf(loops.at(-1)!) + 1)) {
      if (!needs(freeValues([op]))) continue;
      if (!this.canWait(op)) return isLoop(op) && !needs(op.args) ? totals.map((total) => this.cellOf(total)) : [];
      waiting.add(op.results[0]);
    }
    return [];
  }

  private isDeferrable(value: Value): boolean {
    const isLimit = (use: Op): boolean => use.kind === 'for' && use.args.slice(0, 3).includes(value);
    return (value.type === 'bool' || this.floatData.has(value)) && !this.flow.uses(value).some(isLimit);
  }

  private cellOf(total: Value): Cell {
    if (this.cells.has(total)) return this.cells.get(total)!;
    const { origin } = total.op!;
    const array = newValue(bufferType('global', this.element), `${total.name ?? 'total'}Cell`);
    const [index] = createOp({ kind: 'const', value: 0 }, [], ['number']).results;
    const load = { ...createOp({ kind: 'load' }, [array, index], [], [], origin), results: [total] };
    const store = (value: Value): Op => createOp({ kind: 'store' }, [array, index, value], [], [], origin);
    this.cells.set(total, { total, address: [array, index], load, store });
    return this.cells.get(total)!;
  }
}
