import type { Label, Rewrite, Rewriter, Value } from '@squall/ir';
import type { Spread } from './geometry.js';
import type { ParallelLoop } from './parallel-loop.js';

/** What the kernel tells the writer of a work-item's part. */
export interface Surroundings {
  /** It knows the values from before the loop. */
  readonly rewriter: Rewriter;
  /** Under it, a fault ends the part. */
  readonly rewrite: Rewrite;
  /** The kernel's. */
  readonly end: Label;
  /** Whether the launch will have a group for each of its tiles. */
  readonly hasGroupsToSpare: boolean;
}

/** A way for groups to share a launch's iterations. */
export interface Shares extends Partial<Pick<Spread, 'cuts' | 'tile' | 'lanes' | 'reuses'>> {
  readonly description: string;
  /** With a `tile` it is exact, and otherwise the most. */
  readonly groupSize?: number;
  readonly residentGroups?: number;
  /** Writes one work-item's part, and gives its totals. */
  run(loop: ParallelLoop, surroundings: Surroundings): readonly Value[];
}
