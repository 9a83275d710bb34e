/**
 * Any contraction, whatever its operators, with a tile of totals in each thread's registers. Each total meets its terms in
 * the order of the source, so the result is that of the plain loop, bit for bit.
 */
import type { Target } from '@squall/core';
import { terminatorOf, type Builder, type Contraction, type ElementType, type Rewriter, type Value } from '@squall/ir';
import type { Frame } from '../../frame.js';
import { residentGroupsOf } from '../plan/launch.js';
import { divide, localIdOf, offsetOf, range } from '../tiles.js';
import type { Area, Engine, Panel, Stage, Tiling } from './engine.js';
import { bytesOf } from '../../value-sizes.js';

type Values = readonly Value[];
type Pair = readonly [rows: number, columns: number];

export interface RegisterTiling extends Tiling {
  /** A thread's totals, which it has in runs of `run` neighbours. */
  readonly own: Pair;
  readonly run: Pair;
  readonly vectorBytes: number;
  /** Of the peak, roughly. */
  readonly efficiency: number;
}

/** A group's tile, a thread's, and how well it uses a compute unit. */
const TILES: readonly (readonly [Pair, Pair, number])[] = [
  [[128, 128], [8, 8], 0.8],
  [[256, 128], [16, 8], 0.79],
  [[128, 128], [16, 8], 0.78],
  [[64, 128], [8, 8], 0.75],
  [[64, 64], [8, 4], 0.6],
  [[32, 64], [4, 4], 0.45],
  [[32, 32], [4, 2], 0.3],
  [[16, 16], [2, 2], 0.15],
];
/** Of 32 bits, that a compute unit has, and that a thread can give to its totals. */
const MOST_FOR_TOTALS = 128;
/** A subgroup's threads form a block this wide, so that they read few different terms. */
const SUBGROUP = { columns: 8, threads: 32 };

export function registerTilings(
  { loop, rowTerms, columnTerms, core }: Contraction,
  depth: number,
  target: Target,
): RegisterTiling[] {
  const lanes = 16 / Math.max(...[...loop.results, ...rowTerms, ...columnTerms].map(bytesOf));
  const words = loop.results.reduce((all, total) => all + bytesOf(total) / 4, 0);
  return TILES.flatMap(([[rows, columns], own, efficiency]) => {
    const registers = own[0] * own[1] * words;
    if (registers > MOST_FOR_TOTALS || own[0] * own[1] * core.length > 2 * MOST_FOR_TOTALS) return [];
    const panel = (terms: Values, extent: number): Panel => {
      const elements = terms.map(({ type }) => type as ElementType);
      const pitch = extent + 16 / Math.min(...terms.map(bytesOf));
      return { terms, elements, extent, strides: [1, pitch], length: depth * pitch };
    };
    const groupSize = (rows * columns) / own[0] / own[1];
    const run = [Math.min(lanes, own[0]), Math.min(lanes, own[1])] as const;
    return {
      rows,
      columns,
      depth,
      groupSize,
      own,
      run,
      efficiency,
      stages: 2,
      bands: own[0] / run[0],
      pitch: columns,
      vectorBytes: target.vectorBytes,
      residentGroups: residentGroupsOf(groupSize, Math.max(2 * registers, 128)),
      panels: [panel(rowTerms, rows), panel(columnTerms, columns)] as const,
      description: `with ${own.join('×')} totals in each thread's registers`,
    };
  });
}

export class RegisterTiles implements Engine {
  private readonly build: Builder;
  /** The thread's first row and column. */
  private readonly corner: Values;

  constructor(
    frame: Frame,
    private readonly contraction: Contraction,
    private readonly tiling: RegisterTiling,
    /** It knows the values that the whole launch shares. */
    private readonly constants: Rewriter,
  ) {
    const build = (this.build = frame.build);
    const across = tiling.columns / tiling.own[1];
    const [subgroup, lane] = divide(build, localIdOf(frame), SUBGROUP.threads);
    const outer = divide(build, subgroup, across / SUBGROUP.columns);
    const inner = divide(build, lane, SUBGROUP.columns);
    const block = [SUBGROUP.threads / SUBGROUP.columns, SUBGROUP.columns];
    this.corner = [0, 1].map((side) =>
      build.op('mul', offsetOf(build, outer[side], block[side], inner[side]), tiling.run[side]),
    );
  }

  begin(initialAt: (row: Value, column: Value) => Values): Values {
    const [rows, columns] = [0, 1].map((side) =>
      this.runsOf(side).flatMap((first) =>
        range(this.tiling.run[side]).map((at) => this.build.op('add', this.corner[side], first + at)),
      ),
    );
    return rows.flatMap((row) => columns.flatMap((column) => initialAt(row, column)));
  }

  multiply(stage: Stage, totals: Values): Values {
    const corners = this.cornersIn(stage);
    const { depth, panels } = this.tiling;
    return range(depth).reduce(
      (sofar, step) =>
        this.step(
          corners,
          (side, start, offset) => this.build.op('add', start, offset + step * panels[side].strides[1]),
          sofar,
        ),
      totals,
    );
  }

  readonly multiplySome = (stage: Stage, totals: Values, steps: Value): Values => {
    const { build, tiling } = this;
    const corners = this.cornersIn(stage);
    return build.for({ start: 0, end: steps, name: 'step' }, totals, (step, sofar) =>
      this.step(
        corners,
        (side, start, offset) => build.op('add', offsetOf(build, step, tiling.panels[side].strides[1], start), offset),
        sofar,
      ),
    );
  };

  spill(band: number, totals: Values, areas: readonly Area[]): void {
    const { build, corner } = this;
    const { own, run, pitch } = this.tiling;
    areas.forEach(({ array, start }, slot) => {
      const first = build.op('add', offsetOf(build, corner[0], pitch, corner[1]), start);
      for (const row of range(run[0])) {
        this.runsOf(1).forEach((column, at) => {
          const cell = (band * run[0] + row) * own[1] + at * run[1];
          const values = range(run[1]).map((lane) => totals[(cell + lane) * areas.length + slot]);
          for (const lane of this.vectorsIn(values.length))
            build.store(
              array,
              build.op('add', first, row * pitch + column + lane[0]),
              ...lane.map((each) => values[each]),
            );
        });
      }
    });
  }

  finish(spilled: Values): Values {
    return spilled;
  }

  /** Where each of the thread's runs starts, past its corner. They are spread over the tile, to fall in different banks. */
  private runsOf(side: number): number[] {
    const { own, run, panels } = this.tiling;
    const runs = own[side] / run[side];
    return range(runs).map((at) => (at * panels[side].extent) / runs);
  }

  private vectorsIn(length: number): number[][] {
    return this.tiling.vectorBytes >= 16 ? [range(length)] : range(length).map((lane) => [lane]);
  }

  private cornersIn(stage: Stage): Stage {
    return stage.map((areas, side) =>
      areas.map(({ array, start }) => ({ array, start: this.build.op('add', start, this.corner[side]) })),
    );
  }

  private step(corners: Stage, indexOf: (side: number, start: Value, offset: number) => Value, totals: Values): Values {
    const { build, tiling, contraction } = this;
    const [body] = contraction.loop.regions;
    const carried = body.params.slice(1);
    const [down, across] = corners.map((areas, side) =>
      areas.map(({ array, start }, slot) =>
        this.runsOf(side).flatMap((first) =>
          this.vectorsIn(tiling.run[side]).flatMap((lanes) => {
            const types = lanes.map(() => tiling.panels[side].terms[slot].type);
            return build.emit({ kind: 'load' }, [array, indexOf(side, start, first + lanes[0])], types);
          }),
        ),
      ),
    );
    const rewriter = this.constants.fork();
    return range(tiling.own[0] * tiling.own[1]).flatMap((cell) => {
      const [row, column] = [Math.floor(cell / tiling.own[1]), cell % tiling.own[1]];
      rewriter.bind(
        contraction.rowTerms,
        down.map((terms) => terms[row]),
      );
      rewriter.bind(
        contraction.columnTerms,
        across.map((terms) => terms[column]),
      );
      rewriter.bind(carried, totals.slice(cell * carried.length, (cell + 1) * carried.length));
      rewriter.ops(contraction.core);
      return rewriter.args(terminatorOf(body));
    });
  }
}
