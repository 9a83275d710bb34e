/**
 * Which elements of a 16 × 16 tile each of 32 lanes has. It is the order of PTX's `mma`, on every target.
 *
 * A tile has four quarters. In each, a lane is on line `lane >> 2`, where it has the part `lane & 3`: a pair of totals, or one
 * register of an operand. The right operand's lines are its columns. The quarters of totals and of the left operand go down
 * first, and those of the right operand go along the depth first.
 */
import type { MatrixShape } from '@squall/core';
import type { Builder, Operand } from './builder.js';
import { MATRIX_ELEMENTS } from './matrices.js';
import type { Value } from './nodes.js';
import { ELEMENTS } from './types.js';

type Values = readonly Value[];
type Side = 'left' | 'right';

const QUARTERS = [0, 1, 2, 3];

const range = (length: number): number[] => Array.from({ length }, (_, at) => at);

export const elementsInRegister = ({ element }: MatrixShape): number =>
  Math.max(4 / ELEMENTS[MATRIX_ELEMENTS[element].stored].bytes, 1);

/** Which half of an operand's lines a register is in, and which half of its depth. */
export const quarterOf = (side: Side, register: number): readonly [lines: number, depth: number] =>
  side === 'left' ? [register & 1, register >> 1] : [register >> 1, register & 1];

/** The row and column of a lane's first total. */
export const cornerOfLane = (build: Builder, lane: Value): readonly [Value, Value] => [
  build.op('shr', lane, 2),
  build.op('mul', build.op('and', lane, 3), 2),
];

/** How far each of a lane's totals is from its first, in rows and columns. */
export const TOTAL_OFFSETS = range(8).map((at) => [4 * (at & 2), 2 * (at & 4) + (at & 1)] as const);

/** One register of an operand, from its elements' bits. */
export function packRegister(build: Builder, elements: Values): Value {
  if (elements.length === 1) return elements[0];
  const bits = 32 / elements.length;
  const place = (element: Value, at: number): Value =>
    build.op('shl', build.op('and', build.convert(build.convert(element, 'i32'), 'u32'), 2 ** bits - 1), at * bits);
  return elements.map(place).reduce((a, b) => build.op('or', a, b));
}

/** The elements in a register, with the type of the totals. It makes `halfToSingle` ops, and takes no FP8. */
export function unpackRegister(build: Builder, shape: MatrixShape, register: Value): Values {
  if (shape.element === 'f64') return [register];
  const bits = 32 / elementsInRegister(shape);
  return range(32 / bits).map((at) => {
    const high = build.op('shl', register, 32 - bits * (at + 1));
    if (shape.element === 'bf16') return build.bitcast(build.op('and', high, 0xffff0000), 'f32');
    const low = build.op('shr', build.convert(high, shape.element === 'i8' ? 'i32' : 'u32'), 32 - bits);
    return shape.element === 'f16' ? build.bitcast(build.op('halfToSingle', low), 'f32') : build.convert(low, 'i32');
  });
}

/** `loadMatrix`, element by element, from any array. The lane, the index and the strides have one type. */
export function gatherOperand(
  build: Builder,
  { shape, side, strides }: { shape: MatrixShape; side: Side; strides: readonly Operand[] },
  [buffer, index]: Values,
  lane: Value,
): Values {
  const [across, along] = (side === 'left' ? strides : strides.toReversed()).map((each) =>
    build.operand(lane.type, each),
  );
  const count = elementsInRegister(shape);
  const advance = (from: Value, line: Operand, step: Operand): Value =>
    build.op('add', from, build.op('add', build.op('mul', across, line), build.op('mul', along, step)));
  const first = advance(index, build.op('shr', lane, 2), build.op('mul', build.op('and', lane, 3), count));
  return QUARTERS.map((register) => {
    const [lines, depth] = quarterOf(side, register);
    const load = (at: number): Value => build.load(buffer, advance(first, 8 * lines, 4 * count * depth + at));
    return packRegister(build, range(count).map(load));
  });
}

/** `storeMatrix`, in pairs where they are neighbours. */
export function scatterTotals(
  build: Builder,
  [down, across]: readonly number[],
  [buffer, index, ...totals]: Values,
  lane: Value,
): void {
  const [row, column] = cornerOfLane(build, lane);
  const first = build.op('add', index, build.op('add', build.op('mul', row, down), build.op('mul', column, across)));
  const width = across === 1 ? 2 : 1;
  for (let at = 0; at < totals.length; at += width) {
    const [rows, columns] = TOTAL_OFFSETS[at];
    build.store(buffer, build.op('add', first, rows * down + columns * across), ...totals.slice(at, at + width));
  }
}
