import { isVector, type Func, type Value } from '@squall/backend-sdk';
import { forEachFlow, forEachOp } from '@squall/backend-sdk/unstable';
import { isMask, laneBytesOf, type LaneBytes } from './layout.js';

/**
 * Chooses the size of each mask's lanes. It is that of what was compared, so that nothing needs converting in code of one
 * width. Where widths meet, the narrow one wins, which has half as many parts.
 */
export function chooseMaskWidths(func: Func): (mask: Value) => LaneBytes {
  const followers = new Map<Value, Value[]>();
  const compared: Record<LaneBytes, Value[]> = { 4: [], 8: [] };

  function flow(from: Value, to: Value): void {
    if (!isMask(to.type) || !isVector(from.type)) return;
    if (!isMask(from.type)) compared[laneBytesOf(from.type)].push(to);
    else if (followers.has(from)) followers.get(from)!.push(to);
    else followers.set(from, [to]);
  }

  forEachFlow(func.body.ops, flow);
  forEachOp(func.body.ops, ({ args, results, regions }) => {
    if (regions.length === 0 && results.length === 1) for (const arg of args) flow(arg, results[0]);
  });

  const [narrow, wide] = [compared[4], compared[8]].map((sources) => {
    const reached = new Set(sources);
    for (const mask of reached) for (const follower of followers.get(mask) ?? []) reached.add(follower);
    return reached;
  });
  return (mask) => (wide.has(mask) && !narrow.has(mask) ? 8 : 4);
}
