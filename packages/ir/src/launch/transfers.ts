/** Turns the `copyAsync` and `loadMatrix` ops that a target cannot take whole into plain accesses, which all analyses know. */
import type { Target } from '@squall/core';
import type { Analysis } from '../analysis/analyze.js';
import { areMultiples } from '../analysis/multiples.js';
import type { Builder } from '../builder.js';
import { SUBGROUP_SIZE } from '../matrices.js';
import { gatherOperand } from '../matrix-lanes.js';
import type { Axis, Func, Op, OpOf, Origin, Value } from '../nodes.js';
import { rewriteFunc } from '../rewriter.js';
import { ELEMENTS, elementOf } from '../types.js';

/** What one `copyAsync` moves, and what a line of `loadMatrix` is aligned to. */
const TRANSFER_BYTES = 16;

export const elementsInTransfer = ({ type }: Value): number => TRANSFER_BYTES / ELEMENTS[elementOf(type)].bytes;

interface CopyOrigin extends Origin {
  readonly isCopy: true;
}

/** Whether a store stands for part of a `copyAsync`. */
export const isPartOfCopy = ({ kind, origin }: Op): boolean =>
  kind === 'store' && origin !== undefined && 'isCopy' in origin;

/** A work-item's position in its group, with x fastest. */
export function positionInGroup(build: Builder, type: 'number' | 'u32'): Value {
  const id = (query: 'local' | 'groupSize', axis: Axis): Value =>
    build.emit({ kind: 'threadId', query, axis }, [], [type])[0];
  const inner = (outer: Value, axis: Axis): Value =>
    build.op('add', build.op('mul', outer, id('groupSize', axis)), id('local', axis));
  return inner(inner(id('local', 2), 1), 0);
}

/** For matrices, whose groups have whole subgroups along x. */
export const laneAlongX = (build: Builder, type: 'number' | 'u32'): Value =>
  build.op('and', build.emit({ kind: 'threadId', query: 'local', axis: 0 }, [], [type])[0], SUBGROUP_SIZE - 1);

function staysWhole(op: OpOf<'copyAsync' | 'loadMatrix'>, analysis: Analysis, target: Target): boolean {
  const unit = elementsInTransfer(op.args[0]);
  if (op.kind === 'copyAsync') {
    const isArgument = analysis.flow.roots(op.args[2]).every((root) => !root.op);
    return target.vectorBytes >= TRANSFER_BYTES && isArgument && areMultiples(analysis, [op.args[1], op.args[3]], unit);
  }
  const isTaken =
    target.subgroupSize === SUBGROUP_SIZE && target.matrices?.some(({ element }) => element === op.shape.element);
  return isTaken === true && Math.max(...op.strides) % unit === 0 && areMultiples(analysis, [op.args[1]], unit);
}

function copyElements(build: Builder, [to, toIndex, from, fromIndex]: readonly Value[]): void {
  const { origin } = build;
  const offsets = Array.from({ length: elementsInTransfer(to) }, (_, at) => at);
  const elements = offsets.map((at) => build.load(from, build.op('add', fromIndex, at)));
  build.origin = origin && ({ locate: () => origin.locate(), isCopy: true } satisfies CopyOrigin as Origin);
  elements.forEach((element, at) => build.store(to, build.op('add', toIndex, at), element));
}

/** Gives nothing if all of them stay. It adds guards. */
export function expandTransfers(analysis: Analysis, target: Target): Func | undefined {
  const isTransfer = (op: Op) => op.kind === 'copyAsync' || op.kind === 'loadMatrix';
  const expanded = new Set<Op>(analysis.flow.ops.filter(isTransfer).filter((op) => !staysWhole(op, analysis, target)));
  if (expanded.size === 0) return undefined;
  return rewriteFunc(analysis.flow.func, (op, rewriter) => {
    const { build } = rewriter;
    if (!expanded.has(op)) return undefined;
    if (op.kind === 'loadMatrix') return gatherOperand(build, op, rewriter.args(op), laneAlongX(build, 'number'));
    copyElements(build, rewriter.args(op));
    return [];
  });
}
