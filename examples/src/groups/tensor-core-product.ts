import { HalfArray, WorkerGrid2D, type Device, type KernelContext } from '@squall/api';

export interface Tiling {
  /** Of the product, for a group and for each of its subgroups. */
  readonly group: readonly [rows: number, columns: number];
  readonly subgroup: readonly [rows: number, columns: number];
  /** How many terms of each sum a stage holds, and how many stages are in local memory at once. */
  readonly depth: number;
  readonly stages: number;
}

const LARGE: Tiling = { group: [128, 256], subgroup: [64, 64], depth: 64, stages: 4 };
const LARGE_STAGE_BYTES = 51 * 1024;
const SMALL: Tiling = { group: [32, 32], subgroup: [16, 16], depth: 32, stages: 2 };

export function tilingFor({ target }: Device): Tiling {
  const stages = Math.min(Math.floor(target.localMemoryBytes / LARGE_STAGE_BYTES), LARGE.stages);
  return target.matrices?.length && stages >= 2 ? { ...LARGE, stages } : SMALL;
}

/** The halves in 16 bytes. So many are copied at once, and a row is that much longer to keep rows in different banks. */
const RUN = 8;
/** The terms that one `addProduct` takes. */
const SLICE = 16;

/** Gives a kernel for `c = a × b`, all `n × n`, and its grid. `n` is a multiple of each of the tiling's sizes. */
export function tensorCoreProduct({ group: [height, width], subgroup: [rows, columns], depth, stages }: Tiling) {
  const items = (32 * height * width) / (rows * columns);
  const slices = depth / SLICE;

  /** A ring of blocks of a matrix, in local memory. */
  function ringOf(ctx: KernelContext, matrix: HalfArray, n: number, lines: number, length: number) {
    const [stride, linesAtOnce] = [length + RUN, (items * RUN) / length];
    const array = ctx.localArray(HalfArray, stages * lines * stride);
    const startOf = (step: number): number => (step % stages) * lines * stride;
    const [line, at] = [Math.floor(ctx.localIdx / (length / RUN)), (ctx.localIdx % (length / RUN)) * RUN];
    function fetch(step: number, corner: number, part: number, parts: number): void {
      const [to, from] = [startOf(step) + line * stride + at, corner + line * n + at];
      for (let pass = 0; pass < lines / linesAtOnce; pass++) {
        const down = pass * linesAtOnce;
        if (pass % parts === part) ctx.copyAsync(array, to + down * stride, matrix, from + down * n, RUN);
      }
    }
    return { array, stride, startOf, fetch };
  }

  function multiply(ctx: KernelContext, a: HalfArray, b: HalfArray, c: HalfArray, n: number): void {
    const [top, side, steps] = [ctx.groupIdy * height, ctx.groupIdx * width, Math.floor(n / depth)];
    const row = Math.floor(ctx.subgroupId / (width / columns)) * rows;
    const column = (ctx.subgroupId % (width / columns)) * columns;
    const [left, right] = [ringOf(ctx, a, n, height, depth), ringOf(ctx, b, n, depth, width)];
    function fetch(step: number, part = 0, parts = 1): void {
      // To copy the last block again costs less than a branch.
      const k = Math.min(step, steps - 1) * depth;
      left.fetch(step, top * n + k, part, parts);
      right.fetch(step, k * n + side, part, parts);
    }
    function load(step: number, k: number) {
      const [inLeft, inRight] = [
        left.startOf(step) + row * left.stride + k,
        right.startOf(step) + k * right.stride + column,
      ];
      return [
        ctx.loadLeft(left.array, { rows, columns: SLICE, start: inLeft, stride: left.stride }),
        ctx.loadRight(right.array, { rows: SLICE, columns, start: inRight, stride: right.stride }),
      ] as const;
    }

    for (let step = 0; step < stages - 1; step++) {
      fetch(step);
      ctx.awaitCopies(stages - 2);
    }
    ctx.localBarrier();
    let sums = ctx.accumulator(Float32Array, rows, columns);
    let factors = load(0, 0);
    // Each slice is loaded while the one before is multiplied, and the copies are spread among them.
    function advance(step: number, k: number): void {
      const next = load(step, k);
      sums = sums.addProduct(...factors);
      factors = next;
    }
    for (let step = 0; step < steps; step++) {
      for (let slice = 1; slice < slices; slice++) {
        advance(step, slice * SLICE);
        fetch(step + stages - 1, slice - 1, slices - 1);
      }
      ctx.awaitCopies(stages - 2);
      ctx.localBarrier();
      advance(step + 1, 0);
    }
    ctx.awaitCopies();
    sums.store(c, { start: (top + row) * n + side + column, stride: n });
  }

  return { multiply, gridFor: (n: number) => new WorkerGrid2D((items * n) / width, n / height).setLocalWork(items) };
}
