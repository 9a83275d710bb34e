import { BFloat16Array, Float8E4M3Array, Float8E5M2Array, HalfArray, KernelContext, WorkerGrid1D } from '@squall/api';
import type { FactorArray } from '@squall/api';
import { agrees } from '../../harness/agrees.js';
import { floatOutput, intOutput, wholeFloats, wholes } from '../../harness/samples.js';

const SIDE = 16;
const AREA = SIDE * SIDE;
/** Of a tile of 8-bit elements. */
const DEPTH = 32;

type Matrix = (row: number, column: number) => number;

const range = (length: number): number[] => Array.from({ length }, (_, at) => at);

/** Row by row. */
const cellsOf = (matrix: Matrix): number[] => range(AREA).map((at) => matrix(Math.floor(at / SIDE), at % SIDE));

const product =
  (left: Matrix, right: Matrix, depth: number): Matrix =>
  (row, column) =>
    range(depth).reduce((sum, k) => sum + left(row, k) * right(k, column), 0);

const matrixIn =
  (array: FactorArray, start: number, down: number, across: number): Matrix =>
  (row, column) => {
    const index = start + row * down + column * across;
    return ArrayBuffer.isView(array) ? array[index] : array.get(index);
  };

export const fragments = [
  agrees({
    name: 'halves from copied tiles, with rows reduced and a product made a factor',
    kernel: (ctx: KernelContext, a: HalfArray, b: HalfArray, out: Float32Array) => {
      const [left, right] = [ctx.localArray(HalfArray, 2 * AREA), ctx.localArray(HalfArray, 2 * AREA)];
      ctx.copyAsync(left, 8 * ctx.localIdx, a, 8 * ctx.localIdx, 8);
      ctx.copyAsync(right, 8 * ctx.localIdx, b, 8 * ctx.localIdx, 8);
      ctx.awaitCopies();
      ctx.localBarrier();
      const tile = { rows: SIDE, columns: SIDE, start: AREA * ctx.subgroupId };
      const initial = ctx.accumulator(Float32Array, SIDE, SIDE).map((_, row, column) => row - 2 * column);
      const first = initial.addProduct(ctx.loadLeft(left, tile), ctx.loadRight(right, tile));
      const centred = first.combine(first.reduceRows(Math.max), (total, peak) => total - peak);
      const second = initial.addProduct(
        centred.toLeft(HalfArray),
        ctx.loadRight(right, { ...tile, columnMajor: true }),
      );
      second.store(out, { start: tile.start });
    },
    grid: () => new WorkerGrid1D(64).setLocalWork(64),
    reference: (_ctx, a, b, out) => {
      for (const start of [0, AREA]) {
        const plain = product(matrixIn(a, start, SIDE, 1), matrixIn(b, start, SIDE, 1), SIDE);
        const first: Matrix = (row, column) => row - 2 * column + plain(row, column);
        const centred: Matrix = (row, column) =>
          first(row, column) - Math.max(...range(SIDE).map((at) => first(row, at)));
        const second = product(centred, matrixIn(b, start, 1, SIDE), SIDE);
        out.set(
          cellsOf((row, column) => row - 2 * column + second(row, column)),
          start,
        );
      }
    },
    calls: () => [
      [
        new KernelContext(),
        HalfArray.from(wholeFloats(2 * AREA, -4, 4)),
        HalfArray.from(wholeFloats(2 * AREA, -4, 4)),
        floatOutput(2 * AREA),
      ],
    ],
  }),
  agrees({
    name: 'bf16, FP8 and bytes, at any place in an array',
    kernel: (
      ctx: KernelContext,
      floats: FactorArray[],
      bytes: FactorArray[],
      stride: number,
      sums: Float32Array,
      counts: Int32Array,
    ) => {
      const multiply = (array: FactorArray, at: number, out: Float32Array | Int32Array): void => {
        const depth = array instanceof BFloat16Array ? SIDE : DEPTH;
        const left = ctx.loadLeft(array, { rows: SIDE, columns: depth, start: 3, stride });
        const right = ctx.loadRight(array, { rows: depth, columns: SIDE, start: 5 });
        const zeros = ctx.accumulator(out instanceof Int32Array ? Int32Array : Float32Array, SIDE, SIDE);
        zeros.addProduct(left, right).store(out, { start: at * AREA });
      };
      floats.forEach((array, at) => multiply(array, at, sums));
      bytes.forEach((array, at) => multiply(array, at, counts));
    },
    grid: () => new WorkerGrid1D(32),
    reference: (_ctx, floats, bytes, stride, sums, counts) => {
      const multiply = (array: FactorArray): number[] =>
        cellsOf(
          product(
            matrixIn(array, 3, stride, 1),
            matrixIn(array, 5, SIDE, 1),
            array instanceof BFloat16Array ? SIDE : DEPTH,
          ),
        );
      sums.set(floats.flatMap(multiply));
      counts.set(bytes.flatMap(multiply));
    },
    calls: () => {
      const length = 3 * AREA;
      // Some are subnormal in E4M3, and one is NaN.
      const tiny = wholeFloats(length, -12, 12)
        .map((x) => x / 2 ** 9)
        .fill(NaN, 100, 101);
      const floats = [
        BFloat16Array.from(wholeFloats(length)),
        Float8E4M3Array.from(tiny),
        Float8E5M2Array.from(wholeFloats(length, -8, 8)),
      ];
      const bytes = [wholes(Int8Array, length, -128, 127), wholes(Uint8Array, length, 0, 255)];
      return [[new KernelContext(), floats, bytes, 35, floatOutput(3 * AREA), intOutput(2 * AREA)]];
    },
  }),
];
