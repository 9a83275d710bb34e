import type { Analysis } from '../analysis/analyze.js';
import { findSum } from '../analysis/chains.js';
import type { Flow, LoopOp } from '../analysis/flow.js';
import { I32_MAX, I32_MIN, U32_MAX, type Range } from '../analysis/intervals.js';
import { isRounding } from '../analysis/kinds.js';
import type { Op, Value } from '../nodes.js';
import { isLoop } from '../ops.js';
import { elementOf, isFloat, type FloatType } from '../types.js';
import { allOps, carriedOf, constantOf } from '../walk.js';

export type WholeType = 'i32' | 'u32' | 'i64';
export type NumberType = WholeType | FloatType;

/** A running sum need not round as Node's does, so it may use nearly all of an i64. */
const SUM_LIMIT = 2 ** 62;

const KEEPS_DIGITS: ReadonlySet<string> = new Set(['min', 'max', 'abs', 'neg', 'select']);

/** A `parallel` op has states of a sum outside its chain: in the combiner, and in the work that a scan does again. */
function statesBeside(flow: Flow, loop: LoopOp, carried: Value): Iterable<Value> {
  if (loop.kind !== 'parallel') return [];
  const [body, combiner] = loop.regions;
  const again = allOps(body.ops).filter(({ kind, args }) => kind === 'if' && args[0].op?.kind === 'knowsPrefix');
  const within = new Set(allOps([...again, ...(combiner?.ops ?? [])]));
  const slot = carriedOf(loop).params.indexOf(carried);
  const states = new Set([carried, ...(combiner?.params.filter((_, at) => at % loop.results.length === slot) ?? [])]);
  for (const state of states) {
    const sums = flow.uses(state).flatMap(({ kind, results }) => (kind === 'add' || kind === 'sub' ? results : []));
    for (const next of [...sums, ...flow.merges(state)]) if (next.op && within.has(next.op)) states.add(next);
  }
  return states;
}

/** Chooses the machine type of each `number`. */
export class Representation {
  private readonly types = new Map<Value, NumberType>();
  private readonly runningSums = new Set<Value>();

  constructor(
    private readonly analysis: Analysis,
    private readonly fastI64: boolean,
  ) {
    const { flow, premises } = analysis;
    for (const loop of premises.arithmetic.exact ? [] : flow.ops.filter(isLoop)) {
      for (const carried of carriedOf(loop).params) {
        const members = findSum(flow, loop, carried)?.members;
        if (!members) continue;
        for (const state of [...members, ...statesBeside(flow, loop, carried)]) this.runningSums.add(state);
      }
    }
  }

  of(value: Value): NumberType {
    let type = this.types.get(value);
    if (!type) this.types.set(value, (type = this.choose(value)));
    return type;
  }

  /** The narrowest integer type that holds all of these ranges, if one does. */
  holding(ranges: readonly Range[], limit = 2 ** 53): WholeType | undefined {
    const { intervals } = this.analysis.ranges;
    const all = intervals.union(ranges);
    if (all.nan) return undefined;
    if (intervals.within(all, I32_MIN, I32_MAX)) return 'i32';
    if (intervals.within(all, 0, U32_MAX)) return 'u32';
    return this.fastI64 && intervals.within(all, -limit, limit) ? 'i64' : undefined;
  }

  /** The integer type that holds the op's operands and these further ranges, if they are whole and one does. */
  integerFor(op: Op, more: readonly Range[] = []): WholeType | undefined {
    const { kinds, ranges } = this.analysis;
    if (!op.args.every((arg) => kinds.isWhole(arg))) return undefined;
    const limit = this.runningSums.has(op.results[0]) ? SUM_LIMIT : undefined;
    return this.holding([...op.args.map((arg) => ranges.at(op, arg)), ...more], limit);
  }

  /** The float type that holds each of these values as it stands. */
  floatFor(op: Op, values: readonly Value[]): FloatType {
    const { ranges, premises } = this.analysis;
    const isNarrow = (value: Value): boolean => {
      const constant = constantOf(value) as number | undefined;
      if (constant !== undefined && Object.is(Math.fround(constant), constant)) return true;
      const type = this.of(value);
      if (isFloat(type))
        return (
          type === 'f32' ||
          (constant !== undefined && premises.arithmetic.fractions === 'f32' && !this.analysis.isPrecise(value))
        );
      return (
        premises.arithmetic.fractions === 'f32' && ranges.intervals.within(ranges.at(op, value), -(2 ** 24), 2 ** 24)
      );
    };
    const hasNarrow = premises.arithmetic.fractions === 'f32' || values.some((value) => this.of(value) === 'f32');
    return hasNarrow && values.every(isNarrow) ? 'f32' : 'f64';
  }

  private choose(value: Value): NumberType {
    const { analysis } = this;
    const { flow, kinds, ranges } = analysis;
    const { op } = value;
    const owner = flow.owner(value);
    // A loop's results and a combiner's parameters are its carried values over again.
    if (owner && (owner.kind === 'for' || owner.kind === 'parallel') && !owner.regions[0].params.includes(value)) {
      const { params } = carriedOf(owner);
      return this.of(params[(op ? op.results : owner.regions[1].params).indexOf(value) % params.length]);
    }
    if (kinds.isWhole(value)) {
      const range = ranges.of(value);
      const integer = !range.negativeZero && this.holding([range], this.runningSums.has(value) ? SUM_LIMIT : undefined);
      if (integer) return integer;
      if (!op || !(isRounding(op) || KEEPS_DIGITS.has(op.kind))) return 'f64';
      return this.floatFor(
        op,
        op.args.filter(({ type }) => type === 'number'),
      );
    }
    if (op?.kind === 'fround') return 'f32';
    if (op?.kind === 'convert') return op.args[0].type as FloatType;
    if (op?.kind === 'load' || op?.kind === 'atomic') return elementOf(op.args[0].type) as FloatType;
    if (op?.kind === 'const') return analysis.premises.arithmetic.fractions;
    return analysis.isPrecise(value) || analysis.isLongAccumulator(value)
      ? 'f64'
      : analysis.premises.arithmetic.fractions;
  }
}
