import { accelerate, ExecutionPlan, HalfArray, TaskGraph, type Routine } from '@squall/api';
import { gemm, gemv } from '@squall/library-cublas';
import { activation, attention, conv2d, pool2d, softmax } from '@squall/library-cudnn';
import { fft, irfft, rfft } from '@squall/library-cufft';
import { spmm, spmv } from '@squall/library-cusparse';
import { expect, it } from 'vitest';

const f = (length: number) => new Float32Array(length);
const [shared, sizes] = [f(8), { m: 2, n: 2, k: 2 }];
const image = { channels: 2, height: 3, width: 3, window: 2 };
const sparse = {
  rows: 2,
  columns: 2,
  rowOffsets: Int32Array.of(0, 1, 1),
  columnIndices: Int32Array.of(0),
  values: f(1),
};

const REFUSALS: [routine: unknown, args: unknown[], type: typeof Error, message: string][] = [
  [gemm, [f(3), f(4), f(4), sizes], RangeError, 'gemm: a has 3 elements, and needs 2 × 2'],
  [
    gemm,
    [f(8), f(8), f(8), { ...sizes, batch: 2, strideB: 5 }],
    RangeError,
    'b has 8 elements, and needs 9, with its strides',
  ],
  [gemm, [f(8), f(8), f(8), { ...sizes, batch: 2, strideC: 3 }], RangeError, 'products of 2 × 2 would overlap'],
  [gemm, [f(4), new HalfArray(4), f(4), sizes], TypeError, 'b must be a Float32Array'],
  [gemm, [[1, 2, 3, 4], f(4), f(4), sizes], TypeError, 'a must be a Float32Array, Float64Array, HalfArray'],
  [gemm, [f(4), f(4), f(4), { ...sizes, bias: f(1) }], RangeError, 'bias has 1 elements, and needs 2'],
  [gemm, [f(4), f(4), f(4), { ...sizes, bias: null }], TypeError, 'bias must be a Float32Array, not null'],
  [gemm, [f(4), f(4), f(4), { ...sizes, k: 1.5 }], RangeError, 'k must be a whole number from 1, not 1.5'],
  [gemm, [f(4), f(4), f(4), { m: 2, n: 2 }], TypeError, 'k must be a whole number from 1, not undefined'],
  [
    gemm,
    [f(4), f(4), f(4), { ...sizes, transA: true }],
    TypeError,
    'there is no option transA. The options are m, n, k, transposeA',
  ],
  [
    gemm,
    [f(4), f(4), f(4), { ...sizes, activation: 'tanh' }],
    TypeError,
    "must be one of 'none', 'relu', 'gelu', not 'tanh'",
  ],
  [gemm, [f(4), f(4), f(4)], TypeError, 'expected an object with m, n, k'],
  [gemm, [shared.subarray(0, 4), f(4), shared.subarray(3), sizes], TypeError, 'c overlaps a'],
  [gemv, [f(6), f(2), f(2), { rows: 2, columns: 3, transpose: true }], RangeError, 'y has 2 elements, and needs 3'],
  [fft, [f(8), f(8), { shape: 4 }], TypeError, 'shape must be [length] or [rows, columns]'],
  [fft, [shared.subarray(0, 4), shared.subarray(2), { shape: [2] }], TypeError, 'output overlaps input'],
  [rfft, [f(8), f(8), { shape: [8] }], RangeError, 'rfft: output has 8 elements, and needs 5 × 2'],
  [irfft, [shared, shared, { shape: [4] }], TypeError, 'output overlaps input'],
  [
    conv2d,
    [f(18), f(8), f(4), { ...image, filters: 1, dilation: 3 }],
    RangeError,
    'the window spans 4, and the padded height is 3',
  ],
  [conv2d, [f(18), f(8), f(4), { ...image, filters: 1, groups: 2 }], RangeError, '2 groups do not divide'],
  [
    pool2d,
    [f(18), f(99), { ...image, mode: 'max', padding: 2 }],
    RangeError,
    'the padding must be less than the window',
  ],
  [pool2d, [f(18), f(99), { ...image, mode: 'max', stride: [1, 2, 3] }], TypeError, 'stride must be a whole number'],
  [activation, [f(4), f(3), { kind: 'relu' }], RangeError, 'output has 3 elements, and needs 4'],
  [softmax, [f(4), new Float64Array(4), { rows: 2, columns: 2 }], TypeError, 'output must be a Float32Array'],
  [
    attention,
    [f(9), f(9), f(9), f(9), { heads: 3, keyHeads: 2, queries: 1, keys: 1, headSize: 1 }],
    RangeError,
    'do not divide 3 heads',
  ],
  [
    spmv,
    [{ ...sparse, rowOffsets: Uint32Array.of(0, 1, 1) }, f(2), f(2)],
    TypeError,
    'rowOffsets must be an Int32Array',
  ],
  [spmv, [{ ...sparse, values: f(2) }, f(2), f(2)], RangeError, 'columnIndices has 1 elements, and values has 2'],
  [spmm, [sparse, f(6), f(5), { n: 3 }], RangeError, 'c has 5 elements, and needs 2 × 3'],
];

it.for(REFUSALS)('refuses bad arguments, in a graph and in Node (%#)', ([fn, args, type, message]) => {
  const routine = fn as Routine<unknown[]>;
  for (const attempt of [() => routine(...args), () => new TaskGraph('s0').libraryTask('t0', routine, ...args)]) {
    expect(attempt).toThrow(type);
    expect(attempt).toThrow(message);
  }
});

it('tells a routine from a kernel', () => {
  expect(() => new TaskGraph('s0').libraryTask('t0', f as never)).toThrow('Add a kernel with task()');
  expect(() => accelerate(gemm)).toThrow("gemm is a library's routine");
});

it('takes the options as they were when the task was added, and checks the arrays again when it runs', async () => {
  const [a, y, options] = [Float32Array.of(2), f(1), { rows: 1, columns: 1, alpha: 3 }];
  const graph = new TaskGraph('s0').libraryTask('t0', gemv, a, Float32Array.of(5), y, options);
  options.alpha = 0;
  await using plan = new ExecutionPlan(graph.snapshot()).withDevice('js');
  await plan.execute();
  expect(y[0]).toBe(30);
  structuredClone(a, { transfer: [a.buffer] });
  await expect(async () => plan.execute()).rejects.toThrow('a has 0 elements');
});
