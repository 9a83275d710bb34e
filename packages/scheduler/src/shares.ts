import type { Label, Rewrite, Rewriter, Value } from '@squall/ir';
import type { Spread } from './geometry.js';
import type { ParallelLoop } from './parallel-loop.js';

/** A way for groups to share a launch's iterations. */
export interface Shares extends Partial<Pick<Spread, 'cuts' | 'tile' | 'lanes' | 'reuses'>> {
  readonly description: string;
  /** With a `tile` it is exact, and otherwise the most. */
  readonly groupSize?: number;
  readonly residentGroups?: number;
  /** Writes one work-item's part, and gives its totals. Under `rewrite`, a fault ends that part. `end` is the kernel's. */
  run(loop: ParallelLoop, rewriter: Rewriter, rewrite: Rewrite, end: Label): readonly Value[];
}
