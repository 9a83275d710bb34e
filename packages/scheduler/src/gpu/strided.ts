/** Loops in which neighbouring threads take neighbouring iterations, and stride past each other's. */
import type { Target } from '@squall/core';
import { isLoop, someOp, type Builder, type OpOf, type Rewrite, type Value } from '@squall/ir';
import type { Frame } from '../frame.js';
import type { ParallelLoop } from '../parallel-loop.js';
import type { Shares } from '../shares.js';
import { merge, unsigned } from '../spread.js';
import { GROUP_SIZE, largestGroup } from './plan/launch.js';
import type { StridedPlan } from './plan/planner.js';

type Values = readonly Value[];

/** One thread among several that share a loop. */
export interface Stride extends Pick<StridedPlan, 'lanes' | 'unroll'> {
  readonly thread: Value;
  readonly threads: Value;
}

export const identitiesFor = (
  loop: ParallelLoop,
  { lanes, unroll }: Pick<Stride, 'lanes' | 'unroll'>,
  most = Infinity,
): Values =>
  Array.from({ length: Math.min(lanes * unroll, loop.updates ? most : Infinity) }, () => loop.identities).flat();

export const combineSets = (loop: ParallelLoop, all: Values): Values =>
  all.length === 0
    ? all
    : loop.setsOf(all, all.length / loop.types.length).reduce((left, right) => loop.combine(left, right));

/** Along the last dimension, for `count` iterations. It takes and gives a set of accumulators for each that go together, or fewer. */
export function strideAlong(
  build: Builder,
  loop: ParallelLoop,
  [outer, count]: readonly [outer: Values, count: Value],
  { lanes, unroll, ...ids }: Stride,
  initial: Values,
  rewrite: Rewrite,
): Values {
  const [thread, threads] = [ids.thread, ids.threads].map((id) => build.convert(id, count.type));
  const name = loop.nameOf(outer.length);
  const { length } = loop.types;
  const chunks = (at: Value, together: number, width: number, all: Values): Values => {
    // These are in range, so they can be signed: a constant may then move from the sum into an address.
    const [first, apart] = [at, threads].map((value) => build.convert(value, count.type === 'u32' ? 'i32' : 'i64'));
    const starts = Array.from({ length: together }, (_, chunk) => [
      ...outer,
      build.op('mul', build.op('add', first, build.op('mul', apart, chunk)), width),
    ]);
    if (all.length < together * width * length)
      return loop.iterateInTurns(starts, width, loop.setsOf(all, all.length / length), rewrite).flat();
    return loop.iterateChunks(starts, loop.setsOf(all, together * width), rewrite).flat();
  };
  const vectors = build.op('shr', count, Math.log2(lanes));

  let [next, all] = [thread, initial];
  if (unroll > 1) {
    const [reach, step] = [unroll - 1, unroll].map((factor) => build.op('mul', threads, factor));
    const end = build.op('sub', build.op('max', vectors, reach), reach);
    const results = build.for({ start: thread, end, step, name }, [thread, ...all], (at, carried) => [
      build.op('add', at, step),
      ...chunks(at, unroll, lanes, carried.slice(1)),
    ]);
    [next, all] = [results[0], results.slice(1)];
  }
  const finish = (start: Value, end: Value, width: number): void => {
    const own = build.for({ start, end, step: threads, name }, all.slice(0, width * length), (at, carried) =>
      chunks(at, 1, width, carried),
    );
    all = [...own, ...all.slice(own.length)];
  };
  finish(next, vectors, lanes);
  if (lanes > 1) finish(build.op('add', build.op('mul', vectors, lanes), thread), count, 1);
  return all;
}

/** The grid's x goes along the last dimension, its y along the one before, and its z along all the rest. */
function runStrided(frame: Frame, loop: ParallelLoop, plan: StridedPlan, rewrite: Rewrite): Values {
  const { build } = frame;
  const { counts } = loop;
  const rank = counts.length;
  const stride = (axis: number, end: Value, initial: Values, fill: (at: Value, carried: Values) => Values): Values => {
    const [start, step] = [frame.thread('global', axis), frame.thread('globalSize', axis)].map((value) =>
      build.convert(value, end.type),
    );
    return build.for({ start, end, step, name: loop.nameOf(Math.max(rank - 1 - axis, 0)) }, initial, fill);
  };
  const alongX = (outer: Values, initial: Values): Values => {
    const ids = { ...plan, thread: frame.thread('global', 0), threads: frame.thread('globalSize', 0) };
    return strideAlong(build, loop, [outer, unsigned(build, counts[rank - 1])], ids, initial, rewrite);
  };
  const alongY = (outer: Values, initial: Values): Values =>
    rank < 2
      ? alongX(outer, initial)
      : stride(1, unsigned(build, counts[rank - 2]), initial, (y, carried) => alongX([...outer, y], carried));
  const alongZ = (initial: Values): Values => {
    if (rank < 3) return alongY([], initial);
    const { total, split } = merge(build, counts.slice(0, -2));
    return stride(2, total, initial, (z, carried) => alongY(split(z), carried));
  };
  return combineSets(loop, alongZ(identitiesFor(loop, plan)));
}

export function shareStrided(frame: Frame, parallel: OpOf<'parallel'>, plan: StridedPlan, target: Target): Shares {
  const { lanes, unroll, tile, splitsBorder } = plan;
  const description = [
    `neighbouring iterations on neighbouring threads of a ${Math.min(parallel.rank, 3)}-D grid`,
    ...(lanes > 1 ? [`${lanes} at a time with vector accesses`] : []),
    ...(tile ? [`a tile of ${tile.join('×')} for each thread, sharing its loads`] : []),
    ...(splitsBorder ? ['the interior split from the border'] : []),
  ];
  return {
    description: description.join('; '),
    groupSize: plan.groupSize ?? Math.min(GROUP_SIZE, largestGroup(target)),
    lanes: lanes * unroll,
    reuses: tile ? tile.slice(0, -1).some((side) => side > 1) : someOp(parallel.regions[0].ops, isLoop),
    run: (loop, { rewrite }) => runStrided(frame, loop, plan, rewrite),
  };
}
