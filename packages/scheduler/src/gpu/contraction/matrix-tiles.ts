/** A sum of products of the types that the target has matrix instructions for. A subgroup has a block of the totals. */
import type { MatrixShape, Target } from '@squall/core';
import {
  constantOf,
  ELEMENTS,
  elementOf,
  MATRIX_ELEMENTS,
  registersOf,
  terminatorOf,
  type Builder,
  type Contraction,
  type Value,
} from '@squall/ir';
import type { Frame } from '../../frame.js';
import type { ContractionPlan } from '../plan/contraction.js';
import { residentGroupsOf } from '../plan/launch.js';
import { divide, localIdOf, offsetOf, range } from '../tiles.js';
import type { Area, Engine, Panel, Stage, Tiling } from './engine.js';

type Values = readonly Value[];
type Pair = readonly [rows: number, columns: number];

export interface Product {
  readonly shape: MatrixShape;
  /** For each side, the elements as they are stored. */
  readonly terms: Values;
}

export interface MatrixTiling extends Tiling {
  readonly shape: MatrixShape;
  readonly subgroups: Pair;
  readonly subgroupSize: number;
  readonly efficiency: number;
}

/** A group's tile, how its subgroups divide that, and how well it uses a compute unit. */
const TILES: readonly (readonly [Pair, Pair, number])[] = [
  [[128, 256], [2, 4], 1],
  [[256, 128], [4, 2], 0.99],
  [[128, 128], [2, 2], 0.9],
  [[128, 128], [2, 4], 0.85],
  [[64, 128], [2, 2], 0.7],
  [[64, 64], [2, 2], 0.5],
  [[32, 32], [2, 2], 0.2],
];
const SIDES = ['left', 'right'] as const;
const MOST_FOR_TOTALS = 128;

/** Past conversions between integers of one width. */
const unconverted = (value: Value): Value =>
  value.op?.kind === 'convert' && [value, value.op.args[0]].every(({ type }) => /^[iu]32$/.test(type))
    ? unconverted(value.op.args[0])
    : value;

/** The format that a term was widened from, and its bits. */
function narrowOf(term: Value): readonly [MatrixShape['element'], Value] | undefined {
  if (term.type === 'f64') return ['f64', term];
  const word = term.op?.kind === 'bitcast' ? unconverted(term.op.args[0]).op : undefined;
  const bits = unconverted(word ? (word.args[0] ?? term) : term);
  const element = bits.op?.kind === 'load' ? elementOf(bits.op.args[0].type) : undefined;
  if (!word) return element === 'i8' || element === 'u8' ? [element, bits] : undefined;
  if (element !== 'u16') return undefined;
  if (word.kind === 'halfToSingle') return ['f16', bits];
  return word.kind === 'shl' && Number(constantOf(word.args[1])) === 16 ? ['bf16', bits] : undefined;
}

export function findProduct(
  { loop, rowTerms, columnTerms }: Contraction,
  shapes: readonly MatrixShape[],
): Product | undefined {
  const [body] = loop.regions;
  const [, total] = body.params;
  const terms = [...rowTerms, ...columnTerms];
  const next = unconverted(terminatorOf(body).args[0]).op;
  const others = next?.args.map(unconverted).filter((arg) => arg !== total) ?? [];
  const isFused = next?.kind === 'fma' && next.args[2] === total;
  const factors = isFused
    ? others
    : next?.kind === 'add' && others.length === 1 && others[0].op?.kind === 'mul'
      ? others[0].op.args
      : [];
  const isProduct = terms.length === 2 && terms.every((term) => factors.map(unconverted).includes(unconverted(term)));
  const [left, right] = isProduct && loop.results.length === 1 ? terms.map(narrowOf) : [];
  const shape = left && right && shapes.find(({ element }) => element === left[0] && element === right[0]);
  const holds = shape && total.type.replace('u', 'i') === MATRIX_ELEMENTS[shape.element].total;
  return holds ? { shape, terms: [left![1], right![1]] } : undefined;
}

/** `depthBytes` is the length of a stage's row. */
export function matrixTilings(
  { shape, terms }: Product,
  { sides }: ContractionPlan,
  { depthBytes, stages }: { depthBytes: number; stages: number },
  { subgroupSize }: Target,
): MatrixTiling[] {
  const { stored, total } = MATRIX_ELEMENTS[shape.element];
  const { bytes } = ELEMENTS[stored];
  const depth = Math.max(depthBytes / bytes, shape.depth);
  // It puts the rows that are read together in different banks.
  const padding = Math.max(16 / bytes, 4);
  const panel = (side: number, extent: number): Panel => {
    const [lines, pitch] = sides[side].alongSteps ? [extent, depth + padding] : [depth, extent + padding];
    const strides = sides[side].alongSteps ? ([pitch, 1] as const) : ([1, pitch] as const);
    return { terms: [terms[side]], elements: [stored], extent, strides, length: lines * pitch };
  };
  return TILES.flatMap(([[rows, columns], subgroups, efficiency]) => {
    const groupSize = subgroups[0] * subgroups[1] * subgroupSize;
    const registers = (rows * columns * ELEMENTS[total].bytes) / 4 / groupSize;
    const bands = rows / subgroups[0] / shape.rows;
    if (registers > MOST_FOR_TOTALS || bands < 1 || columns / subgroups[1] < shape.columns) return [];
    return {
      rows,
      columns,
      depth,
      groupSize,
      stages,
      bands,
      shape,
      subgroups,
      subgroupSize,
      efficiency,
      pitch: columns + 8,
      residentGroups: residentGroupsOf(groupSize, Math.max(2 * registers, 128)),
      panels: [panel(0, rows), panel(1, columns)] as const,
      description: `multiplied by ${shape.element} matrix instructions`,
    };
  });
}

export class MatrixTiles implements Engine {
  private readonly build: Builder;
  /** The subgroup's first row and column. */
  private readonly corner: Values;
  /** Where each of its matrices starts, past that. The subgroups' alternate, so that a band has one row of each's. */
  private readonly offsets: readonly (readonly number[])[];
  private readonly registers: ReturnType<typeof registersOf>;

  constructor(
    frame: Frame,
    private readonly tiling: MatrixTiling,
  ) {
    const build = (this.build = frame.build);
    const { shape, subgroups, subgroupSize, panels } = tiling;
    const sizes = [shape.rows, shape.columns];
    const [subgroup] = divide(build, localIdOf(frame), subgroupSize);
    this.corner = divide(build, subgroup, subgroups[1]).map((position, side) => build.op('mul', position, sizes[side]));
    this.offsets = sizes.map((size, side) =>
      range(panels[side].extent / size / subgroups[side]).map((at) => at * size * subgroups[side]),
    );
    this.registers = registersOf(shape, subgroupSize);
  }

  begin(): Values {
    const zero = this.build.constant(MATRIX_ELEMENTS[this.tiling.shape.element].total, 0);
    return range(this.offsets[0].length * this.offsets[1].length * this.registers.totals).map(() => zero);
  }

  multiply(stage: Stage, totals: Values): Values {
    return this.multiplyFrom(this.load(stage, 0), stage, totals, () => {});
  }

  /** Each step's operands are loaded before the step before it is multiplied. `ahead` takes that place for the last. */
  multiplyFrom(operands: Values, stage: Stage, totals: Values, ahead: () => void): Values {
    const { build, registers } = this;
    const { shape, depth } = this.tiling;
    for (let step = shape.depth; step <= depth; step += shape.depth) {
      const unread = [...operands];
      const [lefts, rights] = SIDES.map((name, side) =>
        this.offsets[side].map(() => unread.splice(0, registers[name])),
      );
      if (step < depth) operands = this.load(stage, step);
      else ahead();
      const rest = [...totals];
      totals = lefts.flatMap((left) =>
        rights.flatMap((right) => {
          const own = rest.splice(0, registers.totals);
          return build.emit(
            { kind: 'multiplyMatrices', shape },
            [...left, ...right, ...own],
            own.map(({ type }) => type),
          );
        }),
      );
    }
    return totals;
  }

  spill(band: number, totals: Values, [{ array, start }]: readonly Area[]): void {
    const { build, corner, registers } = this;
    const { shape, pitch } = this.tiling;
    const first = build.op('add', offsetOf(build, corner[0], pitch, corner[1]), start);
    this.offsets[1].forEach((column, at, all) => {
      const own = totals.slice((band * all.length + at) * registers.totals).slice(0, registers.totals);
      build.emit({ kind: 'storeMatrix', shape, strides: [pitch, 1] }, [array, build.op('add', first, column), ...own]);
    });
  }

  finish([sum]: Values, [initial]: Values): Values {
    const { build } = this;
    const total = build.convert(sum, initial.type);
    return [Object.is(Number(constantOf(initial)), 0) ? total : build.op('add', initial, total)];
  }

  /** The registers of one step's operands. */
  load(stage: Stage, step: number): Values {
    const { build } = this;
    const { shape, panels } = this.tiling;
    return SIDES.flatMap((name, side) => {
      const [{ array, start }] = stage[side];
      const [across, along] = panels[side].strides;
      const first = offsetOf(build, this.corner[side], across, start);
      const strides = side === 0 ? ([across, along] as const) : ([along, across] as const);
      const types = range(this.registers[name]).map(() => MATRIX_ELEMENTS[shape.element].register);
      return this.offsets[side].flatMap((offset) =>
        build.emit(
          { kind: 'loadMatrix', side: name, shape, strides },
          [array, build.op('add', first, offset * across + step * along)],
          types,
        ),
      );
    });
  }
}
