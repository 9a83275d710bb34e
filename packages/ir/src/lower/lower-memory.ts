import { CompileError } from '@squall/core';
import type { Analysis } from '../analysis/analyze.js';
import type { Bound } from '../analysis/bounds.js';
import type { Builder } from '../builder.js';
import { outOfBoundsText } from '../messages.js';
import type { AccessMarks, Op, OpOf, Value } from '../nodes.js';
import type { Rewriter } from '../rewriter.js';
import { bufferType, ELEMENTS, elementOf, isFloat, spaceOf, unsignedOf, type BufferType } from '../types.js';
import { constantOf } from '../walk.js';
import { clampToByte } from './conversions.js';
import type { ArithmeticLowering } from './lower-arithmetic.js';
import type { Representation } from './representation.js';

/** For all the arrays that one work-item allocates. A GPU reserves this for every thread that it can hold. */
export const MAX_PRIVATE_BYTES = 32 * 1024;

const MOST_IN_REGISTERS = 128;

/** A private array gets room to grow, so that a new length seldom needs new code. */
export function privateCapacity(length: Bound): number {
  const needed = Math.max(Math.ceil(length.sample), 1);
  return length.operator === 'constant' ? needed : 2 ** Math.ceil(Math.log2(Math.max(needed, 16)));
}

/** Whether an index is in bounds at every launch that meets the guards, which this may add to. */
export function isInBounds({ ranges, kinds }: Analysis, check: Op): boolean {
  const [index, length] = check.args;
  const range = ranges.at(check, index);
  if (!kinds.isWhole(index) || range.nan) return false;
  const { bounds, algebra, solver } = ranges;
  let excess = bounds.sub(range.hi, ranges.at(check, length).lo);
  const [form, limit] = [ranges.linear(index), ranges.linear(length)];
  if (form && limit?.terms.size) {
    excess = bounds.min(excess, solver.upper(algebra.add(form, limit, -1), ranges.factsAt(check)));
  }
  return bounds.assumeAll(
    [
      [0, range.lo],
      [excess, -1],
    ],
    true,
  );
}

/** Lowers index checks, accesses and allocations. */
export class MemoryLowering {
  remainingChecks = 0;
  localBytes = 0;
  private privateBytes = 0;
  private readonly build: Builder;

  constructor(
    private readonly rewriter: Rewriter,
    private readonly analysis: Analysis,
    private readonly types: Representation,
    private readonly arithmetic: ArithmeticLowering,
    private readonly boundsChecks: boolean,
  ) {
    this.build = rewriter.build;
  }

  bufferTypeOf(buffer: Value): BufferType {
    const { flow } = this.analysis;
    const roots = flow.roots(buffer);
    const spaces = new Set(roots.map(({ op, type }) => (op && spaceOf(type) === 'global' ? 'private' : spaceOf(type))));
    if (spaces.size > 1) {
      throw new CompileError('UNSUPPORTED', 'This may be either an array made inside the loop or one from outside it', {
        location: flow.owner(buffer)?.origin?.locate(),
        hint: 'Read from each array in a branch of its own, or copy the elements into the inner array.',
      });
    }
    const element = elementOf(buffer.type);
    return bufferType([...spaces][0] ?? 'global', element === 'u8c' ? 'u8' : element);
  }

  checkIndex(op: OpOf<'checkIndex'>): Value {
    const { build, types, arithmetic, analysis } = this;
    const index = arithmetic.exactly(op.args[0]);
    if (this.boundsChecks && !isInBounds(analysis, op)) {
      this.remainingChecks++;
      const hint = analysis.kinds.isWhole(op.args[0]) ? undefined : op.hint;
      const values = [index, arithmetic.exactly(op.args[1])];
      const fault = (): void =>
        void build.emit({ kind: 'fault', code: 'OUT_OF_BOUNDS', text: outOfBoundsText(op.array), hint }, values);
      build.if(build.op('not', this.isValidIndex(op)), [], fault);
    }
    return build.convert(index, types.of(op.results[0]));
  }

  access(op: OpOf<'load' | 'store' | 'atomic'>, marks?: AccessMarks): readonly Value[] {
    const { build, types, arithmetic } = this;
    const [buffer, index, ...operands] = op.args;
    const element = elementOf(buffer.type);
    const { register } = ELEMENTS[element];
    const elements = operands.map((operand) => {
      if (operand.type !== 'number') return this.rewriter.value(operand);
      if (element === 'u8c') return clampToByte(build, arithmetic.exactly(operand));
      return isFloat(register)
        ? arithmetic.as(operand, register)
        : build.convert(arithmetic.int32(op, operand), register);
    });
    const position = this.position(op, index);
    const attributes = marks && op.kind !== 'atomic' ? { kind: op.kind, ...marks } : op;
    const results = build.emit(
      attributes,
      [this.rewriter.value(buffer), position, ...elements],
      op.results.map(() => register),
    );
    return results.map((result, lane) =>
      op.results[lane].type === 'number' ? build.convert(result, types.of(op.results[lane])) : result,
    );
  }

  position(op: Op, index: Value): Value {
    const fits = this.types.holding([this.analysis.ranges.at(op, index)]) === 'i32';
    return this.arithmetic.as(index, fits || op.kind === 'loadMatrix' ? 'i32' : 'i64');
  }

  alloc(op: Op): Value {
    const { build } = this;
    const type = this.bufferTypeOf(op.results[0]);
    const { bytes, register } = ELEMENTS[elementOf(type)];
    const capacity = this.capacityOf(op, spaceOf(type) === 'local');
    const [buffer] = build.emit(op, [build.constant('i32', capacity)], [type]);
    if (spaceOf(type) === 'local') {
      this.localBytes += capacity * bytes;
      return buffer;
    }
    this.privateBytes += capacity * bytes;
    this.checkPrivate(op);
    const end = this.arithmetic.as(op.args[0], 'i32');
    const clear = (index: Value): void => build.store(buffer, index, build.constant(register, 0));
    // With only constant indices, a work-item's array can stay in registers.
    if (this.analysis.premises.perWorkItem && capacity <= MOST_IN_REGISTERS && constantOf(end) === capacity)
      for (let at = 0; at < capacity; at++) clear(build.constant('i32', at));
    else build.for({ start: 0, end }, [], clear);
    return buffer;
  }

  private isValidIndex(op: Op): Value {
    const { build, types, arithmetic } = this;
    const integer = types.integerFor(op);
    if (integer) {
      // A negative index wraps to a large one.
      return build.op('lt', ...op.args.map((arg) => build.convert(arithmetic.as(arg, integer), unsignedOf(integer))));
    }
    const float = types.floatFor(op, op.args);
    const [index, length] = op.args.map((arg) => arithmetic.as(arg, float));
    const inside = build.op('and', build.op('le', 0, index), build.op('lt', index, length));
    if (this.analysis.kinds.isWhole(op.args[0])) return inside;
    const exact = arithmetic.exactly(op.args[0]);
    return build.op('and', inside, build.op('eq', build.op('trunc', exact), exact));
  }

  private capacityOf(op: Op, isTight: boolean): number {
    const { ranges } = this.analysis;
    const { hi } = ranges.at(op, op.args[0]);
    const capacity = isTight ? Math.max(Math.ceil(hi.sample), 1) : privateCapacity(hi);
    if (capacity < 2 ** 24 && ranges.bounds.assume(hi, capacity)) return capacity;
    throw new CompileError(
      'LIMIT_EXCEEDED',
      'The length of this array has no small limit that is known before the launch',
      {
        location: op.origin?.locate(),
        hint: 'Give it a constant length, or allocate one array for all iterations before the loop.',
      },
    );
  }

  private checkPrivate(op: Op): void {
    if (this.privateBytes > MAX_PRIVATE_BYTES) {
      const message = `The arrays of one iteration take ${this.privateBytes} bytes, and the limit is ${MAX_PRIVATE_BYTES}`;
      const hint = 'Allocate one array before the loop, and give each iteration a part of it.';
      throw new CompileError('LIMIT_EXCEEDED', message, { location: op.origin?.locate(), hint });
    }
    if (outlivesItsIteration(this.analysis.flow, op)) {
      throw new CompileError(
        'UNSUPPORTED',
        'This array is made in one iteration of an inner loop and kept for the next',
        {
          location: op.origin?.locate(),
          hint: 'Make two arrays before the inner loop, and swap them.',
        },
      );
    }
  }
}

/** A private array has one home, which the next run of its `alloc` takes over. */
export function outlivesItsIteration(flow: Analysis['flow'], alloc: Op): boolean {
  const holders = new Set(alloc.results);
  for (const holder of holders) for (const merge of flow.merges(holder)) holders.add(merge);
  return flow.loopsAround(alloc).some((loop) => loop.regions[0].params.some((param) => holders.has(param)));
}
