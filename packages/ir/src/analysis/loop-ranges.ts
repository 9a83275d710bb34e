/**
 * Ranges of loop counters and carried values. Symbolic bounds cannot be iterated to a fixed point, so instead:
 *
 * 1. Visit the body with the carried values unknown. That bounds their next values, and the steps of running sums.
 * 2. Guess that the others stay within what they start from, as `n >>= 1` and a binary search do. Keep a guess if the
 *    body preserves it, and otherwise fall back to a wider one.
 */
import type { OpOf, Value } from '../nodes.js';
import { carriedOf } from '../walk.js';
import type { Bound } from './bounds.js';
import { findSum, type Chain } from './chains.js';
import type { Facts } from './facts.js';
import type { LoopOp } from './flow.js';
import { I32_MAX, I32_MIN, U32_MAX, type Range } from './intervals.js';
import type { Linear } from './linear.js';
import type { Ranges } from './ranges.js';

/** More than any work-item can do: two weeks at one step a nanosecond. */
const MAX_EXECUTIONS = 2 ** 50;

export const countsUp = ({ test }: OpOf<'for'>): boolean => test === 'lt' || test === 'le';

/** Whether the step is whole and moves the counter towards its end. */
export function makesProgress(ranges: Ranges, loop: OpOf<'for'>): boolean {
  const step = ranges.at(loop, loop.args[2]);
  if (step.nan || !ranges.kinds.isWhole(loop.regions[0].params[0])) return false;
  const [min, max] = countsUp(loop) ? [1, MAX_EXECUTIONS] : [-MAX_EXECUTIONS, -1];
  return ranges.intervals.within(step, min, max);
}

/** How far apart limits are that move together, as a window's do. Clamping either one only brings them closer. */
function spansOf(ranges: Ranges, loop: OpOf<'for'>): Bound[] {
  const [low, high] = countsUp(loop) ? loop.args : [loop.args[1], loop.args[0]];
  const formsOf = (limit: Value, clamp: 'min' | 'max'): Linear[] =>
    (limit.op?.kind === clamp ? limit.op.args : [limit])
      .filter((part) => ranges.kinds.isWhole(part))
      .filter((part) => ranges.intervals.within(ranges.at(loop, part), -MAX_EXECUTIONS, MAX_EXECUTIONS))
      .flatMap((part) => ranges.linear(part) ?? [])
      .filter(({ terms }) => terms.size > 0);
  if (ranges.uniform(low) || ranges.uniform(high)) return [];
  const differences = formsOf(low, 'max').flatMap((from) =>
    formsOf(high, 'min').map((to) => ranges.algebra.add(to, from, -1)),
  );
  return differences.filter(({ terms }) => terms.size === 0).map(({ constant }) => constant);
}

/** The most iterations that one run of the loop can make. It is exact where the limits are known at launch. */
export function maxTrips(ranges: Ranges, loop: LoopOp): Bound {
  const { bounds } = ranges;
  const limits = loop.args.map((arg) => ranges.at(loop, arg));
  if (loop.kind === 'parallel')
    return limits.slice(0, loop.rank).reduce((all, { hi }) => bounds.mul(all, hi), bounds.of(1));
  if (loop.kind === 'loop' || !makesProgress(ranges, loop)) return bounds.of(MAX_EXECUTIONS);
  const [start, end, step] = limits;
  const [from, to, stride] = countsUp(loop)
    ? [start.lo, end.hi, step.lo]
    : [bounds.neg(start.hi), bounds.neg(end.lo), bounds.neg(step.hi)];
  const isStrict = loop.test === 'lt' || loop.test === 'gt';
  const rounded = ranges.kinds.isWhole(loop.args[1]) ? to : bounds.apply(isStrict ? 'ceil' : 'floor', to);
  const distance = bounds.add(bounds.min(bounds.sub(rounded, from), ...spansOf(ranges, loop)), isStrict ? 0 : 1);
  return bounds.min(bounds.max(0, bounds.apply('ceil', bounds.div(distance, stride))), MAX_EXECUTIONS);
}

/** Defines the loop's counters, and returns the facts at the top of its body. */
function enter(ranges: Ranges, loop: LoopOp): Facts | undefined {
  const { bounds, intervals, algebra } = ranges;
  const facts = ranges.factsAt(loop);
  if (loop.kind === 'loop') return facts;
  const [counter] = loop.regions[0].params;
  if (loop.kind === 'parallel') {
    loop.args.slice(0, loop.rank).forEach((count, axis) => {
      ranges.define(loop.regions[0].params[axis], intervals.of(0, bounds.add(ranges.at(loop, count).hi, -1)));
    });
    return ranges.flow.parent(loop) ? ranges.withTest('lt', counter, loop.args[0], facts) : facts;
  }
  if (counter.type !== 'number') return facts;
  const [start, end] = loop.args;
  const first = ranges.at(loop, start);
  if (!makesProgress(ranges, loop)) {
    ranges.define(counter, intervals.unknown);
    return ranges.withTest(loop.test, counter, end, facts);
  }
  const [lo, hi] = countsUp(loop) ? [first.lo, Infinity] : [-Infinity, first.hi];
  ranges.define(counter, intervals.of(lo, hi, false, first.negativeZero));
  let range = ranges.under(ranges.withTest(loop.test, counter, end, facts), counter);
  const [origin, step] = [ranges.uniform(start), ranges.uniform(loop.args[2])];
  if (origin && step && Math.abs(step.literal) !== 1 && intervals.within(first, -MAX_EXECUTIONS, MAX_EXECUTIONS)) {
    const last = bounds.add(origin, bounds.mul(bounds.add(maxTrips(ranges, loop), -1), step));
    range = intervals.intersect(
      range,
      countsUp(loop) ? intervals.of(lo, last, false, true) : intervals.of(last, hi, false, true),
    );
  }
  ranges.define(counter, range);
  const inside = ranges.withTest(loop.test, counter, end, facts);
  const starts = [start, ...(start.op?.kind === (countsUp(loop) ? 'max' : 'min') ? start.op.args : [])];
  return starts.reduce((known, value) => {
    const from = ranges.linear(value)!;
    if (from.terms.size === 0 || !intervals.within(ranges.at(loop, value), -MAX_EXECUTIONS, MAX_EXECUTIONS))
      return known;
    const travelled = algebra.add(algebra.atom(counter), from, -1);
    return ranges.solver.withNonNegative(algebra.scale(travelled, countsUp(loop) ? 1 : -1), known);
  }, inside);
}

/** Every state of a running sum lies between its start plus all its negative steps, and plus all its positive ones. */
function rangeOfSum(ranges: Ranges, loop: LoopOp, initial: Range, { steps }: Chain): Range {
  const { bounds, intervals, flow } = ranges;
  return steps.reduce((total, { op, operand }) => {
    const around = flow.loopsAround(op);
    const trips = around.slice(0, around.indexOf(loop) + 1).map((each) => maxTrips(ranges, each));
    const executions = bounds.min(
      trips.reduce((a, b) => bounds.mul(a, b)),
      MAX_EXECUTIONS,
    );
    const step = ranges.at(op, operand);
    const all = intervals.of(
      bounds.mul(executions, bounds.min(step.lo, 0)),
      bounds.mul(executions, bounds.max(step.hi, 0)),
      step.nan,
      true,
    );
    return {
      ...intervals.transfer(op.kind === 'sub' ? 'sub' : 'add', [total, all], true, false),
      negativeZero: initial.negativeZero,
    };
  }, initial);
}

/** A carried value is its first one, or one that is assigned to it. The range of each is for any carried values. */
function rangeOfAssigned(ranges: Ranges, carried: Value): Range {
  const { flow } = ranges;
  const loop = flow.owner(carried)!;
  const states = new Set([carried]);
  const passesOn = (value: Value): boolean =>
    value === carried || (flow.defines(loop, value) && flow.owner(value) !== loop && flow.sources(value).length > 0);
  for (const state of states) if (passesOn(state)) for (const source of flow.sources(state)) states.add(source);
  return ranges.intervals.union([...states].filter((state) => !passesOn(state)).map((assigned) => ranges.of(assigned)));
}

/** Candidates for one carried value, tightest first. The last of each list is known to hold. */
interface Guess {
  readonly lo: Bound[];
  readonly hi: Bound[];
  readonly nan: boolean[];
  readonly negativeZero: boolean[];
}

const current = ({ lo, hi, nan, negativeZero }: Guess): Range => ({
  lo: lo[0],
  hi: hi[0],
  nan: nan[0],
  negativeZero: negativeZero[0],
});

function guessFrom(sure: Range, hopeful: readonly Range[]): Guess {
  const column = <Key extends keyof Range>(key: Key): Range[Key][] => [
    ...new Set(hopeful.map((range) => range[key]).filter((candidate) => candidate !== sure[key])),
    sure[key],
  ];
  return { lo: column('lo'), hi: column('hi'), nan: column('nan'), negativeZero: column('negativeZero') };
}

/** Drops the candidates that the next values break. Returns whether all of them held. */
function confirm({ bounds }: Ranges, guess: Guess, next: Range): boolean {
  const check = <Candidate>(candidates: Candidate[], holds: (candidate: Candidate) => boolean): boolean => {
    if (candidates.length === 1 || holds(candidates[0])) return true;
    candidates.shift();
    return false;
  };
  return [
    check(guess.lo, (lo) => lo === next.lo || bounds.assume(lo, next.lo)),
    check(guess.hi, (hi) => hi === next.hi || bounds.assume(next.hi, hi)),
    check(guess.nan, (nan) => nan || !next.nan),
    check(guess.negativeZero, (negativeZero) => negativeZero || !next.negativeZero),
  ].every(Boolean);
}

export function solveLoop(ranges: Ranges, loop: LoopOp, visitBody: (facts: Facts | undefined) => void): void {
  const { intervals, flow, bounds } = ranges;
  const { params, initial } = carriedOf(loop);
  const whole = params.flatMap((param, index) => (ranges.kinds.isWhole(param) ? [index] : []));
  const starts = new Map(whole.map((index) => [index, ranges.at(loop, initial[index])]));
  const nextOf = (index: number): Range =>
    intervals.union([starts.get(index)!, ...flow.continuesOf(loop).map((jump) => ranges.at(jump, jump.args[index]))]);
  const visitWith = (guesses: ReadonlyMap<number, Guess>): void => {
    const facts = enter(ranges, loop);
    params.forEach((param, index) =>
      ranges.define(param, guesses.has(index) ? current(guesses.get(index)!) : intervals.unknown),
    );
    visitBody(facts);
  };

  const guesses = new Map<number, Guess>();
  visitWith(guesses);
  if (whole.length > 0 && ranges.budget > 0) {
    const allStarts = intervals.union([
      intervals.of(0),
      ...[...starts.values()].filter(({ hi }) => hi.sample < Infinity),
    ]);
    for (const index of whole) {
      const sum = findSum(flow, loop, params[index]);
      const start = starts.get(index)!;
      const sure = intervals.intersect(
        nextOf(index),
        sum ? rangeOfSum(ranges, loop, start, sum) : rangeOfAssigned(ranges, params[index]),
      );
      // Threads each take part of a `parallel` loop, so only what holds for any order of iterations may be guessed.
      const isSettled = sum && (loop.kind === 'parallel' || sure.hi.sample - sure.lo.sample < 2 ** 32);
      // A value that is wrapped on some paths and left alone on the others stays within a word.
      const words = (sum ? [] : [I32_MAX, U32_MAX]).map((max) =>
        intervals.intersect(sure, intervals.union([start, intervals.of(I32_MIN, max)])),
      );
      guesses.set(index, guessFrom(sure, isSettled ? [] : [start, intervals.union([start, allStarts]), ...words]));
    }
    const attempt = (): boolean => {
      if (ranges.budget <= 0) {
        for (const guess of guesses.values())
          for (const list of Object.values(guess) as unknown[][]) list.splice(0, list.length - 1);
      }
      visitWith(guesses);
      return whole.map((index) => confirm(ranges, guesses.get(index)!, nextOf(index))).every(Boolean);
    };
    while (!bounds.tentatively(attempt));
  }

  if (loop.kind === 'loop') return;
  loop.results.forEach((result: Value, index) => {
    const range = starts.has(index) ? intervals.intersect(ranges.of(params[index]), nextOf(index)) : intervals.unknown;
    ranges.define(result, range);
  });
}
