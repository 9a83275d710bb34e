/** What every planner is given, and the questions that several of them ask. */
import type { Target } from '@squall/core';
import {
  escapingJumps,
  isInBounds,
  isLoop,
  isPure,
  someOp,
  type AccessMarks,
  type Analysis,
  type Bound,
  type MappingContext,
  type Op,
  type OpOf,
  type Value,
} from '@squall/ir';
import { powerOfTwoBelow } from '../../geometry.js';
import { endsOnlyAtItsEnd } from '../../parallel-loop.js';
import type { Choices } from './choices.js';
import type { Sizes } from './sizes.js';

export type Parallel = OpOf<'parallel'>;

export interface Planning extends MappingContext {
  readonly target: Target;
  readonly sizes: Sizes;
  readonly choices: Choices;
}

/** A plan, with the function that it is for. */
export interface Planned<Plan> {
  readonly plan: Plan;
  readonly analysis: Analysis;
  readonly marks: ReadonlyMap<Op, AccessMarks>;
}

export const countersOf = (parallel: Parallel): Value[] => parallel.regions[0].params.slice(0, parallel.rank);

export const countsOf = ({ ranges }: Analysis, launch: Parallel): Bound[] =>
  launch.args.slice(0, launch.rank).map((count) => ranges.uniform(count)!);

export const iterationsOf = (analysis: Analysis, launch: Parallel): Bound =>
  countsOf(analysis, launch).reduce((a, b) => analysis.ranges.bounds.mul(a, b));

/** Whether tiles can be numbered, and their iterations counted, in an `i32` with room to spare. */
export const fitsTiles = (analysis: Analysis, launch: Parallel): boolean =>
  analysis.ranges.bounds.assumeAll(
    [iterationsOf(analysis, launch), ...countsOf(analysis, launch)].map((count) => [count, 2 ** 31 - 2 ** 20]),
  );

/** Larger groups fill a compute unit no better, and leave it half empty for longer as they end. */
export const GROUP_SIZE = 256;

/** Some drivers refuse more than 256 threads to a kernel, whatever the device takes. Those with subgroups do not. */
export const largestGroup = ({ maxGroupSize, maxGroupShape, subgroupSize }: Target): number =>
  powerOfTwoBelow(Math.min(maxGroupSize, maxGroupShape[0], subgroupSize > 0 ? 1024 : 256));

/** Those of a compute unit. */
const REGISTERS = 65536;

/** How many groups a compute unit holds, if each thread has this many registers. */
export const residentGroupsOf = (groupSize: number, registers: number): number =>
  Math.max(Math.floor(REGISTERS / groupSize / registers), 1);

/** What a plan may take of local memory. Private bins and the launch's own totals need the rest. */
export function localRoomOf({ localMemoryBytes }: Target, launch: Parallel): number {
  const hasOthers = launch.results.length > 0 || someOp([launch], ({ kind }) => kind === 'atomic');
  return hasOthers ? localMemoryBytes / 4 : localMemoryBytes;
}

/** Whether what follows these ops may be skipped. */
export const mayLeave = (ops: readonly Op[]): boolean =>
  escapingJumps(ops).length > 0 || someOp(ops, ({ kind }) => kind === 'fault');

/** Whether several iterations can advance op by op, and would gain by it. */
export const isStraight = (loop: Parallel): boolean =>
  endsOnlyAtItsEnd(loop) &&
  !someOp(loop.regions[0].ops, (op) => isLoop(op) || op.kind === 'alloc' || op.kind === 'log');

/** The ops that compute an index, back to the values that are loaded or given. */
export function arithmeticOf(index: Value): Op[] {
  const needed = new Set([index]);
  const ops: Op[] = [];
  for (const { op } of needed) {
    if (!op || !(isPure(op) || op.kind === 'checkIndex')) continue;
    ops.push(op);
    for (const arg of op.args) needed.add(arg);
  }
  return ops;
}

/** Whether an access has no check left, so that it may move past others. */
export const isUnchecked = (analysis: Analysis, access: Op): boolean =>
  arithmeticOf(access.args[1]).every((op) => op.kind !== 'checkIndex' || isInBounds(analysis, op));
