/** A stable sort for any length. Each pass merges runs into ones of twice the length, in iterations that are independent. */
import type { Operand } from '@squall/ir';
import { inIteration, userLoop, type Env } from '../evaluate/env.js';
import { walk, type Sequence } from '../evaluate/sequences.js';
import { count, repeat } from '../model/loops.js';
import type { Cell, Term } from '../model/terms.js';

/** Whether an element belongs before one that now precedes it. */
export type Order = (env: Env, later: Term, earlier: Term) => Operand;

/** The elements that one iteration writes, where a merge can be shared out. A power of two. */
const SHARE = 32;

const valueOf = (cell: Cell): Operand => cell.value as Operand;

function repeatWhile({ flow }: Env, written: Cell[], test: () => Operand, body: () => void): void {
  repeat(flow, { written }, (exit) => {
    flow.branch(
      test(),
      () => void body(),
      () => flow.jump(exit),
    );
  });
}

/** Two neighbouring runs. */
interface Runs {
  readonly start: Operand;
  readonly middle: Operand;
  readonly end: Operand;
}

/** How far into the first run a merge has got by the time that it writes `at`. */
function findProgress(env: Env, source: Sequence, { start, middle, end }: Runs, at: Operand, precedes: Order): Operand {
  const { ir, heap } = env;
  const across = ir.apply('add', at, middle);
  const low = heap.cell(ir.apply('max', start, ir.apply('sub', across, end)), 'low');
  const high = heap.cell(ir.apply('min', at, middle), 'high');
  repeatWhile(
    env,
    [low, high],
    () => ir.apply('lt', valueOf(low), valueOf(high)),
    () => {
      const left = ir.apply('floor', ir.apply('div', ir.apply('add', valueOf(low), valueOf(high)), 2));
      const next = ir.apply('add', left, 1);
      const isPast = precedes(env, source.get(ir.apply('sub', across, next)), source.get(left));
      heap.write(high, ir.pick(isPast, left, valueOf(high)));
      heap.write(low, ir.pick(isPast, valueOf(low), next));
    },
  );
  return valueOf(low);
}

/** Writes the merged runs from `start` to `end`, given that `first` is the next element of the first run. */
function merge(
  env: Env,
  [source, target]: readonly Sequence[],
  runs: Runs,
  { start, end, first }: { start: Operand; end: Operand; first: Operand },
  precedes: Order,
): void {
  const { ir, flow, heap } = env;
  const cursor = heap.cell(first, 'left');
  walk(env, target, { start, end, written: [cursor] }, (inner, at) => {
    const left = valueOf(cursor);
    const right = ir.apply('sub', ir.apply('add', at, runs.middle), left);
    const hasRight = ir.apply('lt', right, runs.end);
    const takesRight = flow.branch(
      ir.all(hasRight, ir.apply('lt', left, runs.middle)),
      () => precedes(inner, source.get(right), source.get(left)),
      () => hasRight,
    ) as Operand;
    target.set(at, source.get(ir.pick(takesRight, right, left)));
    heap.write(cursor, ir.pick(takesRight, left, ir.apply('add', left, 1)));
  });
}

/**
 * `spare` is as long as `array`. Only under an order that `isTotal` can several iterations share one merge: under any
 * other they might disagree, and lose elements.
 */
export function mergeSort(env: Env, array: Sequence, spare: Sequence, precedes: Order, isTotal: boolean): void {
  const { ir, flow, heap } = env;
  const { length } = array;
  const origin = userLoop(env);
  const run = heap.cell(1, 'run');
  repeatWhile(
    env,
    [run],
    () => ir.apply('lt', valueOf(run), length),
    () => {
      const [half, whole] = [valueOf(run), ir.apply('mul', valueOf(run), 2)];
      const step = isTotal ? ir.apply('min', whole, SHARE) : whole;
      const after = (from: Operand, distance: Operand): Operand =>
        ir.apply('min', ir.apply('add', from, distance), length);
      walk(env, array, {}, (_, at) => spare.set(at, array.get(at)));
      count(flow, { end: length, step, origin }, (at) => {
        const inner = inIteration(env, () => at);
        const start = isTotal ? ir.apply('sub', at, ir.apply('rem', at, whole)) : at;
        const runs = { start, middle: after(start, half), end: after(start, whole) };
        const first = isTotal ? findProgress(inner, spare, runs, at, precedes) : at;
        merge(inner, [spare, array], runs, { start: at, end: after(at, step), first }, precedes);
      });
      heap.write(run, whole);
    },
  );
}
