/** Estimates a loop's time, counted in simple ops, with and without lanes. Only the order of the estimates matters. */
import type { Analysis } from '../analysis/analyze.js';
import { isConstant, type Bound } from '../analysis/bounds.js';
import type { LoopOp } from '../analysis/flow.js';
import { maxTrips } from '../analysis/loop-ranges.js';
import type { Op, OpOf, Value } from '../nodes.js';
import { isLibraryFunction, isLoop, isTerminator } from '../ops.js';
import { isAccess, type AccessOp } from '../parallel/accesses.js';
import { constantOf } from '../walk.js';
import { Divergence } from './divergence.js';
import { findStrides, LONGEST_PERMUTED_STEP, type Stride } from './strides.js';

/** A limit this large comes from a type, and says nothing of the loop. */
const UNKNOWN = 2 ** 31 - 1;
/** Counts that are given at launch are taken to be one or the other, so that the code suits other launches too. */
const [SHORT, LONG] = [4, 256];
const LONGEST_SHORT = 15;
/** What is taken for a loop that its data ends: in comparing schedules, and in deciding whether to wake other threads. */
const UNCOUNTED = { typical: 12, possible: 1024 };
/** The speed of less work than this is not worth a second compilation. */
const WORTH_A_VARIANT = 1e6;
/** Lanes wait for the slowest of them. */
const DIVERGENCE = 1.5;
/** A core does several scalar ops in the time that a gather or a scatter takes for each lane. */
const GATHERED_LANE = 6;
/** A divider takes as long for an idle lane as for a busy one, and a search for a divisor leaves most of them idle. */
const IDLE_REMAINDER = 12;
const [ATOMIC, MISPREDICTION, LANE_LOOP, LANE_TOTAL] = [20, 3, 8, 16];

export function costOfOp(op: Op): number {
  if (op.kind === 'const' || op.kind === 'checkIndex' || isTerminator(op)) return 0;
  if (isLibraryFunction(op.kind) || op.kind === 'atomic') return ATOMIC;
  return op.kind === 'div' || op.kind === 'rem' || op.kind === 'sqrt' ? 4 : 1;
}

const sum = (costs: readonly number[]): number => costs.reduce((a, b) => a + b, 0);

/** Of a whole section, as an expression of the launch's numbers. */
export function workOf(analysis: Analysis, ops = analysis.flow.func.body.ops): Bound {
  const { ranges } = analysis;
  const { bounds } = ranges;
  const nested = ops.flatMap((op) => {
    if (!isLoop(op)) return op.regions.map((region) => workOf(analysis, region.ops));
    const trips = maxTrips(ranges, op);
    const isCounted = op.kind === 'parallel' || trips.sample < UNKNOWN;
    return bounds.mul(isCounted ? trips : UNCOUNTED.possible, workOf(analysis, op.regions[0].ops));
  });
  return nested.reduce((all, part) => bounds.add(all, part), bounds.of(sum(ops.map(costOfOp))));
}

export class Costs {
  private readonly estimates = new Map<Bound, number>();
  readonly work: Bound;

  /** `width` is the lanes of one register. With `lenient`, nothing is guarded. */
  constructor(
    private readonly analysis: Analysis,
    readonly width: number,
    private readonly lenient: boolean,
  ) {
    this.work = workOf(analysis);
  }

  countOf(parallel: OpOf<'parallel'>, axis: number): number {
    return this.estimate(this.analysis.ranges.at(parallel, parallel.args[axis]).hi);
  }

  tripsOf(loop: LoopOp): number {
    return this.estimate(maxTrips(this.analysis.ranges, loop));
  }

  /** One lane at a time. `ofLoop` gives the cost of a whole loop. */
  scalar(ops: readonly Op[], ofLoop: (loop: LoopOp) => number): number {
    return sum(
      ops.map((op) => {
        if (isLoop(op)) return ofLoop(op);
        const inside = op.regions.map((region) => this.scalar(region.ops, ofLoop));
        return op.kind === 'if' ? MISPREDICTION + Math.max(...inside) : costOfOp(op) + sum(inside);
      }),
    );
  }

  /** All `trips` iterations along one counter of a loop, a vector at a time. */
  inLanes(loop: OpOf<'for' | 'parallel'>, counter: Value, trips: number): number {
    const [body] = loop.regions;
    const carried = body.params.slice(loop.kind === 'for' ? 1 : loop.rank);
    const divergence = new Divergence(body, loop.label, [counter, ...carried]);
    const step = loop.kind === 'for' ? Number(constantOf(loop.args[2])) : 1;
    const strides = findStrides(body, divergence, counter, step);
    const costOf = (ops: readonly Op[], mayIdle = false): number =>
      sum(
        ops.map((op) => {
          if (mayIdle && op.kind === 'rem' && constantOf(op.args[1]) === undefined) return this.width * IDLE_REMAINDER;
          if (isAccess(op) && op.args.some((arg) => divergence.varies(arg)))
            return this.access(op, divergence.varies(op.args[1]) ? strides.get(op.args[1]) : undefined, divergence);
          if (!('label' in op)) return op.kind === 'atomic' ? this.width * ATOMIC : costOfOp(op);
          const isMasked = divergence.isMasked(op.label);
          const inside = op.regions.map((region) => costOf(region.ops, mayIdle || (isMasked && isLoop(op))));
          if (isLoop(op)) return this.tripsOf(op) * (isMasked ? DIVERGENCE * (inside[0] + 4) : inside[0] + 1);
          return isMasked ? 3 + sum(inside) : 1 + Math.max(...inside);
        }),
      );
    return Math.ceil(trips / this.width) * (costOf(body.ops) + 1) + LANE_LOOP + LANE_TOTAL * carried.length;
  }

  private access(op: AccessOp, stride: Stride | undefined, divergence: Divergence): number {
    const { width } = this;
    if (op.kind === 'atomic') return width * (ATOMIC + 2);
    // The lanes' private arrays are interleaved.
    if (divergence.varies(op.args[0]) && !divergence.varies(op.args[1])) return 1;
    if (stride?.holds === 'likely' && (stride.step === 1 || stride.step === 0)) return 5;
    if (stride && stride.holds !== 'likely' && stride.step >= -1 && stride.step <= LONGEST_PERMUTED_STEP)
      return Math.max(2 * stride.step - 1, 1);
    return width * GATHERED_LANE;
  }

  private estimate(trips: Bound): number {
    if (!(trips.sample < UNKNOWN)) return UNCOUNTED.typical;
    if (isConstant(trips)) return Math.min(trips.sample, LONG);
    if (!this.estimates.has(trips)) {
      const isShort =
        !this.lenient &&
        this.analysis.ranges.bounds.assumeAll(
          [
            [trips, LONGEST_SHORT],
            [WORTH_A_VARIANT, this.work],
          ],
          true,
        );
      this.estimates.set(trips, isShort ? SHORT : LONG);
    }
    return this.estimates.get(trips)!;
  }
}
