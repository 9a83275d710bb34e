export * from './builder.js';
export * from './evaluate.js';
export type * from './kernel.js';
export type * from './nodes.js';
export * from './ops.js';
export * from './rewriter.js';
export * from './types.js';
export * from './walk.js';
export * from './interpret.js';
export * from './matrices.js';
export * from './matrix-lanes.js';
export * from './messages.js';
export * from './pack.js';
export * from './run-passes.js';
export { printFunc } from './text/print.js';
export * from './verify.js';
export { aliasingIn, type MayAlias } from './phases/aliasing.js';
export { handOverArrays } from './phases/hand-over-arrays.js';
export * from './phases/hoist-invariants.js';
export { hoistOutermostHeads } from './phases/hoist-loop-heads.js';
export * from './phases/inline-calls.js';
export * from './phases/recognize-counted-loops.js';
export * from './phases/simplify.js';
export { lowerFunction } from './lower/lower-numbers.js';
export type { Analysis, Arithmetic } from './analysis/analyze.js';
export {
  BoundEvaluator,
  isConstant,
  type Bound,
  type BoundLike,
  type Bounds,
  type Condition,
} from './analysis/bounds.js';
export { findFloatData } from './analysis/kinds.js';
export { coveredRuns } from './analysis/sure-stores.js';
export { findWrappedTotals } from './analysis/wrapped-bigints.js';
export * from './as-stored.js';
export * from './enclose.js';
export { accumulatorOf, type Accumulator, type Bins } from './launch/bins.js';
export { boundsOfFootprint, type Extent } from './launch/footprints.js';
export { groupingOf, isCollective, type Grouping } from './launch/grid.js';
export { elementsInTransfer, laneAlongX, positionInGroup } from './launch/transfers.js';
export * from './launch/section.js';
export { Totals, type Cell } from './launch/totals.js';
export { findTransient } from './launch/transient.js';
export * from './launch/specialization.js';
export { watchOf, type AccessKind } from './launch/watch.js';
export { joinBigint, splitBigint } from './lower/expand-bigints.js';
export type { Verdict } from './parallel/verdicts.js';
export { launchOf, type LanePlan } from './lanes/arrange-lanes.js';
export { Divergence } from './lanes/divergence.js';
export { findContraction, type Contraction } from './lanes/find-contraction.js';
export { findStrides, LONGEST_PERMUTED_STEP, type Stride } from './lanes/strides.js';
export type { Mapper, Mapping, MappingContext } from './launch/mapping.js';
// What a `Mapper` works with.
export type { Linear } from './analysis/linear.js';
export { maxTrips } from './analysis/loop-ranges.js';
export { isCountable, reductionsInLanes } from './lanes/choose-lanes.js';
export { costOfOp, workOf } from './lanes/costs.js';
export { mergeDimensions } from './lanes/merge-dimensions.js';
export { settleStores } from './fusion/forward-stores.js';
export { rebaseLoops } from './lanes/rebase-loops.js';
export { indexingOf, promoteCells } from './lanes/promote-cells.js';
export { sizeOfCode, unrollShortLoops } from './lanes/unroll-short-loops.js';
export { isInBounds } from './lower/lower-memory.js';
export { findReciprocals } from './lower/reciprocals.js';
export { checkOf, describeAccess, isAccess, mayShare, type Access } from './parallel/accesses.js';
export { counterOf, countingOf, type ForOp } from './parallel/counting.js';
export { parallelizeInner } from './parallel/parallelize.js';
export type { Reductions } from './parallel/reductions.js';
export { findFusions, type Fusion } from './fusion/find-fusions.js';
