/**
 * Matrix instructions from loads, shuffles and arithmetic, and asynchronous copies as plain ones. The lanes take a matrix's
 * registers in turn, row by row; those of the right operand go column by column.
 */
import type { MatrixShape } from '@squall/core';
import { ELEMENTS, elementOf, MATRIX_ELEMENTS, registersOf } from '@squall/ir';
import type { Builder, OpOf, Pass, Value } from '@squall/ir';
import { legalizingPass } from './pass.js';

type Values = readonly Value[];

const range = (length: number): number[] => Array.from({ length }, (_, at) => at);

/** Matrices are only for groups that lie along x. */
export const laneOf = (build: Builder, subgroupSize: number): Value =>
  build.convert(
    build.op('and', build.emit({ kind: 'threadId', query: 'local', axis: 0 }, [], ['u32'])[0], subgroupSize - 1),
    'i32',
  );

export const elementsInRegister = ({ element }: MatrixShape): number =>
  Math.max(4 / ELEMENTS[MATRIX_ELEMENTS[element].stored].bytes, 1);

/** One register of an operand, from elements that are `stride` apart. */
export function loadRegister(build: Builder, shape: MatrixShape, [buffer, index]: Values, stride: number): Value {
  const count = elementsInRegister(shape);
  const elements = range(count).map((at) => build.load(buffer, build.op('add', index, at * stride)));
  const bits = 32 / count;
  const place = (element: Value, at: number): Value =>
    build.op('shl', build.op('and', build.convert(element, 'u32'), 2 ** bits - 1), at * bits);
  return count === 1 ? elements[0] : elements.map(place).reduce((a, b) => build.op('or', a, b));
}

function unpack(build: Builder, shape: MatrixShape, register: Value): Values {
  if (shape.element === 'f64') return [register];
  const bits = 32 / elementsInRegister(shape);
  return range(32 / bits).map((at) => {
    const high = build.op('shl', register, 32 - bits * (at + 1));
    if (shape.element === 'bf16') return build.bitcast(build.op('and', high, 0xffff0000), 'f32');
    const low = build.op('shr', build.convert(high, shape.element === 'i8' ? 'i32' : 'u32'), 32 - bits);
    return shape.element === 'f16' ? build.bitcast(build.op('halfToSingle', low), 'f32') : build.convert(low, 'i32');
  });
}

class Expansion {
  private readonly lane: Value;

  constructor(
    private readonly build: Builder,
    private readonly shape: MatrixShape,
    private readonly subgroupSize: number,
  ) {
    this.lane = laneOf(build, subgroupSize);
  }

  load({ side, strides, results }: OpOf<'loadMatrix'>, [buffer, index]: Values): Values {
    const { build, shape } = this;
    const [across, along] = side === 'left' ? strides : strides.toReversed();
    const packed = elementsInRegister(shape);
    return results.map((_, register) => {
      const first = this.indexOf(register, shape.depth / packed, [across, along * packed], index);
      return loadRegister(build, shape, [buffer, first], along);
    });
  }

  store({ strides }: OpOf<'storeMatrix'>, [buffer, index, ...totals]: Values): Values {
    totals.forEach((total, at) =>
      this.build.store(buffer, this.indexOf(at, this.shape.columns, strides, index), total),
    );
    return [];
  }

  multiply(args: Values): Values {
    const { build, shape } = this;
    const { left, right } = registersOf(shape, this.subgroupSize);
    const operands = [args.slice(0, left), args.slice(left, left + right)];
    const width = shape.depth / elementsInRegister(shape);
    const initial = args.slice(left + right);
    return build.for({ start: build.constant('i32', 0), end: width, name: 'step' }, initial, (step, totals) =>
      totals.map((total, register) => {
        const [a, b] = this.positionOf(register, shape.columns).map((line, side) =>
          unpack(build, shape, this.fetch(operands[side], build.op('add', build.op('mul', line, width), step))),
        );
        return a.reduce((sum, factor, at) => build.op('add', sum, build.op('mul', factor, b[at])), total);
      }),
    );
  }

  /** The row and column of one of this lane's registers. */
  private positionOf(register: number, width: number): Values {
    const { build } = this;
    const number = build.op('add', this.lane, register * this.subgroupSize);
    return [build.op('shr', number, Math.log2(width)), build.op('and', number, width - 1)];
  }

  private indexOf(register: number, width: number, strides: readonly number[], first: Value): Value {
    const { build } = this;
    return this.positionOf(register, width).reduce(
      (sum, at, axis) => build.op('add', sum, build.op('mul', at, strides[axis])),
      first,
    );
  }

  private fetch(registers: Values, number: Value): Value {
    const { build, subgroupSize } = this;
    const lane = build.convert(build.op('and', number, subgroupSize - 1), 'u32');
    const wanted = build.op('shr', number, Math.log2(subgroupSize));
    return registers
      .map((register) => build.emit({ kind: 'shuffle' }, [register, lane], [register.type])[0])
      .reduce((chosen, other, at) => build.select(build.op('eq', wanted, at), other, chosen));
  }
}

function copy(build: Builder, [to, toIndex, from, fromIndex, isPresent]: Values): Values {
  const { bytes, register } = ELEMENTS[elementOf(to.type)];
  const elements = build.emit(
    { kind: 'load' },
    [from, fromIndex],
    range(16 / bytes).map(() => register),
  );
  build.store(to, toIndex, ...elements.map((element) => build.select(isPresent, element, 0)));
  return [];
}

/** It makes `halfToSingle` ops. */
export const expandMatrices = (subgroupSize: number): Pass =>
  legalizingPass('expand-matrices', (op, rewriter) => {
    if (op.kind === 'awaitCopies') return [];
    if (op.kind === 'copyAsync') return copy(rewriter.build, rewriter.args(op));
    if (!('shape' in op)) return undefined;
    const [expansion, args] = [new Expansion(rewriter.build, op.shape, subgroupSize), rewriter.args(op)];
    if (op.kind === 'loadMatrix') return expansion.load(op, args);
    return op.kind === 'storeMatrix' ? expansion.store(op, args) : expansion.multiply(args);
  });
