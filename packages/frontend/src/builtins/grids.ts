/**
 * An array of arrays that a kernel makes is one buffer. Its rows are translated as arrays of their own, and their accesses
 * are then moved to their places in that buffer, so that nothing is allocated or copied for each.
 */
import { createOp, isPure, type Op, type Operand, type Value } from '@squall/ir';
import type { Env } from '../evaluate/env.js';
import { refuseRows } from '../evaluate/plain-arrays.js';
import { elementsOf } from '../evaluate/sequences.js';
import type { Emitter } from '../model/emitter.js';
import type { Mark } from '../model/heap.js';
import { is, isCompound, isValue, lift, type Grid, type Term, type View } from '../model/terms.js';
import { newPlainArray } from './allocation.js';

/** Works a value out again at the present place, from values that are older than the mark. */
function recompute(ir: Emitter, operand: Operand, mark: Mark): Operand {
  if (!isValue(operand) || ir.bornAt(operand) <= mark.time) return operand;
  const { op } = operand;
  if (!op || !isPure(op)) refuseRows();
  const args = op.args.map((arg) => ir.value(recompute(ir, arg, mark)));
  return lift(ir.pure(op.kind, args, operand.type));
}

/** The ops, with `base` added to each index into the keys of `homes`. Their results stay the same values. */
function relocate(ops: readonly Op[], homes: ReadonlyMap<Value, Value>, base: Value): Op[] {
  const replace = (op: Op, changes: Partial<Pick<Op, 'args' | 'regions'>>): Op => {
    const changed = { ...op, ...changes };
    for (const result of op.results) result.op = changed;
    return changed;
  };
  return ops.flatMap((op) => {
    if (homes.has(op.results[0])) return [];
    const [buffer, index, ...rest] = op.args;
    if (homes.has(buffer) && (op.kind === 'load' || op.kind === 'store' || op.kind === 'atomic')) {
      const sum = createOp({ kind: 'add' }, [base, index], ['number'], [], op.origin);
      return [sum, replace(op, { args: [homes.get(buffer)!, sum.results[0], ...rest] })];
    }
    if (op.args.some((arg) => homes.has(arg))) refuseRows();
    const regions = op.regions.map(({ params, ops: inner }) => ({ params, ops: relocate(inner, homes, base) }));
    return [regions.length === 0 ? op : replace(op, { regions })];
  });
}

/** Makes the elements of one array, of which it is not known at first whether they are rows. */
export class GridBuilder {
  private readonly start: Mark;
  private latest?: { readonly row: View; readonly homes: ReadonlyMap<Value, Value> };

  constructor(private readonly env: Env) {
    this.start = env.heap.mark();
  }

  /** Evaluates one element. A row is put in its place, and anything else goes to `otherwise`. */
  add(index: Operand, produce: () => Term, otherwise: (element: Term) => void): void {
    const { ir, flow, heap } = this.env;
    const mark = heap.mark();
    const homes = new Map<Value, Value>();
    let width: Operand | undefined;
    const { ops } = flow.region([], () => {
      const element = produce();
      const isTuple = is(element, 'struct') && element.role === 'tuple';
      if (!isTuple && !is(element, 'view')) return otherwise(element);
      const isShared = [...heap.changesSince(mark).values()].some(isCompound);
      if (isShared || (isTuple && element.born <= mark.time)) refuseRows();
      const row = is(element, 'view') ? element : newPlainArray(this.env, elementsOf(this.env, element));
      const { op } = row.buffer;
      const isNew = op?.kind === 'alloc' && ir.bornAt(row.buffer) > mark.time;
      if (!isNew || row.offset !== 0 || lift(op.args[0]) !== row.length) refuseRows();
      for (const buffer of [row.buffer, row.presence ?? []].flat()) homes.set(buffer, ir.declare(buffer.type));
      width = row.length;
      this.latest = { row, homes };
    });
    if (width === undefined) return ir.splice(ops);
    const base = ir.value(ir.apply('mul', index, recompute(ir, width, this.start)));
    ir.splice(relocate(ops, homes, base));
  }

  /** Allocates the rows, if there are any. The ops that make them are to follow. */
  allocate(length: Operand): Grid | undefined {
    if (!this.latest) return undefined;
    const { ir } = this.env;
    const { row, homes } = this.latest;
    const width = recompute(ir, row.length, this.start);
    const size = ir.value(ir.apply('mul', length, ir.apply('max', width, 0)));
    for (const home of homes.values()) ir.define({ kind: 'alloc' }, [size], [home], []);
    const [buffer, presence] = [row.buffer, row.presence].map((part) => part && homes.get(part));
    const first: View = { ...row, buffer: buffer!, presence, length: width, identity: undefined, name: undefined };
    return { kind: 'grid', parts: [first, length] };
  }
}
