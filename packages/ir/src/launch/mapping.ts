/** How the scheduler takes part in lowering, while strides and counts are still expressions of the launch's numbers. */
import type { Analysis } from '../analysis/analyze.js';
import type { Bound } from '../analysis/bounds.js';
import type { Reciprocal } from '../lower/reciprocals.js';
import type { AccessMarks, Func, Op, Value } from '../nodes.js';
import type { AllocationOf } from '../parallel/accesses.js';
import type { Uniforms } from './uniforms.js';

export interface MappingContext {
  readonly uniforms: Uniforms;
  readonly allocationOf: AllocationOf;
  /** Whether the section has needed several variants already. */
  readonly lenient: boolean;
  /** Tidies and analyses what the named phase has made, with any new uniforms as parameters. */
  advance(phase: string, func: Func): Analysis;
  /** As that, for the very same ops. */
  declare(analysis: Analysis): Analysis;
}

export interface Mapping {
  /** Of the function to lower. */
  readonly analysis: Analysis;
  /** The size of each dimension of its `parallel` op. Absent if that has turned out to do nothing. */
  readonly counts?: readonly Bound[];
  readonly marks?: ReadonlyMap<Op, AccessMarks>;
  readonly reciprocals?: ReadonlyMap<Value, Reciprocal>;
}

export interface Mapper {
  /** The function has a `parallel` op, and no bigints. It may add guards. */
  map(analysis: Analysis, context: MappingContext): Mapping;
}
