/** A subgroup's ids, and what its lanes do together. A bigint goes as two numbers: its low 32 bits, and the rest. */
import { positionInGroup, SUBGROUP_SIZE, type Axis, type Operand, type SubgroupOperator } from '@squall/ir';
import { isTruthy, toNumber } from '../evaluate/conversions.js';
import type { Env } from '../evaluate/env.js';
import type { Emitter } from '../model/emitter.js';
import { hasType, type Term } from '../model/terms.js';
import type { Builtin } from './index.js';

const across = (ir: Emitter, operator: SubgroupOperator, ...operands: Operand[]): Operand =>
  ir.emit(
    { kind: 'subgroup', operator },
    operands.map((operand) => ir.value(operand)),
    ['number'],
  )[0];

export const laneId = (ir: Emitter): Operand => ir.apply('and', positionInGroup(ir, 'number'), SUBGROUP_SIZE - 1);

function subgroupCount(ir: Emitter): Operand {
  const sizeAlong = (axis: Axis): Operand => ir.emit({ kind: 'threadId', query: 'groupSize', axis }, [], ['number'])[0];
  const volume = ir.apply('mul', ir.apply('mul', sizeAlong(0), sizeAlong(1)), sizeAlong(2));
  return ir.apply('shr', ir.apply('add', volume, SUBGROUP_SIZE - 1), Math.log2(SUBGROUP_SIZE));
}

export const SUBGROUP_IDS: Readonly<Record<string, (ir: Emitter) => Operand>> = {
  subgroupSize: () => SUBGROUP_SIZE,
  laneId,
  subgroupId: (ir) => across(ir, 'uniform', ir.apply('shr', positionInGroup(ir, 'number'), Math.log2(SUBGROUP_SIZE))),
  subgroupCount,
};

function acrossBigints(ir: Emitter, operator: SubgroupOperator, value: Operand, rest: readonly Operand[]): Operand {
  const low = ir.apply('ushr', ir.cast(ir.apply('and', value, 0xffffffffn), 'number'), 0);
  const high = ir.cast(ir.apply('shr', value, 32n), 'number');
  const highs = across(ir, operator, high, ...rest);
  // Only the lanes whose high part has won compete with their low ones.
  const loser = operator === 'min' ? 2 ** 32 - 1 : 0;
  const offered = operator === 'min' || operator === 'max' ? ir.pick(ir.apply('eq', high, highs), low, loser) : low;
  const lows = across(ir, operator, offered, ...rest);
  // With the carry in the high part, no step outgrows 64 bits unless the result does.
  const carried = ir.apply('add', highs, ir.apply('floor', ir.apply('div', lows, 2 ** 32)));
  const word = ir.cast(ir.apply('ushr', lows, 0), 'bigint');
  return ir.apply('or', ir.apply('shl', ir.cast(carried, 'bigint'), 32n), word);
}

function collect(env: Env, operator: SubgroupOperator, term: Term, ...rest: Operand[]): Operand {
  const value = env.flow.narrow(term);
  if (hasType(value, 'bigint')) return acrossBigints(env.ir, operator, value as Operand, rest);
  return across(env.ir, operator, toNumber(env, value), ...rest);
}

const collecting =
  (operator: SubgroupOperator): Builtin =>
  (env, [value]) =>
    collect(env, operator, value);

const shuffle = (env: Env, value: Term, lane: Term): Operand =>
  collect(env, 'shuffle', value, env.ir.apply('and', toNumber(env, lane), SUBGROUP_SIZE - 1));

function firstActiveLane(ir: Emitter): Operand {
  const active = across(ir, 'ballot', true);
  return ir.apply('popcount', ir.apply('and', ir.apply('sub', ir.apply('or', active, 0), 1), ir.apply('not', active)));
}

export const subgroupMethods = (): Record<string, Builtin> => ({
  subgroupAdd: collecting('add'),
  subgroupMin: collecting('min'),
  subgroupMax: collecting('max'),
  subgroupScan: collecting('scan'),
  subgroupExclusiveScan: collecting('exclusiveScan'),
  subgroupShuffle: (env, [value, lane]) => shuffle(env, value, lane),
  subgroupBroadcast: (env, [value, lane = firstActiveLane(env.ir)]) => shuffle(env, value, lane),
  subgroupBallot: (env, [condition]) => across(env.ir, 'ballot', isTruthy(env, condition)),
});
