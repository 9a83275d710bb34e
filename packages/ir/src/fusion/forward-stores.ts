/** Hands each stored value straight to the loads that would read it back, so that a temporary array disappears. */
import type { Analysis } from '../analysis/analyze.js';
import type { Builder } from '../builder.js';
import type { Func, Op, Value } from '../nodes.js';
import { effectsOf } from '../ops.js';
import type { AllocationOf } from '../parallel/accesses.js';
import { aliasingIn, type MayAlias } from '../phases/aliasing.js';
import { rewriteFunc } from '../rewriter.js';
import { ELEMENTS, elementOf, type ElementType } from '../types.js';
import { allOps, escapingJumps, someOp } from '../walk.js';

export const UNFORWARDED: readonly ElementType[] = ['u8c', 'i64', 'u64'];

/** What reading the element would give. */
export function asStored(build: Builder, value: Value, element: ElementType): Value {
  if (element === 'f64') return value;
  if (element === 'f32') return build.op('fround', value);
  const spareBits = 32 - 8 * ELEMENTS[element].bytes;
  if (element === 'u32') return build.op('ushr', value, 0);
  if (element.startsWith('u')) return build.op('and', value, ELEMENTS[element].range![1]);
  return spareBits === 0 ? build.op('or', value, 0) : build.op('shr', build.op('shl', value, spareBits), spareBits);
}

/** For each load that has one, the store whose value it reads. */
function findSources(ops: readonly Op[], earlier: readonly Op[], mayAlias: MayAlias, sources: Map<Op, Op>): void {
  let stores = earlier;
  for (const op of ops) {
    const written = allOps([op]).filter((each) => effectsOf(each).writes);
    stores = stores.filter((store) => !written.some(({ args }) => mayAlias(store.args[0], args[0])));
    for (const region of op.regions) findSources(region.ops, stores, mayAlias, sources);
    if (op.kind === 'store' && !UNFORWARDED.includes(elementOf(op.args[0].type))) stores = [...stores, op];
    const source = op.kind === 'load' && stores.find(({ args }) => args[0] === op.args[0] && args[1] === op.args[1]);
    if (source) sources.set(op, source);
  }
}

/** Stores to the `transient` parameters go too, if nothing is left to read them. `mayAlias` takes any two buffers. */
export function forwardStores(func: Func, transient: ReadonlySet<Value>, mayAlias: MayAlias): Func {
  const sources = new Map<Op, Op>();
  findSources(func.body.ops, [], mayAlias, sources);
  const others = allOps(func.body.ops).filter((op) => op.kind !== 'store' && !sources.has(op));
  const needed = new Set(others.flatMap(({ args }) => args));
  return rewriteFunc(func, (op, rewriter) => {
    const [buffer] = op.args;
    if (op.kind === 'store' && transient.has(buffer) && !needed.has(buffer)) return [];
    const source = sources.get(op);
    return source && [asStored(rewriter.build, rewriter.value(source.args[2]), elementOf(buffer.type))];
  });
}

/** Whether a later store of the region replaces this one's value before anything can see it. */
function isOverwritten(store: Op, later: readonly Op[], mayAlias: MayAlias): boolean {
  const [buffer, index] = store.args;
  const next = later.findIndex(({ kind, args }) => kind === 'store' && args[0] === buffer && args[1] === index);
  const between = later.slice(0, next);
  const looks = (op: Op): boolean => (op.kind === 'load' || op.kind === 'atomic') && mayAlias(buffer, op.args[0]);
  return next >= 0 && escapingJumps(between).length === 0 && !someOp(between, looks);
}

/** Keeps an element that one iteration sets and then updates, as in `c[i] = 0; …; c[i] += x`, in a variable. */
export function settleStores({ flow: { func } }: Analysis, launch: Op, allocationOf: AllocationOf): Func | undefined {
  const mayAlias = aliasingIn(func, (a, b) => allocationOf(a) === allocationOf(b));
  const { ops } = launch.regions[0];
  const sources = new Map<Op, Op>();
  findSources(ops, [], mayAlias, sources);
  if (sources.size > 0) return forwardStores(func, new Set(), mayAlias);
  const dead = ops.filter((op, at) => op.kind === 'store' && isOverwritten(op, ops.slice(at + 1), mayAlias));
  return dead.length > 0 ? rewriteFunc(func, (op) => (dead.includes(op) ? [] : undefined)) : undefined;
}
