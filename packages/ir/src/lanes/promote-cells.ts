/** Keeps an element in a variable while an inner loop accumulates into it, as `c[i * n + j] += …` does. */
import type { Analysis } from '../analysis/analyze.js';
import type { Func, Op, Value } from '../nodes.js';
import { isSpeculatable } from '../ops.js';
import { describeAccess, isAccess, mayShare, type AllocationOf } from '../parallel/accesses.js';
import { CellArithmetic } from '../parallel/accumulators.js';
import { findCellUpdates, type CellUpdate } from '../parallel/cell-updates.js';
import { countingOf, type ForOp } from '../parallel/counting.js';
import { rewriteFunc, type Rewriter } from '../rewriter.js';
import { allOps, carriedOf, escapingJumps, terminatorOf } from '../walk.js';

interface Promotion {
  readonly update: CellUpdate;
  /** The loop's ops that make the index, in order. */
  readonly indexing: readonly Op[];
}

/** Absent if the index may change from one iteration to the next, other than with `given`. */
export function indexingOf({ flow }: Analysis, loop: ForOp, index: Value, given?: Value): Op[] | undefined {
  const needed = new Set([index]);
  for (const value of needed) {
    if (value === given || !flow.defines(loop, value)) continue;
    if (!value.op || !(isSpeculatable(value.op) || value.op.kind === 'checkIndex')) return undefined;
    for (const arg of value.op.args) needed.add(arg);
  }
  return loop.regions[0].ops.filter(({ results }) => needed.has(results[0]));
}

function promotionsIn(analysis: Analysis, loop: ForOp, allocationOf: AllocationOf): Promotion[] {
  const { flow, ranges } = analysis;
  const { ops } = loop.regions[0];
  const last = terminatorOf(loop.regions[0]);
  if (last.kind !== 'continue' || last.target !== loop.label || escapingJumps(ops).length > 1) return [];
  const accesses = allOps(ops)
    .filter(isAccess)
    .map((op) => describeAccess(analysis, op));
  const candidates = [...new Set(findCellUpdates(analysis, ops.filter(isAccess), allocationOf, false).values())];
  const found = candidates.flatMap((update) => {
    const { load, write, anchor, ordered } = update;
    if (!load || ordered || anchor !== write || flow.defines(loop, write.args[0])) return [];
    const own = describeAccess(analysis, write);
    const isAlone = accesses.every((other) => [load, write].includes(other.op) || !mayShare(own, other, allocationOf));
    const indexing = isAlone ? indexingOf(analysis, loop, write.args[1]) : undefined;
    return indexing ? [{ update, indexing }] : [];
  });
  // The element may not exist unless the loop runs.
  const trips = found.length > 0 ? countingOf(ranges, loop)?.trips : undefined;
  return trips && ranges.bounds.assumeAll([[1, trips]], true) ? found : [];
}

function promote(loop: ForOp, promotions: readonly Promotion[], outer: Rewriter): readonly Value[] {
  const { build } = outer;
  const arithmetic = promotions.map(({ update }) => new CellArithmetic(build, update));
  const cells = promotions.map(({ update, indexing }) => {
    const early = outer.fork();
    early.ops(indexing);
    const [buffer, index] = early.args(update.write);
    return { buffer, index };
  });
  const [start, end, step, ...initial] = outer.args(loop);
  const identities = arithmetic.map((each) => each.identity(false));
  const { params, ops } = loop.regions[0];
  const range = { start, end, step, test: loop.test, name: params[0].name };
  const results = build.for(range, [...initial, ...identities], (counter, carried) => {
    const totals = carried.slice(initial.length);
    const inner = outer.fork((op, self) => {
      const slot = promotions.findIndex(({ update }) => update.write === op);
      if (slot < 0) return undefined;
      for (const operand of arithmetic[slot].operands((old) => self.value(old)))
        totals[slot] = arithmetic[slot].combine(totals[slot], operand);
      return [];
    });
    inner.bind([params[0], ...carriedOf(loop).params], [counter, ...carried]);
    inner.ops(ops.slice(0, -1));
    return [...inner.args(ops.at(-1)!), ...totals];
  });
  cells.forEach(({ buffer, index }, slot) =>
    build.store(buffer, index, arithmetic[slot].combine(build.load(buffer, index), results[initial.length + slot])),
  );
  return results.slice(0, initial.length);
}

/** Moves each such update out of one loop inside `scope`, or gives nothing if there is none. */
export function promoteCells(analysis: Analysis, scope: Op, allocationOf: AllocationOf): Func | undefined {
  const loops = allOps(scope.regions[0].ops).filter((op): op is ForOp => op.kind === 'for' && !op.marked);
  const promotions = new Map<Op, Promotion[]>();
  for (const loop of loops.reverse()) {
    const found = allOps([loop]).some((op) => promotions.has(op)) ? [] : promotionsIn(analysis, loop, allocationOf);
    if (found.length > 0) promotions.set(loop, found);
  }
  if (promotions.size === 0) return undefined;
  return rewriteFunc(analysis.flow.func, (op, rewriter) =>
    op.kind === 'for' && promotions.has(op) ? promote(op, promotions.get(op)!, rewriter) : undefined,
  );
}
