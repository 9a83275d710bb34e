/** The methods of an `Accumulator`. One with a single column has two registers for each 16 rows, which four lanes repeat. */
import { Accumulator, bfloat16ToBits, store } from '@squall/core';
import { cornerOfLane, MATRIX_ELEMENTS, packRegister, TILE, tileOf, TOTAL_OFFSETS } from '@squall/ir';
import type { Operand, Value } from '@squall/ir';
import { refuse, unsupported } from '../../diagnostics.js';
import { call, callAsBuiltin } from '../../evaluate/calls.js';
import { toNumber } from '../../evaluate/conversions.js';
import type { Env } from '../../evaluate/env.js';
import { setMember } from '../../evaluate/properties.js';
import { is, lift, type Term } from '../../model/terms.js';
import { elementOfClass } from '../allocation.js';
import { narrowFormatOf } from '../formats.js';
import type { Builtin, Entry } from '../index.js';
import { membersOf } from '../methods.js';
import { laneId } from '../subgroups.js';
import { sizeText, toFragment, toPlace, toSizes, toTerm, type Totals } from './fragment.js';

type Method = (env: Env, totals: Totals, args: readonly Term[]) => Term;
type Offset = readonly [row: number, column: number];

const steps = (end: number, step: number): number[] => Array.from({ length: end / step }, (_, at) => at * step);

/** For each register, how far its element is from the lane's first. */
function offsetsOf({ rows, columns }: Pick<Totals, 'rows' | 'columns'>): Offset[] {
  if (columns === 1) return steps(rows, TILE / 2).map((row) => [row, 0]);
  return steps(rows, TILE).flatMap((top) =>
    steps(columns, TILE).flatMap((left) => TOTAL_OFFSETS.map(([row, column]): Offset => [top + row, left + column])),
  );
}

const valueOf = ({ ir }: Env, register: Value): Operand => lift(ir.convert(register, 'number'));

/** Calls the user's function, and converts what it gives as a store would. */
function apply(env: Env, { element }: Totals, fn: Term, args: readonly Term[]): Value {
  const { ir } = env;
  const { origin } = ir;
  const result = toNumber(env, call(env, fn, undefined, args));
  ir.origin = origin;
  return ir.convert(ir.value(element === 'i32' ? ir.apply('or', result, 0) : result), element);
}

/** The value, row and column of each element. */
function cellsOf(env: Env, totals: Totals): Operand[][] {
  const { ir } = env;
  const [row, column] = cornerOfLane(ir, ir.value(laneId(ir)));
  return offsetsOf(totals).map(([down, across], at) => [
    valueOf(env, totals.registers[at]),
    ir.offset(row, down),
    totals.columns === 1 ? 0 : ir.offset(column, across),
  ]);
}

function visitOnce(env: Env, totals: Totals, visit: (cell: readonly Operand[], at: number) => void): undefined {
  const { ir, flow } = env;
  const { origin } = ir;
  const holds = totals.columns > 1 || ir.apply('eq', ir.apply('and', laneId(ir), 3), 0);
  flow.branch(holds, () => {
    for (const [at, cell] of cellsOf(env, totals).entries()) {
      visit(cell, at);
      ir.origin = origin;
    }
    return undefined;
  });
}

const addProduct: Method = (env, totals, args) => {
  const [left, right] = [toFragment(env, args[0], 'left'), toFragment(env, args[1], 'right')];
  if (left.element !== right.element || MATRIX_ELEMENTS[left.element].total !== totals.element) {
    const message = `A product of ${left.element} and ${right.element} cannot be added to ${totals.element} totals`;
    refuse(
      'TYPE_MISMATCH',
      message,
      'The factors need one type. Floats go with Float32Array, and bytes with Int32Array.',
    );
  }
  if (left.rows !== totals.rows || left.columns !== right.rows || right.columns !== totals.columns)
    refuse(
      'TYPE_MISMATCH',
      `A product of ${sizeText(left)} and ${sizeText(right)} cannot be added to ${sizeText(totals)} totals`,
    );
  const shape = tileOf(left.element);
  const [down, across, deep] = [totals.rows / TILE, totals.columns / TILE, left.columns / shape.depth];
  const tile = (registers: readonly Value[], at: number, size: number): Value[] =>
    registers.slice(size * at, size * (at + 1));
  let tiles = steps(down * across, 1).map((at): readonly Value[] => tile(totals.registers, at, 8));
  for (let step = 0; step < deep; step++) {
    tiles = tiles.map((sums, at) => {
      const factors = [
        tile(left.registers, Math.floor(at / across) * deep + step, 4),
        tile(right.registers, step * across + (at % across), 4),
      ];
      return env.ir.emit(
        { kind: 'multiplyMatrices', shape },
        [...factors.flat(), ...sums],
        sums.map(({ type }) => type),
      );
    });
  }
  return toTerm(env, { ...totals, registers: tiles.flat() });
};

const map: Method = (env, totals, [change]) =>
  toTerm(env, { ...totals, registers: cellsOf(env, totals).map((cell) => apply(env, totals, change, cell)) });

const combine: Method = (env, totals, [term, change]) => {
  const other = toFragment(env, term, 'totals');
  if (other.rows !== totals.rows || (other.columns !== totals.columns && other.columns !== 1)) {
    const message = `Totals of ${sizeText(totals)} cannot be combined with ${sizeText(other)}`;
    refuse('TYPE_MISMATCH', message, 'The other needs the same size, or the same rows and one column.');
  }
  const registers = offsetsOf(totals).map(([row], at) => {
    const pair = [totals.registers[at], other.registers[other.columns === 1 ? row / 8 : at]];
    return apply(
      env,
      totals,
      change,
      pair.map((register) => valueOf(env, register)),
    );
  });
  return toTerm(env, { ...totals, registers });
};

const reduceRows: Method = (env, totals, [fn]) => {
  const { ir } = env;
  if (totals.columns === 1) return toTerm(env, totals);
  const offsets = offsetsOf(totals);
  const merge = (a: Value, b: Value): Value => apply(env, totals, fn, [valueOf(env, a), valueOf(env, b)]);
  const withPartner = (own: Value, bit: number): Value => {
    const partner = ir.value(ir.apply('xor', laneId(ir), bit));
    return merge(own, ir.emit({ kind: 'subgroup', operator: 'shuffle' }, [own, partner], [own.type])[0]);
  };
  const registers = steps(totals.rows, TILE / 2).map((row) =>
    [1, 2].reduce(withPartner, totals.registers.filter((_, at) => offsets[at][0] === row).reduce(merge)),
  );
  return toTerm(env, { ...totals, columns: 1, registers });
};

const storeAll: Method = (env, totals, [array, place]) => {
  const { ir, boundary } = env;
  const { start, strides } = toPlace(env, place, totals);
  const advance = (from: Operand, steps: readonly Operand[]): Operand =>
    steps.reduce((index, step, axis) => ir.offset(index, step && ir.apply('mul', step, strides[axis])), from);
  const [, ...corner] = cellsOf(env, totals)[0];
  const [first, offsets] = [advance(start, corner), offsetsOf(totals)];
  return visitOnce(env, totals, ([value], at) => {
    // With the constants added last, they go into the instructions.
    const index = advance(first, offsets[at]);
    if (is(array, 'view')) setMember(env, array, index, value);
    else call(env, boundary.fixed(store), undefined, [array, index, value]);
  });
};

const toLeft: Method = (env, totals, [type]) => {
  const { ir } = env;
  const element = narrowFormatOf(type);
  if ((element !== 'f16' && element !== 'bf16') || totals.element !== 'f32' || totals.columns === 1)
    unsupported('toLeft() turns a matrix of f32 totals into a HalfArray or a BFloat16Array');
  const bits = totals.registers.map((total) =>
    element === 'f16'
      ? ir.op('singleToHalf', ir.bitcast(total, 'u32'))
      : ir.value(callAsBuiltin(env, bfloat16ToBits, valueOf(env, total)) as Operand),
  );
  const registers = steps(bits.length, 2).map((at) => packRegister(ir, bits.slice(at, at + 2)));
  return toTerm(env, { ...totals, role: 'left', element, registers });
};

export const newAccumulator: Builtin = (env, [type, rows, columns]) => {
  const element = elementOfClass(type);
  if (element !== 'f32' && element !== 'i32') unsupported('accumulator() needs the class Float32Array or Int32Array');
  const sizes = toSizes(env, [rows, columns], [TILE, columns === 1 ? 1 : TILE]);
  return toTerm(env, {
    role: 'totals',
    element,
    ...sizes,
    registers: offsetsOf(sizes).map(() => env.ir.constant(element, 0)),
  });
};

export function accumulatorMethods(): Entry[] {
  const forEach: Method = (env, totals, [visit]) =>
    visitOnce(env, totals, (cell) => void call(env, visit, undefined, cell));
  const methods = Object.entries({ addProduct, map, combine, reduceRows, forEach, store: storeAll, toLeft });
  const onReceiver =
    (method: Method): Builtin =>
    (env, args, self) =>
      method(env, toFragment(env, self, 'totals'), args);
  return membersOf(
    [Accumulator.prototype],
    Object.fromEntries(methods.map(([name, method]) => [name, onReceiver(method)])),
  );
}
