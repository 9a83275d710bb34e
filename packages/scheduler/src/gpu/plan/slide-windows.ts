/**
 * Unrolls a loop whose accesses can then be vectors. In a thread that has a tile of a long filter's outputs, one step's elements
 * are nearly all the next one's too. And a thread that walks along a row of its own gets a line of the cache with each access.
 */
import { allOps, carriedOf, constantOf, counterOf, countingOf, escapingJumps, isAccess, isLoop } from '@squall/ir';
import { rewriteFunc, sizeOfCode, someOp, type Analysis, type ForOp, type Func, type Op, type Value } from '@squall/ir';
import type { Parallel, Planning } from './launch.js';

const [COPIES, MOST_OPS] = [8, 1600];

/** Whether a load steps with the loop, and has a neighbour in the same step. */
function slides({ ranges }: Analysis, loop: ForOp): boolean {
  const { algebra } = ranges;
  const loads = loop.regions[0].ops.filter(isAccess).flatMap(({ kind, args: [buffer, index] }) => {
    const form = ranges.linear(index);
    return kind === 'load' && form?.terms.get(counterOf(loop))?.sample === 1 ? [{ buffer, form }] : [];
  });
  return loads.some((a) =>
    loads.some((b) => {
      const gap = a.buffer === b.buffer && algebra.add(a.form, b.form, -1);
      return gap && gap.terms.size === 0 && gap.constant.sample === 1;
    }),
  );
}

/** Whether an access steps with the loop, from a place that is aligned, and is far from the next thread's. */
function walksApart({ ranges, flow }: Analysis, loop: ForOp): boolean {
  const threads = flow.loopsAround(loop).find((outer) => outer.kind === 'parallel')!;
  const thread = threads.regions[0].params[threads.rank - 1];
  const isApart = ({ kind, args: [, index] }: Op): boolean => {
    const terms = ranges.linear(index)?.terms;
    const stride = terms?.get(thread)?.sample ?? 0;
    return kind !== 'atomic' && terms?.get(counterOf(loop))?.sample === 1 && stride >= 2 * COPIES && stride % 4 === 0;
  };
  return loop.regions[0].ops.filter(isAccess).some(isApart);
}

export function slideWindows(analysis: Analysis, launch: Parallel, { uniforms }: Planning): Func | undefined {
  const { ranges, flow } = analysis;
  const { bounds } = ranges;
  const isPlain = (op: Op): op is ForOp =>
    op.kind === 'for' &&
    constantOf(op.args[2]) === 1 &&
    !someOp(op.regions[0].ops, isLoop) &&
    escapingJumps([op]).length === 0 &&
    COPIES * sizeOfCode(op.regions[0].ops) <= MOST_OPS;
  const loops = allOps(launch.regions[0].ops)
    .filter(isPlain)
    .filter((loop) => slides(analysis, loop) || walksApart(analysis, loop));
  const countings = new Map<Op, ReturnType<typeof countingOf>>(loops.map((loop) => [loop, countingOf(ranges, loop)]));
  if (![...countings.values()].some(Boolean)) return undefined;
  return rewriteFunc(flow.func, (op, rewriter) => {
    const counting = countings.get(op);
    if (!counting || op.kind !== 'for') return undefined;
    const { build } = rewriter;
    const rounds = bounds.apply('floor', bounds.div(counting.trips, COPIES));
    const [start, count, middle] = [counting.start, rounds, bounds.add(counting.start, bounds.mul(rounds, COPIES))].map(
      (bound) => uniforms.value(build, bound, 'taps'),
    );
    const iterate = (at: Value, carried: readonly Value[]): readonly Value[] => rewriter.iteration(op, [at], carried);
    const sofar = build.for(
      { start: 0, end: count },
      carriedOf(op).initial.map((value) => rewriter.value(value)),
      (round, carried) => {
        const first = build.op('add', build.op('mul', round, COPIES), start);
        for (let copy = 0; copy < COPIES; copy++) carried = iterate(build.op('add', first, copy), carried);
        return carried;
      },
    );
    return build.for({ start: middle, end: rewriter.value(op.args[1]), test: op.test }, sofar, iterate);
  });
}
