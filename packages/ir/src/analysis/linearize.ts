import type { Op, Value } from '../nodes.js';
import { constantOf } from '../walk.js';
import type { Bound } from './bounds.js';
import { I32_MAX, I32_MIN, U32_MAX, type Range } from './intervals.js';
import type { Linear } from './linear.js';
import type { Ranges } from './ranges.js';

const isSame = (a: Value, b: Value): boolean =>
  a === b || (constantOf(a) !== undefined && constantOf(a) === constantOf(b));

/** Whether the value is `Math.floor(dividend / divisor)`, given that neither is negative and both fit 31 bits. */
function isQuotient({ op }: Value, dividend: Value, divisor: Value): boolean {
  const rounds = op?.kind === 'floor' || op?.kind === 'trunc' || (op?.kind === 'or' && constantOf(op.args[1]) === 0);
  const division = rounds ? op.args[0].op : undefined;
  return division?.kind === 'div' && division.args[0] === dividend && isSame(division.args[1], divisor);
}

/** `Math.floor(i / w) * w + i % w` is `i`: a flat counter that is split into a row and a column, and joined again. */
function rejoinQuotients(ranges: Ranges, form: Linear): Linear {
  const { algebra, bounds, intervals } = ranges;
  for (const [remainder, factor] of form.terms) {
    if (remainder.op?.kind !== 'rem') continue;
    const [dividend, divisor] = remainder.op.args;
    const [whole, width] = [
      ranges.linear(dividend),
      ranges.linear(divisor)?.terms.size === 0 && ranges.uniform(divisor),
    ];
    const quotient = [...form.terms.keys()].find((atom) => isQuotient(atom, dividend, divisor));
    if (!whole || !width || !quotient || form.terms.get(quotient) !== bounds.mul(factor, width)) continue;
    const range = ranges.of(dividend);
    if (range.nan || !intervals.within(range, 0, I32_MAX) || !bounds.assume(1, width, I32_MAX)) continue;
    return algebra.add(algebra.without(algebra.without(form, remainder), quotient), whole, factor);
  }
  return form;
}

/** Whether `high | low` is their sum, as in `(y << 5) | x`, because the bits of one are all below the other's. */
function areBitsApart({ bounds, intervals }: Ranges, high: Linear, highRange: Range, lowRange: Range): boolean {
  const [first] = high.terms.values();
  if (!(first?.sample > 1) || !bounds.assumeAll([[bounds.add(lowRange.hi, 1), first]], true)) return false;
  const unit = bounds.add(bounds.apply('mask', lowRange.hi), 1);
  const remainders = [...high.terms.values(), high.constant].map((amount) => bounds.abs(bounds.rem(amount, unit)));
  return bounds.tentatively(
    () =>
      bounds.assumeAll(remainders.map((remainder) => [remainder, 0])) &&
      [highRange, lowRange].every((range) => intervals.within(range, 0, I32_MAX)),
  );
}

/** `a << count` as a product, for a count that is known at launch. */
function shifted({ algebra, bounds }: Ranges, a: Linear, { lo, hi }: Range, count: Bound): Linear | undefined {
  const factor = bounds.apply('exp2', count);
  const fits = bounds.assumeAll([
    [0, count],
    [count, 31],
    [I32_MIN, bounds.mul(lo, factor)],
    [bounds.mul(hi, factor), I32_MAX],
  ]);
  return fits ? algebra.scale(a, factor) : undefined;
}

/** The linear form of an op on whole numbers, if it has one. It takes the ranges of the operands. */
export function linearize(ranges: Ranges, { kind, args }: Op, [left, right]: readonly Range[]): Linear | undefined {
  const { algebra, intervals } = ranges;
  const [a, b] = args.map((arg) => ranges.linear(arg)!);
  const literal = args[1] && constantOf(args[1]);
  if (kind === 'add' || kind === 'sub') return rejoinQuotients(ranges, algebra.add(a, b, kind === 'add' ? 1 : -1));
  if (kind === 'neg') return algebra.scale(a, -1);
  if (kind === 'mul' && a.terms.size === 0) return algebra.scale(b, a.constant);
  if (kind === 'mul' && b.terms.size === 0) return algebra.scale(a, b.constant);
  if (kind === 'floor' || kind === 'ceil' || kind === 'trunc' || kind === 'round') return a;
  if (kind === 'ushr' && literal === 0) return intervals.within(left, 0, U32_MAX) ? a : undefined;
  if ((kind === 'or' && literal === 0) || (kind === 'shl' && typeof literal === 'number')) {
    const factor = 2 ** (literal & 31);
    return intervals.within(left, I32_MIN / factor, I32_MAX / factor) ? algebra.scale(a, factor) : undefined;
  }
  if (kind === 'imul' && a.terms.size * b.terms.size === 0) {
    const product = intervals.transfer('mul', [left, right], true, false);
    if (!intervals.within(product, I32_MIN, I32_MAX)) return undefined;
    return a.terms.size === 0 ? algebra.scale(b, a.constant) : algebra.scale(a, b.constant);
  }
  if (kind === 'shl' && a.terms.size > 0 && b.terms.size === 0) return shifted(ranges, a, left, b.constant);
  const isSum = kind === 'or' && (areBitsApart(ranges, a, left, right) || areBitsApart(ranges, b, right, left));
  return isSum ? algebra.add(a, b) : undefined;
}
