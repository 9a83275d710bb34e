/** Restates a loop's condition as the one comparison of a counter with an invariant that a `for` makes. */
import type { LoopTest, Op, Value } from '../nodes.js';
import type { Rewriter } from '../rewriter.js';
import { constantOf } from '../walk.js';

export interface Step {
  readonly amount: Value;
  readonly subtracted: boolean;
}

export interface Counter {
  /** Its position among the carried values. */
  readonly slot: number;
  readonly start: Value;
  readonly step: Step;
}

/** What is known of one loop. */
export interface Counters {
  counterOf(value: Value): Counter | undefined;
  isInvariant(value: Value): boolean;
}

/** Finds a limit in an `lt` or `le` that has to hold, where its form alone does not give one. */
export type LimitFinder = (loop: Counters, comparison: Op) => Limit | undefined;

export interface Limit {
  readonly counter: Counter;
  readonly test: LoopTest;
  /** The values that the end is made from. */
  readonly invariants: readonly Value[];
  end(rewriter: Rewriter): Value;
}

/** The bounds of a value that is plainly a safe whole number. */
function wholeBounds({ op }: Value): readonly [min: number, max: number] | undefined {
  if (op?.kind === 'length') return [0, Number.MAX_SAFE_INTEGER];
  return op?.kind === 'const' && Number.isSafeInteger(op.value) ? [Number(op.value), Number(op.value)] : undefined;
}

const strideOf = ({ step }: Counter): number => Number(constantOf(step.amount)) * (step.subtracted ? -1 : 1);
const isUp = (test: LoopTest): boolean => test === 'lt' || test === 'le';

/** The test that an ordering makes of its operand `side`. */
const testOf = (kind: 'lt' | 'le', side: number): LoopTest => (side === 0 ? kind : kind === 'lt' ? 'gt' : 'ge');

/** A comparison whose operand `side` is the counter itself. */
function plainLimit({ kind, args }: Op, side: number, truth: boolean, counter: Counter): Limit | undefined {
  const last = args[1 - side];
  const limit = (test: LoopTest): Limit => ({ counter, test, invariants: [last], end: (into) => into.value(last) });
  const isOrdering = kind === 'lt' || kind === 'le';
  if (isOrdering && truth) return limit(testOf(kind, side));

  // Any other comparison goes on for ever after a NaN, or after stepping past the end.
  const [from, to, stride] = [wholeBounds(counter.start), wholeBounds(last), strideOf(counter)];
  if (!from || !Number.isFinite(stride)) return undefined;
  if (isOrdering) return to && limit(testOf(kind === 'lt' ? 'le' : 'lt', 1 - side));
  if (kind !== (truth ? 'ne' : 'eq') || Math.abs(stride) !== 1) return undefined;
  const test = stride > 0 ? 'lt' : 'gt';
  if (to && (stride > 0 ? from[1] <= to[0] : from[0] >= to[1])) return limit(test);
  return {
    ...limit(test),
    invariants: [last, counter.start],
    end(rewriter) {
      const { build } = rewriter;
      const [start, end] = [counter.start, last].map((value) => rewriter.value(value));
      const isAhead = stride > 0 ? build.op('le', start, end) : build.op('le', end, start);
      const isMet = build.op('and', isAhead, build.op('eq', build.op('trunc', end), end));
      return build.select(isMet, end, stride * Infinity);
    },
  };
}

/** `i + 3 < n`, with a whole counter, so that moving the 3 across rounds nothing. */
function shiftedLimit(loop: Counters, { kind, args }: Op, side: number): Limit | undefined {
  const [{ op: sum }, last] = [args[side], args[1 - side]];
  if ((kind !== 'lt' && kind !== 'le') || (sum?.kind !== 'add' && sum?.kind !== 'sub')) return undefined;
  const position = sum.kind === 'add' && wholeBounds(sum.args[0]) ? 1 : 0;
  const [counter, offset] = [loop.counterOf(sum.args[position]), sum.args[1 - position]];
  const isModest = (value: Value): boolean =>
    value.op?.kind === 'length' || Math.abs(wholeBounds(value)?.[0] ?? Infinity) <= 2 ** 32;
  if (!counter || !loop.isInvariant(offset) || ![offset, counter.start, counter.step.amount].every(isModest)) {
    return undefined;
  }
  const test = testOf(kind, side);
  return {
    counter,
    test,
    invariants: [last, offset],
    end(rewriter) {
      const { build } = rewriter;
      const rounded = build.op(test === 'lt' || test === 'ge' ? 'ceil' : 'floor', rewriter.value(last));
      return build.op(sum.kind === 'add' ? 'sub' : 'add', rounded, rewriter.value(offset));
    },
  };
}

/** `i < a.length && i < b.length` */
function nearerLimit(loop: Counters, { args }: Op, more?: LimitFinder): Limit | undefined {
  const [first, second] = args.map((condition) => findLimit(loop, condition, true, more));
  if (!first || !second || first.counter.slot !== second.counter.slot || first.test !== second.test) return undefined;
  return {
    ...first,
    invariants: [...first.invariants, ...second.invariants],
    end: (rewriter) => rewriter.build.op(isUp(first.test) ? 'min' : 'max', first.end(rewriter), second.end(rewriter)),
  };
}

/** For a loop that goes on while the condition has the outcome `truth`. */
export function findLimit(loop: Counters, { op }: Value, truth: boolean, more?: LimitFinder): Limit | undefined {
  if (op?.kind === 'and' && truth && op.args[0].type === 'bool') return nearerLimit(loop, op, more);
  if (op?.args.length !== 2 || op.args[0].type !== 'number') return undefined;
  for (const side of [0, 1]) {
    if (!loop.isInvariant(op.args[1 - side])) continue;
    const counter = loop.counterOf(op.args[side]);
    const limit = counter ? plainLimit(op, side, truth, counter) : truth && shiftedLimit(loop, op, side);
    if (limit) return limit;
  }
  return truth && (op.kind === 'lt' || op.kind === 'le') ? more?.(loop, op) : undefined;
}
