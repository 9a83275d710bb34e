/** What Squall promises for a sum of positive f32 terms, which it may add in any order. */
export const SUM_TOLERANCE = 2 ** -17;

/** For a sum of positive terms that is rounded to a half, as its terms may be too. */
export const HALF_TOLERANCE = 2 ** -9;

/** Throws unless each element is within a relative `tolerance` of Node's. */
export function verify(actual: ArrayLike<number>, expected: ArrayLike<number>, tolerance = 0): void {
  if (actual.length !== expected.length) throw new Error(`The length is ${actual.length}, not ${expected.length}`);
  for (let i = 0; i < expected.length; i++) {
    if (Math.abs(actual[i] - expected[i]) <= tolerance * Math.abs(expected[i])) continue;
    throw new Error(`Element ${i} is ${actual[i]}, but Node gives ${expected[i]}`);
  }
}
