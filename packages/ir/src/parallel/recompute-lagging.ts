/** Lets each iteration work out for itself what the one before would have left it, as `previous = a[i]` and `j = i++` do. */
import type { Analysis } from '../analysis/analyze.js';
import { newValue } from '../builder.js';
import type { Func, Op, Value } from '../nodes.js';
import { isPure } from '../ops.js';
import { rewriteFunc } from '../rewriter.js';
import { isBuffer } from '../types.js';
import { allOps, carriedOf, escapingJumps, terminatorOf } from '../walk.js';
import { describeAccess, isAccess, mayShare, type AllocationOf } from './accesses.js';
import { counterOf, countingOf, type ForOp } from './counting.js';

/** The ops of the body that make a value, if they need only the counter and what the loop leaves alone. */
function recipeOf(analysis: Analysis, loop: ForOp, value: Value, allocationOf: AllocationOf): Op[] | undefined {
  const { ops } = loop.regions[0];
  const writes = allOps(ops)
    .filter(isAccess)
    .map((op) => describeAccess(analysis, op))
    .filter((access) => access.writes);
  const isRepeatable = (op: Op): boolean =>
    op.kind === 'load'
      ? !writes.some((write) => mayShare(write, describeAccess(analysis, op), allocationOf))
      : isPure(op) || op.kind === 'const' || op.kind === 'checkIndex';
  const needed = new Set([value]);
  for (const each of needed) {
    if (each === counterOf(loop) || !analysis.flow.defines(loop, each)) continue;
    if (!each.op || !isRepeatable(each.op)) return undefined;
    for (const arg of each.op.args) needed.add(arg);
  }
  return ops.filter(({ results }) => needed.has(results[0]));
}

/** Gives nothing if the loop reads no such variable. */
export function recomputeLagging(analysis: Analysis, loop: ForOp, allocationOf: AllocationOf): Func | undefined {
  const { flow, ranges } = analysis;
  const [body] = loop.regions;
  const last = terminatorOf(body);
  if (last.kind !== 'continue' || escapingJumps(body.ops).length > 1) return undefined;
  const lagging = carriedOf(loop).params.flatMap((param, slot) => {
    const isRead = !isBuffer(param.type) && flow.uses(param).length > 0;
    const recipe = isRead && recipeOf(analysis, loop, last.args[slot], allocationOf);
    return recipe ? [{ param, slot, recipe }] : [];
  });
  if (lagging.length === 0 || !countingOf(ranges, loop)) return undefined;

  return rewriteFunc(flow.func, (op, rewriter) => {
    if (op !== loop) return undefined;
    const { build } = rewriter;
    const [start, , step, ...initial] = rewriter.args(loop);
    const attributes = rewriter.attributes(loop);
    const params = body.params.map(({ type }) => newValue(type));
    const region = build.region(params, () => {
      const [counter] = params;
      rewriter.bind(body.params, params);
      const isLater = build.passes(loop.test.startsWith('l') ? 'gt' : 'lt', counter, start);
      for (const { param, slot, recipe } of lagging) {
        const recompute = (): Value[] => {
          const before = rewriter.fork();
          before.bind([counterOf(loop)], [build.op('sub', counter, step)]);
          before.ops(recipe);
          return [before.value(last.args[slot])];
        };
        rewriter.bind(
          [param],
          build.if(isLater, [param.type], recompute, () => [initial[slot]]),
        );
      }
      rewriter.ops(body.ops);
    });
    const types = loop.results.map(({ type }) => type);
    return build.emit(attributes, rewriter.args(loop), types, [region]);
  });
}
