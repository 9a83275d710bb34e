/** A `switch` becomes a row of `if`s, one after another, so that a long one is not deeply nested. */
import type * as es from 'acorn';
import type { Operand } from '@squall/ir';
import { isCompound, isValue, type Term } from '../model/terms.js';
import { equals } from './comparisons.js';
import { pointAt, type Frame } from './env.js';
import { evaluate } from './expressions.js';
import { enclose } from './jumps.js';
import { executeAll } from './statements.js';
import { isInert } from './survey.js';
import { enterScope } from './variables.js';

/** For each clause, whether execution starts there. */
function findEntries(frame: Frame, { cases }: es.SwitchStatement, subject: Term): Operand[] {
  const { ir, flow } = frame;
  const constants = new Set<Term>();
  let onlyConstants = true;
  let matched: Operand = false;
  const match = (test: es.Expression): Operand => {
    if (matched === true) return false;
    if (!isInert(test)) {
      onlyConstants = false;
      return flow.branch(
        matched,
        () => false,
        () => equals(frame, subject, evaluate(frame, test)),
      ) as Operand;
    }
    const label = evaluate(frame, test);
    pointAt(frame, test);
    onlyConstants &&= !isValue(label) && !isCompound(label) && !constants.has(label);
    constants.add(label);
    return ir.all(onlyConstants || ir.not(matched), equals(frame, subject, label));
  };
  const entries = cases.map(({ test }) => {
    const entry = test ? match(test) : undefined;
    matched = ir.any(matched, entry ?? false);
    return entry;
  });
  return entries.map((entry) => entry ?? ir.not(matched));
}

export function executeSwitch(outer: Frame, node: es.SwitchStatement): undefined {
  const { ir, flow } = outer;
  const subject = evaluate(outer, node.discriminant);
  const hasDefault = node.cases.some(({ test }) => !test);
  flow.block((end) => {
    const frame = enclose(enterScope(outer, node), 'break', end);
    const entries = findEntries(frame, node, subject);
    let fallsIn: Operand = false;
    node.cases.forEach(({ consequent }, at) => {
      const runs = (hasDefault && at === node.cases.length - 1) || ir.any(fallsIn, entries[at]);
      fallsIn = consequent.length === 0 && runs;
      if (consequent.length === 0) return;
      flow.branch(runs, () => {
        executeAll(frame, consequent);
        fallsIn = runs;
        return undefined;
      });
    });
    return undefined;
  });
}
