import { HalfArray, WorkerGrid2D, type KernelContext } from '@squall/api';

export const HEAD_SIZE = 64;
/** A group takes so many queries, 16 for each subgroup, and meets the keys so many at a time. */
const BLOCK = 64;
const ITEMS = 2 * BLOCK;
/** The padding keeps rows in different banks. */
const STRIDE = HEAD_SIZE + 8;

/**
 * `out = softmax(q × kᵀ / √HEAD_SIZE) × v` for each head, where `length` is a multiple of 64. The scores never leave the
 * registers: each block of keys rescales what the earlier ones gave (Dao, FlashAttention-2).
 */
export function flashAttention(
  ctx: KernelContext,
  q: HalfArray,
  k: HalfArray,
  v: HalfArray,
  out: HalfArray,
  length: number,
): void {
  const [keys, values] = [ctx.localArray(HalfArray, BLOCK * STRIDE), ctx.localArray(HalfArray, BLOCK * STRIDE)];
  const [head, blocks] = [ctx.groupIdy * length, Math.floor(length / BLOCK)];
  const fetch = (local: HalfArray, matrix: HalfArray, block: number): void => {
    const [row, column] = [ctx.localIdx >> 3, 8 * (ctx.localIdx & 7)];
    for (let top = 0; top < BLOCK; top += ITEMS / 8)
      ctx.copyAsync(
        local,
        (top + row) * STRIDE + column,
        matrix,
        (head + block * BLOCK + top + row) * HEAD_SIZE + column,
        8,
      );
  };
  const start = (head + BLOCK * ctx.groupIdx + 16 * ctx.subgroupId) * HEAD_SIZE;
  const queries = ctx.loadLeft(q, { rows: 16, columns: HEAD_SIZE, start });
  const weigh = (score: number, peak: number): number => Math.exp((score - peak) * HEAD_SIZE ** -0.5);

  let sums = ctx.accumulator(Float32Array, 16, HEAD_SIZE);
  let totals = ctx.accumulator(Float32Array, 16, 1);
  let peaks = totals.map(() => -Infinity);
  fetch(keys, k, 0);
  for (let block = 0; block < blocks; block++) {
    // The values arrive while the keys are in use, and the next keys while the values are.
    ctx.awaitCopies();
    ctx.localBarrier();
    fetch(values, v, block);
    const transposed = ctx.loadRight(keys, { rows: HEAD_SIZE, columns: BLOCK, stride: STRIDE, columnMajor: true });
    const scores = ctx.accumulator(Float32Array, 16, BLOCK).addProduct(queries, transposed);
    const higher = peaks.combine(scores.reduceRows(Math.max), Math.max);
    const [weights, fades] = [scores.combine(higher, weigh), peaks.combine(higher, weigh)];
    totals = totals
      .combine(fades, (a, b) => a * b)
      .combine(
        weights.reduceRows((a, b) => a + b),
        (a, b) => a + b,
      );
    peaks = higher;

    ctx.awaitCopies();
    ctx.localBarrier();
    if (block + 1 < blocks) fetch(keys, k, block + 1);
    const right = ctx.loadRight(values, { rows: BLOCK, columns: HEAD_SIZE, stride: STRIDE });
    sums = sums.combine(fades, (a, b) => a * b).addProduct(weights.toLeft(HalfArray), right);
  }
  const scales = totals.map((total) => 1 / total);
  sums.combine(scales, (sum, scale) => sum * scale).store(out, { start });
}

export const attentionGrid = (length: number, heads: number): WorkerGrid2D =>
  new WorkerGrid2D((ITEMS * length) / BLOCK, heads).setLocalWork(ITEMS);
