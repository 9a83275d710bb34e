/** Carries out the plan for a GPU's launch. */
import type { Target } from '@squall/core';
import type { OpOf } from '@squall/ir';
import type { Frame } from '../frame.js';
import type { Shares } from '../shares.js';
import { shareContraction } from './contraction/write.js';
import { ONE_AT_A_TIME, type ThreadPlanner } from './plan/planner.js';
import { shareStrided } from './strided.js';
import { shareAmongTeams } from './team-rows.js';
import { shareTransposition } from './transposition.js';

export function shareAmongThreads(
  frame: Frame,
  parallel: OpOf<'parallel'>,
  { plan, choices }: ThreadPlanner,
  target: Target,
): Shares {
  const plain = (): Shares => shareStrided(frame, parallel, plan.kind === 'strided' ? plan : ONE_AT_A_TIME, target);
  switch (plan.kind) {
    case 'teams':
      return shareAmongTeams(frame, plan, target);
    case 'transposition':
      return shareTransposition(frame, parallel, plan);
    case 'contraction':
      // A bounds check that remains in its loop makes it none.
      return shareContraction(frame, parallel, plan, target, choices) ?? plain();
    default:
      return plain();
  }
}
