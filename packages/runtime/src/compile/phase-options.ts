import type { RunPassesOptions } from '@squall/ir';
import { observer } from '../observer.js';
import { verifiesEveryPhase } from './verification.js';

/** For the phases that lead to code. Those that only give verdicts are not observed. */
export const phaseOptions = (): RunPassesOptions => ({
  verify: verifiesEveryPhase(),
  observe: observer?.compiler && ((...phase) => observer!.compiler!.phase(...phase)),
});
