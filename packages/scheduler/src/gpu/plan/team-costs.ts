/**
 * Estimates a launch's time when a team of threads shares the inner loops of each iteration. It counts the slots in which
 * a subgroup issues an op, and takes a compute unit to be idle unless it has enough subgroups to choose among.
 */
import type { Target } from '@squall/core';
import {
  allOps,
  checkOf,
  costOfOp,
  counterOf,
  describeAccess,
  isAccess,
  isLoop,
  maxTrips,
  type Access,
  type Analysis,
  type ForOp,
  type Op,
  type Value,
} from '@squall/ir';
import { countersOf, iterationsOf, type Parallel } from './launch.js';
import type { Sizes } from './sizes.js';

export interface TeamShape {
  readonly size: number;
  /** Whether a team's members lie across the group, so that neighbouring threads still have neighbouring iterations. */
  readonly across: boolean;
}

const [LANES, SCHEDULERS, BUSY_SUBGROUPS] = [32, 4, 8];
/** In slots: each line of the cache that an access touches, a step of a reduction, and one through local memory. */
const [LINE, SHUFFLE, EXCHANGE] = [4, 3, 50];
/** Rows of unequal lengths need this many times the subgroups, so that the long ones do not end alone. */
const UNEVEN = 8;
const LINE_BYTES = 128;
/** A limit this large comes from a type, and says nothing of the loop. */
const UNKNOWN = 2 ** 31 - 1;
const TYPICAL_TRIPS = 12;

/** The counters that change from each lane of a subgroup to the next, and how many values each takes. */
type Lanes = readonly (readonly [counter: Value, count: number])[];

export interface Estimate {
  readonly slots: number;
  /** The loops that the team shares. */
  readonly loops: readonly ForOp[];
}

export class TeamCosts {
  private readonly rows: number;
  private readonly trips = new Map<Op, number>();
  /** How many subgroups keep a scheduler busy to the end. */
  private readonly busy: number;
  /** By their counters. */
  private readonly loops: ReadonlyMap<Value, ForOp>;
  private readonly dependants = new Map<Value, Set<Value>>();

  constructor(
    private readonly analysis: Analysis,
    private readonly launch: Parallel,
    private readonly target: Target,
    private readonly sizes: Sizes,
  ) {
    this.loops = new Map(allOps([launch]).flatMap((op) => (op.kind === 'for' ? [[counterOf(op), op]] : [])));
    const isUneven = [...this.loops.values()].some((loop) => this.isTriangular(loop));
    this.busy = isUneven ? UNEVEN * BUSY_SUBGROUPS : BUSY_SUBGROUPS;
    this.rows = sizes.of(iterationsOf(analysis, launch));
  }

  /** `canShare` is asked only of loops that would gain. */
  estimate(shape: TeamShape, canShare: (loop: ForOp) => boolean): Estimate {
    const { size, across } = shape;
    const rowsInSubgroup = across ? LANES : Math.max(LANES / size, 1);
    const lanes: Lanes = [[countersOf(this.launch).at(-1)!, rowsInSubgroup]];
    const { slots, loops } = this.costOf(this.launch.regions[0].ops, lanes, size > 1 ? { shape, canShare } : undefined);
    const subgroups = (this.rows * size) / LANES / SCHEDULERS / this.target.computeUnits;
    return { slots: slots * Math.max(subgroups, this.busy), loops };
  }

  tripsOf(loop: Op): number {
    if (!this.trips.has(loop)) this.trips.set(loop, this.guessTrips(loop));
    return this.trips.get(loop)!;
  }

  private costOf(
    ops: readonly Op[],
    lanes: Lanes,
    team?: { shape: TeamShape; canShare: (loop: ForOp) => boolean },
  ): Estimate {
    const parts = ops.map((op): Estimate => {
      if (isAccess(op)) return { slots: LINE * this.linesOf(describeAccess(this.analysis, op), lanes), loops: [] };
      const inside = (isLoop(op) ? op.regions.slice(0, 1) : op.regions).map((each) =>
        this.costOf(each.ops, lanes, team),
      );
      const once = inside.reduce((all, { slots }) => all + slots, costOfOp(op));
      const whole = { slots: once * (isLoop(op) ? this.tripsOf(op) : 1), loops: inside.flatMap(({ loops }) => loops) };
      if (!team || op.kind !== 'for') return whole;
      const slots = this.sharedCostOf(op, lanes, team.shape);
      return slots < whole.slots && team.canShare(op) ? { slots, loops: [op] } : whole;
    });
    return { slots: parts.reduce((all, { slots }) => all + slots, 0), loops: parts.flatMap(({ loops }) => loops) };
  }

  private sharedCostOf(loop: ForOp, lanes: Lanes, { size, across }: TeamShape): number {
    const { subgroupSize } = this.target;
    const own: Lanes = across ? lanes : [...lanes, [counterOf(loop), Math.min(size, LANES)]];
    const steps = Math.ceil(this.tripsOf(loop) / size) * (this.costOf(loop.regions[0].ops, own).slots + 1);
    const exchanges = across || size > subgroupSize;
    const totals = loop.results.length;
    return steps + 8 + totals * SHUFFLE * Math.log2(size) + (exchanges && totals > 0 ? EXCHANGE : 0);
  }

  private linesOf({ op, index, bytes }: Access, lanes: Lanes): number {
    return lanes.reduce((lines, [counter, count]) => {
      const stride = Math.abs(this.slopeOf(op.args[1], counter, index)) * bytes;
      return lines * Math.min(count, Math.max(1, Number.isFinite(stride) ? (count * stride) / LINE_BYTES : count));
    }, 1);
  }

  /** How far a value moves with each step of a counter, or NaN. A clamp, or a loop that starts from the counter, moves with it. */
  private slopeOf(value: Value, counter: Value, sum = this.analysis.ranges.linear(value)): number {
    const slopeOfAtom = (atom: Value): number => {
      if (atom === counter) return 1;
      if (!this.dependantsOf(counter).has(atom)) return 0;
      const loop = this.loops.get(atom);
      if (loop) return this.slopeOf(loop.args[0], counter);
      const clamped = atom.op?.kind === 'min' || atom.op?.kind === 'max' ? atom.op.args : [];
      return clamped.length > 0 ? Math.max(...clamped.map((arg) => Math.abs(this.slopeOf(arg, counter)))) : NaN;
    };
    if (!sum) return slopeOfAtom(value);
    return [...sum.terms].reduce((all, [atom, { sample }]) => all + sample * slopeOfAtom(atom), 0);
  }

  /** The values that change with a counter, the counters of loops that start from them included. */
  private dependantsOf(counter: Value): Set<Value> {
    if (!this.dependants.has(counter)) {
      const { flow } = this.analysis;
      const found = new Set([counter]);
      for (const value of found) {
        for (const merge of flow.merges(value)) found.add(merge);
        for (const use of flow.uses(value)) {
          if (use.kind === 'for' && use.args[0] === value) found.add(counterOf(use));
          if (!('label' in use)) for (const result of use.results) found.add(result);
        }
      }
      this.dependants.set(counter, found);
    }
    return this.dependants.get(counter)!;
  }

  /** Whether its length is bounded, and varies, as when it starts from an outer counter. */
  private isTriangular(loop: ForOp): boolean {
    const { ranges } = this.analysis;
    const [start, end] = loop.args.slice(0, 2).map((limit) => ranges.linear(limit));
    const varies = start && end && ranges.algebra.add(end, start, -1).terms.size > 0;
    return varies === true && maxTrips(ranges, loop).sample < UNKNOWN;
  }

  /** A loop whose limits are data probably takes its share of an array that it walks, as a sparse matrix's row does. */
  private guessTrips(loop: Op): number {
    const { analysis, sizes, launch } = this;
    const { ranges } = analysis;
    if (loop.kind !== 'for') return TYPICAL_TRIPS;
    const most = maxTrips(ranges, loop);
    if (most.sample < UNKNOWN) return sizes.of(most) / (this.isTriangular(loop) ? 2 : 1);
    const walked = allOps([loop])
      .filter(isAccess)
      .filter(({ args }) => ranges.linear(args[1])?.terms.get(counterOf(loop))?.sample === 1)
      .flatMap(({ args }) => checkOf(args[1])?.args.slice(1) ?? [])
      .flatMap((length) => ranges.uniform(length) ?? []);
    const share = walked[0] && ranges.bounds.div(walked[0], ranges.bounds.max(iterationsOf(analysis, launch), 1));
    return share ? sizes.of(share) * 2 : TYPICAL_TRIPS;
  }
}
