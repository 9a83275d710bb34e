/** Ties a `KernelContext` kernel's ids to the size of its grid. */
import type { Target } from '@squall/core';
import type { Bound, Bounds } from '../analysis/bounds.js';
import { Builder } from '../builder.js';
import { unrollKnownLoops, type UnrollingLimits } from '../lanes/unroll-short-loops.js';
import { SUBGROUP_SIZE } from '../matrices.js';
import type { Axis, Func, Op, ThreadQuery, Value } from '../nodes.js';
import { Rewriter, rewriteFunc } from '../rewriter.js';
import { spaceOf } from '../types.js';
import { allOps, someOp } from '../walk.js';
import type { Uniforms } from './uniforms.js';

export type GridBounds = Readonly<Record<'globalSize' | 'groupSize' | 'groupCount' | 'offset', readonly Bound[]>>;

const LIMITS: Partial<Record<ThreadQuery, keyof GridBounds>> = {
  global: 'globalSize',
  local: 'groupSize',
  group: 'groupCount',
};
const AXES: readonly Axis[] = [0, 1, 2];

/** Groups up to this size leave each work-item all the registers that it can have. */
const ROOMY_GROUP = 256;

/** What a kernel asks of its groups. Each includes those before it. */
export type Grouping = 'none' | 'groups' | 'subgroups' | 'matrices';

const isMatrixOp = ({ kind }: Op): boolean => kind === 'loadMatrix' || kind === 'multiplyMatrices';

/** Whether the lanes of a subgroup do it together. */
export const isCollective = (op: Op): boolean =>
  isMatrixOp(op) || (op.kind === 'subgroup' && op.operator !== 'uniform');

function seesGroups(op: Op): boolean {
  if (op.kind === 'threadId') return op.query !== 'global' && op.query !== 'globalSize';
  return (
    op.kind === 'barrier' || op.kind === 'shuffle' || (op.kind === 'alloc' && spaceOf(op.results[0].type) === 'local')
  );
}

export function groupingOf({ body: { ops } }: Func): Grouping {
  if (someOp(ops, isMatrixOp)) return 'matrices';
  if (someOp(ops, isCollective)) return 'subgroups';
  return someOp(ops, seesGroups) ? 'groups' : 'none';
}

/** Enough for an 8 × 8 tile of totals, and 16 terms of each. */
const UNROLLING: UnrollingLimits = { trips: 32, ops: 8192 };

/** One level of the loops that a GPU's programmer counts on being written out. Emulated collectives are too large to copy. */
export function unrollWorkItem(func: Func, { subgroupSize }: Target): Func | undefined {
  const staysRolled = (op: Op): boolean =>
    op.kind === 'barrier' || (subgroupSize !== SUBGROUP_SIZE && isCollective(op));
  const loops = allOps(func.body.ops).filter((op) => op.kind === 'for' && !someOp([op], staysRolled));
  return unrollKnownLoops(func, loops, () => UNROLLING);
}

/** The most work-items in a group, as a guard keeps it. The vendor's compiler shares out registers by it. */
export function limitGroups(bounds: Bounds, { groupSize }: GridBounds, grouping: Grouping): number {
  const volume = groupSize.reduce((a, b) => bounds.mul(a, b));
  // Emulated subgroups take local memory for each work-item.
  const least = grouping === 'matrices' ? SUBGROUP_SIZE : ROOMY_GROUP;
  const limit = Math.max(2 ** Math.ceil(Math.log2(volume.sample)), least);
  bounds.assume(limit > least ? limit / 2 + 1 : 1, volume, limit);
  return limit;
}

/** Gives each id its limit. It may be run again, for the ids that a later phase has made. */
export function bindGrid(func: Func, grid: GridBounds, bounds: Bounds, uniforms: Uniforms): Func {
  const bound = rewriteFunc(func, (op, { build }) => {
    if (op.kind !== 'threadId' || op.args.length > 0) return undefined;
    const uniform = (name: keyof GridBounds): Value =>
      uniforms.value(build, grid[name][op.axis], `${name}${'XYZ'[op.axis]}`);
    const limit = LIMITS[op.query];
    if (!limit) return [uniform(op.query as keyof GridBounds)];
    const [id] = build.emit(op, [uniform(limit)], ['number']);
    const isOffset = op.query === 'global' && !bounds.assumeAll([[grid.offset[op.axis], 0]], true);
    return [isOffset ? build.op('add', id, uniform('offset')) : id];
  });
  return uniforms.declare(bound);
}

/** Skips the work-items beyond the grid, so that any size of group will do. */
export function maskGrid(func: Func, grid: GridBounds, uniforms: Uniforms): Func {
  const build = new Builder();
  const masked = build.func(func.name, func.body.params, [], () => {
    const inside = AXES.map((axis) => {
      const [id] = build.emit({ kind: 'threadId', query: 'global', axis }, [], ['number']);
      return build.op('lt', id, uniforms.value(build, grid.globalSize[axis], `globalSize${'XYZ'[axis]}`));
    });
    const isInside = inside.reduce((a, b) => build.op('and', a, b));
    build.if(isInside, [], () => new Rewriter(build).inline(func, func.body.params));
  });
  return uniforms.declare(masked);
}
