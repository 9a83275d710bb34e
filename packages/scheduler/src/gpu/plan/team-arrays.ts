/** An array that an iteration makes for itself, such as a row's scores, moves to local memory so that a team can share it. */
import {
  bufferType,
  countingOf,
  elementOf,
  ELEMENTS,
  rewriteFunc,
  sourceTypeOf,
  type Analysis,
  type Bound,
  type Func,
  type Op,
} from '@squall/ir';
import { localRoomOf, type Parallel, type Planning } from './launch.js';

/** Shorter ones are better off in one thread's registers. */
const SHORTEST = 64;

/** The group's one team then has them. Gives nothing unless they are all of a known length, and one is long. */
export function shareArrays(
  analysis: Analysis,
  launch: Parallel,
  { target, uniforms, sizes }: Planning,
): Func | undefined {
  const { flow, ranges } = analysis;
  const allocs = launch.regions[0].ops.filter(({ kind }) => kind === 'alloc');
  const lengths = allocs.flatMap(({ args }) => ranges.uniform(args[0]) ?? []);
  const isPlain = ({ results: [array] }: Op): boolean =>
    flow.merges(array).length === 0 && sourceTypeOf(elementOf(array.type)) === 'number';
  if (lengths.length < allocs.length || !allocs.every(isPlain) || !lengths.some(({ sample }) => sample >= SHORTEST))
    return undefined;
  const capacities = lengths.map(({ sample }) => 2 ** Math.ceil(Math.log2(Math.max(sample, 1))));
  const bytes = allocs.reduce(
    (all, { results }, at) => all + capacities[at] * ELEMENTS[elementOf(results[0].type)].bytes,
    0,
  );
  // The team's exchanges need the rest.
  if (
    bytes > (2 / 3) * localRoomOf(target, launch) ||
    !sizes.allow(lengths.map((length, at) => [length, capacities[at]]))
  )
    return undefined;

  // Cleared by a loop of the same count as those that use it, each element stays with one member.
  const counts = launch.regions[0].ops.flatMap((op) => (op.kind === 'for' && countingOf(ranges, op)?.trips) || []);
  const ends = lengths.map((length) => {
    const isEqual = (count: Bound): boolean =>
      sizes.allow([
        [count, length],
        [length, count],
      ]);
    return counts.find((count) => count.sample === length.sample && isEqual(count)) ?? length;
  });
  return rewriteFunc(flow.func, (op, rewriter) => {
    const { build } = rewriter;
    if (op === launch) {
      allocs.forEach(({ results }, at) => {
        const type = bufferType('local', elementOf(results[0].type));
        rewriter.bind(results, build.emit({ kind: 'alloc' }, [build.constant('number', capacities[at])], [type]));
      });
    }
    if (!allocs.includes(op)) return undefined;
    const array = rewriter.value(op.results[0]);
    const end = uniforms.value(build, ends[allocs.indexOf(op)], 'length');
    build.for({ start: 0, end }, [], (at) => build.store(array, at, build.constant('number', 0)));
    return [array];
  });
}
