/** A group's threads compute one side's terms for a stage, in the order of memory, and leave them in local memory. */
import { ELEMENTS, sliceOf, type Builder, type Contraction, type Op, type Rewriter, type Value } from '@squall/ir';
import type { Frame } from '../../frame.js';
import { inLockstep } from '../../lockstep.js';
import type { Side } from '../plan/contraction.js';
import { divide, localIdOf, offsetOf, range } from '../tiles.js';
import type { Area, Panel, Tiling } from './engine.js';

type Values = readonly Value[];

/** One side of a tile. Rows, columns and steps that are past the end repeat the last ones. */
export interface Source {
  /** How many rows or columns there are from the tile's first on, and how many steps in all. */
  readonly extent: Value;
  readonly steps: Value;
  /** A rewriter that has run what comes before the loop, and is in this step. */
  enter(offset: Value, step: Value): Rewriter;
}

/** Some neighbouring terms. */
interface Piece {
  readonly offset: Value;
  readonly step: Value;
  /** In the panel. */
  readonly index: Value;
}

export class Stager {
  private readonly build: Builder;
  private readonly pieces: readonly Piece[];
  private readonly ops: readonly Op[];
  /** Present if the panel has fewer pieces than the group has threads. */
  private readonly hasPiece?: Value;

  constructor(
    frame: Frame,
    { loop }: Contraction,
    private readonly panel: Panel,
    private readonly side: Side,
    { depth, groupSize }: Tiling,
    private readonly vectorBytes: number,
  ) {
    const build = (this.build = frame.build);
    const { alongSteps, lanes } = side;
    const [lines, perLine] = alongSteps ? [panel.extent, depth / lanes] : [depth, panel.extent / lanes];
    const count = lines * perLine;
    const thread = localIdOf(frame);
    if (count < groupSize) this.hasPiece = build.op('lt', thread, count);
    const [line, position] = divide(build, build.op('and', thread, Math.min(count, groupSize) - 1), perLine);
    const first = alongSteps ? [line, build.op('mul', position, lanes)] : [build.op('mul', position, lanes), line];
    const index = offsetOf(build, first[0], panel.strides[0], build.op('mul', first[1], panel.strides[1]));
    this.pieces = range(Math.ceil(count / groupSize)).map((round) => {
      const further = [Math.floor((round * groupSize) / perLine), ((round * groupSize) % perLine) * lanes];
      const [across, along] = alongSteps ? further : further.reverse();
      return {
        offset: build.op('add', first[0], across),
        step: build.op('add', first[1], along),
        index: build.op('add', index, across * panel.strides[0] + along * panel.strides[1]),
      };
    });
    this.ops = sliceOf(loop.regions[0].ops, panel.terms);
  }

  /** Whether its one term is a load of 16 bytes, so that a copy will do. */
  static canCopy({ terms: [term], elements: [element] }: Panel, { lanes }: Side): boolean {
    const load = term.op;
    return (
      load?.kind === 'load' &&
      load.contiguous === true &&
      lanes * ELEMENTS[element].bytes === 16 &&
      load.args[0].type === `global<${element}>`
    );
  }

  /** Into registers: for each piece and term, its lanes. With `clears`, the steps past the end are zeros. */
  fetch(source: Source, firstStep: Value, clears: boolean): Values[][] {
    const { build } = this;
    const places = this.pieces.map((piece) => this.locate(source, piece, firstStep, this.side.lanes));
    inLockstep(places, this.ops);
    return places.map(({ lanes, isPresent }) =>
      this.panel.terms.map((term) =>
        lanes.map((lane) => (clears ? build.select(isPresent, lane.value(term), 0) : lane.value(term))),
      ),
    );
  }

  put(fetched: readonly Values[][], areas: readonly Area[]): void {
    const { build, panel } = this;
    const stride = panel.strides[this.side.alongSteps ? 1 : 0];
    this.onOwnPieces((piece, at) =>
      areas.forEach(({ array, start }, slot) => {
        const values = fetched[at][slot];
        const width = stride === 1 ? Math.max(this.vectorBytes / ELEMENTS[panel.elements[slot]].bytes, 1) : 1;
        for (let lane = 0; lane < values.length; lane += width)
          build.store(
            array,
            build.op('add', build.op('add', start, piece.index), lane * stride),
            ...values.slice(lane, lane + width),
          );
      }),
    );
  }

  copy(source: Source, firstStep: Value, [{ array, start }]: readonly Area[]): void {
    const { build } = this;
    const load = this.panel.terms[0].op!;
    this.onOwnPieces((piece) => {
      const {
        lanes: [rewriter],
        isPresent,
      } = this.locate(source, piece, firstStep, 1);
      rewriter.ops(this.ops.filter((op) => op !== load));
      build.emit({ kind: 'copyAsync' }, [
        array,
        build.op('add', start, piece.index),
        ...rewriter.args(load),
        isPresent,
      ]);
    });
  }

  private onOwnPieces(visit: (piece: Piece, at: number) => void): void {
    this.build.if(this.hasPiece ?? this.build.constant('bool', true), [], () => this.pieces.forEach(visit));
  }

  private locate(
    source: Source,
    piece: Piece,
    firstStep: Value,
    count: number,
  ): { lanes: Rewriter[]; isPresent: Value } {
    const { build } = this;
    const { alongSteps, lanes } = this.side;
    const wanted = build.op('add', firstStep, piece.step);
    const offset = build.op('min', piece.offset, build.op('sub', source.extent, alongSteps ? 1 : lanes));
    const step = build.op('min', wanted, build.op('sub', source.steps, alongSteps ? lanes : 1));
    return {
      lanes: range(count).map((lane) =>
        alongSteps
          ? source.enter(offset, build.op('add', step, lane))
          : source.enter(build.op('add', offset, lane), step),
      ),
      isPresent: build.op('lt', wanted, source.steps),
    };
  }
}
