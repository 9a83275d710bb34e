/** Says what a device that checks for races must watch. It is said in origins, which every later phase keeps. */
import type { Flow, LoopOp } from '../analysis/flow.js';
import type { Func, Op, Origin } from '../nodes.js';
import { arrayNameOf, isAccess, type AccessOp } from '../parallel/accesses.js';
import type { Sharing } from '../parallel/conflicts.js';
import type { Verdict } from '../parallel/verdicts.js';
import { rewriteFunc } from '../rewriter.js';
import { spaceOf } from '../types.js';
import { isPartOfCopy } from './transfers.js';

/** An accumulation counts as atomic, since that is what a device makes of it. */
export type AccessKind = 'read' | 'write' | 'atomicRead' | 'atomicWrite';

/** The iterations of a loop, by its origin, or else the work-items of the grid. */
export interface Sharers {
  readonly loop?: Origin;
  readonly kind: AccessKind;
}

export type Watch =
  | { readonly kind: 'loop' | 'barrier' | 'awaitCopies' }
  | { readonly kind: 'access'; readonly array: string; readonly sharers: readonly Sharers[]; readonly isCopy: boolean };

interface WatchedOrigin extends Origin {
  readonly op: Op['kind'];
  readonly watch: Watch;
}

/** An op that has only inherited the origin is not watched. */
export function watchOf({ kind, origin }: Op): Watch | undefined {
  const watched = origin as Partial<WatchedOrigin> | undefined;
  return watched?.op === kind ? watched.watch : undefined;
}

function kindOf(op: AccessOp, sharing?: Sharing): AccessKind {
  if (op.kind === 'atomic') return op.operator === 'load' ? 'atomicRead' : 'atomicWrite';
  const accumulates = [...(sharing?.updates ?? [])].some(({ load, write }) => op === load || op === write);
  if (op.kind === 'load') return accumulates ? 'atomicRead' : 'read';
  return accumulates ? 'atomicWrite' : 'write';
}

/** With no `verdictOf`, the function is a work-item's. Only loops that run in parallel on the author's word can race. */
export function watchAccesses(flow: Flow, verdictOf?: (loop: LoopOp) => Verdict): Func {
  const loops = new Map<Op, Origin>();

  function sharersOf(op: AccessOp): Sharers[] {
    const roots = flow.roots(op.args[0]);
    if (!verdictOf)
      return roots.some((root) => !root.op || spaceOf(root.type) === 'local') ? [{ kind: kindOf(op) }] : [];
    return flow.loopsAround(op).flatMap((loop) => {
      const sharing = loops.has(loop) ? verdictOf(loop).sharing : undefined;
      const isOwn = roots.every(
        (root) => flow.defines(loop, root) || sharing?.scratch.some(({ buffer }) => buffer === root),
      );
      return sharing && !isOwn ? [{ loop: loops.get(loop), kind: kindOf(op, sharing) }] : [];
    });
  }

  function choose(op: Op): Watch | undefined {
    if (op.kind === 'barrier' || op.kind === 'awaitCopies') return { kind: op.kind };
    if (op.kind === 'for') return op.marked && verdictOf?.(op).parallel ? { kind: 'loop' } : undefined;
    if (!isAccess(op)) return undefined;
    return { kind: 'access', array: arrayNameOf(op), sharers: sharersOf(op), isCopy: isPartOfCopy(op) };
  }

  return rewriteFunc(flow.func, (op, rewriter) => {
    const { origin } = op;
    const watch = origin && choose(op);
    if (!watch) return undefined;
    const watched: WatchedOrigin = { locate: () => origin.locate(), op: op.kind, watch };
    if (watch.kind === 'loop') loops.set(op, watched);
    rewriter.build.origin = watched;
    return rewriter.copy(op);
  });
}
