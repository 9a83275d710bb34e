import { defineRoutine, kernelCall, load, operand, parallel, store, type FloatArray } from '@squall/library-sdk';
import { option, readOptions } from '@squall/library-sdk/unstable';
import { IMAGE_OPTIONS, PLACES, slide, type ImageOptions, type Pair, type Place, type Sliding } from './images.js';
import { commonTypeOf, cudnn } from './library.js';

export interface Pool2dOptions extends ImageOptions {
  /** An average counts the padding as zeros. A maximum ignores it. */
  readonly mode: 'max' | 'average';
  /** By default, the window. */
  readonly stride?: Pair;
}

const OPTIONS = { ...IMAGE_OPTIONS, mode: option.choice(['max', 'average']), stride: option.optional(option.pair(1)) };

function pool(input: FloatArray, output: FloatArray, sizes: Sliding, at: Place, isMax: boolean): void {
  const { channels, height, width, windowY, windowX, outHeight, outWidth } = sizes;
  for (const n of parallel(sizes.batch))
    for (const c of parallel(channels))
      for (const row of parallel(outHeight))
        for (const column of parallel(outWidth)) {
          const [top, left] = [row * sizes.strideY - sizes.paddingY, column * sizes.strideX - sizes.paddingX];
          let total = isMax ? -Infinity : 0;
          for (let y = Math.max(top, 0); y < Math.min(top + windowY, height); y++)
            for (let x = Math.max(left, 0); x < Math.min(left + windowX, width); x++) {
              const value = load(input, at(n, c, y, x, channels, height, width));
              total = isMax ? Math.max(total, value) : total + value;
            }
          store(
            output,
            at(n, c, row, column, channels, outHeight, outWidth),
            isMax ? total : total / (windowY * windowX),
          );
        }
}

/** The maximum or average of each window, in each channel. */
export const pool2d = defineRoutine('pool2d', (input: FloatArray, output: FloatArray, options: Pool2dOptions) => {
  const read = readOptions(options, OPTIONS);
  const { batch, channels, height, width, window, padding, mode, layout } = read;
  const type = commonTypeOf({ input, output });
  if (padding.some((size, axis) => size >= window[axis]))
    throw new RangeError('the padding must be less than the window');
  const sizes = slide(read, read.stride ?? window);
  return {
    arrays: [
      operand('input', input, 'read', [batch, channels, height, width]),
      operand('output', output, 'write', [batch, channels, sizes.outHeight, sizes.outWidth]),
    ],
    definition: kernelCall(pool, input, output, sizes, PLACES[layout], mode === 'max'),
    native: { library: cudnn, entry: 'pooling', settings: { ...sizes, type, layout, mode } },
  };
});
