/** JavaScript's implicit conversions. */
import type { Operand } from '@squall/ir';
import { refuse, refuseStrings } from '../diagnostics.js';
import { choose, optionsOf } from '../model/choices.js';
import { describe } from '../model/inspect.js';
import { hasType, is, isCompound, isNullish, isScalar, isString, isValue } from '../model/terms.js';
import type { Choice, Key, Term, Text } from '../model/terms.js';
import type { Env } from './env.js';

/** Converts each thing that a term may be, without branching, so `convert` must have no effects. */
export function mapOptions(env: Env, term: Term, convert: (term: Term) => Term): Term {
  if (!is(term, 'choice')) return convert(term);
  const options = optionsOf(term, env.flow.facts);
  return choose(
    env.ir,
    options.map((option) => ({ when: option.when, term: convert(option.term) })),
  );
}

/** Whether a test passes for whichever thing the term is. */
export function holdsFor({ ir, flow }: Env, term: Term, test: (term: Term) => Operand): Operand {
  if (!is(term, 'choice')) return test(term);
  const options = optionsOf(term, flow.facts).map((option) => ({ when: option.when, passes: test(option.term) }));
  const doubtful = options.filter(({ passes }) => passes !== true);
  if (doubtful.length === 0) return true;
  // In this form, a branch on the result learns which option is ruled out.
  if (doubtful.length === 1 && doubtful[0].passes === false && options.length > 2) return ir.not(doubtful[0].when);
  return ir.any(...options.map(({ when, passes }) => ir.all(when, passes)));
}

export function isTruthy(env: Env, term: Term): Operand {
  const { ir } = env;
  return holdsFor(env, term, (one) => {
    if (is(one, 'text')) return true;
    // A record or a row can be false only by being absent.
    if (is(one, 'row') || is(one, 'view')) env.reads.noteTest(one);
    if (!isValue(one)) return Boolean(one);
    if (one.type === 'bool') return one;
    return one.type === 'bigint' ? ir.apply('ne', one, 0n) : ir.all(ir.apply('ne', one, 0), ir.apply('eq', one, one));
  });
}

/** A number or a bigint, or a choice between the two. */
export function toNumeric(env: Env, term: Term): Operand | Choice {
  return mapOptions(env, term, (one) => {
    if (isScalar(one)) return hasType(one, 'bool') ? env.ir.cast(one, 'number') : one;
    if (isNullish(one)) return Number(one);
    if (is(one, 'text') && one.isIndex) return one.parts[0];
    if (isString(one)) refuseStrings();
    return refuse(
      'TYPE_MISMATCH',
      `A number is needed here, but this is ${describe(one)}`,
      describe(one) === 'a function' ? 'Call it, to get its result.' : 'Use one of its elements or fields.',
    );
  }) as Operand | Choice;
}

export function refuseMixing(): never {
  refuse('TYPE_MISMATCH', 'Bigints and numbers cannot be mixed', 'Convert one of them, with BigInt(x) or Number(x).');
}

export function toNumber(env: Env, term: Term): Operand {
  const numeric = toNumeric(env, term);
  return hasType(numeric, 'number') ? (numeric as Operand) : refuseMixing();
}

export function toInteger(env: Env, term: Term): Operand {
  return env.ir.toInteger(toNumber(env, term));
}

export function toBigInt(env: Env, term: Term): Operand {
  return env.flow.dispatch(term, (one) => {
    if (isNullish(one)) env.flow.fail(`Cannot convert ${one} to a bigint`);
    if (hasType(one, 'bool')) return env.ir.cast(one as Operand, 'bigint');
    return hasType(toNumeric(env, one), 'bigint') ? one : refuseMixing();
  }) as Operand;
}

/** For anything but a choice. */
export function toKey(term: Term): Key {
  if (isValue(term) || isCompound(term)) refuseStrings();
  return typeof term === 'symbol' ? term : String(term);
}

/** For anything but a choice. */
export function toText(term: Term): Text {
  if (is(term, 'text')) return term;
  if (isValue(term)) return { kind: 'text', strings: ['', ''], parts: [term] };
  if (isCompound(term))
    refuse(
      'UNSUPPORTED',
      `A kernel cannot turn ${describe(term)} into text`,
      'Name its elements or fields one by one.',
    );
  return { kind: 'text', strings: [String(term)], parts: [] };
}

export function concatenate(env: Env, ...terms: Term[]): Term {
  const append = (left: Term, right: Term): Term => {
    const [a, b] = [toText(left), toText(right)];
    const strings = [...a.strings.slice(0, -1), a.strings.at(-1) + b.strings[0], ...b.strings.slice(1)];
    return strings.length === 1 ? strings[0] : { kind: 'text', strings, parts: [...a.parts, ...b.parts] };
  };
  return terms.reduce(
    (text, term) => mapOptions(env, text, (left) => mapOptions(env, term, (right) => append(left, right))),
    '',
  );
}
