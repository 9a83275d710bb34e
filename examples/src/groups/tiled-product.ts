import { WorkerGrid2D, type KernelContext } from '@squall/api';

const TILE = 16;

/** `c = a × b`, all `n × n`. A group loads each element once, and uses it 16 times. */
export function tiledProduct(ctx: KernelContext, a: Float32Array, b: Float32Array, c: Float32Array, n: number): void {
  const [left, right] = [ctx.localArray(Float32Array, TILE * TILE), ctx.localArray(Float32Array, TILE * TILE)];
  const [x, y, column, row] = [ctx.localIdx, ctx.localIdy, ctx.globalIdx, ctx.globalIdy];
  let sum = 0;
  for (let start = 0; start < n; start += TILE) {
    left[y * TILE + x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    right[y * TILE + x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
    ctx.localBarrier();
    for (let k = 0; k < TILE; k++) sum += left[y * TILE + k] * right[k * TILE + x];
    ctx.localBarrier();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

export const tiledGrid = (n: number): WorkerGrid2D => new WorkerGrid2D(n, n).setLocalWork(TILE, TILE);
