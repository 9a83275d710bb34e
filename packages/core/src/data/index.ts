// This is plain TypeScript, which kernels compile as they do any other.
export type { ElementOf, FlatArray } from './flat-array.js';
export {
  bfloat16FromBits,
  bfloat16ToBits,
  float16FromBits,
  float16ToBits,
  float8E4M3FromBits,
  float8E4M3ToBits,
  float8E5M2FromBits,
  float8E5M2ToBits,
} from './float-formats.js';
export { clamp, dotInt8x4, erf, rsqrt } from './functions.js';
export { Image2D, Matrix2D, Matrix3D, Volume } from './grids.js';
export { BFloat16Array, Float8E4M3Array, Float8E5M2Array, HalfArray } from './narrow-arrays.js';
export type { NarrowFloatArray } from './narrow-arrays.js';
export { VectorArray } from './vector-array.js';
export { Vector, type LaneCount } from './vector.js';
