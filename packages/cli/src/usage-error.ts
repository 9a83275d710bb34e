import { closest } from 'fastest-levenshtein';

/** A mistake of the user's, which is told without a stack. */
export class UsageError extends Error {}

export const suggest = (wrong: string, right: readonly string[]): string =>
  right.length > 0 ? `Did you mean ${closest(wrong, right)}?` : '';

/** Finds a name in any letter case. */
export function choose<const Name extends string>(what: string, typed: string, names: readonly Name[]): Name {
  const wanted = typed.trim().toLowerCase();
  const found = names.find((name) => name.toLowerCase() === wanted);
  if (found) return found;
  throw new UsageError(`There is no ${what} '${typed}'. ${suggest(wanted, names)} There are: ${names.join(', ')}`);
}

export const splitList = (text: string): string[] => [...new Set(text.match(/[^\s,]+/g))];
