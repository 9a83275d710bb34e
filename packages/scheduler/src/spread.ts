/** The loops in which each thread takes its share of a `parallel` op's iterations. Each gives the thread's accumulators. */
import { unsignedOf, type Builder, type IntegerType, type Rewrite, type Value } from '@squall/ir';
import type { Frame } from './frame.js';
import type { ParallelLoop } from './parallel-loop.js';

type Values = readonly Value[];

/** Unsigned, so that a counter has room to step past its end. */
export const unsigned = (build: Builder, count: Value): Value =>
  build.convert(count, unsignedOf(count.type as IntegerType));

/** Several dimensions as one. */
export function merge(build: Builder, counts: Values): { total: Value; split(flat: Value): Value[] } {
  if (counts.length === 1) return { total: unsigned(build, counts[0]), split: (flat) => [flat] };
  const wide = counts.map((count) => build.convert(count, 'u64'));
  return {
    total: wide.reduce((a, b) => build.op('mul', a, b)),
    split(flat) {
      const counters: Value[] = [];
      for (const count of wide.slice(1).reverse()) {
        counters.unshift(build.op('rem', flat, count));
        flat = build.op('div', flat, count);
      }
      return [flat, ...counters];
    },
  };
}

/** All of them, in order. */
export function runAll(
  build: Builder,
  loop: ParallelLoop,
  rewrite: Rewrite,
  outer: Values = [],
  start = loop.identities,
): Values {
  if (outer.length === loop.counts.length) return loop.iterate(outer, start, rewrite);
  const range = { start: 0, end: loop.counts[outer.length], name: loop.nameOf(outer.length) };
  return build.for(range, start, (counter, accumulators) =>
    runAll(build, loop, rewrite, [...outer, counter], accumulators),
  );
}

/** A run of consecutive rows for each group of one thread, as a CPU's caches want. */
export function runChunk(frame: Frame, loop: ParallelLoop, rewrite: Rewrite): Values {
  const { build } = frame;
  const { total, split } = merge(build, loop.counts.slice(0, Math.max(loop.counts.length - 1, 1)));
  const [group, groups] = [frame.thread('group', 0), frame.thread('groupCount', 0)].map((id) =>
    build.convert(id, total.type),
  );
  const size = build.op('div', build.op('add', total, build.op('sub', groups, 1)), groups);
  const start = build.op('mul', group, size);
  const end = build.op('min', build.op('add', start, size), total);
  return build.for({ start, end, name: loop.nameOf(0) }, loop.identities, (flat, accumulators) =>
    runAll(build, loop, rewrite, split(flat), accumulators),
  );
}
