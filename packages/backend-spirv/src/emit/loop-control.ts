import { isFloat } from '@squall/backend-sdk';
import type { Statement } from '@squall/backend-sdk/unstable';
import { ENUMERATIONS } from '../binary/grammar.js';

const { LoopControl } = ENUMERATIONS;
const COMPARISONS: readonly string[] = ['lt', 'le', 'eq', 'ne'];
const STEPS: readonly string[] = ['add', 'sub', 'mul'];

function within(statement: Statement): Statement[] {
  if (statement.kind === 'if') return statement.arms.flat().flatMap(within);
  return statement.kind === 'loop' ? [...statement.body, ...statement.latch].flatMap(within) : [statement];
}

/** Mesa 26.2 miscounts the trips of a loop with a fractional counter, and unrolls it by that count. */
export function controlOf(loop: Statement): number {
  const statements = within(loop);
  const compared = new Set(
    statements.flatMap((it) => (it.kind === 'op' && COMPARISONS.includes(it.op.kind) ? it.op.args : [])),
  );
  const countsInFloats = statements.some(
    (it) =>
      it.kind === 'write' &&
      isFloat(it.value.type) &&
      STEPS.includes(it.value.op?.kind ?? '') &&
      (compared.has(it.variable) || compared.has(it.value)),
  );
  return countsInFloats ? LoopControl.DontUnroll : LoopControl.None;
}
