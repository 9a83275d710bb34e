/** Turns a lowered section into the kernels that a target runs. */
import type { Target } from '@squall/core';
import {
  bufferType,
  ELEMENTS,
  isLoop,
  someOp,
  type Kernel,
  type LoweredSection,
  type OpOf,
  type Rewrite,
} from '@squall/ir';
import { copyAroundBarriers, hasBarrier } from './barrier-faults.js';
import { loopOverItems } from './cpu/group-loops.js';
import { planShares } from './cpu/plan-shares.js';
import { deferFaults } from './defer-faults.js';
import { Frame, type Extra } from './frame.js';
import type { Spread } from './geometry.js';
import type { Knob } from './gpu/plan/choices.js';
import type { ThreadPlanner } from './gpu/plan/planner.js';
import { scheduleScan } from './gpu/scan.js';
import { shareAmongThreads } from './gpu/threads.js';
import { ParallelLoop } from './parallel-loop.js';
import { PrivateBins } from './private-bins.js';
import { Columns, gatherPartials, largestReducingGroup, reduceGroup, storageOf } from './reduce-group.js';
import type { ReportLayout } from './reports.js';
import type { Shares } from './shares.js';
import { runAll, runChunk } from './spread.js';
import { unrollInnerLoops } from './unroll.js';
import { privatizeWideAtomics, splitWideAtomics } from './wide-atomics.js';

export interface Schedule {
  /** The main kernel and, after a reduction, one that runs as a single group. They take the same arguments. */
  readonly kernels: readonly Kernel[];
  readonly extras: readonly Extra[];
  readonly report: ReportLayout;
  /** Absent if one thread runs it all, or the user gives the grid. */
  readonly spread?: Spread;
  /** What tuning may change. */
  readonly knobs: readonly Knob[];
  /** For people. */
  readonly description: string;
}

export type Plan = Pick<Schedule, 'kernels' | 'spread' | 'description'>;

function scheduleWorkItem(frame: Frame, target: Target): Plan {
  if (target.simd) {
    return { kernels: [loopOverItems(frame, target)], description: 'each group as loops over its work-items' };
  }
  const { ops } = frame.section.func.body;
  const kernel = frame.kernel(
    'kernel',
    Math.min(frame.section.groupLimit ?? Infinity, target.maxGroupSize),
    (rewriter, end) =>
      frame.layout.mayFault && hasBarrier(ops) ? copyAroundBarriers(frame, rewriter, end) : rewriter.ops(ops),
  );
  return { kernels: [kernel], description: 'one work-item for each point of the grid' };
}

/** With `keepsLanes`, `parallel` ops are left for the vectoriser. */
function scheduleOneThread(frame: Frame, keepsLanes = false): Plan {
  const { build, section } = frame;
  const kernel = frame.kernel('kernel', 1, (outer, end) => {
    const lower = frame.lowering(end, () => build.exit(end));
    const rewrite: Rewrite = (op, rewriter) =>
      op.kind === 'parallel' && !keepsLanes
        ? runAll(build, new ParallelLoop(op, rewriter), rewrite)
        : lower(op, rewriter);
    outer.fork(rewrite).ops(section.func.body.ops);
  });
  const hasLanes = keepsLanes && someOp(section.func.body.ops, ({ kind }) => kind === 'parallel');
  return { kernels: [kernel], description: hasLanes ? 'one thread; inner loops in vector lanes' : 'one thread' };
}

function describe({ style, reduces, bins }: Spread, shares: Shares, { subgroupSize }: Target): string {
  const through =
    style === 'chunks' ? 'in order' : subgroupSize > 0 ? 'through subgroup shuffles' : 'through local memory';
  return [
    shares.description,
    ...(bins > 0 ? [`${bins} private bins for each group`] : []),
    ...(reduces ? [`totals combined ${through}, then by a second kernel`] : []),
  ].join('; ');
}

function sharesFor(frame: Frame, parallel: OpOf<'parallel'>, target: Target, planner?: ThreadPlanner): Shares {
  if (target.simd) return planShares(frame, parallel, frame.section.lanePlan!, target, target.simd);
  if (planner) return shareAmongThreads(frame, parallel, planner, target);
  return {
    description: 'a run of iterations for each core',
    run: (loop, { rewrite }) => runChunk(frame, loop, rewrite),
  };
}

function scheduleParallel(
  frame: Frame,
  parallel: OpOf<'parallel'>,
  bins: PrivateBins,
  target: Target,
  planner?: ThreadPlanner,
): Plan {
  const { build, section } = frame;
  const { ops } = section.func.body;
  const [prologue, epilogue] = [ops.slice(0, ops.indexOf(parallel)), ops.slice(ops.indexOf(parallel) + 1)];
  const types = parallel.results.map(({ type }) => type);
  const reduces = types.length > 0 || epilogue.length > 1 || epilogue[0].args.length > 0;
  const hasGroupsToSpare = !reduces && bins.count === 0 && target.maxGroupCount[0] >= 2 ** 31 - 1;
  const shares = sharesFor(frame, parallel, target, planner);
  const { groupSize = 1, tile } = shares;
  const maxGroupSize = tile ? groupSize : largestReducingGroup(types, target, groupSize);
  const group = {
    subgroupSize: maxGroupSize >= target.subgroupSize ? target.subgroupSize : 0,
    maxGroupSize: types.length > 0 ? maxGroupSize : 1,
  };
  const spread: Spread = {
    style: planner ? 'strided' : 'chunks',
    cuts: shares.cuts,
    tile,
    lanes: shares.lanes ?? 1,
    reduces,
    bins: bins.count,
    reuses: shares.reuses ?? someOp(parallel.regions[0].ops, isLoop),
    maxGroupSize,
  };

  const buffers = types
    .map(storageOf)
    .map((element) =>
      frame.add({ kind: 'partials', bytes: ELEMENTS[element].bytes }, bufferType('global', element), 'partials'),
    );
  const partials = new Columns(build, buffers, types);
  const groups = reduces ? frame.add({ kind: 'groups' }, 'u32', 'groups') : undefined;

  const kernel = frame.kernel('kernel', maxGroupSize, (rewriter, end) => {
    rewriter.ops(prologue);
    const loop = new ParallelLoop(parallel, rewriter);
    const own = bins.around(frame, rewriter, types, (done) => {
      const rewrite = frame.lowering(end, () => build.exit(done, loop.identities));
      return shares.run(loop, { rewriter, rewrite, end, hasGroupsToSpare });
    });
    if (types.length > 0)
      reduceGroup(frame, loop, own, group, (totals) => partials.store(frame.flat('group').index, totals));
  });
  const main = { ...kernel, hasFixedGroups: tile !== undefined, residentGroups: shares.residentGroups };
  const description = describe(spread, shares, target);
  if (!groups) return { kernels: [main], spread, description };

  const finish = frame.kernel('finish', group.maxGroupSize, (rewriter) => {
    rewriter.ops(prologue);
    const loop = new ParallelLoop(parallel, rewriter);
    const own = gatherPartials(frame, loop, partials, groups, target);
    reduceGroup(frame, loop, own, group, (totals) => {
      rewriter.bind(parallel.results, totals);
      build.if(build.op('not', frame.reports.hasFaulted()), [], () => rewriter.ops(epilogue));
    });
  });
  return { kernels: [main, finish], spread, description };
}

/** A GPU's section has been lowered with its `planner`. */
export function schedule(
  lowered: LoweredSection,
  perWorkItem: boolean,
  target: Target,
  planner?: ThreadPlanner,
): Schedule {
  // A contraction is recognised by its loop, and unrolls that in its own way.
  const func =
    planner && planner.plan.kind !== 'contraction' ? unrollInnerLoops(deferFaults(lowered.func)) : lowered.func;
  const split = target.lacksAtomics64 ? splitWideAtomics(func) : func;
  // On a grid of the user's there is no way round, and the backend refuses the atomic.
  const mustSerialize = !split && !perWorkItem;
  const legal = mustSerialize ? { func: privatizeWideAtomics(func), bins: [] } : { func: split ?? func };
  const bins = new PrivateBins({ ...lowered, ...legal }, target);
  const { section } = bins;
  const frame = new Frame(section);
  const parallel = section.counts.length > 0 ? section.func.body.ops.find((op) => op.kind === 'parallel') : undefined;
  const hasThreads = target.kind === 'gpu' || target.computeUnits > 1 || target.simd !== undefined;
  let plan: Plan;
  if (perWorkItem) plan = scheduleWorkItem(frame, target);
  else if (mustSerialize) plan = { ...scheduleOneThread(frame), description: 'one thread, for want of 64-bit atomics' };
  else if (parallel && planner?.plan.kind === 'scan') plan = scheduleScan(frame, parallel, planner.plan, target);
  else
    plan =
      parallel && hasThreads
        ? scheduleParallel(frame, parallel, bins, target, planner)
        : scheduleOneThread(frame, target.simd !== undefined);
  return { ...plan, extras: frame.extras, report: frame.layout, knobs: planner?.choices.knobs ?? [] };
}
