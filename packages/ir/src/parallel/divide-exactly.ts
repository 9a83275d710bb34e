/** A division that is exact in every iteration (`i / 4` or `i >> 2`, where `i += 4`) becomes a linear expression. */
import type { Analysis } from '../analysis/analyze.js';
import type { Bound } from '../analysis/bounds.js';
import { I32_MAX, type Range } from '../analysis/intervals.js';
import type { Linear } from '../analysis/linear.js';
import type { Uniforms } from '../launch/uniforms.js';
import type { Func, Op } from '../nodes.js';
import { rewriteFunc } from '../rewriter.js';
import { constantOf } from '../walk.js';

export interface Division {
  readonly range: Range;
  readonly dividend: Linear;
  readonly divisor: Bound;
  /** Whether the quotient is rounded down, so that the constant term need not be a multiple. */
  readonly floors: boolean;
}

/** The op as a division of something that varies, whose result ends as a whole number. */
export function divisionOf({ ranges, kinds, isPrecise }: Analysis, op: Op): Division | undefined {
  const rounds = op.kind === 'floor' || op.kind === 'trunc' || (op.kind === 'or' && constantOf(op.args[1]) === 0);
  const source = rounds ? op.args[0].op : op;
  const isShift = op.kind === 'shr' || op.kind === 'ushr';
  if (
    (source?.kind !== 'div' && !isShift) ||
    op.results[0].type !== 'number' ||
    !(rounds || isShift || isPrecise(op.results[0]))
  )
    return undefined;
  const [value, by] = source!.args;
  const [dividend, count] = [ranges.linear(value), constantOf(by)];
  const divisor = isShift
    ? typeof count === 'number' && ranges.bounds.of(2 ** (count & 31))
    : kinds.isWhole(by) && ranges.uniform(by);
  if (!dividend?.terms.size || !divisor || !(divisor.sample > 1)) return undefined;
  const range = ranges.at(op, value);
  const isModest = !range.nan && !range.negativeZero && range.lo.sample >= 0 && range.hi.sample <= I32_MAX;
  return isModest ? { range, dividend, divisor, floors: rounds || isShift } : undefined;
}

function quotientOf(analysis: Analysis, op: Op): Linear | undefined {
  const division = divisionOf(analysis, op);
  if (!division) return undefined;
  const { bounds } = analysis.ranges;
  const { range, dividend, divisor, floors } = division;
  const multiples = [...dividend.terms.values(), ...(floors ? [] : [dividend.constant])];

  const isExact = bounds.assumeAll([
    ...multiples.map((amount) => [bounds.abs(bounds.rem(amount, divisor)), 0] as const),
    [1, divisor],
    [0, range.lo],
    [range.hi, I32_MAX],
  ]);
  const divide = (amount: Bound): Bound => bounds.apply('floor', bounds.div(amount, divisor));
  return isExact
    ? {
        terms: new Map([...dividend.terms].map(([atom, amount]) => [atom, divide(amount)])),
        constant: divide(dividend.constant),
      }
    : undefined;
}

/** Gives nothing if there is no such division. */
export function divideExactly(analysis: Analysis, uniforms: Uniforms): Func | undefined {
  const quotients = new Map<Op, Linear>();
  for (const op of analysis.flow.ops) {
    const form = quotientOf(analysis, op);
    if (form) quotients.set(op, form);
  }
  if (quotients.size === 0) return undefined;
  const divided = rewriteFunc(analysis.flow.func, (op, rewriter) => {
    const form = quotients.get(op);
    return form && [uniforms.linear(rewriter, form)];
  });
  return uniforms.declare(divided);
}
