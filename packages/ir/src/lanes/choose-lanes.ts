/** Chooses which loops' iterations go into the lanes of a CPU's vectors: a dimension of the launch, or loops inside it. */
import type { Analysis } from '../analysis/analyze.js';
import type { LoopOp } from '../analysis/flow.js';
import type { Op, OpOf, Value } from '../nodes.js';
import { isLoop } from '../ops.js';
import { isAccess, type AllocationOf } from '../parallel/accesses.js';
import { counterOf, type ForOp } from '../parallel/counting.js';
import type { Reductions } from '../parallel/reductions.js';
import { judgeLoop } from '../parallel/verdicts.js';
import { allOps, constantOf, someOp } from '../walk.js';
import type { Costs } from './costs.js';
import { findContraction } from './find-contraction.js';

/** How the launch's own `parallel` op is to use the vector unit. */
export interface LaneChoice {
  /** The dimension that gets the lanes. Absent if none does. */
  readonly axis?: number;
  /** Whether the count along it is less than a few registers' lanes. */
  readonly isShort?: boolean;
  /** Whether the innermost dimension strides through an array that another walks along, so that both need tiles. */
  readonly transposes?: boolean;
  readonly contracts?: boolean;
}

/** A dimension of a contraction that is any shorter does not pay for its tiles. */
const SHORTEST_SIDE = 12;

interface Option {
  readonly cost: number;
  readonly inner: ReadonlyMap<ForOp, Reductions>;
}

/** Whether an inner loop's iterations can be numbered before it starts. */
export function isCountable({ kinds, ranges }: Analysis, loop: ForOp): boolean {
  const isSmallWhole = (limit: Value): boolean => {
    const range = ranges.at(loop, limit);
    return (
      kinds.isWhole(limit) && !range.nan && !range.negativeZero && ranges.intervals.within(range, -(2 ** 50), 2 ** 50)
    );
  };
  return (
    loop.regions[0].params.every(({ type }) => type === 'number' || type === 'bool') &&
    constantOf(loop.args[2]) !== undefined &&
    loop.args.slice(0, 3).every(isSmallWhole) &&
    !someOp([loop], ({ kind }) => kind === 'log')
  );
}

/** Absent unless the iterations of an inner loop share nothing else. */
export function reductionsInLanes(analysis: Analysis, loop: ForOp, allocationOf: AllocationOf): Reductions | undefined {
  const { parallel, reductions, sharing } = judgeLoop(analysis, loop, allocationOf);
  const isFree = parallel && sharing!.updates.size + sharing!.scratch.length === 0;
  return isFree && !reductions!.folds.some(({ doubtful }) => doubtful) ? reductions : undefined;
}

export class LaneChooser {
  private readonly options = new Map<LoopOp, Option>();

  constructor(
    private readonly analysis: Analysis,
    private readonly costs: Costs,
    private readonly allocationOf: AllocationOf,
  ) {}

  forLaunch(parallel: OpOf<'parallel'>): LaneChoice & Pick<Option, 'inner'> {
    const { costs } = this;
    const [{ ops, params }] = parallel.regions;
    const inner = new Map<ForOp, Reductions>();
    const hasChoice = parallel.rank > 1 || someOp(ops, isLoop);
    const counts = params.slice(0, parallel.rank).map((_, axis) => (hasChoice ? costs.countOf(parallel, axis) : 256));
    const contraction = findContraction(parallel);
    const sides = contraction && [counts[contraction.rowAxis], counts[contraction.columnAxis]];
    const contracts = sides && Math.min(...sides, costs.tripsOf(contraction.loop)) >= SHORTEST_SIDE;

    const byAxis = counts.map((count, axis) => costs.inLanes(parallel, params[axis], count) / count);
    // The last dimension is the most contiguous, and gives way only to one that is clearly better.
    const weighted = byAxis.map((cost, axis) => (axis === parallel.rank - 1 ? cost : 1.25 * cost));
    const axis = weighted.lastIndexOf(Math.min(...weighted));
    const without = contracts ? undefined : this.within(ops);
    if (without && without.cost + 1 < byAxis[axis])
      return { inner: without.inner, transposes: this.transposes(parallel, parallel.rank - 1) };
    return {
      axis,
      isShort: counts[axis] < 2 * costs.width,
      transposes: this.transposes(parallel, axis),
      contracts,
      inner,
    };
  }

  /** The best for these ops, when the loops around them go one iteration at a time. */
  within(ops: readonly Op[]): Option {
    const inner = new Map<ForOp, Reductions>();
    const cost = this.costs.scalar(ops, (loop) => {
      const option = this.options.get(loop) ?? this.forLoop(loop);
      this.options.set(loop, option);
      option.inner.forEach((reductions, chosen) => inner.set(chosen, reductions));
      return option.cost;
    });
    return { cost, inner };
  }

  private forLoop(loop: LoopOp): Option {
    const { costs, analysis } = this;
    const trips = costs.tripsOf(loop);
    const body = this.within(loop.regions[0].ops);
    const plain = { cost: trips * (body.cost + 1), inner: body.inner };
    if (loop.kind !== 'for' || !isCountable(analysis, loop)) return plain;
    const cost = costs.inLanes(loop, counterOf(loop), trips);
    if (cost >= plain.cost) return plain;
    const reductions = reductionsInLanes(analysis, loop, this.allocationOf);
    return reductions ? { cost, inner: new Map([[loop, reductions]]) } : plain;
  }

  private transposes(parallel: OpOf<'parallel'>, axis: number): boolean {
    const { ranges } = this.analysis;
    const [{ ops, params }] = parallel.regions;
    if (someOp(ops, isLoop)) return false;
    return allOps(ops)
      .filter(isAccess)
      .some(({ args: [, index] }) => {
        const steps = params.slice(0, parallel.rank).map((counter) => ranges.linear(index)?.terms.get(counter)?.sample);
        return Math.abs(steps[axis] ?? 0) > this.costs.width && steps.includes(1);
      });
  }
}
