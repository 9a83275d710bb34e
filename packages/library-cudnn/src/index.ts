export { activation, type ActivationOptions } from './activation.js';
export { attention, type AttentionOptions } from './attention.js';
export { conv2d, type Conv2dOptions } from './convolution.js';
export type { ImageOptions, Pair } from './images.js';
export { pool2d, type Pool2dOptions } from './pooling.js';
export { softmax, type SoftmaxOptions } from './softmax.js';
