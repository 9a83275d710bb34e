import { printLine } from './measure.js';

/** The largest difference between two arrays' elements. NaN if either has one, or their lengths differ. */
export function largestDifference(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let largest = a.length === b.length ? 0 : NaN;
  for (let i = 0; i < a.length; i++) largest = Math.max(largest, Math.abs(a[i] - b[i]));
  return largest;
}

/** Prints a claim about the result if it holds, and otherwise fails the program. */
export function check(holds: boolean, claim: string): void {
  if (!holds) throw new Error(`This does not hold: ${claim}`);
  printLine('Verified', claim);
}

export function checkWithin(limit: number, error: number, what: string): void {
  check(error <= limit, `${what} is ${error.toPrecision(2)}, within ${limit}`);
}
