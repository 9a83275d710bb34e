/** Finds the arrays that a launch only accumulates into, and that are small enough for each group to have a copy. */
import type { Target } from '@squall/core';
import type { Analysis } from '../analysis/analyze.js';
import { maxTrips } from '../analysis/loop-ranges.js';
import type { AtomicOperator, Op, Value } from '../nodes.js';
import { bitsOf, ELEMENTS, elementOf, isBuffer, type FloatType, type IntegerType } from '../types.js';

/** The atomics whose order does not matter, if nothing looks at the element meanwhile. */
const ACCUMULATORS = ['add', 'mul', 'and', 'or', 'xor', 'min', 'max'] as const satisfies AtomicOperator[];
export type Accumulator = (typeof ACCUMULATORS)[number];

export const accumulatorOf = (op: Op): Accumulator | undefined =>
  op.kind === 'atomic' ? ACCUMULATORS.find((operator) => operator === op.operator) : undefined;

export interface Bins {
  /** The array's position among the parameters. */
  readonly param: number;
  readonly operator: Accumulator;
  /** What a group's copy holds. */
  readonly type: IntegerType | FloatType;
  /** Every index is less. */
  readonly capacity: number;
}

/** So few cost next to nothing to clear and merge. */
const FEWEST = 256;
/** With fewer updates for each bin, there is little to save. */
const UPDATES_A_BIN = 4;

/** Lengths that are alike get one size, and so the same code. */
const sizeFor = (count: number, growth: number): number =>
  FEWEST * growth ** Math.ceil(Math.log2(Math.max(count / FEWEST, 1)) / Math.log2(growth));

/** It adds guards. The bins take at most half of the local memory, and a reduction the rest. */
export function findBins(
  { flow, ranges }: Analysis,
  target: Target,
  mayAlias: (a: Value, b: Value) => boolean,
  lenient: boolean,
): Bins[] {
  const { bounds } = ranges;
  const { params, ops } = flow.func.body;
  const launch = ops.find(({ kind }) => kind === 'parallel');
  const arrays = params.filter((param) => isBuffer(param.type) && flow.uses(param).length > 0);
  const isCpu = target.kind === 'cpu';
  let room = target.localMemoryBytes / 2;

  return arrays.flatMap((array): Bins[] => {
    const updates = flow.uses(array);
    const operator = accumulatorOf(updates[0]);
    const onlyAccumulates = (op: Op): boolean =>
      accumulatorOf(op) === operator &&
      op.args[0].type === array.type &&
      flow.uses(op.results[0]).length === 0 &&
      flow.loopsAround(op).at(-1) === launch;
    const accesses = arrays.filter((other) => mayAlias(array, other)).flatMap((other) => flow.uses(other));
    if (!launch || !operator || !accesses.every(onlyAccumulates)) return [];

    const { register } = ELEMENTS[elementOf(array.type)];
    if (bitsOf(register) === 64 && (isCpu ? target.lacksAtomics64 : !target.wideLocalAtomics)) return [];
    // A CPU's group adds up so many terms that 32 bits would drift.
    const type = register === 'f32' && operator === 'add' && isCpu && target.f64 ? 'f64' : register;
    const bytes = bitsOf(type) / 8;

    const count = bounds.add(bounds.max(...updates.map((op) => ranges.at(op, op.args[1]).hi)), 1);
    const capacity = Math.min(sizeFor(count.sample, lenient ? 16 : 4), Math.floor(room / bytes));
    const executions = updates
      .map((op) => flow.loopsAround(op).reduce((all, loop) => bounds.mul(all, maxTrips(ranges, loop)), bounds.of(1)))
      .reduce((a, b) => bounds.add(a, b));
    const conditions = [
      [count, capacity],
      [capacity > FEWEST ? UPDATES_A_BIN * capacity : -Infinity, executions],
    ] as const;
    if (!(capacity >= 1 && bounds.assumeAll(conditions, true))) return [];
    room -= capacity * bytes;
    return [{ param: params.indexOf(array), operator, type, capacity }];
  });
}
