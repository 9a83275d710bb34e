/** An Asian call: it pays what the mean of a share's weekly prices exceeds the strike by. */
import { erf } from '@squall/api';
import { normal } from '../support/random.js';

const [SPOT, STRIKE, RATE, VOLATILITY, WEEKS] = [100, 100, 0.05, 0.2, 52];
const DRIFT = RATE - VOLATILITY ** 2 / 2;
const DISCOUNT = Math.exp(-RATE);

/** Sums over paths, in whole cents, so that neither the order of adding nor the device changes them. */
export interface Totals {
  readonly arithmetic: number;
  /** For the geometric mean, whose price is known. */
  readonly geometric: number;
  readonly geometricSquares: number;
}

const centsFor = (mean: number): number => Math.round(100 * DISCOUNT * Math.max(mean - STRIKE, 0));

export function simulate(paths: number): Totals {
  let [arithmetic, geometric, geometricSquares] = [0, 0, 0];
  for (let path = 0; path < paths; path++) {
    let [growth, sum, sumOfLogs] = [0, 0, 0];
    for (let week = 0; week < WEEKS; week++) {
      growth += DRIFT / WEEKS + (VOLATILITY / Math.sqrt(WEEKS)) * normal(Math.random);
      sum += Math.exp(growth);
      sumOfLogs += growth;
    }
    const cents = centsFor(SPOT * Math.exp(sumOfLogs / WEEKS));
    arithmetic += centsFor((SPOT * sum) / WEEKS);
    geometric += cents;
    geometricSquares += cents * cents;
  }
  return { arithmetic, geometric, geometricSquares };
}

/** The geometric mean is log-normal, so Black and Scholes's formula applies. */
export function exactGeometricCents(): number {
  const mean = Math.log(SPOT) + (DRIFT * (WEEKS + 1)) / (2 * WEEKS);
  const spread = (VOLATILITY / WEEKS) * Math.sqrt(((WEEKS + 1) * (2 * WEEKS + 1)) / 6);
  const below = (x: number): number => (1 + erf(x / Math.SQRT2)) / 2;
  const d = (mean - Math.log(STRIKE)) / spread;
  return 100 * DISCOUNT * (Math.exp(mean + spread ** 2 / 2) * below(d + spread) - STRIKE * below(d));
}
