import {
  defineRoutine,
  floatTypeOf,
  kernelCall,
  load,
  operand,
  parallel,
  store,
  type FloatArray,
  type FloatType,
} from '@squall/library-sdk';
import { option, readOptions } from '@squall/library-sdk/unstable';
import { layoutOf, type Layout } from './layouts.js';
import { cublasLt } from './libraries.js';

export interface GemmOptions {
  /** The product is m × n, and each of its elements sums k terms. */
  readonly m: number;
  readonly n: number;
  readonly k: number;
  /** Says that `a` is stored as k × m. */
  readonly transposeA?: boolean;
  /** Says that `b` is stored as n × k. */
  readonly transposeB?: boolean;
  /** 1 by default. */
  readonly alpha?: number;
  /** 0 by default, and then `c` is not read. */
  readonly beta?: number;
  /** How many products. 1 by default. */
  readonly batch?: number;
  /** The elements from one matrix of a batch to the next: by default its size. 0 uses one `a` or `b` for all. */
  readonly strideA?: number;
  readonly strideB?: number;
  readonly strideC?: number;
  /** n elements of the type of `c`, which are added to each row. */
  readonly bias?: FloatArray;
  /** Applied last. GELU is its approximation by tanh. */
  readonly activation?: 'none' | 'relu' | 'gelu';
  /** Lets tensor cores round f32 factors to 10 bits of fraction. */
  readonly tf32?: boolean;
}

const stride = option.optional(option.whole(0));
const OPTIONS = {
  ...{ m: option.whole(1), n: option.whole(1), k: option.whole(1) },
  ...{ transposeA: option.flag(), transposeB: option.flag(), alpha: option.number(1), beta: option.number(0) },
  ...{ batch: option.whole(1, 1), strideA: stride, strideB: stride, strideC: stride },
  ...{ bias: option.unchecked, activation: option.choice(['none', 'relu', 'gelu'], 'none'), tf32: option.flag() },
};

const FP8: readonly FloatType[] = ['e4m3', 'e5m2'];

const RESULT_TYPES: Record<FloatType, readonly FloatType[]> = {
  f32: ['f32'],
  f64: ['f64'],
  f16: ['f16', 'f32'],
  bf16: ['bf16', 'f32'],
  e4m3: ['f16', 'bf16', 'f32'],
  e5m2: ['f16', 'bf16', 'f32'],
};

const ACTIVATIONS = {
  none: (x: number): number => x,
  relu: (x: number): number => Math.max(x, 0),
  gelu: (x: number): number => 0.5 * x * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x * x * x))),
};

type Sizes = Readonly<Record<'m' | 'n' | 'k' | 'batch' | 'strideA' | 'strideB' | 'strideC', number>>;

function matrixProduct(
  a: FloatArray,
  b: FloatArray,
  c: FloatArray,
  bias: FloatArray | undefined,
  { m, n, k, batch, strideA, strideB, strideC }: Sizes,
  inA: Layout,
  inB: Layout,
  activate: (x: number) => number,
  alpha: number,
  beta: number,
): void {
  for (const matrix of parallel(batch))
    for (const i of parallel(m))
      for (const j of parallel(n)) {
        let sum = 0;
        for (let p = 0; p < k; p++)
          sum += load(a, matrix * strideA + inA(i, p, m, k)) * load(b, matrix * strideB + inB(p, j, k, n));
        const at = matrix * strideC + i * n + j;
        const scaled = beta === 0 ? alpha * sum : alpha * sum + beta * load(c, at);
        store(c, at, activate(bias === undefined ? scaled : scaled + load(bias, j)));
      }
}

/** `c = activation(alpha * a * b + beta * c + bias)`, for row-major matrices. Types narrower than f32 are summed in f32. */
export const gemm = defineRoutine('gemm', (a: FloatArray, b: FloatArray, c: FloatArray, options: GemmOptions) => {
  const read = readOptions(options, OPTIONS);
  const { m, n, k, batch, transposeA, transposeB, alpha, beta, activation, tf32 } = read;
  const { strideA = m * k, strideB = k * n, strideC = m * n } = read;
  const { bias } = options;
  const typeA = floatTypeOf('a', a, ['f32', 'f64', 'f16', 'bf16', ...FP8]);
  const typeB = floatTypeOf('b', b, FP8.includes(typeA) ? FP8 : [typeA]);
  const typeC = floatTypeOf('c', c, RESULT_TYPES[typeA]);
  if (bias !== undefined) floatTypeOf('bias', bias, [typeC]);
  if (tf32 && typeA !== 'f32') throw new TypeError('tf32 is only for a Float32Array');
  if (strideC < m * n) throw new RangeError(`strideC is ${strideC}, so products of ${m} × ${n} would overlap`);

  const sizes = { m, n, k, batch, strideA, strideB, strideC };
  const settings = {
    ...sizes,
    typeA,
    typeB,
    typeC,
    transposeA,
    transposeB,
    activation,
    tf32,
    bias: bias !== undefined,
  };
  const [inA, inB] = [layoutOf(transposeA), layoutOf(transposeB)];
  return {
    arrays: [
      operand('a', a, 'read', [batch, m, k], (batch - 1) * strideA + m * k),
      operand('b', b, 'read', [batch, k, n], (batch - 1) * strideB + k * n),
      operand('c', c, beta === 0 ? 'write' : 'readWrite', [batch, m, n], (batch - 1) * strideC + m * n),
      ...(bias ? [operand('bias', bias, 'read', [n])] : []),
    ],
    definition: kernelCall(matrixProduct, a, b, c, bias, sizes, inA, inB, ACTIVATIONS[activation], alpha, beta),
    native: { library: cublasLt, entry: 'gemm', settings, scalars: [alpha, beta] },
  };
});
