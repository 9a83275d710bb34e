import {
  carriedOf,
  constantOf,
  elementOf,
  ELEMENTS,
  forEachOp,
  isBuffer,
  spaceOf,
  type Kernel,
  type Label,
  type Op,
  type Value,
} from '@squall/ir';

/** What holds for any memory that a buffer value may stand for. */
export interface BufferFacts {
  readonly written: boolean;
  /** Another parameter may be the same memory. */
  readonly shared: boolean;
  /** It may also be accessed as elements of another type. */
  readonly punned: boolean;
}

/** Visits each pair of values of which one may become the other. */
export function forEachFlow(ops: readonly Op[], visit: (from: Value, to: Value) => void): void {
  const results = new Map<Label, readonly Value[]>();
  const carried = new Map<Label, readonly Value[]>();
  const pair = (from: readonly Value[], to: readonly Value[] = []): void =>
    to.forEach((value, index) => visit(from[index], value));

  forEachOp(ops, (op) => {
    if ('label' in op) results.set(op.label, op.results);
    if (op.kind === 'loop' || op.kind === 'for') {
      const { initial, params } = carriedOf(op);
      carried.set(op.label, params);
      pair(initial, params);
      if (op.kind === 'for') pair(params, op.results);
    } else if (op.kind === 'exit') pair(op.args, results.get(op.target));
    else if (op.kind === 'continue') pair(op.args, carried.get(op.target));
    else if (op.kind === 'reinterpret') pair(op.args, op.results);
    else if (op.kind === 'select') op.args.slice(1).forEach((arm) => visit(arm, op.results[0]));
  });
}

/** Follows buffers through selections and control flow. Buffers that can meet in one value get the same facts. */
export function analyzeBuffers({ func, buffers }: Kernel): (buffer: Value) => BufferFacts {
  const parents = new Map<Value, Value>();
  const leaderOf = (value: Value): Value => (parents.has(value) ? leaderOf(parents.get(value)!) : value);
  forEachFlow(func.body.ops, (from, to) => {
    if (isBuffer(to.type) && leaderOf(from) !== leaderOf(to)) parents.set(leaderOf(to), leaderOf(from));
  });

  const { params } = func.body;
  const shared = params.filter((_, index) => buffers[index]?.shared);
  const written = params.filter((_, index) => buffers[index]?.written);
  const punned = new Set(shared.map(({ type }) => type)).size > 1 ? [...shared] : [];
  forEachOp(func.body.ops, (op) => {
    if (op.kind === 'alloc') written.push(op.results[0]);
    // In code that cannot be reached, the buffer may be a result that nothing flows into.
    if (op.kind === 'store' || op.kind === 'storeLanes' || op.kind === 'atomic') written.push(op.args[0]);
    if (op.kind === 'reinterpret') punned.push(op.results[0]);
  });

  const [isWritten, isShared, isPunned] = [written, shared, punned].map((values) => {
    const leaders = new Set(values.map(leaderOf));
    return (buffer: Value): boolean => leaders.has(leaderOf(buffer));
  });
  return (buffer) => ({ written: isWritten(buffer), shared: isShared(buffer), punned: isPunned(buffer) });
}

/** Every `local` array must be aligned to this many bytes, and padded to a multiple of it. */
export const BUFFER_ALIGNMENT = 16;

/** Lays the `local` arrays end to end, if they take more than `limit` bytes. Gives where each starts, in bytes. */
export function poolLocalArrays(
  { func }: Kernel,
  limit: number,
): { bytes: number; starts: Map<Op, number> } | undefined {
  const starts = new Map<Op, number>();
  let bytes = 0;
  forEachOp(func.body.ops, (op) => {
    if (op.kind !== 'alloc' || spaceOf(op.results[0].type) !== 'local') return;
    starts.set(op, bytes);
    bytes += reservedLength(op) * ELEMENTS[elementOf(op.results[0].type)].bytes;
  });
  return bytes > limit ? { bytes, starts } : undefined;
}

/** How many elements to reserve for an `alloc`: padded, and never none. */
export function reservedLength(alloc: Op): number {
  const unit = BUFFER_ALIGNMENT / ELEMENTS[elementOf(alloc.results[0].type)].bytes;
  return Math.max(1, Math.ceil(Number(constantOf(alloc.args[0])) / unit)) * unit;
}
