import { unsupported } from '../diagnostics.js';
import { toNumber } from '../evaluate/conversions.js';
import type { Env } from '../evaluate/env.js';
import type { Term } from '../model/terms.js';

/** A whole number that shapes the code, and so must be known now. `what` starts a sentence. */
export function toConstant(env: Env, term: Term, what: string): number {
  const number = toNumber(env, term);
  if (typeof number !== 'number') {
    unsupported(
      `${what} must be a constant`,
      'Write a literal, or a constant from outside the kernel; not an argument.',
    );
  }
  if (!Number.isInteger(number) || number < 0)
    unsupported(`${what} must be a whole number from 0, not ${term === undefined ? term : number}`);
  return number;
}
