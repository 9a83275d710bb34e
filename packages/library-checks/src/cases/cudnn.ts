import { activation, attention, conv2d, pool2d, softmax } from '@squall/library-cudnn';
import type { AttentionOptions, Conv2dOptions, Pool2dOptions } from '@squall/library-cudnn';
import type { FloatType } from '@squall/library-sdk';
import { call, type Case } from '../case.js';

const TYPES = ['f32', 'f64', 'f16', 'bf16'] as const;
const images = { batch: 2, channels: 8, height: 9, width: 12 };
const inputLength = 2 * 8 * 9 * 12;

/** `pixels` are those of one channel of the output. Engines that transform their tiles are less exact than a plain sum. */
function convolution(name: string, type: FloatType, pixels: number, options: Partial<Conv2dOptions>): Case {
  const tolerance = options.tf32 ? 2e-3 : { f32: 1e-4, f64: 1e-11 }[type as string];
  return call(
    name,
    'cuDNN',
    conv2d,
    (data) => [
      data.random(type, inputLength),
      data.random(type, (16 * 8 * 3 * 2) / (options.groups ?? 1)),
      data.output(type, 2 * 16 * pixels),
      { ...images, filters: 16, window: [3, 2] as const, ...options },
    ],
    tolerance,
  );
}

const pooling = (
  name: string,
  type: FloatType,
  pixels: number,
  options: Omit<Pool2dOptions, keyof typeof images>,
): Case =>
  call(name, 'cuDNN', pool2d, (data) => [
    data.random(type, inputLength),
    data.output(type, 2 * 8 * pixels),
    { ...images, ...options },
  ]);

function attending(
  name: string,
  type: FloatType,
  options: Required<Omit<AttentionOptions, 'scale'>> & AttentionOptions,
): Case {
  const { batch, heads, keyHeads, queries, keys, headSize } = options;
  const [ours, theirs] = [batch * heads * queries * headSize, batch * keyHeads * keys * headSize];
  return call(name, 'cuDNN', attention, (data) => [
    data.random(type, ours, 2),
    data.random(type, theirs, 2),
    data.random(type, theirs),
    data.output(type, ours),
    options,
  ]);
}

const heads = { batch: 2, heads: 2, keyHeads: 2, queries: 20, keys: 20, headSize: 32, causal: false };

export const cudnnCases: Case[] = [
  ...TYPES.map((type) => convolution(type, type, 7 * 11, {})),
  convolution('tf32', 'f32', 7 * 11, { tf32: true, layout: 'nhwc' }),
  convolution('channels last, padded', 'f16', 9 * 11, { layout: 'nhwc', padding: [1, 0] }),
  convolution('strided, dilated and grouped', 'f32', 4 * 7, { stride: 2, dilation: [2, 1], padding: 1, groups: 2 }),
  ...TYPES.map((type) => pooling(`the maximum, ${type}`, type, 4 * 6, { mode: 'max', window: 2 })),
  pooling('a padded maximum', 'f32', 5 * 6, { mode: 'max', window: 3, stride: 2, padding: 1 }),
  pooling('a padded average, channels last', 'f32', 9 * 6, {
    mode: 'average',
    window: [3, 2],
    stride: [1, 2],
    padding: [1, 0],
    layout: 'nhwc',
  }),
  ...(['relu', 'sigmoid', 'tanh', 'elu'] as const).map((kind) =>
    call(kind, 'cuDNN', activation, (data) => [data.random('f32', 101, 4), data.output('f32', 101), { kind }]),
  ),
  ...(['f64', 'f16', 'bf16'] as const).map((type) =>
    call(`${type}, in place`, 'cuDNN', activation, (data) => {
      const both = data.random(type, 101, 4);
      return [both, both, { kind: 'tanh' as const }];
    }),
  ),
  ...TYPES.map((type) =>
    call(type, 'cuDNN', softmax, (data) => [
      data.random(type, 5 * 33, 3),
      data.output(type, 5 * 33),
      { rows: 5, columns: 33 },
    ]),
  ),
  call('logarithms, of values too large to exponentiate', 'cuDNN', softmax, (data) => [
    data.random('f32', 5 * 33, 500),
    data.output('f32', 5 * 33),
    { rows: 5, columns: 33, log: true },
  ]),
  attending('f16', 'f16', heads),
  attending('bf16, causal', 'bf16', { ...heads, causal: true }),
  attending('shared keys, and a scale', 'f16', {
    ...heads,
    batch: 1,
    heads: 4,
    queries: 9,
    keys: 70,
    headSize: 64,
    scale: 0.05,
  }),
  attending('causal, with more keys than queries', 'f16', { ...heads, batch: 1, keys: 33, causal: true }),
];
