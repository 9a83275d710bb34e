import type { Target } from '@squall/core';

const INT32_MAX = 2 ** 31 - 1;

/** One thread of JavaScript, where `fma` and 64-bit integers are emulated. */
export const JS_TARGET: Target = {
  architecture: 'es2023',
  kind: 'cpu',
  f64: true,
  fastFma: false,
  fastI64: false,
  computeUnits: 1,
  maxGroupSize: 1024,
  maxGroupShape: [1024, 1024, 1024],
  maxGroupCount: [INT32_MAX, INT32_MAX, INT32_MAX],
  localMemoryBytes: 256 * 1024,
  subgroupSize: 32,
  vectorBytes: 0,
  products: ['f16', 'bf16', 'i8', 'u8'],
  features: [],
};

/** An NVIDIA H100 SXM. */
export const H100_TARGET: Target = {
  architecture: 'sm_90',
  kind: 'gpu',
  f64: true,
  fastFma: true,
  fastI64: true,
  computeUnits: 132,
  maxGroupSize: 1024,
  maxGroupShape: [1024, 1024, 64],
  maxGroupCount: [INT32_MAX, 65535, 65535],
  localMemoryBytes: 227 * 1024,
  subgroupSize: 32,
  vectorBytes: 16,
  forwardProgress: true,
  wideLocalAtomics: true,
  halves: true,
  matrices: [
    { element: 'f16', rows: 16, columns: 16, depth: 16 },
    { element: 'bf16', rows: 16, columns: 16, depth: 16 },
    { element: 'i8', rows: 16, columns: 16, depth: 32 },
    { element: 'u8', rows: 16, columns: 16, depth: 32 },
    { element: 'f64', rows: 16, columns: 16, depth: 8 },
  ],
  asyncCopies: true,
  features: ['cuda-13.0'],
};

/** Whether the device stands in for a GPU or a vector unit, and so fails wherever that would give garbage. */
export const isStandIn = (target: Target): boolean => target.kind === 'gpu' || target.simd !== undefined;

/** Fills a stand-in's fresh memory: NaN as a float of either width, and far outside any array as an index. */
export const POISON = 0xfff5a5a5;
