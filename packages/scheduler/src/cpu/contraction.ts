/**
 * A contraction in the manner of Goto and van de Geijn: its terms are packed a block at a time into arrays that stay in
 * the caches, and a tile of totals is kept in registers. Each total meets its terms in the order of the source, so the
 * result is that of the plain loop, bit for bit.
 */
import type { Simd, Target } from '@squall/core';
import {
  bufferType,
  carriedOf,
  terminatorOf,
  type Builder,
  type Contraction,
  type ElementType,
  type OpOf,
  type Rewrite,
  type Rewriter,
  type Value,
} from '@squall/ir';
import type { Frame } from '../frame.js';
import { merge } from '../spread.js';
import { FEWEST_LANES, MOST_LANES } from '../vectorize/width.js';
import { forPieces, inLanes, shareOf } from './shares.js';
import { bytesOf } from '../value-sizes.js';

type Values = readonly Value[];
type Pair = readonly [rows: number, columns: number];

export interface Tiling {
  /** The totals that are in registers together. */
  readonly tile: Pair;
  /** The totals that are in memory together, while all of their terms go by. */
  readonly block: Pair;
  /** How many steps of the inner loop are packed at a time. */
  readonly depth: number;
}

const DEPTH = 256;
const TILES_DOWN_A_BLOCK = 88;

export function chooseTiling({ loop, columnTerms }: Contraction, { fastFma }: Target, simd: Simd): Tiling {
  const totals = loop.results;
  const widest = Math.max(...[...totals, ...columnTerms].map(bytesOf));
  const wanted = (simd.registers >= 32 && totals.length === 1 ? 4 : 2) * simd.bytes;
  const columns = Math.min(MOST_LANES, Math.max(FEWEST_LANES, wanted / widest));
  const vectors = (columns * widest) / simd.bytes;
  const spare = simd.registers - vectors * columnTerms.length - (fastFma ? 2 : 5);
  const rows = Math.max(1, Math.floor(spare / (vectors * totals.length)));
  // The packed columns are read again for every row of tiles, so they get half of the cache.
  const across = simd.cacheBytes / 2 / (DEPTH * widest * columnTerms.length * columns);
  const blockColumns = columns * Math.max(1, Math.min(Math.floor(across), 512 / columns));
  return { tile: [rows, columns], block: [rows * TILES_DOWN_A_BLOCK, blockColumns], depth: DEPTH };
}

/** A range of rows, columns or steps. `count` is an `i32`. */
interface Span {
  readonly first: Value;
  readonly count: Value;
}

export class ContractionWriter {
  private readonly build: Builder;
  private readonly totals: Values;
  private readonly packedRows: Values;
  private readonly packedColumns: Values;
  private batch: Values = [];

  constructor(
    private readonly frame: Frame,
    private readonly parallel: OpOf<'parallel'>,
    private readonly contraction: Contraction,
    private readonly tiling: Tiling,
    private readonly outer: Rewriter,
  ) {
    const build = (this.build = frame.build);
    const { tile, block, depth } = tiling;
    const arrays = (name: string, like: Values, length: number): Values =>
      like.map(({ type }) => {
        const buffer = bufferType('local', type as ElementType);
        return Object.assign(build.emit({ kind: 'alloc' }, [build.constant('i32', length)], [buffer])[0], { name });
      });
    this.totals = arrays('totals', contraction.loop.results, block[0] * block[1]);
    this.packedRows = arrays('packedRows', contraction.rowTerms, tile[0] * depth);
    this.packedColumns = arrays('packedColumns', contraction.columnTerms, depth * block[1]);
  }

  /** The grid's x divides the columns, its y the rows and its z the batches. */
  run(rewrite: Rewrite): void {
    const { build, frame, tiling } = this;
    const { rowAxis, columnAxis } = this.contraction;
    const counts = this.outer.args(this.parallel);
    const others = counts.filter((_, axis) => axis !== rowAxis && axis !== columnAxis);
    const blocks = (): void =>
      this.spans(shareOf(frame, 0, counts[columnAxis], tiling.tile[1]), tiling.block[1], (columns) =>
        this.spans(shareOf(frame, 1, counts[rowAxis], tiling.tile[0]), tiling.block[0], (rows) =>
          this.block(rows, columns, rewrite),
        ),
      );
    if (others.length === 0) return blocks();
    const batches = merge(build, others);
    build.for({ ...shareOf(frame, 2, batches.total, 1), name: 'batch' }, [], (batch) => {
      this.batch = batches.split(batch);
      blocks();
    });
  }

  private spans(range: { start: Value; end: Value }, size: number, fill: (span: Span) => void): void {
    forPieces(this.build, range, size, [], (first, count) => fill({ first, count: this.build.convert(count, 'i32') }));
  }

  private at({ first }: Span, offset: Value | number): Value {
    const { build } = this;
    return build.op('add', first, typeof offset === 'number' ? offset : build.convert(offset, first.type));
  }

  /** A rewriter that has run what comes before the loop, for one row and column. */
  private enter(row: Value, column: Value, rewrite?: Rewrite): Rewriter {
    const { rowAxis, columnAxis, before } = this.contraction;
    const { params } = this.parallel.regions[0];
    const counters = this.batch.toSpliced(rowAxis, 0, row).toSpliced(columnAxis, 0, column);
    const rewriter = this.outer.fork(rewrite);
    rewriter.bind(
      params,
      counters.map((counter, axis) => this.build.convert(counter, params[axis].type)),
    );
    rewriter.ops(before);
    return rewriter;
  }

  /** A rewriter that has made the terms of one step. Whatever is not then used is dead code. */
  private termsAt(row: Value, column: Value, step: Value): Rewriter {
    const { loop, core } = this.contraction;
    const [{ params, ops }] = loop.regions;
    const rewriter = this.enter(row, column);
    rewriter.bind([params[0]], [this.build.convert(step, params[0].type)]);
    rewriter.ops(ops.slice(0, -1).filter((op) => !core.includes(op)));
    return rewriter;
  }

  /** Tiles are always whole: their spare rows repeat the last one, and their spare columns are zeros. */
  private block(rows: Span, columns: Span, rewrite: Rewrite): void {
    const { build, tiling } = this;
    const { loop, after } = this.contraction;
    const [height, width] = tiling.tile;
    const rowOf = (offset: Value): Value => this.at(rows, build.op('min', offset, build.op('sub', rows.count, 1)));
    const cell = (row: Value, column: Value): Value => build.op('add', build.op('mul', row, tiling.block[1]), column);
    const padded = build.op('mul', build.op('div', build.op('add', rows.count, height - 1), height), height);

    build.for({ start: 0, end: padded, name: 'row' }, [], (row) =>
      this.panels(columns, (offset, count) =>
        this.pack(this.totals, cell(row, offset), count, (lane) => {
          const rewriter = this.enter(rowOf(row), this.at(columns, build.op('add', offset, lane)));
          return carriedOf(loop).initial.map((value) => rewriter.value(value));
        }),
      ),
    );

    const limits = this.enter(rows.first, columns.first);
    const [start, end] = limits.args(loop).map((limit, slot) => (slot < 2 ? build.convert(limit, 'i64') : limit));
    this.spans({ start, end }, tiling.depth, (wide) => {
      const steps = { ...wide, first: build.convert(wide.first, loop.args[0].type) };
      this.packColumns(rows.first, columns, steps);
      build.for({ start: 0, end: rows.count, step: height, name: 'row' }, [], (row) => {
        this.packRows((offset) => rowOf(build.op('add', row, offset)), columns.first, steps);
        build.for({ start: 0, end: columns.count, step: width, name: 'column' }, [], (column) =>
          this.multiply(limits, cell(row, column), build.op('mul', column, tiling.depth), steps.count),
        );
      });
    });

    build.for({ start: 0, end: rows.count, name: 'row' }, [], (row) => {
      inLanes(build, { count: columns.count, name: 'column' }, (column) => {
        build.block([], (done) => {
          const rewriter = this.enter(this.at(rows, row), this.at(columns, column), (op, self) =>
            op.kind === 'continue' && op.target === this.parallel.label ? (build.exit(done), []) : rewrite(op, self),
          );
          rewriter.bind(
            loop.results,
            this.totals.map((totals) => build.load(totals, cell(row, column))),
          );
          rewriter.ops(after);
        });
      });
    });
  }

  /** `fill` gets the offset of each tile's columns, and how many of them there are. */
  private panels(columns: Span, fill: (offset: Value, count: Value) => void): void {
    const { build } = this;
    const width = this.tiling.tile[1];
    build.for({ start: 0, end: columns.count, step: width, name: 'column' }, [], (offset) =>
      fill(offset, build.op('min', build.op('sub', columns.count, offset), width)),
    );
  }

  /** Fills a tile's width of each array, from `start` on. */
  private pack(arrays: Values, start: Value, count: Value, make: (lane: Value) => Values): void {
    const { build } = this;
    const lanes = this.tiling.tile[1];
    const store = (lane: Value, values: Values): void =>
      arrays.forEach((array, slot) => build.store(array, build.op('add', start, lane), values[slot]));
    const zeros = (): Values => arrays.map((array) => build.constant(build.load(array, start).type, 0));
    build.if(build.op('lt', count, lanes), [], () =>
      inLanes(build, { count: build.constant('i32', lanes), lanes }, (lane) => store(lane, zeros())),
    );
    inLanes(build, { count }, (lane) => store(lane, make(lane)));
  }

  private packColumns(anyRow: Value, columns: Span, steps: Span): void {
    const { build } = this;
    const { depth, tile } = this.tiling;
    this.panels(columns, (offset, count) => {
      build.for({ start: 0, end: steps.count, name: 'step' }, [], (step) => {
        const start = build.op('add', build.op('mul', offset, depth), build.op('mul', step, tile[1]));
        this.pack(this.packedColumns, start, count, (lane) => {
          const rewriter = this.termsAt(anyRow, this.at(columns, build.op('add', offset, lane)), this.at(steps, step));
          return this.contraction.columnTerms.map((term) => rewriter.value(term));
        });
      });
    });
  }

  private packRows(rowOf: (offset: Value) => Value, anyColumn: Value, steps: Span): void {
    const { build } = this;
    const { depth, tile } = this.tiling;
    build.for({ start: build.constant('i32', 0), end: tile[0], name: 'row' }, [], (row) => {
      inLanes(build, { count: steps.count, name: 'step' }, (step) => {
        const rewriter = this.termsAt(rowOf(row), anyColumn, this.at(steps, step));
        const index = build.op('add', build.op('mul', row, depth), step);
        this.contraction.rowTerms.forEach((term, slot) =>
          build.store(this.packedRows[slot], index, rewriter.value(term)),
        );
      });
    });
  }

  /** Adds the packed terms to the tile of totals that starts at `corner`. */
  private multiply(invariants: Rewriter, corner: Value, panel: Value, steps: Value): void {
    const { build } = this;
    const { loop, core, rowTerms, columnTerms } = this.contraction;
    const { tile, block, depth } = this.tiling;
    const rows = Array.from({ length: tile[0] }, (_, row) => row);
    const [body] = loop.regions;
    const constants = invariants.fork();
    constants.bind([body.params[0]], [constants.value(loop.args[0])]);
    constants.ops(this.contraction.invariants);

    inLanes(build, { count: build.constant('i32', tile[1]), lanes: tile[1] }, (lane) => {
      const cellOf = (row: number): Value => build.op('add', build.op('add', corner, row * block[1]), lane);
      const initial = rows.flatMap((row) => this.totals.map((totals) => build.load(totals, cellOf(row))));
      const final = build.for({ start: 0, end: steps, name: 'step' }, initial, (step, carried) => {
        const column = build.op('add', build.op('add', panel, build.op('mul', step, tile[1])), lane);
        const across = this.packedColumns.map((packed) => build.load(packed, column));
        return rows.flatMap((row) => {
          const rewriter = constants.fork();
          const down = this.packedRows.map((packed) => build.load(packed, build.op('add', step, row * depth)));
          rewriter.bind([...columnTerms, ...rowTerms], [...across, ...down]);
          rewriter.bind(body.params.slice(1), carried.slice(row * this.totals.length));
          rewriter.ops(core);
          return rewriter.args(terminatorOf(body));
        });
      });
      final.forEach((value, at) =>
        build.store(this.totals[at % this.totals.length], cellOf(Math.floor(at / this.totals.length)), value),
      );
    });
  }
}
