import { fma } from '@squall/core';
import { nearest, type Format } from './format.js';
import { exactProduct, exactSum, multiply, orderedSum, type Pair } from './pair.js';

/** An angle as `quarterTurns × π/2 + high + low`, with `high` near π/4 at most. Only two bits of the turns count. */
export interface ReducedAngle extends Pair {
  readonly quarterTurns: number;
}

/** Cody and Waite's method. Code that ignores `low` pays for only three multiply-adds. */
function reducePlainAngle(format: Format, x: number): ReducedAngle {
  const { halfPi, halfPiTail } = format;
  const turns = nearest(format, x, 2 / Math.PI);
  const first = fma(turns.value, -halfPi.high, x);
  const high = fma(turns.value, -halfPiTail, fma(turns.value, -halfPi.low, first));
  const product = exactProduct(format, turns.value, -halfPi.low);
  const second = orderedSum(first, product.high);
  const low = second.high - high + fma(turns.value, -halfPiTail, second.low + product.low);
  return { quarterTurns: turns.bits, high, low };
}

/** The same without `fma`. */
function reduceByPieces(format: Format, x: number): ReducedAngle {
  const { lessLeading, middle, tail } = format.halfPiPieces;
  const turns = nearest(format, x, 2 / Math.PI);
  const first = lessLeading(x, turns.value);
  const second = orderedSum(first, turns.value * -middle.high);
  const third = orderedSum(second.high, turns.value * -middle.low);
  const { high, low } = orderedSum(third.high, second.low + third.low - turns.value * tail);
  return { quarterTurns: turns.bits, high, low };
}

/** Exactly `x` less the nearest multiple of 4. */
function modulo4(format: Format, x: number): number {
  const fourApart = 2 ** (format.digits + 1);
  const size = Math.abs(x);
  const rest = size < fourApart ? size - (size + fourApart - fourApart) : 0;
  return x < 0 ? -rest : rest;
}

/**
 * Payne and Hanek's method, in floats: `x × 2/π` modulo 4, a chunk of 2/π at a time. Whenever the leading digits cancel,
 * what is left is short enough for a pair to hold exactly.
 */
function reduceHugeAngle(format: Format, x: number): ReducedAngle {
  const { digits, chunkDigits } = format;
  let quarterTurns = 0;
  let fraction: Pair = { high: 0, low: 0 };
  let index = 0;
  for (let weight = x; Math.abs(weight) > 2 ** (-2 * digits - 16); weight /= 2 ** chunkDigits) {
    // Earlier chunks add only whole circles.
    if (Math.abs(weight) < 2 ** (digits + chunkDigits + 1)) {
      const term = exactProduct(format, weight, format.twoOverPiChunk(index));
      const upper = exactSum(fraction.high, modulo4(format, term.high));
      const lower = exactSum(upper.high, modulo4(format, term.low));
      const turns = nearest(format, lower.high, 1);
      quarterTurns = (quarterTurns + turns.bits) | 0;
      fraction = exactSum(lower.high - turns.value, fraction.low + upper.low + lower.low);
    }
    index = (index + 1) | 0;
  }
  const angle = multiply(format, fraction, format.halfPi);
  const { high, low } = orderedSum(angle.high, angle.low);
  return { quarterTurns, high, low };
}

/**
 * Gives `use` of the reduced angle. Infinity and NaN reduce to NaN. The plain case comes before any branch, where a sine
 * and a cosine of one angle share nearly all of it.
 */
export function withReducedAngle(format: Format, x: number, use: (angle: ReducedAngle) => number): number {
  const plain = use(format.isFused ? reducePlainAngle(format, x) : reduceByPieces(format, x));
  const size = Math.abs(x);
  return size > format.largestPlainAngle && size < Infinity ? use(reduceHugeAngle(format, x)) : plain;
}
