import { defineRoutine, kernelCall, load, operand, parallel, store, type FloatArray } from '@squall/library-sdk';
import { option, readOptions } from '@squall/library-sdk/unstable';
import { IMAGE_OPTIONS, PLACES, slide, type ImageOptions, type Pair, type Place, type Sliding } from './images.js';
import { commonTypeOf, cudnn } from './library.js';

export interface Conv2dOptions extends ImageOptions {
  /** The output's channels. */
  readonly filters: number;
  /** These two are 1 by default. */
  readonly stride?: Pair;
  readonly dilation?: Pair;
  /** Splits the channels and the filters into this many independent parts. 1 by default. */
  readonly groups?: number;
  /** Lets tensor cores round f32 factors to 10 bits of fraction. */
  readonly tf32?: boolean;
}

const OPTIONS = {
  ...IMAGE_OPTIONS,
  ...{ filters: option.whole(1), stride: option.pair(1, 1), dilation: option.pair(1, 1) },
  ...{ groups: option.whole(1, 1), tf32: option.flag() },
};

type Sizes = Sliding & Readonly<Record<'filters' | 'groups', number>>;

function convolve(input: FloatArray, weights: FloatArray, output: FloatArray, sizes: Sizes, at: Place): void {
  const { channels, height, width, filters, groups, windowY, windowX, outHeight, outWidth } = sizes;
  const [depth, filtersInGroup] = [Math.floor(channels / groups), Math.floor(filters / groups)];
  for (const n of parallel(sizes.batch))
    for (const filter of parallel(filters))
      for (const row of parallel(outHeight))
        for (const column of parallel(outWidth)) {
          const first = Math.floor(filter / filtersInGroup) * depth;
          let sum = 0;
          for (let i = 0; i < windowY; i++)
            for (let j = 0; j < windowX; j++) {
              const y = row * sizes.strideY + i * sizes.dilationY - sizes.paddingY;
              const x = column * sizes.strideX + j * sizes.dilationX - sizes.paddingX;
              if (y < 0 || y >= height || x < 0 || x >= width) continue;
              for (let c = 0; c < depth; c++)
                sum +=
                  load(input, at(n, first + c, y, x, channels, height, width)) *
                  load(weights, at(filter, c, i, j, depth, windowY, windowX));
            }
          store(output, at(n, filter, row, column, filters, outHeight, outWidth), sum);
        }
}

/**
 * A convolution as neural networks mean it, with filters that are not flipped. The weights are `filters` images, each of
 * `channels / groups` channels and the size of the window.
 */
export const conv2d = defineRoutine(
  'conv2d',
  (input: FloatArray, weights: FloatArray, output: FloatArray, options: Conv2dOptions) => {
    const read = readOptions(options, OPTIONS);
    const { batch, channels, height, width, filters, groups, layout, tf32 } = read;
    const type = commonTypeOf({ input, weights, output });
    if (tf32 && type !== 'f32') throw new TypeError('tf32 is only for a Float32Array');
    if (channels % groups !== 0 || filters % groups !== 0)
      throw new RangeError(`${groups} groups do not divide both ${channels} channels and ${filters} filters`);
    const sizes = { ...slide(read, read.stride, read.dilation), filters, groups };
    return {
      arrays: [
        operand('input', input, 'read', [batch, channels, height, width]),
        operand('weights', weights, 'read', [filters, channels / groups, ...read.window]),
        operand('output', output, 'write', [batch, filters, sizes.outHeight, sizes.outWidth]),
      ],
      definition: kernelCall(convolve, input, weights, output, sizes, PLACES[layout]),
      native: { library: cudnn, entry: 'convolution', settings: { ...sizes, type, layout, tf32 } },
    };
  },
);
