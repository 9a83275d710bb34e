import type { Benchmark, Kernel } from './benchmark.js';
import { images } from './kernels/images.js';
import { products } from './kernels/products.js';
import { rows } from './kernels/rows.js';
import { science } from './kernels/science.js';
import { streams } from './kernels/streams.js';

const all = [...streams, ...images, ...science, ...rows, ...products];

export const BENCHMARKS: readonly Benchmark[] = ['tornado', 'library', 'extra'].flatMap((wanted) =>
  all.filter(({ group }) => group === wanted),
);

/** Jobs name a kernel, which several benchmarks may share. */
export const kernelNamed = (name: string): Kernel => BENCHMARKS.find(({ kernel }) => kernel.name === name)!.kernel;
