/** Chooses how a CPU with a vector unit runs a section's `parallel` op. */
import type { Simd, Target } from '@squall/core';
import { allOps, findContraction, someOp, type LanePlan, type OpOf } from '@squall/ir';
import type { Frame } from '../frame.js';
import { MOST_COPIES } from '../private-bins.js';
import type { Shares } from '../shares.js';
import { chooseWidth } from '../vectorize/width.js';
import { chooseTiling, ContractionWriter } from './contraction.js';
import { isBetterInOneLane } from './plain-atomics.js';
import { runShare } from './shares.js';

/** The lines that this many strided lanes touch stay in the nearest cache, even if they all fall into a few of its sets. */
const TRANSPOSED_TILE = 16;
const TILE = 1024;
/** A longer body hides the cost of choosing among the copies of its bins. */
const LONGEST_UNROLLED = 40;

export function planShares(
  frame: Frame,
  parallel: OpOf<'parallel'>,
  plan: LanePlan,
  target: Target,
  simd: Simd,
): Shares {
  const { axis = parallel.rank - 1 } = plan;
  const contraction = plan.contracts ? findContraction(parallel) : undefined;
  if (contraction) {
    const tiling = chooseTiling(contraction, target, simd);
    const { tile, block } = tiling;
    const columns = { axis: contraction.columnAxis, granule: tile[1], block: block[1] };
    return {
      cuts: { columns, rows: { axis: contraction.rowAxis, granule: tile[0], block: block[0] } },
      description: `a contraction: blocks of packed terms for each core, with tiles of ${tile.join('×')} totals in registers`,
      run: (_, { rewriter, rewrite }) => (
        new ContractionWriter(frame, parallel, contraction, tiling, rewriter).run(rewrite),
        []
      ),
    };
  }

  const [body] = parallel.regions;
  const onlyUpdates = isBetterInOneLane(parallel);
  const lanes =
    plan.axis === undefined || onlyUpdates ? 1 : chooseWidth(parallel, axis, simd, plan.isShort || plan.transposes);
  const unrolled = onlyUpdates && allOps(body.ops).length <= LONGEST_UNROLLED ? MOST_COPIES : 1;
  const tile = plan.transposes ? Math.max(TRANSPOSED_TILE, lanes) : axis < parallel.rank - 1 ? TILE : undefined;
  const description = [
    'a run of iterations for each core',
    ...(lanes > 1 ? [`${lanes} values of ${body.params[axis].name ?? 'its counter'} at a time in vector lanes`] : []),
    ...(someOp(body.ops, ({ kind }) => kind === 'parallel') ? ['inner loops in vector lanes'] : []),
    ...(plan.transposes ? ['in tiles'] : []),
  ];
  return {
    cuts: { columns: { axis, granule: lanes * unrolled } },
    description: description.join('; '),
    run: (loop, { rewrite }) => runShare(frame, loop, { axis, lanes, unrolled, tile }, rewrite),
  };
}
