/** A group reads a square of each transposed array along its rows, into local memory, and then runs down its columns. */
import { elementOf, ELEMENTS, sliceOf, type Op, type OpOf, type Rewrite, type Value } from '@squall/ir';
import type { Frame } from '../frame.js';
import type { ParallelLoop } from '../parallel-loop.js';
import type { Shares, Surroundings } from '../shares.js';
import type { TranspositionPlan } from './plan/transposition.js';
import { divide, forEachTile, localIdOf, offsetOf, range } from './tiles.js';

type Values = readonly Value[];

/** The loads that a thread has under way together. */
const TOGETHER = 16;

export function shareTransposition(frame: Frame, parallel: OpOf<'parallel'>, plan: TranspositionPlan): Shares {
  const { build } = frame;
  const { axis, side, groupSize } = plan;
  const { ops } = parallel.regions[0];
  const loads = ops.filter((op) => op.kind === 'load' && op.kept !== undefined);
  const last = parallel.rank - 1;
  const tile = range(parallel.rank).map((each) => (each === axis || each === last ? side : 1));
  // One more than the side, so that a column has an element in every bank.
  const pitch = side + 1;
  const rowsAtOnce = groupSize / side;
  const together = Math.max(1, Math.min(side / rowsAtOnce, TOGETHER >> Math.ceil(Math.log2(loads.length))));

  function run(loop: ParallelLoop, { end, hasGroupsToSpare }: Surroundings): Values {
    const counts = loop.counts.map((count) => build.convert(count, 'i32'));
    const arrays = loads.map(({ args: [buffer] }) =>
      frame.localArray(ELEMENTS[elementOf(buffer.type)].register, side * pitch, `${buffer.name ?? 'array'}Tile`),
    );
    const [firstRow, column] = divide(build, localIdOf(frame), side);

    return forEachTile(frame, { counts, tile, hasGroupsToSpare }, loop.identities, (corner, initial) => {
      const at = (along: Value, across: Value): Values =>
        corner.with(axis, build.op('add', corner[axis], along)).with(last, build.op('add', corner[last], across));
      const rows = { start: firstRow, end: side, name: 'row' };
      // The squares at the edges repeat their last row and column.
      build.for({ ...rows, step: rowsAtOnce * together }, [], (first) => {
        const fetched = range(together).flatMap((step) => {
          const row = build.op('add', first, step * rowsAtOnce);
          const counters = at(column, row).map((counter, each) =>
            build.op('min', counter, build.op('sub', counts[each], 1)),
          );
          const rewriter = loop.enter(counters, initial, () => undefined);
          rewriter.ops(
            sliceOf(
              ops,
              loads.flatMap(({ results }) => results),
            ),
          );
          return loads.map(({ results }, slot) => [
            arrays[slot],
            offsetOf(build, row, pitch, column),
            rewriter.value(results[0]),
          ]);
        });
        for (const [array, index, element] of fetched) build.store(array, index, element);
      });
      frame.barrier();
      const totals = build.for({ ...rows, step: rowsAtOnce }, initial, (row, sofar) =>
        build.block(loop.types, (done) => {
          const counters = at(row, column);
          const lower = frame.lowering(end, () => build.exit(done, sofar));
          const rewrite: Rewrite = (op: Op, self) =>
            loads.includes(op)
              ? [build.load(arrays[loads.indexOf(op)], offsetOf(build, column, pitch, row))]
              : lower(op, self);
          const isOutside = build.op('or', ...[axis, last].map((each) => build.op('le', counts[each], counters[each])));
          build.if(isOutside, [], () => build.exit(done, sofar));
          return loop.iterate(counters, sofar, rewrite);
        }),
      );
      frame.barrier();
      return totals;
    });
  }

  return {
    description: `a transposition, through tiles of ${side}×${side} in local memory`,
    groupSize,
    tile,
    run,
  };
}
