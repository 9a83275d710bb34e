/** How the 32 lanes of a `KernelContext`'s subgroup see each other's values. Every lane takes part in each of these. */
import type { Target } from '@squall/core';
import { bitsOf, bufferType, isFloat, isSigned, positionInGroup, SUBGROUP_SIZE } from '@squall/ir';
import type { Builder, IntegerType, Scalar, Type, Value } from '@squall/ir';
import { storageOf } from '../reduce-group.js';

type Values = readonly Value[];
export type Combiner = 'add' | 'min' | 'max';

/** Gives one of the values that the lanes have shared, as another lane has it. */
type ReadLane = (at: number, lane: Value) => Value;

const DISTANCES = [1, 2, 4, 8, 16];

export const hasOwnSubgroups = ({ subgroupSize }: Target): boolean => subgroupSize === SUBGROUP_SIZE;

export const laneIn = (build: Builder): Value => build.op('and', positionInGroup(build, 'u32'), SUBGROUP_SIZE - 1);

export function identityOf(combiner: Combiner, type: Type): Scalar {
  if (isFloat(type)) return { add: -0, min: Infinity, max: -Infinity }[combiner];
  const span = 1n << BigInt(bitsOf(type as IntegerType));
  const least = isSigned(type) ? -span / 2n : 0n;
  return { add: 0n, min: least + span - 1n, max: least }[combiner];
}

export abstract class Lanes {
  constructor(protected readonly build: Builder) {}

  /** Gives what `use` makes of values of one type. */
  abstract share(values: Values, use: (read: ReadLane) => Values): Values;

  abstract reduce(combiner: Combiner, value: Value): Value;

  abstract scan(value: Value, isInclusive: boolean): Value;

  ballot(condition: Value): Value {
    const { build } = this;
    return this.reduce('add', build.op('shl', build.convert(condition, 'u32'), laneIn(build)));
  }
}

/** The target's own. */
export class ShufflingLanes extends Lanes {
  constructor(
    build: Builder,
    private readonly hasReductions = false,
  ) {
    super(build);
  }

  share(values: Values, use: (read: ReadLane) => Values): Values {
    return use((at, lane) => this.shuffle(values[at], lane));
  }

  reduce(operator: Combiner, value: Value): Value {
    const { build } = this;
    if (this.hasReductions && /^[iu]32$/.test(value.type))
      return build.emit({ kind: 'subgroup', operator }, [value], [value.type])[0];
    const lane = laneIn(build);
    return DISTANCES.reduce(
      (own, bit) => build.op(operator, own, this.shuffle(own, build.op('xor', lane, bit))),
      value,
    );
  }

  scan(value: Value, isInclusive: boolean): Value {
    const { build } = this;
    const lane = laneIn(build);
    const before = (own: Value, distance: number, otherwise: Scalar): Value => {
      const theirs = this.shuffle(own, build.op('and', build.op('sub', lane, distance), SUBGROUP_SIZE - 1));
      return build.select(build.op('lt', lane, distance), otherwise, theirs);
    };
    const sum = DISTANCES.reduce(
      (own, distance) => build.op('add', own, before(own, distance, identityOf('add', own.type))),
      value,
    );
    return isInclusive ? sum : before(sum, 1, 0);
  }

  override ballot(condition: Value): Value {
    if (!this.hasReductions) return super.ballot(condition);
    return this.build.emit({ kind: 'subgroup', operator: 'ballot' }, [condition], ['u32'])[0];
  }

  private shuffle(value: Value, lane: Value): Value {
    return this.build.emit({ kind: 'shuffle' }, [value, lane], [value.type])[0];
  }
}

/** Through local memory, between barriers, so the whole group must take part. */
export class EmulatedLanes extends Lanes {
  private readonly arrays = new Map<Type, Value>();

  /** `counts` has the most values of each type that are shared at once. */
  constructor(
    build: Builder,
    private readonly groupLimit: number,
    counts: ReadonlyMap<Type, number>,
  ) {
    super(build);
    for (const [type, count] of counts) {
      const length = build.constant('i32', count * groupLimit);
      const [array] = build.emit({ kind: 'alloc' }, [length], [bufferType('local', storageOf(type))]);
      this.arrays.set(type, Object.assign(array, { name: 'lanes' }));
    }
  }

  share(values: Values, use: (read: ReadLane) => Values): Values {
    const { build } = this;
    const array = this.arrays.get(values[0].type)!;
    const item = positionInGroup(build, 'u32');
    const indexOf = (at: number, holder: Value): Value =>
      build.op('add', build.convert(holder, 'i32'), at * this.groupLimit);
    values.forEach((value, at) => build.store(array, indexOf(at, item), value));
    build.emit({ kind: 'barrier', global: false });
    const first = build.op('and', item, 2 ** 32 - SUBGROUP_SIZE);
    const results = use((at, lane) => build.load(array, indexOf(at, build.op('add', first, lane))));
    build.emit({ kind: 'barrier', global: false });
    return results;
  }

  reduce(combiner: Combiner, value: Value): Value {
    return this.fold(combiner, value, identityOf(combiner, value.type), this.build.constant('u32', SUBGROUP_SIZE));
  }

  scan(value: Value, isInclusive: boolean): Value {
    const end = this.build.op('add', laneIn(this.build), Number(isInclusive));
    return this.fold('add', value, isInclusive ? identityOf('add', value.type) : 0, end);
  }

  private fold(combiner: Combiner, value: Value, initial: Scalar, end: Value): Value {
    const { build } = this;
    return this.share([value], (read) =>
      build.for({ start: 0, end, name: 'lane' }, [build.constant(value.type, initial)], (lane, [sofar]) => [
        build.op(combiner, sofar, read(0, lane)),
      ]),
    )[0];
  }
}
