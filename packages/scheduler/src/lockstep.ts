/** Advances several iterations together, op by op, so that their loads are all under way before any is waited for. */
import { asStored, ELEMENTS, elementOf, type Op, type Rewriter, type Value } from '@squall/ir';

type Values = readonly Value[];

/** The IR has no wider access. */
const MAX_ACCESS_BYTES = 16;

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

/** The lanes of each vector that an access is made in. */
function vectorsOf(op: Op, lanes: readonly Rewriter[]): (readonly Rewriter[])[] {
  const width = MAX_ACCESS_BYTES / ELEMENTS[elementOf(op.args[0].type)].bytes;
  return lanes.flatMap((_, at) => (at % width === 0 ? [lanes.slice(at, at + width)] : []));
}

function access(op: Op & { kind: 'load' | 'store' }, { lanes, kept }: Chunk, keeping?: Keeping): void {
  const [{ build }] = lanes;
  const slot = keeping?.slotOf(op);
  const known = slot === undefined ? undefined : kept?.get(slot);
  const addressOf = ([first]: readonly Rewriter[]): Values => first.args(op).slice(0, 2);
  const isVector = op.contiguous && lanes.length > 1;
  build.origin = op.origin;
  if (op.kind === 'store') {
    const valuesOf = (some: readonly Rewriter[]): Values => some.map((lane) => lane.value(op.args[2]));
    if (slot !== undefined)
      kept?.set(
        slot,
        valuesOf(lanes).map((value) => asStored(build, value, elementOf(op.args[0].type))),
      );
    if (keeping?.isOverwritten?.(op)) return;
    if (!isVector) for (const lane of lanes) lane.ops([op]);
    else
      for (const some of vectorsOf(op, lanes)) build.emit({ kind: 'store' }, [...addressOf(some), ...valuesOf(some)]);
    return;
  }
  const load = (some: readonly Rewriter[]): Values =>
    build.emit(
      { kind: 'load' },
      addressOf(some),
      some.map(() => op.results[0].type),
    );
  const elements = known ?? (isVector ? vectorsOf(op, lanes).flatMap(load) : undefined);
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
