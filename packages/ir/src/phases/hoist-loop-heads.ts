/** Lets a loop whose limit is an element, as in `at < starts[row + 1]`, be recognised as a counted one. */
import type { Func, Op } from '../nodes.js';
import { effectsOf, isLoop, isSpeculatable, isTerminator } from '../ops.js';
import { rewriteFunc } from '../rewriter.js';
import { allOps } from '../walk.js';
import { aliasingIn, type MayAlias } from './aliasing.js';

/** The ops that every iteration begins with, and that give the same each time. None, unless one is a load. */
function invariantHead({ regions: [{ params, ops }] }: Op, mayAlias: MayAlias): Op[] {
  const writes = allOps(ops).filter((op) => effectsOf(op).writes);
  const isUnchanged = ({ args: [buffer] }: Op): boolean =>
    writes.every((write) => write.kind === 'log' || (write.kind === 'store' && !mayAlias(write.args[0], buffer)));
  const changing = new Set(params);
  const head: Op[] = [];
  for (const op of ops) {
    if (op.regions.length > 0 || isTerminator(op) || effectsOf(op).writes) break;
    const canMove = isSpeculatable(op) || op.kind === 'checkIndex' || (op.kind === 'load' && isUnchanged(op));
    if (canMove && !op.args.some((arg) => changing.has(arg))) head.push(op);
    else for (const result of op.results) changing.add(result);
  }
  return head.some(({ kind }) => kind === 'load') ? head : [];
}

/** Moves them out of each inner `loop`. Gives nothing if there are none. */
export function hoistLoopHeads(func: Func, paramsMayAlias: MayAlias): Func | undefined {
  return hoistHeads(
    func,
    allOps(func.body.ops.filter(isLoop).flatMap(({ regions }) => regions[0].ops)),
    paramsMayAlias,
  );
}

const outermostLoops = (ops: readonly Op[]): Op[] =>
  ops.flatMap((op) => (isLoop(op) ? op : op.regions.flatMap((region) => outermostLoops(region.ops))));

/** The same for each outermost one, so that the host reads its limit and can size a launch by it. */
export const hoistOutermostHeads = (func: Func, paramsMayAlias: MayAlias): Func | undefined =>
  hoistHeads(func, outermostLoops(func.body.ops), paramsMayAlias);

function hoistHeads(func: Func, candidates: readonly Op[], paramsMayAlias: MayAlias): Func | undefined {
  let known: MayAlias | undefined;
  const mayAlias: MayAlias = (a, b) => (known ??= aliasingIn(func, paramsMayAlias))(a, b);
  const loops = candidates.filter(({ kind }) => kind === 'loop');
  const heads = new Map(loops.map((op) => [op, invariantHead(op, mayAlias)]));
  if ([...heads.values()].every((head) => head.length === 0)) return undefined;
  const moved = new Set<Op>();
  return rewriteFunc(func, (op, rewriter) => {
    if (moved.has(op)) return [];
    rewriter.ops(heads.get(op) ?? []);
    for (const each of heads.get(op) ?? []) moved.add(each);
    return undefined;
  });
}
