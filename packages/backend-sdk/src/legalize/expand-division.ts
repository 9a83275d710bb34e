/**
 * Correctly rounded division and square root, from estimates. The estimate's remainder is small, so wrapping integer
 * arithmetic finds it exactly, and it gives the last bits.
 */
import { isFloat, type Builder, type FloatType, type Pass, type Value } from '@squall/ir';
import { FloatParts } from './float-parts.js';
import { legalizingPass } from './pass.js';

export interface DivisionSupport {
  /** Whether the target's own op is good enough. If not, its `div` and `rsqrt` must be within 3 ulp of an f32. */
  native(kind: 'div' | 'sqrt', type: FloatType): boolean;
  /** Whether its `fma` rounds once, which gives nearly every f32 answer in a quarter of the ops. */
  readonly fusesFma?: boolean;
}

/** Each of Newton's steps doubles the digits of an estimate. */
const refine = (estimate: Value, step: (value: Value) => Value): Value =>
  estimate.type === 'f64' ? step(step(estimate)) : estimate;

/**
 * Gives the answer's integer part, then a bit that says whether there is more. `estimate` is within a few units of it,
 * and `slope` is about how much the answer grows for each unit of the remainder.
 */
function settle(parts: FloatParts, estimate: Value, slope: Value, remainderOf: (guess: Value) => Value): Value {
  const { build, word, signedWord, type } = parts;
  const guess = build.convert(estimate, word);
  const error = build.op('mul', build.convert(build.convert(remainderOf(guess), signedWord), type), slope);
  const nearest = build.op('add', guess, build.convert(build.convert(build.op('roundEven', error), signedWord), word));
  const remainder = build.convert(remainderOf(nearest), signedWord);
  const direction = build.op('max', build.op('min', remainder, 1), -1);
  return build.op('add', build.op('shl', nearest, 1), build.convert(direction, word));
}

function divide(parts: FloatParts, dividend: Value, divisor: Value): Value {
  const { build, digits, word, infinity } = parts;
  const [a, b] = [parts.unpack(dividend), parts.unpack(divisor)];
  const isSmaller = build.op('lt', a.significand, b.significand);
  const numerator = build.op('shl', a.significand, build.op('add', build.convert(isSmaller, word), digits));
  const inverse = refine(build.op('div', 1, b.fraction), (y) =>
    build.op('add', y, build.op('mul', y, build.op('sub', 1, build.op('mul', b.fraction, y)))),
  );
  const scale = build.select(isSmaller, build.constant(parts.type, 2 ** (digits + 1)), 2 ** digits);
  const estimate = build.op('mul', build.op('mul', a.fraction, inverse), scale);
  const quotient = settle(parts, estimate, build.op('mul', inverse, 2 ** (1 - digits)), (guess) =>
    build.op('sub', numerator, build.op('mul', guess, b.significand)),
  );
  const exponent = build.op('sub', build.op('sub', a.exponent, b.exponent), build.convert(isSmaller, 'i32'));

  const isHuge = build.op('or', build.op('eq', a.magnitude, infinity), build.op('eq', b.magnitude, 0));
  const isZero = build.op('or', build.op('eq', a.magnitude, 0), build.op('eq', b.magnitude, infinity));
  const hasNan = build.op('lt', infinity, build.op('max', a.magnitude, b.magnitude));
  const number = build.select(isHuge, infinity, build.select(isZero, 0, parts.round(quotient, exponent)));
  const magnitude = build.select(build.op('or', hasNan, build.op('and', isHuge, isZero)), parts.nan, number);
  return parts.pack(build.op('xor', a.sign, b.sign), magnitude);
}

function squareRoot(parts: FloatParts, value: Value): Value {
  const { build, digits, word, infinity } = parts;
  const { sign, magnitude, significand, fraction, exponent } = parts.unpack(value);
  const parity = build.op('and', exponent, 1);
  const square = build.op('shl', significand, build.convert(build.op('add', parity, digits + 1), word));
  const x = build.select(build.op('eq', parity, 0), fraction, build.op('add', fraction, fraction));
  const inverse = refine(build.op('rsqrt', x), (y) => {
    const shortfall = build.op('sub', 1, build.op('mul', build.op('mul', x, y), y));
    return build.op('add', y, build.op('mul', build.op('mul', y, 0.5), shortfall));
  });
  const estimate = build.op('mul', build.op('mul', x, inverse), 2 ** digits);
  const root = settle(parts, estimate, build.op('mul', inverse, 2 ** (-1 - digits)), (guess) =>
    build.op('sub', square, build.op('mul', guess, guess)),
  );
  // A root is never subnormal, nor halfway between two floats.
  const rounded = build.op('shr', build.op('add', root, 2), 2);
  const positive = build.op('add', parts.exponentBits(build.op('shr', exponent, 1), -1), rounded);
  const nonzero = build.select(build.op('lt', magnitude, infinity), positive, magnitude);
  const signed = build.select(build.op('eq', sign, 0), nonzero, parts.nan);
  return parts.pack(sign, build.select(build.op('eq', magnitude, 0), 0, signed));
}

/** An answer that is probably right, what it leaves of the operand, and how fast that changes with the answer. */
interface Attempt {
  readonly answer: Value;
  readonly remainder: Value;
  readonly slope: Value;
}

function attempt(build: Builder, a: Value, b?: Value): Attempt {
  const remainderOf = (answer: Value): Value => build.op('fma', build.op('neg', b ?? answer), answer, a);
  const inverse = b ? build.op('div', 1, b) : build.op('rsqrt', a);
  const estimate = build.op('mul', a, inverse);
  const answer = build.op('fma', remainderOf(estimate), b ? inverse : build.op('mul', inverse, 0.5), estimate);
  return { answer, remainder: remainderOf(answer), slope: b ?? build.op('add', answer, answer) };
}

/** Whether the true value is within half the gap to the answer's nearer neighbour. Never for a zero, or any extreme. */
function isNearest(build: Builder, { answer, remainder, slope }: Attempt): Value {
  const below = build.bitcast(build.op('mul', answer, 1 - 2 ** -24), 'u32');
  const octave = build.bitcast(build.op('and', below, 0x7f800000), 'f32');
  const limit = build.op('mul', build.op('mul', build.op('abs', slope), octave), 2 ** -24);
  // A remainder below this may have been flushed.
  const isClose = build.op('lt', build.op('add', build.op('abs', remainder), 2 ** -126), limit);
  return build.op('and', isClose, build.op('lt', limit, Infinity));
}

/** Other passes make divisions and square roots, so run it after them. */
export const expandDivision = (support: DivisionSupport): Pass =>
  legalizingPass('expand-division', (op, rewriter) => {
    const { kind } = op;
    if (kind !== 'div' && kind !== 'sqrt') return undefined;
    const { type } = op.results[0];
    if (!isFloat(type) || support.native(kind, type)) return undefined;
    const { build } = rewriter;
    const parts = new FloatParts(build, type);
    const [a, b] = rewriter.args(op);
    const exactly = (): Value[] => [kind === 'div' ? divide(parts, a, b) : squareRoot(parts, a)];
    if (!support.fusesFma || type !== 'f32') return exactly();
    const quick = attempt(build, a, b);
    return build.if(isNearest(build, quick), [type], () => [quick.answer], exactly);
  });
