import type { Operand, Value } from '@squall/ir';
import type { Emitter } from './emitter.js';
import { idOf, is, isScalar, isValue, newestOf, typeOfOperand, type Option, type Term, type View } from './terms.js';

/** What the enclosing branches have settled about the conditions that tell a choice's options apart. */
export interface Facts {
  readonly condition: Value;
  readonly holds: boolean;
  readonly rest?: Facts;
}

const selectors = new WeakSet<Value>();

export function choiceOf(candidates: readonly Option[]): Term {
  const options = candidates.filter(({ when }) => when !== false);
  if (options.length <= 1) return options[0]?.term;
  for (const { when } of options) if (isValue(when)) selectors.add(when);
  return { kind: 'choice', options };
}

export function assume(facts: Facts | undefined, condition: Value, holds: boolean, depth = 0): Facts | undefined {
  let known = selectors.has(condition) ? { condition, holds, rest: facts } : facts;
  const { op } = condition;
  if (depth > 4) return known;
  if (op?.kind === 'not') return assume(known, op.args[0], !holds, depth + 1);
  if (op?.kind === (holds ? 'and' : 'or')) for (const arg of op.args) known = assume(known, arg, holds, depth + 1);
  return known;
}

function truthOf(facts: Facts | undefined, condition: Operand): boolean | undefined {
  if (!isValue(condition)) return Boolean(condition);
  for (let fact = facts; fact; fact = fact.rest) if (fact.condition === condition) return fact.holds;
  return undefined;
}

/** What a term may be, given the facts. */
export function optionsOf(term: Term, facts?: Facts): readonly Option[] {
  if (!is(term, 'choice')) return [{ when: true, term }];
  const possible = term.options.filter(({ when }) => truthOf(facts, when) !== false);
  const certain = possible.length > 1 ? possible.find(({ when }) => truthOf(facts, when)) : possible[0];
  if (possible.length > 1 && !certain) return possible;
  return [{ when: true, term: (certain ?? term.options[0]).term }];
}

/** Equal for views that one set of IR values can stand for. */
export const viewFamily = (view: View): string =>
  `${view.buffer.type} ${idOf(view.prototype)} ${!view.holey} ${!view.presence} ${!view.holdsBooleans} ${!view.holdsNullish}`;

function selectBetween(ir: Emitter, when: Operand, a: Term, b: Term): Term {
  if (isScalar(a) && isScalar(b)) return ir.pick(when, a, b);
  if (a === b || !is(a, 'view') || !is(b, 'view')) return a;
  return {
    ...a,
    buffer: ir.pick(when, a.buffer, b.buffer) as Value,
    offset: ir.pick(when, a.offset, b.offset),
    length: ir.pick(when, a.length, b.length),
    identity: a.identity === undefined || b.identity === undefined ? undefined : ir.pick(when, a.identity, b.identity),
    newest: newestOf([a, b]),
    presence: a.presence && (ir.pick(when, a.presence, b.presence!) as Value),
    name: undefined,
  };
}

/** The term whose condition holds, without branching. Exactly one must. */
export function choose(ir: Emitter, candidates: readonly Option[]): Term {
  const families = new Map<unknown, Option[]>();
  for (const candidate of candidates) {
    for (const { when, term } of optionsOf(candidate.term)) {
      const literal = typeof term === 'string' ? `"${term}` : term;
      const family = isScalar(term) ? typeOfOperand(term) : is(term, 'view') ? viewFamily(term) : literal;
      if (!families.has(family)) families.set(family, []);
      families.get(family)!.push({ when: ir.all(candidate.when, when), term });
    }
  }
  return choiceOf(
    [...families.values()].map((members) => ({
      when: families.size === 1 || ir.any(...members.map(({ when }) => when)),
      term: members.reduceRight((rest, { when, term }) => ({ when, term: selectBetween(ir, when, term, rest.term) }))
        .term,
    })),
  );
}

/** The term, on a path where it is known to be none of the things that `isRuledOut`. */
export function withoutOptions(term: Term, isRuledOut: (term: Term) => boolean): Term {
  return is(term, 'choice') ? choiceOf(term.options.filter((option) => !isRuledOut(option.term))) : term;
}
