/** What convolution and pooling share: a window that slides over a batch of images. */
import { option } from '@squall/library-sdk/unstable';

/** A height and a width, or one number for both. */
export type Pair = number | readonly [height: number, width: number];

export interface ImageOptions {
  /** How many images. 1 by default. */
  readonly batch?: number;
  /** These three are the input's. */
  readonly channels: number;
  readonly height: number;
  readonly width: number;
  /** The size of a filter, or of what is pooled. */
  readonly window: Pair;
  /** Added on each side. 0 by default. */
  readonly padding?: Pair;
  /** The order of the axes in every array: by default `'nchw'`. Tensor cores prefer `'nhwc'`. */
  readonly layout?: 'nchw' | 'nhwc';
}

export const IMAGE_OPTIONS = {
  ...{ batch: option.whole(1, 1), channels: option.whole(1), height: option.whole(1), width: option.whole(1) },
  ...{ window: option.pair(1), padding: option.pair(0, 0), layout: option.choice(['nchw', 'nhwc'], 'nchw') },
};

/** Where an element is, in images of the given channels, height and width. */
export type Place = (
  n: number,
  c: number,
  y: number,
  x: number,
  channels: number,
  height: number,
  width: number,
) => number;

export const PLACES: Record<'nchw' | 'nhwc', Place> = {
  nchw: (n, c, y, x, channels, height, width) => ((n * channels + c) * height + y) * width + x,
  nhwc: (n, c, y, x, channels, height, width) => ((n * height + y) * width + x) * channels + c,
};

type Both = readonly [number, number];
type Input = Readonly<Record<'batch' | 'channels' | 'height' | 'width', number> & Record<'window' | 'padding', Both>>;

export type Sliding = ReturnType<typeof slide>;

export function slide(
  { batch, channels, height, width, window, padding }: Input,
  stride: Both,
  dilation: Both = [1, 1],
) {
  const [outHeight, outWidth] = [height, width].map((size, axis) => {
    const [reach, room] = [(window[axis] - 1) * dilation[axis] + 1, size + 2 * padding[axis]];
    if (reach > room)
      throw new RangeError(`the window spans ${reach}, and the padded ${axis ? 'width' : 'height'} is ${room}`);
    return Math.floor((room - reach) / stride[axis]) + 1;
  });
  return {
    ...{ batch, channels, height, width, outHeight, outWidth },
    ...{ windowY: window[0], windowX: window[1], paddingY: padding[0], paddingX: padding[1] },
    ...{ strideY: stride[0], strideX: stride[1], dilationY: dilation[0], dilationX: dilation[1] },
  };
}
