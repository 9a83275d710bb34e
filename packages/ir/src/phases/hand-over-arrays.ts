/**
 * `state = step(state)` keeps an array from one iteration to the next, where a thread has one place for each `alloc`. If it
 * is short, the iteration ends by copying it to a place that belongs to the loop.
 */
import { Flow, type LoopOp } from '../analysis/flow.js';
import type { Func, Op, Value } from '../nodes.js';
import { isLoop } from '../ops.js';
import { rewriteFunc } from '../rewriter.js';
import { isBuffer, spaceOf } from '../types.js';
import { carriedOf, constantOf, someOp } from '../walk.js';

const LONGEST = 256;

const lengthOf = ({ op }: Value): number => (op?.kind === 'alloc' ? Number(constantOf(op.args[0])) : NaN);

interface Handover {
  readonly loop: LoopOp;
  readonly slot: number;
  /** The jumps that pass a new array. */
  readonly jumps: readonly Op[];
}

function handoversOf(flow: Flow, loop: LoopOp): Handover[] {
  const { params, initial } = carriedOf(loop);
  const [outer] = flow.loopsAround(loop);
  return params.flatMap((param, slot) => {
    if (!isBuffer(param.type) || spaceOf(param.type) !== 'global') return [];
    // One variable cannot hold both a thread's own array and one from outside its launch.
    if (outer && !flow.roots(initial[slot]).every((root) => flow.defines(outer, root))) return [];
    const isNew = (array: Value): boolean => lengthOf(array) <= LONGEST && flow.defines(loop, array);
    const jumps = flow.continuesOf(loop).filter(({ args }) => isNew(args[slot]));
    // Another variable that held on to the array would not see the copy, or would be overwritten by the next.
    const holders = new Set([param, ...jumps.map(({ args }) => args[slot])]);
    for (const holder of holders)
      for (const merge of flow.merges(holder)) if (flow.defines(loop, merge)) holders.add(merge);
    return jumps.length > 0 && params.every((other) => other === param || !holders.has(other))
      ? [{ loop, slot, jumps }]
      : [];
  });
}

export function handOverArrays(func: Func): Func {
  if (!someOp(func.body.ops, ({ kind }) => kind === 'alloc')) return func;
  const flow = new Flow(func);
  const handovers = flow.ops.filter(isLoop).flatMap((loop) => handoversOf(flow, loop));
  if (handovers.length === 0) return func;
  const places = new Map<Handover, Value>();
  return rewriteFunc(func, (op, rewriter) => {
    const { build } = rewriter;
    const args = rewriter.args(op);
    const own = handovers.filter(({ loop, jumps }) => loop === op || jumps.includes(op));
    for (const handover of own) {
      const { loop, slot, jumps } = handover;
      if (loop === op) {
        const { type, name } = carriedOf(loop).params[slot];
        const length = build.constant('number', Math.max(...jumps.map((jump) => lengthOf(jump.args[slot]))));
        places.set(handover, Object.assign(build.emit({ kind: 'alloc' }, [length], [type])[0], { name }));
        continue;
      }
      const [array, place] = [args[slot], places.get(handover)!];
      const end = build.constant('number', lengthOf(op.args[slot]));
      build.for({ start: 0, end }, [], (at) => build.store(place, at, build.load(array, at)));
      args[slot] = place;
    }
    return own.length > 0 ? rewriter.copy(op, args) : undefined;
  });
}
