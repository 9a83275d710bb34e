import { KernelContext } from '@squall/core';
import type { Axis, ThreadQuery } from '@squall/ir';
import { refuse } from '../diagnostics.js';
import type { Env } from '../evaluate/env.js';
import type { Key, Term } from '../model/terms.js';
import { accumulatorMethods, newAccumulator } from './fragments/accumulators.js';
import { factorMethods } from './fragments/factors.js';
import type { Builtin, Entry } from './index.js';
import { localArrayMethods } from './local-arrays.js';
import { membersOf } from './methods.js';
import { SUBGROUP_IDS, subgroupMethods } from './subgroups.js';

const QUERIES: Readonly<Record<string, ThreadQuery>> = {
  globalId: 'global',
  localId: 'local',
  groupId: 'group',
  globalGroupSize: 'globalSize',
  localGroupSize: 'groupSize',
};

const IDS = new Map<Key, { query: ThreadQuery; axis: Axis }>(
  Object.entries(QUERIES).flatMap(([stem, query]) =>
    [...(stem.endsWith('Id') ? 'xyz' : 'XYZ')].map(
      (letter, axis) => [stem + letter, { query, axis: axis as Axis }] as const,
    ),
  ),
);

const barrier =
  (global: boolean): Builtin =>
  (env) =>
    void env.ir.emit({ kind: 'barrier', global });

export const contextMethods = (): Entry[] => [
  ...membersOf([KernelContext.prototype], {
    ...{ localBarrier: barrier(false), groupBarrier: barrier(true), accumulator: newAccumulator },
    ...{ ...localArrayMethods(), ...subgroupMethods(), ...factorMethods() },
  }),
  ...accumulatorMethods(),
];

/** A member of a `KernelContext`, from whichever copy of the core package. */
export function contextMember({ ir, boundary }: Env, context: object, key: Key): Term {
  const id = IDS.get(key);
  if (id) return ir.emit({ kind: 'threadId', ...id }, [], ['number'])[0];
  if (Object.hasOwn(SUBGROUP_IDS, key)) return SUBGROUP_IDS[key as string](ir);
  const method: unknown = key !== 'constructor' && Object.getOwnPropertyDescriptor(KernelContext.prototype, key)?.value;
  if (typeof method === 'function') return boundary.fixed(method);
  // Node has no answer to match, and a misspelt id would only make every comparison false.
  if (typeof key === 'symbol' || key in context) return undefined;
  const members = Object.getOwnPropertyNames(KernelContext.prototype).filter((name) => name !== 'constructor');
  return refuse('UNRESOLVED_NAME', `A KernelContext has no ${key}`, `Its members are ${members.join(', ')}.`);
}
