import type { Label, Op, OpOf, Region, Value } from './nodes.js';
import { isJump } from './ops.js';
import type { Scalar } from './types.js';

/** Visits every op in order, each before those nested in it. */
export function forEachOp(ops: readonly Op[], visit: (op: Op) => void): void {
  for (const op of ops) {
    visit(op);
    for (const region of op.regions) forEachOp(region.ops, visit);
  }
}

export function someOp(ops: readonly Op[], test: (op: Op) => boolean | undefined): boolean {
  return ops.some((op) => test(op) || op.regions.some((region) => someOp(region.ops, test)));
}

export function allOps(ops: readonly Op[]): Op[] {
  const found: Op[] = [];
  forEachOp(ops, (op) => found.push(op));
  return found;
}

export const terminatorOf = (region: Region): Op => region.ops[region.ops.length - 1];

export const constantOf = (value: Value): Scalar | undefined =>
  value.op?.kind === 'const' ? value.op.value : undefined;

/** The values that these ops define, at any depth. */
export function definedValues(ops: readonly Op[]): Set<Value> {
  const defined = new Set<Value>();
  forEachOp(ops, (op) => {
    for (const result of op.results) defined.add(result);
    for (const region of op.regions) for (const param of region.params) defined.add(param);
  });
  return defined;
}

/** The values that these ops use and do not define, in order of first use. */
export function freeValues(ops: readonly Op[]): Value[] {
  const defined = definedValues(ops);
  return [...new Set(allOps(ops).flatMap((op) => op.args))].filter((value) => !defined.has(value));
}

/** The terminators in these ops that aim at a label outside them. */
export function escapingJumps(ops: readonly Op[]): OpOf<'exit' | 'continue'>[] {
  const inside = new Set<Label>();
  const jumps: OpOf<'exit' | 'continue'>[] = [];
  forEachOp(ops, (op) => {
    if ('label' in op) inside.add(op.label);
    else if (isJump(op) && !inside.has(op.target)) jumps.push(op);
  });
  return jumps;
}

/** How many of a loop's arguments and of its body's parameters come before the carried ones. */
export function carriedOffsets(op: OpOf<'loop' | 'for' | 'parallel'>): { args: number; params: number } {
  if (op.kind === 'parallel') return { args: op.rank, params: op.rank };
  return op.kind === 'for' ? { args: 3, params: 1 } : { args: 0, params: 0 };
}

/** A loop's carried parameters, and the values that they start from. */
export function carriedOf(op: OpOf<'loop' | 'for' | 'parallel'>): { params: Value[]; initial: Value[] } {
  const offsets = carriedOffsets(op);
  return { params: op.regions[0].params.slice(offsets.params), initial: op.args.slice(offsets.args) };
}

export function appendTo<Key, Item>(map: Map<Key, Item[]>, key: Key, item: Item): void {
  const items = map.get(key);
  if (items) items.push(item);
  else map.set(key, [item]);
}

/** Those of `ops` that the values depend on. */
export function sliceOf(ops: readonly Op[], values: readonly Value[]): Op[] {
  const needed = new Set(values);
  return ops
    .toReversed()
    .filter(
      (op) => op.results.some((result) => needed.has(result)) && freeValues([op]).every((value) => needed.add(value)),
    )
    .reverse();
}
