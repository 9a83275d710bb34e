/** A product of FP8 tiles as two of f16 ones, which hold every FP8 value. */
import type { MatrixShape } from '@squall/core';
import type { Builder, Value } from '@squall/ir';

type Values = readonly Value[];

/** The halves for the low byte of each 16 bits. An E4M3 keeps its exponent's field, and so comes out 256 times too small. */
function widenPair(build: Builder, element: MatrixShape['element'], bytes: Value): Value {
  const field = (mask: number, shift: number, word = bytes): Value =>
    build.op('shl', build.op('and', word, mask * 0x10001), shift);
  if (element === 'e5m2') return field(0xff, 8);
  // Only a NaN's magnitude carries, and that completes the half's exponent.
  const nan = field(0x80, 7, build.op('add', field(0x7f, 0), 0x10001));
  return build.op('or', build.op('or', field(0x80, 8), field(0x7f, 7)), nan);
}

/** The terms of a sum may come in any order, so one product takes the even bytes and the other the odd ones. */
export function multiplyAsHalves(
  build: Builder,
  element: MatrixShape['element'],
  args: Values,
  multiply: (args: Values) => Values,
): Values {
  const [factors, totals] = [args.slice(0, 8), args.slice(8)];
  const addTo = (initial: Values): Values =>
    [0, 8].reduce(
      (sums, shift) =>
        multiply([...factors.map((word) => widenPair(build, element, build.op('shr', word, shift))), ...sums]),
      initial,
    );
  if (element === 'e5m2') return addTo(totals);
  const small = addTo(totals.map(() => build.constant('f32', 0)));
  return totals.map((total, at) => build.op('add', total, build.op('mul', small[at], 2 ** 16)));
}
