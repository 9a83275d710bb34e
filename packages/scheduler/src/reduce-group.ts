/** Combines the accumulators of a group's threads, always in the same order. The group's size is a power of two. */
import type { Target } from '@squall/core';
import { ELEMENTS, type Builder, type ElementType, type Type, type Value } from '@squall/ir';
import type { Frame } from './frame.js';
import type { ParallelLoop } from './parallel-loop.js';

type Values = readonly Value[];

/** Memory and shuffles hold a boolean as a word. */
export const storageOf = (type: Type): ElementType => (type === 'bool' ? 'u32' : (type as ElementType));
export const fromStorage = (build: Builder, value: Value, type: Type): Value =>
  type === 'bool' ? build.op('ne', value, 0) : value;

/** An array for each accumulator. */
export class Columns {
  constructor(
    private readonly build: Builder,
    private readonly buffers: Values,
    private readonly types: readonly Type[],
  ) {}

  load(row: Value): Values {
    const { build } = this;
    return this.buffers.map((buffer, at) =>
      fromStorage(build, build.load(buffer, build.convert(row, 'i32')), this.types[at]),
    );
  }

  store(row: Value, values: Values): void {
    const { build } = this;
    this.buffers.forEach((buffer, at) =>
      build.store(buffer, build.convert(row, 'i32'), build.convert(values[at], storageOf(this.types[at]) as Type)),
    );
  }
}

/** The largest group, up to `wanted`, whose accumulators fit in local memory. */
export function largestReducingGroup(types: readonly Type[], target: Target, wanted: number): number {
  const rowBytes = types.reduce((all, type) => all + ELEMENTS[storageOf(type)].bytes, 0);
  const rows = target.localMemoryBytes / 2 / rowBytes;
  return Math.min(wanted, 2 ** Math.floor(Math.log2(Math.max(rows, 1))) * Math.max(target.subgroupSize, 1));
}

export function localColumns(frame: Frame, types: readonly Type[], rows: number): Columns {
  const buffers = types.map((type) => frame.localArray(storageOf(type), rows, 'parts'));
  return new Columns(frame.build, buffers, types);
}

/** The values of another lane of the subgroup. */
export const shuffle = (build: Builder, values: Values, lane: Value): Values =>
  values.map((value) => {
    const stored = build.convert(value, storageOf(value.type) as Type);
    const [theirs] = build.emit({ kind: 'shuffle' }, [stored, build.convert(lane, 'u32')], [stored.type]);
    return fromStorage(build, theirs, value.type);
  });

/** A GPU's thread waits once for this many loads. */
const LOADED_TOGETHER = 8;

/** A thread's share of the totals that the `groups` of a launch have left. */
export function gatherPartials(
  frame: Frame,
  loop: ParallelLoop,
  partials: Columns,
  groups: Value,
  target: Target,
): Values {
  const { build } = frame;
  const [start, apart] = target.simd
    ? [0, 1].map((value) => build.constant('u32', value))
    : [frame.thread('local', 0), frame.thread('groupSize', 0)];
  const together = target.kind === 'gpu' && loop.types.length <= 2 ? LOADED_TOGETHER : 1;
  const range = { start, end: groups, step: build.op('mul', apart, together), name: 'group' };
  return build.for(range, loop.identities, (first, sofar) => {
    const places = Array.from({ length: together }, (_, at) => build.op('add', first, build.op('mul', apart, at)));
    const loaded = places.map((place, at) =>
      partials.load(at > 0 ? build.op('min', place, build.op('sub', groups, 1)) : place),
    );
    return loaded.reduce((all, part, at) => {
      const isPresent = at > 0 ? build.op('lt', places[at], groups) : build.constant('bool', true);
      return loop.combine(
        all,
        part.map((value, slot) => build.select(isPresent, value, loop.identities[slot])),
      );
    }, sofar);
  });
}

/** Calls `step` with half of `size`, then a quarter, down to 1. */
function halving(
  build: Builder,
  size: Value,
  initial: Values,
  step: (distance: Value, carried: Values) => Values,
): Values {
  const types = initial.map(({ type }) => type);
  const first = build.op('shr', size, 1);
  return build.loop([first, ...initial], types, ([distance, ...carried], label) => {
    distance.name = 'distance';
    build.if(build.op('eq', distance, 0), [], () => build.exit(label, carried));
    const next = step(distance, carried);
    return [build.op('shr', distance, 1), ...next];
  });
}

/** Calls `use` with the group's total, on its first thread. */
export function reduceGroup(
  frame: Frame,
  loop: ParallelLoop,
  own: Values,
  { subgroupSize, maxGroupSize }: { subgroupSize: number; maxGroupSize: number },
  use: (totals: Values) => void,
): void {
  const { build } = frame;
  if (maxGroupSize === 1) return use(own);
  const { index, count } = frame.flat('local');
  const onFirstThread = (totals: () => Values): void =>
    void build.if(build.op('eq', index, 0), [], () => use(totals()));

  if (subgroupSize === 0) {
    const parts = localColumns(frame, loop.types, maxGroupSize);
    parts.store(index, own);
    frame.barrier();
    halving(build, count, [], (distance) => {
      build.if(build.op('lt', index, distance), [], () =>
        parts.store(index, loop.combine(parts.load(index), parts.load(build.op('add', index, distance)))),
      );
      frame.barrier();
      return [];
    });
    return onFirstThread(() => parts.load(index));
  }

  const parts = localColumns(frame, loop.types, maxGroupSize / subgroupSize);
  const lane = build.op('and', index, subgroupSize - 1);
  const subgroupOf = (thread: Value): Value => build.op('shr', thread, Math.log2(subgroupSize));
  const totals = halving(build, build.constant('u32', subgroupSize), own, (distance, values) =>
    loop.combine(values, shuffle(build, values, build.op('xor', lane, distance))),
  );
  build.if(build.op('eq', lane, 0), [], () => parts.store(subgroupOf(index), totals));
  frame.barrier();
  onFirstThread(() =>
    build.for({ start: 1, end: subgroupOf(count) }, totals, (subgroup, sofar) =>
      loop.combine(sofar, parts.load(subgroup)),
    ),
  );
}
