/**
 * Gives each thread a tile of iterations. In the interior they are written out side by side, with their inner loops
 * jammed into one, so that what they load alike is loaded once. Other tiles run the body as it was.
 */
import {
  newValue,
  rewriteFunc,
  type Analysis,
  type Bound,
  type Func,
  type MappingContext,
  type Op,
  type Rewriter,
  type Value,
} from '@squall/ir';
import { ParallelLoop } from '../../parallel-loop.js';
import type { Interior } from './interior.js';
import { Jam } from './jam.js';
import { countsOf, type Parallel } from './launch.js';

type Values = readonly Value[];

/** Every position in a tile, the last dimension fastest. */
export const positionsIn = (tile: readonly number[]): number[][] =>
  tile.reduce<number[][]>(
    (outer, size) => outer.flatMap((start) => Array.from({ length: size }, (_, at) => [...start, at])),
    [[]],
  );

export function coarsen(
  analysis: Analysis,
  launch: Parallel,
  tile: readonly number[],
  interior: Interior,
  { uniforms }: MappingContext,
): Func {
  const { bounds } = analysis.ranges;
  const [body, combiner] = launch.regions;
  const jam = new Jam(launch, tile, interior);
  const inTiles = (rounding: 'floor' | 'ceil', limit: Bound, axis: number): Bound =>
    tile[axis] === 1 ? limit : bounds.apply(rounding, bounds.div(limit, tile[axis]));

  return rewriteFunc(analysis.flow.func, (op, rewriter) => {
    if (op !== launch) return undefined;
    const { build } = rewriter;
    const loop = new ParallelLoop(launch, rewriter);
    const uniform = (bound: Bound, axis: number, role: string): Value =>
      uniforms.value(build, bound, `${loop.nameOf(axis) ?? 'i'}${role}`);
    const decided = (nested: Op, self: Rewriter): Values | undefined => {
      const outcome = interior.outcomes.get(nested);
      if (outcome === undefined) return undefined;
      return [typeof outcome === 'boolean' ? build.constant('bool', outcome) : self.value(outcome)];
    };

    function inside(corner: Values, totals: Values): Values {
      const points = positionsIn(tile).map((position) =>
        corner.map((first, axis) => build.op('add', first, position[axis] || -0)),
      );
      if (jam.shared.size === 0) return points.reduce((sofar, point) => loop.iterate(point, sofar, decided), totals);
      jam.write(
        build,
        points.map((point) => loop.enter(point, [], decided)),
      );
      return [];
    }

    function atBorder(corner: Values, totals: Values, point: Values = []): Values {
      const axis = point.length;
      if (axis === tile.length) return loop.iterate(point, totals, () => undefined);
      if (tile[axis] === 1) return atBorder(corner, totals, [...point, corner[axis]]);
      return build.for({ start: build.constant('number', 0), end: tile[axis] }, totals, (offset, sofar) => {
        const counter = build.op('add', corner[axis], offset);
        const rest = (): Values => atBorder(corner, sofar, [...point, counter]);
        return build.if(build.op('lt', counter, loop.counts[axis]), loop.types, rest, () => sofar);
      });
    }

    const label = {};
    const params = body.params.map(({ type, name }, axis) =>
      newValue(type, tile[axis] > 1 ? `${name ?? 'i'}Tile` : name),
    );
    const tiled = build.region(params, () => {
      const [tiles, totals] = [params.slice(0, launch.rank), params.slice(launch.rank)];
      const corner = tiles.map((index, axis) => build.op('mul', index, tile[axis]));
      const tests = tiles.flatMap((index, axis) => [
        build.op('le', uniform(inTiles('ceil', interior.starts[axis], axis), axis, 'Inner'), index),
        build.op('lt', index, uniform(inTiles('floor', interior.ends[axis], axis), axis, 'Outer')),
      ]);
      const isInside = tests.reduce((a, b) => build.op('and', a, b));
      const next = build.if(
        isInside,
        loop.types,
        () => inside(corner, totals),
        () => atBorder(corner, totals),
      );
      build.continue(label, next);
    });
    const counts = countsOf(analysis, launch).map((count, axis) =>
      uniform(inTiles('ceil', count, axis), axis, 'Tiles'),
    );
    rewriter.bindLabel(launch.label, label);
    const regions = [tiled, rewriter.region(combiner)];
    return build.emit({ ...launch, label }, [...counts, ...loop.identities], loop.types, regions);
  });
}
