/** A thread's place in its team, and how the members combine their values: always in the same order. */
import type { Value } from '@squall/ir';
import type { Frame } from '../frame.js';
import { localColumns, shuffle } from '../reduce-group.js';
import type { TeamPlan } from './plan/teams.js';
import { divide, localIdOf, offsetOf } from './tiles.js';

type Values = readonly Value[];
type Combine = (left: Values, right: Values) => Values;

/** How many values one thread reads from local memory between two barriers. */
const RADIX = 8;

export class Team {
  /** Among those of the group. */
  readonly index: Value;
  readonly member: Value;
  readonly isLeader: Value;
  readonly count: number;
  /** How many members are neighbours in one subgroup. */
  private readonly neighbours: number;

  constructor(
    private readonly frame: Frame,
    private readonly plan: TeamPlan,
    private readonly subgroupSize: number,
  ) {
    const { build } = frame;
    const { size, groupSize, across } = plan;
    this.count = groupSize / size;
    const [high, low] = divide(build, localIdOf(frame), across ? this.count : size);
    [this.index, this.member] = across ? [low, high] : [high, low];
    if (this.count === 1) this.index = build.constant('i32', 0);
    this.isLeader = build.op('eq', this.member, 0);
    this.neighbours = across || groupSize < subgroupSize ? 1 : Math.max(Math.min(size, subgroupSize), 1);
  }

  /** Every member gets the same total. The whole group must get here, or the whole subgroup if the team fits in one. */
  reduce(values: Values, combine: Combine): Values {
    if (values.length === 0) return values;
    const partial = this.amongLanes(values, this.neighbours, combine);
    return this.neighbours === this.plan.size ? partial : this.exchange(partial, combine);
  }

  private amongLanes(values: Values, lanes: number, combine: Combine): Values {
    const { frame, subgroupSize } = this;
    const { build } = frame;
    for (let distance = lanes / 2; distance >= 1; distance /= 2) {
      const partner = build.op('xor', build.op('and', localIdOf(frame), subgroupSize - 1), distance);
      values = combine(values, shuffle(build, values, partner));
    }
    return values;
  }

  private exchange(values: Values, combine: Combine): Values {
    const { frame, neighbours } = this;
    const { build } = frame;
    const { size, across } = this.plan;
    let left = size / neighbours;
    const parts = localColumns(
      frame,
      values.map(({ type }) => type),
      this.count * left,
    );
    const slotOf = (part: Value): Value =>
      across ? offsetOf(build, part, this.count, this.index) : offsetOf(build, this.index, size / neighbours, part);
    const fold = (first: Value, step: number): Values =>
      build.for(
        { start: build.op('add', first, step), end: left, step, name: 'part' },
        parts.load(slotOf(first)),
        (part, sofar) => combine(sofar, parts.load(slotOf(part))),
      );

    const [own, lane] = divide(build, this.member, neighbours);
    build.if(build.op('eq', lane, 0), [], () => parts.store(slotOf(own), values));
    frame.barrier();
    for (; left > Math.max(RADIX, neighbours); left /= RADIX) {
      const step = left / RADIX;
      build.if(build.op('lt', this.member, step), [], () => parts.store(slotOf(this.member), fold(this.member, step)));
      frame.barrier();
    }
    const totals =
      left > 2 && left <= neighbours
        ? this.amongLanes(parts.load(slotOf(build.op('and', lane, left - 1))), left, combine)
        : fold(build.constant('i32', 0), 1);
    // The parts may be written again as soon as this is passed.
    frame.barrier();
    return totals;
  }
}
