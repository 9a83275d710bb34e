import { isSigned, type BasicBlock, type Op, type Value } from '@squall/backend-sdk';
import { edgesOf } from '@squall/backend-sdk/unstable';

const ACCESSES = new Set<Op['kind']>(['load', 'store', 'atomic', 'loadLanes', 'storeLanes']);

const mayOverflow = ({ kind, results }: Op): boolean =>
  (kind === 'add' || kind === 'sub' || kind === 'mul') && isSigned(results[0].type);

/**
 * The signed arithmetic that may be marked `nsw`, which lets LLVM turn indices into pointers that step.
 *
 * The IR rules out overflow only where a result matters, and an op may run where it does not. So this takes the steps
 * of counted loops, and what serves only as an index: if that overflows, no access uses its poison.
 */
export function findNeverWrapping(blocks: readonly BasicBlock[]): Set<Op> {
  const found = new Set<Op>();
  const hasOtherUse = new Set<Value>(blocks.flatMap((block) => edgesOf(block).flatMap(({ args }) => args)));
  // Backwards, so that an op comes after all that use it.
  for (const { ops, role } of blocks.toReversed()) {
    for (const op of ops.toReversed()) {
      const servesIndices = (mayOverflow(op) || op.kind === 'convert') && !hasOtherUse.has(op.results[0]);
      if (mayOverflow(op) && (servesIndices || role === 'next')) found.add(op);
      if (servesIndices) continue;
      op.args.forEach((arg, position) => (position === 1 && ACCESSES.has(op.kind)) || hasOtherUse.add(arg));
    }
  }
  return found;
}
