/** `loadLeft` and `loadRight`. */
import type { MatrixShape } from '@squall/core';
import { gatherOperand, laneAlongX, spaceOf, TILE, tileOf, type Operand, type Value } from '@squall/ir';
import { refuse } from '../../diagnostics.js';
import { checkIndex } from '../../evaluate/elements.js';
import type { Env } from '../../evaluate/env.js';
import { getMember } from '../../evaluate/properties.js';
import { isValue, type Term, type View } from '../../model/terms.js';
import { NARROW_FORMATS, toElements, type Elements } from '../formats.js';
import type { Builtin } from '../index.js';
import { toPlace, toSizes, toTerm, type Factor } from './fragment.js';

function toElement({ format }: Elements): MatrixShape['element'] {
  if (format === 'i8' || format === 'u8' || Object.hasOwn(NARROW_FORMATS, format))
    return format as MatrixShape['element'];
  return refuse(
    'TYPE_MISMATCH',
    `The factors of a product cannot have ${format} elements`,
    'Use a HalfArray, a BFloat16Array, an FP8 array, an Int8Array or a Uint8Array.',
  );
}

/** Checks the corners, between which all else lies. What it gives has passed a check, and so is whole. */
function checkCorners(env: Env, view: View, start: Operand, strides: readonly Operand[], sizes: readonly number[]) {
  const { ir } = env;
  const check = (...steps: number[]): Operand =>
    checkIndex(
      env,
      view,
      steps.reduce(
        (index: Operand, count, axis) => ir.offset(index, count && ir.apply('mul', strides[axis], count)),
        start,
      ),
    );
  const first = check(0, 0);
  const [down, across] = sizes.map((size) => size - 1);
  const whole = strides.map((stride, axis) =>
    isValue(stride) || !Number.isInteger(stride) ? ir.apply('sub', check(1 - axis, axis), first) : stride,
  );
  check(down, across);
  const isForwards = whole.every((stride) => typeof stride === 'number' && stride >= 1);
  for (const corner of isForwards
    ? []
    : [
        [down, 0],
        [0, across],
      ])
    check(...corner);
  return { first: ir.offset(view.offset, first), strides: whole, isForwards };
}

function load(env: Env, side: Factor['role'], elements: Elements, layout: Term): Term {
  const { ir } = env;
  const { buffer } = elements.view;
  const element = toElement(elements);
  // Loading cares only for the width.
  const shape = tileOf(element === 'e4m3' || element === 'e5m2' ? 'u8' : element);
  const units = side === 'left' ? [TILE, shape.depth] : [shape.depth, TILE];
  const sizes = toSizes(
    env,
    ['rows', 'columns'].map((key) => layout && getMember(env, layout, key)),
    units,
  );
  const place = toPlace(env, layout, sizes);
  const { first, strides, isForwards } = checkCorners(env, elements.view, place.start, place.strides, [
    sizes.rows,
    sizes.columns,
  ]);
  const loadTile = (index: Value): readonly Value[] =>
    isForwards && spaceOf(buffer.type) === 'local'
      ? ir.emit(
          { kind: 'loadMatrix', side, shape, strides: strides as [number, number] },
          [buffer, index],
          ['u32', 'u32', 'u32', 'u32'],
        )
      : gatherOperand(ir, { shape, side, strides }, [buffer, index], laneAlongX(ir, 'number'));
  const registers: Value[] = [];
  for (let row = 0; row < sizes.rows; row += units[0]) {
    for (let column = 0; column < sizes.columns; column += units[1]) {
      const offset = ir.offset(row && ir.apply('mul', strides[0], row), column && ir.apply('mul', strides[1], column));
      registers.push(...loadTile(ir.value(ir.offset(first, offset))));
    }
  }
  return toTerm(env, { role: side, element, ...sizes, registers });
}

const loading =
  (side: Factor['role'], method: string): Builtin =>
  (env, [array, layout]) =>
    env.flow.dispatch(array, (one) => load(env, side, toElements(env, one, method), layout));

export const factorMethods = (): Record<string, Builtin> => ({
  loadLeft: loading('left', 'loadLeft'),
  loadRight: loading('right', 'loadRight'),
});
