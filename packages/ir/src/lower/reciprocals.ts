/**
 * Division by a number that is known at launch, as a multiplication (Granlund and Montgomery, 1994). With dividends of 31
 * bits, every multiplier fits in 32.
 */
import type { Analysis } from '../analysis/analyze.js';
import { isConstant } from '../analysis/bounds.js';
import { I32_MAX, U32_MAX } from '../analysis/intervals.js';
import { isBitwise, isRounding } from '../analysis/kinds.js';
import type { Uniforms } from '../launch/uniforms.js';
import type { Op, Value } from '../nodes.js';

/** The quotient of `n` is the upper half of `2 * n * multiplier`, shifted right. */
export interface Reciprocal {
  readonly multiplier: Value;
  readonly shift: Value;
}

/** Each takes two more arguments. */
const MOST_DIVISORS = 8;

export function hasWordDividend({ kinds, ranges }: Analysis, op: Op): boolean {
  const range = ranges.at(op, op.args[0]);
  return kinds.isWhole(op.args[0]) && !range.nan && ranges.intervals.within(range, 0, I32_MAX);
}

/** For the divisors among the parameters. The function has yet to declare them. */
export function findReciprocals(analysis: Analysis, uniforms: Uniforms): Map<Value, Reciprocal> {
  const { flow, ranges, kinds, premises } = analysis;
  const { bounds } = ranges;
  const truncates = (use: Op): boolean => isBitwise(use) || isRounding(use);
  const found = new Map<Value, Reciprocal>();
  for (const op of flow.ops) {
    const isIntegral = op.kind === 'rem' || (op.kind === 'div' && flow.uses(op.results[0]).some(truncates));
    const divisor = isIntegral && kinds.isWhole(op.args[1]) ? premises.params.get(op.args[1]) : undefined;
    if (!divisor || isConstant(divisor) || found.size === MOST_DIVISORS || flow.loopsAround(op).length === 0) continue;
    if (!hasWordDividend(analysis, op) || !bounds.assume(1, divisor, I32_MAX)) continue;
    const shift = bounds.apply('bits', divisor);
    const multiplier = bounds.min(
      bounds.max(bounds.add(bounds.inverse(divisor, bounds.add(shift, 31)), 1), 0),
      U32_MAX,
    );
    const name = op.args[1].name ?? 'divisor';
    found.set(op.args[1], {
      multiplier: uniforms.param(multiplier, `${name}Inverse`),
      shift: uniforms.param(shift, `${name}Bits`),
    });
  }
  return found;
}
