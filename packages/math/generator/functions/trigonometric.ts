import { fma } from '@squall/core';
import type { Format } from './format.js';
import { choose, divide, exactProduct, orderedSum } from './pair.js';
import { withReducedAngle, type ReducedAngle } from './reduce-angle.js';

/** `sin(angle + quarterTurns × π/2)`. */
function turnedSine(format: Format, angle: number, quarterTurns: number): number {
  const square = angle * angle;
  const sine = fma(angle * square, format.sinSeries(square), angle);
  const cosine = fma(square, format.cosSeries(square), 1);
  const value = (quarterTurns & 1) === 0 ? sine : cosine;
  return (quarterTurns & 2) === 0 ? value : -value;
}

export function sin(format: Format, x: number): number {
  const result = withReducedAngle(format, x, ({ high, quarterTurns }) => turnedSine(format, high, quarterTurns));
  return x === 0 ? x : result;
}

export function cos(format: Format, x: number): number {
  return withReducedAngle(format, x, ({ high, quarterTurns }) => turnedSine(format, high, (quarterTurns + 1) | 0));
}

/** The quotient would add up the errors of the sine and the cosine, so they are kept as pairs. */
function turnedTangent(format: Format, { high: angle, low, quarterTurns }: ReducedAngle): number {
  const square = exactProduct(format, angle, angle);
  const sine = orderedSum(angle, fma(angle * square.high, format.sinSeries(square.high), low));
  const squareError = fma(square.low, 0.5, angle * low);
  const cosine = orderedSum(1, fma(square.high, format.cosSeries(square.high), -squareError));
  const isEven = (quarterTurns & 1) === 0;
  const quotient = divide(format, choose(isEven, sine, cosine), choose(isEven, cosine, sine));
  const size = quotient.high + quotient.low;
  return isEven ? size : -size;
}

export function tan(format: Format, x: number): number {
  const result = withReducedAngle(format, x, (angle) => turnedTangent(format, angle));
  return x === 0 ? x : result;
}
