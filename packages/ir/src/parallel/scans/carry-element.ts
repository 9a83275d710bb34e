/** Makes a variable of the element that each iteration leaves for the next, as in `sums[i] = sums[i - 1] + x[i]`. */
import type { Analysis } from '../../analysis/analyze.js';
import { asStored, UNFORWARDED } from '../../fusion/forward-stores.js';
import { indexingOf } from '../../lanes/promote-cells.js';
import type { Func, Op, Value } from '../../nodes.js';
import { rewriteFunc, type Rewriter } from '../../rewriter.js';
import { elementOf } from '../../types.js';
import { allOps, carriedOf, escapingJumps, terminatorOf } from '../../walk.js';
import { describeAccess, isAccess, isSameForm, mayShare, type AllocationOf } from '../accesses.js';
import { counterOf, countingOf, type ForOp } from '../counting.js';

/** A shorter loop is as quick in order. */
const SHORTEST = 2 ** 10;

interface Handover {
  readonly load: Op;
  readonly store: Op;
  /** The ops of the body that make the load's index. */
  readonly indexing: readonly Op[];
}

function findHandover(analysis: Analysis, loop: ForOp, allocationOf: AllocationOf): Handover | undefined {
  const { bounds, algebra } = analysis.ranges;
  const { ops } = loop.regions[0];
  const step = analysis.ranges.uniform(loop.args[2]);
  if (!step || escapingJumps(ops).length > 1 || terminatorOf(loop.regions[0]).kind !== 'continue') return undefined;
  const accesses = allOps(ops)
    .filter(isAccess)
    .map((op) => describeAccess(analysis, op));
  for (const write of accesses.filter(({ op }) => op.kind === 'store' && ops.includes(op))) {
    const { op: store, index } = write;
    const rate = index?.terms.size === 1 && index.terms.get(counterOf(loop));
    const isAlone = accesses.every(
      (other) => other === write || !other.writes || !mayShare(write, other, allocationOf),
    );
    if (
      !rate ||
      !isAlone ||
      analysis.flow.defines(loop, store.args[0]) ||
      UNFORWARDED.includes(elementOf(store.args[0].type))
    )
      continue;
    const previous = algebra.shift(index, bounds.neg(bounds.mul(rate, step)));
    const load = accesses.find(
      (read) =>
        read.op.args[0] === store.args[0] &&
        isSameForm(read.index, previous) &&
        ops.slice(0, ops.indexOf(store)).includes(read.op),
    )?.op;
    const indexing = load && indexingOf(analysis, loop, load.args[1], counterOf(loop));
    if (indexing) return { load, store, indexing };
  }
  return undefined;
}

function carry(
  loop: ForOp,
  { load, store, indexing }: Handover,
  outer: Rewriter,
  { premises }: Analysis,
): readonly Value[] {
  const { build } = outer;
  const [start, end, step, ...initial] = outer.args(loop);
  const early = outer.fork();
  early.bind([counterOf(loop)], [start]);
  early.ops([...indexing, load]);
  const { ops } = loop.regions[0];
  const element = elementOf(store.args[0].type);
  // Such a sum may be kept in more digits than its elements have.
  const isLoose = element === premises.arithmetic.fractions && !premises.arithmetic.exact;
  const range = { start, end, step, test: loop.test, name: counterOf(loop).name };
  const results = build.for(range, [...initial, early.value(load.results[0])], (counter, carried) => {
    const body = outer.fork((op) => (op === load ? carried.slice(-1) : undefined));
    body.bind([counterOf(loop), ...carriedOf(loop).params], [counter, ...carried]);
    body.ops(ops.slice(0, -1));
    const stored = body.value(store.args[2]);
    return [...body.args(ops.at(-1)!), isLoose ? stored : asStored(build, stored, element)];
  });
  return results.slice(0, -1);
}

/** Gives nothing if there is no such element. */
export function carryElement(analysis: Analysis, loop: ForOp, allocationOf: AllocationOf): Func | undefined {
  const { ranges, flow } = analysis;
  const handover = loop.marked ? undefined : findHandover(analysis, loop, allocationOf);
  const counting = handover && countingOf(ranges, loop);
  if (!counting || !ranges.bounds.assumeAll([[SHORTEST, counting.trips]], true)) return undefined;
  return rewriteFunc(flow.func, (op, rewriter) =>
    op === loop ? carry(loop, handover, rewriter, analysis) : undefined,
  );
}
