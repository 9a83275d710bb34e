/** Prepares the loops inside a launch, for any of the schedules. */
import {
  allOps,
  Builder,
  constantOf,
  countingOf,
  describeAccess,
  indexingOf,
  isAccess,
  isConstant,
  isLoop,
  mayShare,
  rewriteFunc,
  Rewriter,
  sizeOfCode,
  someOp,
  unrollShortLoops,
  type Analysis,
  type ForOp,
  type Func,
  type Op,
  type Value,
} from '@squall/ir';
import { mayLeave, type Parallel, type Planning } from './launch.js';

/** As many as a filter has taps. */
const SHORT = { trips: 11, ops: 2400 };

/** A point's coordinates: written out inside another loop, they stay in registers throughout it. */
const NESTED = { trips: 32, ops: 640 };

const loopsIn = (launch: Parallel): ForOp[] => allOps(launch.regions[0].ops).filter((op) => op.kind === 'for');

function limitsOf({ flow }: Analysis, loop: Op): typeof SHORT {
  const { ops } = loop.regions[0];
  const isNested = flow.loopsAround(loop).length > 1 && !someOp(ops, isLoop);
  return isNested && sizeOfCode(ops) * NESTED.trips <= NESTED.ops ? NESTED : SHORT;
}

export const writeOutShortLoops = (analysis: Analysis, launch: Parallel): Func | undefined =>
  unrollShortLoops(analysis.flow.func, launch, (loop) => limitsOf(analysis, loop));

/** Makes constants of the limits of short loops, so that they can be written out. It guards their values. */
export function pinShortLoops(analysis: Analysis, launch: Parallel, { sizes }: Planning): Func | undefined {
  const { ranges, flow } = analysis;
  const pinned = new Map<Value, number>();
  const isShort = (loop: Op): boolean => {
    const trips = loop.kind === 'for' ? countingOf(ranges, loop)?.trips : undefined;
    return trips !== undefined && trips.sample >= 1 && trips.sample <= limitsOf(analysis, loop).trips;
  };
  for (const loop of loopsIn(launch)) {
    if (!allOps([loop]).filter(isLoop).every(isShort)) continue;
    const limits = loop.args.slice(0, 3).filter((limit) => constantOf(limit) === undefined);
    const known = limits.map((limit) => ranges.uniform(limit)!);
    const equalities = known.flatMap((bound) => [[bound, bound.sample] as const, [bound.sample, bound] as const]);
    if (
      known.every(({ sample }) => Number.isInteger(sample)) &&
      (known.every((each) => isConstant(each)) || sizes.allow(equalities))
    )
      limits.forEach((limit, at) => pinned.set(limit, known[at].sample + 0));
  }
  if (pinned.size === 0) return undefined;

  const build = new Builder();
  const rewriter = new Rewriter(build, (op, self) => {
    if (op === launch) for (const [limit, value] of pinned) self.bind([limit], [build.constant('number', value)]);
    return op.kind !== 'checkIndex' && op.results.length === 1 && pinned.has(op.results[0]) && flow.contains(launch, op)
      ? [build.constant('number', pinned.get(op.results[0])!)]
      : undefined;
  });
  return rewriter.func(flow.func);
}

/** The loads that give the same in every iteration, each after the ops that make its index. */
function invariantLoadsOf(analysis: Analysis, loop: ForOp, { allocationOf }: Planning): Op[] {
  const { flow, ranges } = analysis;
  const { ops } = loop.regions[0];
  const writes = allOps(ops)
    .filter(isAccess)
    .map((op) => describeAccess(analysis, op))
    .filter((access) => access.writes);
  const end = ops.findIndex((op) => mayLeave([op]));
  const hoisted = ops.slice(0, end).flatMap((op) => {
    if (op.kind !== 'load' || flow.defines(loop, op.args[0])) return [];
    const indexing = indexingOf(analysis, loop, op.args[1]);
    const own = describeAccess(analysis, op);
    return indexing && !writes.some((write) => mayShare(own, write, allocationOf)) ? [...indexing, op] : [];
  });
  if (hoisted.length === 0) return [];
  // The element may not exist unless the loop runs. Limits that vary are tested on the device, but not around an
  // outermost loop, which small teams could then no longer share.
  const trips = countingOf(ranges, loop)?.trips;
  const mayMove = trips ? ranges.bounds.assume(1, trips) : flow.loopsAround(loop).length > 1;
  return mayMove ? ops.filter((op) => hoisted.includes(op)) : [];
}

/** Moves such loads out of one level of loops. */
export function hoistLoads(analysis: Analysis, launch: Parallel, planning: Planning): Func | undefined {
  const found = new Map<Op, Op[]>(loopsIn(launch).map((loop) => [loop, invariantLoadsOf(analysis, loop, planning)]));
  if ([...found.values()].every(({ length }) => length === 0)) return undefined;
  const moved = new Set<Op>();
  return rewriteFunc(analysis.flow.func, (op, rewriter) => {
    if (moved.has(op)) return [];
    const early = found.get(op) ?? [];
    if (op.kind !== 'for' || early.length === 0) return undefined;
    const { build } = rewriter;
    const hoisting = (): readonly Value[] => {
      rewriter.ops(early);
      for (const each of early) moved.add(each);
      return rewriter.copy(op);
    };
    if (countingOf(analysis.ranges, op)) return hoisting();
    const [start, end, , ...initial] = rewriter.args(op);
    const types = initial.map(({ type }) => type);
    return build.if(build.passes(op.test, start, end), types, hoisting, () => initial);
  });
}
