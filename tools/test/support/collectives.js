// For the backends whose own subgroup and matrix instructions no stand-in runs, so that their tools at least check them.
import * as squall from '@squall/api';
import { H100_TARGET } from '@squall/runtime';

const { accelerate, HalfArray, KernelContext, offlineDevice, WorkerGrid1D } = squall;

function collect(ctx, factors, bytes, sums, counts) {
  const tile = ctx.localArray(HalfArray, 256);
  ctx.copyAsync(tile, 8 * ctx.localIdx, factors[0], 8 * ctx.localIdx, 8);
  ctx.awaitCopies();
  ctx.localBarrier();
  const add = (totals, array, depth) =>
    totals.addProduct(
      ctx.loadLeft(array, { rows: 16, columns: depth }),
      ctx.loadRight(array, { rows: depth, columns: 16 }),
    );
  const wide = add(add(ctx.accumulator(Float32Array, 16, 16), tile, 16), factors[1], 16);
  add(add(wide, factors[2], 32), factors[3], 32).store(sums);
  add(add(ctx.accumulator(Int32Array, 16, 16), bytes[0], 32), bytes[1], 32).store(counts);
  const own = bytes[0][ctx.localIdx];
  if (own > 0)
    counts[256 + ctx.localIdx] =
      ctx.subgroupBallot(own > 9) + ctx.subgroupAdd(own) + ctx.subgroupMin(own) + ctx.subgroupMax(~own >>> 0);
}

export const HOPPER = { ...H100_TARGET, subgroupReductions: true, products: ['e4m3', 'e5m2'] };

/** The code of a kernel that has each of them. */
export function collectivesSource(backend, target) {
  const narrow = [HalfArray, squall.BFloat16Array, squall.Float8E4M3Array, squall.Float8E5M2Array];
  const arrays = [narrow, [Int8Array, Uint8Array]].map((types) => types.map((Type) => new Type(512)));
  const options = { device: offlineDevice(backend, target), grid: new WorkerGrid1D(32) };
  return accelerate(collect, options).explain(
    new KernelContext(),
    ...arrays,
    new Float32Array(256),
    new Int32Array(288),
  ).source;
}
