/** The examples' `KernelContext` kernels, each with the rival that it is held to. */
import { fileURLToPath } from 'node:url';
import { HalfArray, KernelContext, type TaskGraph, type WorkerGrid } from '@squall/api';
import { attentionGrid, flashAttention, HEAD_SIZE } from '@squall/examples/groups/flash-attention';
import { tensorCoreProduct, type Tiling } from '@squall/examples/groups/tensor-core-product';
import { tiledGrid, tiledProduct } from '@squall/examples/groups/tiled-product';
import { gemm } from '@squall/library-cublas';
import { attention } from '@squall/library-cudnn';
import type { FloatArray } from '@squall/library-sdk';
import { noise } from '../libraries/inputs.js';

export interface Contender {
  add(graph: TaskGraph, id: string): void;
  readonly grid?: WorkerGrid;
  /** Where it must run, if not on the device under test. */
  readonly device?: string;
}

export interface Match {
  readonly name: string;
  readonly rivalName: string;
  readonly inputs: readonly FloatArray[];
  readonly output: FloatArray;
  readonly operations: number;
  /** As a part of the output's largest element. */
  readonly tolerance: number;
  readonly ours: Contender;
  readonly rival: Contender;
}

const ctx = new KernelContext();
const halves = (length: number, seed: number): HalfArray => noise('f16', length, seed) as HalfArray;

export function tiledMatch(n: number): Match {
  const [a, b, c] = [0, 1, 2].map((seed) => noise('f32', n * n, seed) as Float32Array);
  const file = fileURLToPath(new URL('../../peers/tiled-product.cu', import.meta.url));
  const kernel = { file, entry: 'tiledProduct', args: [{ read: a }, { read: b }, { write: c }, { i32: n }] };
  const grid = tiledGrid(n);
  return {
    ...{ name: `Tiled product, f32, ${n}³`, rivalName: 'The same in CUDA C' },
    ...{ inputs: [a, b], output: c, operations: 2 * n ** 3, tolerance: 1e-5 },
    ours: { grid, add: (graph, id) => graph.task(id, tiledProduct, ctx, a, b, c, n) },
    rival: { grid, device: 'cuda', add: (graph, id) => graph.prebuiltTask(id, kernel) },
  };
}

export function tensorCoreMatch(n: number, tiling: Tiling): Match {
  const [a, b, c] = [0, 1, 2].map((seed) => halves(n * n, seed));
  const { multiply, gridFor } = tensorCoreProduct(tiling);
  return {
    ...{ name: `Tensor-core product, f16, ${n}³`, rivalName: 'cuBLASLt' },
    ...{ inputs: [a, b], output: c, operations: 2 * n ** 3, tolerance: 2e-3 },
    ours: { grid: gridFor(n), add: (graph, id) => graph.task(id, multiply, ctx, a, b, c, n) },
    rival: { device: 'ptx', add: (graph, id) => graph.libraryTask(id, gemm, a, b, c, { m: n, n, k: n }) },
  };
}

export function attentionMatch(length: number, heads: number): Match {
  const [q, k, v, out] = [0, 1, 2, 3].map((seed) => halves(heads * length * HEAD_SIZE, seed));
  const options = { heads, queries: length, keys: length, headSize: HEAD_SIZE };
  return {
    ...{ name: `Flash attention, f16, ${heads} × ${length} × ${HEAD_SIZE}`, rivalName: 'cuDNN' },
    ...{ inputs: [q, k, v], output: out, operations: 4 * heads * length ** 2 * HEAD_SIZE, tolerance: 4e-3 },
    ours: {
      grid: attentionGrid(length, heads),
      add: (graph, id) => graph.task(id, flashAttention, ctx, q, k, v, out, length),
    },
    rival: { device: 'ptx', add: (graph, id) => graph.libraryTask(id, attention, q, k, v, out, options) },
  };
}
