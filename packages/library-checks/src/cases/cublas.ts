import { gemm, gemv, type GemmOptions } from '@squall/library-cublas';
import type { FloatType } from '@squall/library-sdk';
import { call, type Case } from '../case.js';

const [m, n, k] = [48, 32, 64];

function product(
  name: string,
  [a, b = a, c = a]: FloatType[],
  options: Partial<GemmOptions> = {},
  tolerance?: number,
): Case {
  const { batch = 1, beta = 0, activation } = options;
  const all = { m, n, k, ...options };
  const length = (stride: number | undefined, size: number): number => (batch - 1) * (stride ?? size) + size;
  const lengthOfC = length(options.strideC, all.m * all.n);
  return call(
    name,
    'cuBLASLt',
    gemm,
    (data) => [
      data.random(a, length(options.strideA, all.m * all.k)),
      data.random(b, length(options.strideB, all.k * all.n)),
      beta === 0 ? data.output(c, lengthOfC) : data.random(c, lengthOfC),
      { ...all, bias: activation && data.random(c, all.n) },
    ],
    tolerance,
  );
}

export const cublasCases: Case[] = [
  ...(['f32', 'f64'] as const).flatMap((type) => [
    call(type, 'cuBLAS', gemv, (data) => [
      data.random(type, 37 * 19),
      data.random(type, 19),
      data.output(type, 37),
      { rows: 37, columns: 19 },
    ]),
    call(`${type}, transposed and added`, 'cuBLAS', gemv, (data) => [
      data.random(type, 37 * 19),
      data.random(type, 37),
      data.random(type, 19),
      { rows: 37, columns: 19, transpose: true, alpha: 0.5, beta: -2 },
    ]),
  ]),
  ...(['f32', 'f64', 'f16', 'bf16'] as const).map((type) => product(type, [type])),
  product('odd sizes, added', ['f32'], { m: 7, n: 13, k: 5, alpha: 1.5, beta: 0.25 }),
  product('f16 of odd sizes', ['f16'], { m: 7, n: 13, k: 5 }),
  product('a transposed', ['f32'], { transposeA: true }),
  product('b transposed', ['f64'], { transposeB: true, alpha: 0.1, beta: 0.3 }),
  product('both transposed', ['f32'], { transposeA: true, transposeB: true }),
  product('tf32', ['f32'], { tf32: true }, 2e-3),
  product('f16 to f32', ['f16', 'f16', 'f32']),
  product('e4m3 to bf16', ['e4m3', 'e4m3', 'bf16'], { transposeB: true, alpha: 0.5 }),
  product('e5m2 and e4m3 to f32', ['e5m2', 'e4m3', 'f32'], { transposeB: true }, 2e-3),
  product('e4m3 to f16, with a bias and GELU', ['e4m3', 'e4m3', 'f16'], { transposeB: true, activation: 'gelu' }),
  product('a batch', ['f16'], { batch: 3 }),
  product('a batch with gaps, and one b', ['f32'], { batch: 3, strideA: m * k + 3, strideB: 0, strideC: m * n + 5 }),
  product('a bias', ['f32'], { activation: 'none', beta: 1 }),
  product('a bias and ReLU', ['bf16'], { activation: 'relu' }),
  product('a bias and GELU', ['f32'], { activation: 'gelu' }, 1e-4),
  product('a batch with a bias and GELU', ['f16'], { activation: 'gelu', batch: 2 }),
  call('views that are aligned only as elements are', 'cuBLASLt', gemm, (data) => {
    const all = data.random('f32', m * k + 1);
    return [all.subarray(1), all.subarray(0, k * n), data.output('f32', m * n + 9), { m, n, k }];
  }),
];
