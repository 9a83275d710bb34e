/** Advances several iterations together, op by op, so that their loads are all under way before any is waited for. */
import { ELEMENTS, elementOf, freeValues, type Builder, type Op, type Rewriter, type Value } from '@squall/ir';

type Values = readonly Value[];

/** A rewriter for each of some neighbouring iterations, and the elements that they have in registers, by slot. */
export interface Chunk {
  readonly lanes: readonly Rewriter[];
  readonly kept?: Map<number, Values>;
}

/** Which accesses go through a chunk's registers. */
export interface Keeping {
  slotOf(op: Op): number | undefined;
  /** Whether a later store to the same element makes this one needless. */
  isOverwritten?(store: Op): boolean;
}

/** What a load would give after this store. */
function asStored(build: Builder, buffer: Value, value: Value): Value {
  const element = elementOf(buffer.type);
  const spareBits = 32 - 8 * ELEMENTS[element].bytes;
  if (spareBits <= 0) return value;
  if (element.startsWith('u')) return build.op('and', value, ELEMENTS[element].range![1]);
  return build.op('shr', build.op('shl', value, spareBits), spareBits);
}

function access(op: Op & { kind: 'load' | 'store' }, { lanes, kept }: Chunk, keeping?: Keeping): void {
  const [{ build }] = lanes;
  const slot = keeping?.slotOf(op);
  const known = slot === undefined ? undefined : kept?.get(slot);
  const address = lanes[0].args(op).slice(0, 2);
  const isVector = op.contiguous && lanes.length > 1;
  build.origin = op.origin;
  if (op.kind === 'store') {
    const values = lanes.map((lane) => lane.value(op.args[2]));
    if (slot !== undefined)
      kept?.set(
        slot,
        values.map((value) => asStored(build, address[0], value)),
      );
    if (keeping?.isOverwritten?.(op)) return;
    if (isVector) build.emit({ kind: 'store' }, [...address, ...values]);
    else for (const lane of lanes) lane.ops([op]);
    return;
  }
  const elements =
    known ??
    (isVector
      ? build.emit(
          { kind: 'load' },
          address,
          lanes.map(() => op.results[0].type),
        )
      : undefined);
  lanes.forEach((lane, at) => (elements ? lane.bind(op.results, [elements[at]]) : lane.ops([op])));
  if (slot !== undefined)
    kept?.set(
      slot,
      lanes.map((lane) => lane.value(op.results[0])),
    );
}

/** The ops must have no jumps out of them. The `contiguous` accesses of a chunk become one. */
export function inLockstep(chunks: readonly Chunk[], ops: readonly Op[], keeping?: Keeping): void {
  for (const op of ops) {
    for (const chunk of chunks) {
      if (op.kind === 'load' || op.kind === 'store') access(op, chunk, keeping);
      else for (const lane of chunk.lanes) lane.ops([op]);
    }
  }
}

/** Those of `ops` that the values depend on. */
export function sliceOf(ops: readonly Op[], values: Values): Op[] {
  const needed = new Set(values);
  return ops
    .toReversed()
    .filter(
      (op) => op.results.some((result) => needed.has(result)) && freeValues([op]).every((value) => needed.add(value)),
    )
    .reverse();
}
