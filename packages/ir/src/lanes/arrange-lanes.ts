/** Arranges a section's loops for a CPU's vector unit, while strides and counts are still expressions of the launch. */
import type { Simd } from '@squall/core';
import { analyze, type Analysis, type Premises } from '../analysis/analyze.js';
import type { Bound } from '../analysis/bounds.js';
import { settleStores } from '../fusion/forward-stores.js';
import type { Uniforms } from '../launch/uniforms.js';
import type { Func, OpOf } from '../nodes.js';
import { isLoop } from '../ops.js';
import type { AllocationOf } from '../parallel/accesses.js';
import { parallelizeInner } from '../parallel/parallelize.js';
import { simplify } from '../phases/simplify.js';
import { LaneChooser, type LaneChoice } from './choose-lanes.js';
import { Costs } from './costs.js';
import { mergeDimensions } from './merge-dimensions.js';
import { promoteCells } from './promote-cells.js';
import { rebaseLoops } from './rebase-loops.js';
import { unrollShortLoops } from './unroll-short-loops.js';

export interface LanePlan extends LaneChoice {
  /** Roughly the cycles that one thread without lanes would take. */
  readonly work: Bound;
}

export interface Arranged {
  /** The inner loops that are to have the lanes are `parallel` ops of one dimension. */
  readonly func: Func;
  readonly plan: LanePlan;
  /** The size of each dimension of the launch. */
  readonly counts: readonly Bound[];
}

interface Context {
  readonly premises: Premises;
  readonly uniforms: Uniforms;
  readonly allocationOf: AllocationOf;
  readonly lenient: boolean;
}

export const launchOf = ({ flow }: Analysis): OpOf<'parallel'> | undefined =>
  flow.func.body.ops.find((op) => op.kind === 'parallel');

export function arrangeLanes(func: Func, simd: Simd, { premises, uniforms, allocationOf, lenient }: Context): Arranged {
  const tidy = (rough: Func): Func => simplify(rough, (a, b) => allocationOf(a) === allocationOf(b));
  let analysis = analyze(tidy(func), premises);
  for (let launch; (launch = launchOf(analysis));) {
    const better =
      mergeDimensions(analysis, launch, uniforms) ??
      promoteCells(analysis, launch, allocationOf) ??
      settleStores(analysis, launch, allocationOf) ??
      rebaseLoops(analysis, launch, uniforms) ??
      unrollShortLoops(analysis.flow.func, launch);
    if (!better) break;
    analysis = analyze(tidy(better), premises);
  }

  const costs = new Costs(analysis, simd.bytes / (premises.arithmetic.fractions === 'f32' ? 4 : 8), lenient);
  const chooser = new LaneChooser(analysis, costs, allocationOf);
  const launch = launchOf(analysis);
  const bodies = analysis.flow.func.body.ops.filter(isLoop).flatMap(({ regions }) => regions[0].ops);
  const { inner, ...choice } = launch ? chooser.forLaunch(launch) : { inner: chooser.within(bodies).inner };
  return {
    func: inner.size > 0 ? parallelizeInner(analysis, inner, uniforms) : analysis.flow.func,
    plan: { ...choice, work: costs.work },
    counts: launch?.args.slice(0, launch.rank).map((count) => analysis.ranges.uniform(count)!) ?? [],
  };
}
