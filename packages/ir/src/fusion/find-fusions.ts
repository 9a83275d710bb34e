/**
 * Finds runs of loops that go over the same iterations, and writes each run as one loop. Whether that loop may take their
 * place is decided at launch: it may if its iterations are independent, since then no two of theirs change order.
 */
import { Flow } from '../analysis/flow.js';
import { Builder } from '../builder.js';
import type { Func, Op, Value } from '../nodes.js';
import { effectsOf, isLoop, isPure, isSpeculatable } from '../ops.js';
import { isAccess } from '../parallel/accesses.js';
import { counterOf, type ForOp } from '../parallel/counting.js';
import { Rewriter } from '../rewriter.js';
import { allOps, carriedOf, constantOf, escapingJumps, freeValues, someOp, terminatorOf } from '../walk.js';

export interface Fusion {
  readonly loops: readonly ForOp[];
  /** The ops between them, which can as well run before the first. */
  readonly between: readonly Op[];
  /** The host must find each of these pairs equal. */
  readonly equal: readonly (readonly [Value, Value])[];
  /** Its results are all of theirs, in order. */
  readonly fused: Op;
  /** How many levels of it stand for a level of each. All of these must be parallel. */
  readonly levels: number;
  /** The arrays that the function makes, or is lent, for this run alone. */
  readonly transient: readonly Value[];
}

/** A longer run gains little more, and its kernel would have too many arguments. */
const MOST_LOOPS = 12;

/** The loop, and those inside it that are each all of the body around them. */
function levelsOf(loop: ForOp): ForOp[] {
  const { ops } = loop.regions[0];
  const [inner, last] = ops.slice(-2);
  const isPerfect =
    inner?.kind === 'for' &&
    last?.kind === 'continue' &&
    ops.slice(0, -2).every(isSpeculatable) &&
    escapingJumps([inner]).length === 0;
  return isPerfect ? [loop, ...levelsOf(inner)] : [loop];
}

/** Whether two values of two nests are computed in the same way from their counters. */
function areAlike(a: Value, b: Value, nests: readonly (readonly ForOp[])[]): boolean {
  const [x, y] = [a, b].map((value) => (value.op?.kind === 'checkIndex' ? value.op.args[0] : value));
  if (x === y || nests[0].some((level, at) => counterOf(level) === x && counterOf(nests[1][at]) === y)) return true;
  if (!x.op || x.op.kind !== y.op?.kind) return false;
  if (x.op.kind === 'const') return Object.is(constantOf(x), constantOf(y));
  const others = y.op.args;
  return (isPure(x.op) || x.op.kind === 'length') && x.op.args.every((arg, at) => areAlike(arg, others[at], nests));
}

function canFollow(earlier: ForOp, later: ForOp): boolean {
  const nests = [earlier, later].map(levelsOf);
  const [first, second] = nests;
  const hasSameShape = (level: ForOp, at: number): boolean =>
    level.test === second[at].test &&
    counterOf(level).type === counterOf(second[at]).type &&
    (at === 0 || level.args.slice(0, 3).every((limit, slot) => areAlike(limit, second[at].args[slot], nests)));
  if (first.length !== second.length || !first.every(hasSameShape)) return false;
  // A loop inside may be a contraction, which can have an epilogue and nothing else beside it.
  if (someOp(second.at(-1)!.regions[0].ops, isLoop)) return false;
  const [before, after] = [earlier, later].map((loop) => allOps([loop]).filter(isAccess));
  const meetInOneIteration = (a: Op, b: Op): boolean =>
    a.args[0] !== b.args[0] || !(effectsOf(a).writes || effectsOf(b).writes) || areAlike(a.args[1], b.args[1], nests);
  return before.every((a) => after.every((b) => meetInOneIteration(a, b)));
}

const isFusible = (op: Op): op is ForOp =>
  op.kind === 'for' &&
  escapingJumps([op]).length === 0 &&
  !someOp([op], ({ kind }) => kind === 'log' || kind === 'alloc' || kind === 'atomic');

function writeFused(loops: readonly ForOp[], levels: number, outer: Rewriter): void {
  const { build } = outer;
  const [start, end, step] = outer.args(loops[0]);
  const initial = loops.flatMap((loop) => carriedOf(loop).initial.map((value) => outer.value(value)));
  const range = { start, end, step, test: loops[0].test, name: counterOf(loops[0]).name };
  const results = build.for(range, initial, (counter, carried) => {
    const rest = [...carried];
    for (const loop of loops) outer.bind(loop.regions[0].params, [counter, ...rest.splice(0, loop.results.length)]);
    if (levels > 1) {
      for (const loop of loops) outer.ops(loop.regions[0].ops.slice(0, -2));
      const inner = loops.map((loop) => levelsOf(loop)[1]);
      writeFused(inner, levels - 1, outer);
      return loops.flatMap((loop) => outer.args(terminatorOf(loop.regions[0])));
    }
    return loops.flatMap((loop) =>
      outer.iteration(
        loop,
        [counter],
        carriedOf(loop).params.map((param) => outer.value(param)),
      ),
    );
  });
  outer.bind(
    loops.flatMap((loop) => loop.results),
    results,
  );
}

/** Whether each iteration stores to its element of the array before anything reads it, and touches no other. */
function writesFirst(loops: readonly ForOp[], array: Value): boolean {
  const accessesIn = (loop: Op): Op[] => allOps([loop]).filter((op) => isAccess(op) && op.args[0] === array);
  const loop = loops.find((each) => accessesIn(each).length > 0);
  if (!loop) return false;
  const [[store, ...others], nest] = [accessesIn(loop), levelsOf(loop)];
  const { ops } = nest.at(-1)!.regions[0];
  const isSure = ops.includes(store) && escapingJumps(ops.slice(0, ops.indexOf(store))).length === 0;
  return store.kind === 'store' && isSure && others.every(({ args }) => areAlike(store.args[1], args[1], [nest, nest]));
}

function runFrom(flow: Flow, first: ForOp, scratch: readonly Value[]): Fusion | undefined {
  const { ops } = flow.regionOf(first);
  const loops = [first];
  const passed: Op[] = [];
  const results = new Set(first.results);
  for (const op of ops.slice(ops.indexOf(first) + 1)) {
    if (loops.length === MOST_LOOPS || freeValues([op]).some((value) => results.has(value))) break;
    if (isFusible(op) && loops.every((loop) => canFollow(loop, op))) {
      loops.push(op);
      for (const result of op.results) results.add(result);
    } else if (isSpeculatable(op) || op.kind === 'alloc') passed.push(op);
    else break;
  }
  if (loops.length < 2) return undefined;

  const build = new Builder();
  build.origin = first.origin;
  const levels = levelsOf(first).length;
  const fused = build.region([], () => writeFused(loops, levels, new Rewriter(build))).ops.at(-1)!;
  const inside = new Set(allOps(loops));
  const isBlank = (value: Value): boolean =>
    value.op?.kind === 'alloc'
      ? flow.regionOf(value.op) === flow.regionOf(first)
      : scratch.includes(value) && writesFirst(loops, value);
  const isTransient = (value: Value): boolean =>
    isBlank(value) &&
    flow.merges(value).length === 0 &&
    flow.uses(value).every((use) => inside.has(use) || use.kind === 'length');
  return {
    loops,
    between: passed.filter((op) => ops.indexOf(op) < ops.indexOf(loops.at(-1)!)),
    equal: loops.slice(1).flatMap(({ args }) => [0, 1, 2].map((slot) => [first.args[slot], args[slot]] as const)),
    fused,
    levels,
    transient: freeValues([fused]).filter(isTransient),
  };
}

/** By the first loop of each run. Nothing but this function reads the `scratch` parameters. */
export function findFusions(func: Func, scratch: readonly Value[] = []): Map<Op, Fusion> {
  const flow = new Flow(func);
  const fusions = new Map<Op, Fusion>();
  const taken = new Set<Op>();
  for (const op of flow.ops.filter(isLoop)) {
    const fusion = !taken.has(op) && isFusible(op) ? runFrom(flow, op, scratch) : undefined;
    if (!fusion) continue;
    fusions.set(op, fusion);
    for (const loop of fusion.loops) taken.add(loop);
  }
  return fusions;
}
