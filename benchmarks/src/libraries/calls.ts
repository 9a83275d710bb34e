/** The calls that are timed. They are plain data, from which Squall and its peer each make the same arrays. */
import type { FloatType } from '@squall/library-sdk';

export interface Call {
  readonly name: string;
  readonly routine: string;
  /** In the routine's order, with the output last. A sparse matrix comes first, as its values. */
  readonly arrays: readonly (readonly [FloatType, number])[];
  readonly options: Readonly<Record<string, unknown>>;
  /** The length of `options.bias`. */
  readonly bias?: number;
  readonly sparse?: { readonly rows: number; readonly perRow: number };
  readonly boundsChecks?: boolean;
}

const call = (name: string, routine: string, type: FloatType, lengths: number[], options: Call['options']): Call => ({
  name: `${routine}, ${name}`,
  routine,
  arrays: lengths.map((length) => [type, length]),
  options,
});

function product(name: string, type: FloatType, n: number, options: Call['options'] = {}, batch = 1): Call {
  const length = batch * n * n;
  const sizes = `${batch > 1 ? `${batch} of ` : ''}${n}³`;
  const own = call(`${name}, ${sizes}`, 'gemm', type, [length, length], { m: n, n, k: n, batch, ...options });
  return { ...own, arrays: [...own.arrays, [type === 'e4m3' ? 'bf16' : type, length]] };
}

function transform(routine: string, type: FloatType, shape: number[], batch: number, options = {}): Call {
  const count = shape.reduce((all, size) => all * size, batch);
  const half = (count / shape.at(-1)!) * (shape.at(-1)! + 2);
  const lengths = { rfft: [count, half], irfft: [half, count] }[routine] ?? [2 * count, 2 * count];
  const name = `${type}, ${batch > 1 ? `${batch} of ` : ''}${shape.join(' × ')}`;
  return call(name, routine, type, lengths, { shape, batch, ...options });
}

function sparseProduct(routine: string, rows: number, n: number, boundsChecks = false): Call {
  const name = `f32, ${rows} rows of 16${n > 1 ? `, by ${n} columns` : ''}${boundsChecks ? ', checked' : ''}`;
  const own = call(name, routine, 'f32', [16 * rows, n * rows, n * rows], n > 1 ? { n } : {});
  return { ...own, sparse: { rows, perRow: 16 }, boundsChecks };
}

/** `shrink` divides the larger sizes, for a trial with no GPU. */
export function callsAt(shrink: number): Call[] {
  const [side, pixels, batch] = [4096 / shrink, 64 / Math.min(shrink, 16), Math.ceil(32 / shrink)];
  const image = { batch, channels: 128 / Math.min(shrink, 16), height: pixels, width: pixels };
  const [length, weights] = [batch * image.channels * pixels ** 2, 9 * image.channels ** 2];
  const images = `${batch} × ${image.channels} × ${pixels} × ${pixels}`;
  const filters = { ...image, filters: image.channels, window: 3, padding: 1 };
  const heads = { batch: Math.ceil(4 / shrink), heads: 16, queries: side / 2, keys: side / 2, headSize: 128 };
  const tokens = new Array<number>(4).fill(heads.batch * 16 * heads.keys * 128);
  const sequences = `${heads.batch} × 16 × ${heads.keys} × 128`;
  return [
    call(`f32, ${2 * side}²`, 'gemv', 'f32', [4 * side ** 2, 2 * side, 2 * side], {
      rows: 2 * side,
      columns: 2 * side,
    }),
    ...(['f32', 'f64', 'f16', 'bf16'] as const).map((type) => product(type, type, side)),
    product('TF32', 'f32', side, { tf32: true }),
    product('FP8', 'e4m3', side, { transposeB: true }),
    product('f16', 'f16', side / 4, {}, batch),
    { ...product('f16 with a bias and GELU', 'f16', side, { activation: 'gelu' }), bias: side },
    transform('fft', 'f32', [side], side),
    transform('fft', 'f64', [side, side], 1),
    transform('ifft', 'f32', [side, side], 1),
    transform('rfft', 'f32', [side], 2 * side),
    transform('irfft', 'f32', [side], 2 * side),
    call(`f32, ${images}, 3 × 3`, 'conv2d', 'f32', [length, weights, length], filters),
    call(`f16, NHWC, ${images}, 3 × 3`, 'conv2d', 'f16', [length, weights, length], { ...filters, layout: 'nhwc' }),
    call(`max, f32, ${images}`, 'pool2d', 'f32', [length, length / 4], { ...image, mode: 'max', window: 2 }),
    call(`ReLU, f32, ${2 * side ** 2} elements`, 'activation', 'f32', [2 * side ** 2, 2 * side ** 2], { kind: 'relu' }),
    call(`f32, ${2 * side} × ${side}`, 'softmax', 'f32', [2 * side ** 2, 2 * side ** 2], {
      rows: 2 * side,
      columns: side,
    }),
    call(`f16, ${sequences}`, 'attention', 'f16', tokens, heads),
    call(`bf16, causal, ${sequences}`, 'attention', 'bf16', tokens, { ...heads, causal: true }),
    sparseProduct('spmv', side ** 2 / 8, 1),
    sparseProduct('spmv', side ** 2 / 8, 1, true),
    sparseProduct('spmm', side ** 2 / 32, 32),
  ];
}
