/**
 * A contraction on a GPU. A group has a tile of the totals. It stages the terms in local memory, a few steps at a time,
 * and fetches the next stage while it multiplies one. The totals then go back through local memory, so that the code after
 * the loop is written once, and runs in the order of memory.
 */
import type { Target } from '@squall/core';
import {
  carriedOf,
  elementOf,
  ELEMENTS,
  findContraction,
  freeValues,
  sliceOf,
  type Builder,
  type Contraction,
  type Label,
  type OpOf,
  type Rewrite,
  type Rewriter,
  type Type,
  type Value,
} from '@squall/ir';
import type { Frame } from '../../frame.js';
import { inLockstep } from '../../lockstep.js';
import type { ParallelLoop } from '../../parallel-loop.js';
import type { Shares } from '../../shares.js';
import type { Choices } from '../plan/choices.js';
import type { ContractionPlan } from '../plan/contraction.js';
import { localRoomOf } from '../plan/launch.js';
import { divide, forEachTile, localIdOf, offsetOf, range } from '../tiles.js';
import { chooseTiling, layoutOf, type AnyTiling } from './choose-tiling.js';
import type { Area, Engine, Stage } from './engine.js';
import { MatrixTiles } from './matrix-tiles.js';
import { RegisterTiles } from './register-tiles.js';
import { Stager, type Source } from './staging.js';

type Values = readonly Value[];

interface Scheme {
  readonly contraction: Contraction;
  readonly plan: ContractionPlan;
  readonly tiling: AnyTiling;
  readonly target: Target;
}

class TileWriter {
  private readonly build: Builder;
  /** How many rows and columns there are from the corner on. */
  private readonly extents: Values;
  private readonly steps: Value;
  private readonly engine: Engine;
  private readonly stagers: readonly Stager[];
  private readonly sources: readonly Source[];
  private readonly firstStage: Stage;
  private readonly spillAreas: readonly Area[];

  constructor(
    private readonly frame: Frame,
    private readonly launch: ParallelLoop,
    private readonly scheme: Scheme,
    private readonly corner: Values,
    private readonly end: Label,
  ) {
    const build = (this.build = frame.build);
    const { contraction, plan, tiling, target } = scheme;
    const { loop } = contraction;
    const layout = layoutOf(tiling, contraction);
    const arrays = new Map(
      [...layout.lengths].map(([element, length]) => [element, frame.localArray(element, length, 'staged')]),
    );
    const areasOf = (elements: typeof layout.totalElements, starts: readonly number[]): Area[] =>
      elements.map((element, slot) => ({ array: arrays.get(element)!, start: build.constant('i32', starts[slot]) }));
    this.firstStage = tiling.panels.map(({ elements }, side) => areasOf(elements, layout.terms[side]));
    this.spillAreas = areasOf(layout.totalElements, layout.totals);

    const zero = build.constant('i32', 0);
    const constants = this.enter(zero, zero, [
      ...loop.args.slice(0, 2),
      ...contraction.core.flatMap(({ args }) => args),
      ...contraction.invariants.flatMap(({ args }) => args),
    ]);
    constants.ops(contraction.invariants);
    const [first, last] = constants
      .args(loop)
      .slice(0, 2)
      .map((limit) => build.convert(limit, 'i32'));
    this.steps = build.op('sub', last, first);
    this.extents = plan.axes.map((axis) => build.op('sub', build.convert(launch.counts[axis], 'i32'), corner[axis]));
    this.engine =
      'shape' in tiling ? new MatrixTiles(frame, tiling) : new RegisterTiles(frame, contraction, tiling, constants);
    this.stagers = tiling.panels.map(
      (panel, side) => new Stager(frame, contraction, panel, plan.sides[side], tiling, target.vectorBytes),
    );
    const [counter] = loop.regions[0].params;
    this.sources = tiling.panels.map(({ terms }, side) => {
      const needed = [...terms, ...sliceOf(loop.regions[0].ops, terms).flatMap((op) => freeValues([op]))];
      const enter = (offset: Value, step: Value): Rewriter => {
        const rewriter = side === 0 ? this.enter(offset, zero, needed) : this.enter(zero, offset, needed);
        rewriter.bind([counter], [build.convert(build.op('add', first, step), counter.type)]);
        return rewriter;
      };
      return { extent: this.extents[side], steps: this.steps, enter };
    });
  }

  write(): void {
    const { build, extents, engine } = this;
    const { initial } = carriedOf(this.scheme.contraction.loop);
    const begun = engine.begin((...offsets) => {
      const [row, column] = offsets.map((offset, side) => build.op('min', offset, build.op('sub', extents[side], 1)));
      const rewriter = this.enter(row, column, initial);
      return initial.map((value) => rewriter.value(value));
    });
    const copies = engine instanceof MatrixTiles && this.scheme.tiling.stages > 2;
    this.finish(copies ? this.byCopies(engine, begun) : this.byRegisters(begun));
    this.frame.barrier();
  }

  private countersAt(row: Value, column: Value): Values {
    const { build, corner } = this;
    const [rowAxis, columnAxis] = this.scheme.plan.axes;
    return corner
      .with(rowAxis, build.op('add', corner[rowAxis], row))
      .with(columnAxis, build.op('add', corner[columnAxis], column));
  }

  /** A rewriter that has made these values, of those before the loop. */
  private enter(row: Value, column: Value, needed: Values): Rewriter {
    const rewriter = this.launch.enter(this.countersAt(row, column), [], () => undefined);
    rewriter.ops(sliceOf(this.scheme.contraction.before, needed));
    return rewriter;
  }

  private stageAt(slot: Value): Stage {
    const { panels } = this.scheme.tiling;
    return this.firstStage.map((areas, side) =>
      areas.map(({ array, start }) => ({ array, start: offsetOf(this.build, slot, panels[side].length, start) })),
    );
  }

  private byRegisters(begun: Values): Values {
    const { build, frame, engine, stagers, sources, steps } = this;
    const { depth } = this.scheme.tiling;
    const fetch = (stage: Value): Values[][][] =>
      stagers.map((stager, side) => stager.fetch(sources[side], build.op('mul', stage, depth), !engine.multiplySome));
    const put = (fetched: Values[][][], slot: Value): void => {
      const stage = this.stageAt(slot);
      stagers.forEach((stager, side) => stager.put(fetched[side], stage[side]));
      frame.barrier();
    };
    const zero = build.constant('i32', 0);
    put(fetch(zero), zero);
    const [end, rest] = divide(build, build.op('add', steps, engine.multiplySome ? 0 : depth - 1), depth);
    const totals = build.for({ start: 0, end, name: 'stage' }, begun, (stage, sofar) => {
      const [slot, next] = [build.op('and', stage, 1), fetch(build.op('add', stage, 1))];
      const after = engine.multiply(this.stageAt(slot), sofar);
      put(next, build.op('xor', slot, 1));
      return after;
    });
    return engine.multiplySome?.(this.stageAt(build.op('and', end, 1)), totals, rest) ?? totals;
  }

  /** The barrier comes before a stage's last step, whose products then hide it and the next stage's first loads. */
  private byCopies(engine: MatrixTiles, begun: Values): Values {
    const { build, frame, stagers, sources } = this;
    const { depth, stages } = this.scheme.tiling;
    const copy = (stage: Value, slot: Value): void => {
      const areas = this.stageAt(slot);
      stagers.forEach((stager, side) => stager.copy(sources[side], build.op('mul', stage, depth), areas[side]));
    };
    const wait = (pending: number): void => void build.emit({ kind: 'awaitCopies', pending });
    for (const stage of range(stages)) {
      if (stage > 0) wait(stages);
      copy(build.constant('i32', stage), build.constant('i32', stage));
    }
    wait(stages - 1);
    frame.barrier();
    const [end] = divide(build, build.op('add', this.steps, depth - 1), depth);
    const zero = build.constant('i32', 0);
    let operands = engine.load(this.stageAt(zero), 0);
    const { length } = operands;
    const initial = [zero, ...operands, ...begun];
    const results = build.for({ start: 0, end, name: 'stage' }, initial, (stage, [slot, ...carried]) => {
      const next = build.select(build.op('eq', slot, stages - 1), 0, build.op('add', slot, 1));
      const totals = engine.multiplyFrom(carried.slice(0, length), this.stageAt(slot), carried.slice(length), () => {
        wait(stages - 2);
        frame.barrier();
        operands = engine.load(this.stageAt(next), 0);
        copy(build.op('add', stage, stages), slot);
      });
      return [next, ...operands, ...totals];
    });
    wait(0);
    return results.slice(1 + length);
  }

  private finish(totals: Values): void {
    const { build, frame, engine } = this;
    const { rows, columns, bands, groupSize } = this.scheme.tiling;
    const { lanes } = this.scheme.plan;
    const height = rows / bands;
    build.for({ start: build.constant('i32', 0), end: bands, name: 'band' }, [], (band) => {
      frame.barrier();
      for (const each of range(bands))
        build.if(build.op('eq', band, each), [], () => engine.spill(each, totals, this.spillAreas));
      frame.barrier();
      build.for(
        { start: localIdOf(frame), end: (height * columns) / lanes, step: groupSize, name: 'cell' },
        [],
        (cell) => {
          const [line, column] = divide(build, build.op('mul', cell, lanes), columns);
          const row = offsetOf(build, band, height, line);
          const left = build.op('sub', this.extents[1], column);
          const oneByOne = (): void =>
            void build.for({ start: 0, end: build.op('min', left, lanes) }, [], (lane) =>
              this.after(row, line, build.op('add', column, lane), 1),
            );
          build.if(build.op('lt', row, this.extents[0]), [], () =>
            lanes > 1
              ? build.if(build.op('le', lanes, left), [], () => this.after(row, line, column, lanes), oneByOne)
              : oneByOne(),
          );
        },
      );
    });
  }

  /** The body around the loop, for some neighbouring totals. `line` is their row in the band. */
  private after(row: Value, line: Value, column: Value, count: number): void {
    const { build, frame, launch, engine } = this;
    const { contraction, tiling, plan, target } = this.scheme;
    const { loop, before, after } = contraction;
    const spilled = this.spillAreas.map(({ array, start }) => {
      const index = build.op('add', offsetOf(build, line, tiling.pitch, column), start);
      const type = elementOf(array.type) as Type;
      const width = Math.min(count, Math.max(target.vectorBytes / ELEMENTS[elementOf(array.type)].bytes, 1));
      return range(count / width).flatMap((at) =>
        build.emit(
          { kind: 'load' },
          [array, build.op('add', index, at * width)],
          range(width).map(() => type),
        ),
      );
    });
    build.block([], (done) => {
      const lower = frame.lowering(this.end, () => build.exit(done));
      const rewrite: Rewrite = (op, self) =>
        op.kind === 'continue' && op.target === launch.op.label ? (build.exit(done), []) : lower(op, self);
      const lanes = launch.enterLanes(
        this.countersAt(row, column),
        range(count).map(() => []),
        rewrite,
        plan.axes[1],
      );
      inLockstep([{ lanes }], before);
      lanes.forEach((lane, at) => {
        const initial = carriedOf(loop).initial.map((value) => lane.value(value));
        lane.bind(
          loop.results,
          engine.finish(
            spilled.map((each) => each[at]),
            initial,
          ),
        );
      });
      inLockstep([{ lanes }], after);
    });
  }
}

export function shareContraction(
  frame: Frame,
  parallel: OpOf<'parallel'>,
  plan: ContractionPlan,
  target: Target,
  choices: Choices,
): Shares | undefined {
  const contraction = findContraction(parallel);
  if (contraction?.rowAxis !== plan.axes[0] || contraction.columnAxis !== plan.axes[1]) return undefined;
  const tiling = chooseTiling(contraction, plan, [target, localRoomOf(target, parallel)], choices);
  if (!tiling) return undefined;
  const { rows, columns, depth, stages, groupSize, residentGroups } = tiling;
  const tile = range(parallel.rank).map((axis) => [rows, columns][plan.axes.indexOf(axis)] ?? 1);
  const staging = stages > 2 ? `${stages} stages of asynchronous copies` : 'double-buffered';
  return {
    description: `a contraction in tiles of ${rows}×${columns}×${depth} in local memory, ${staging}, ${tiling.description}`,
    groupSize,
    residentGroups,
    tile,
    run(loop, { end, hasGroupsToSpare }) {
      const counts = loop.counts.map((count) => frame.build.convert(count, 'i32'));
      const scheme = { contraction, plan, tiling, target };
      return forEachTile(frame, { counts, tile, hasGroupsToSpare }, [], (corner) =>
        new TileWriter(frame, loop, scheme, corner, end).write(),
      );
    },
  };
}
