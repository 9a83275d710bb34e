// A sum in three steps: within each subgroup, within each group, and across the grid by an atomic.
import { accelerate, atomicAdd, KernelContext, WorkerGrid1D } from '@squall/api';
import { randomFloats } from './support/random.js';
import { SUM_TOLERANCE, verify } from './support/verify.js';

function sum(ctx: KernelContext, a: Float32Array, total: Float32Array): void {
  let own = 0;
  for (let i = ctx.globalIdx; i < a.length; i += ctx.globalGroupSizeX) own += a[i];

  const partials = ctx.localArray(Float32Array, ctx.subgroupCount);
  const ofSubgroup = ctx.subgroupAdd(own);
  if (ctx.laneId === 0) partials[ctx.subgroupId] = ofSubgroup;
  ctx.localBarrier();

  const ofGroup = ctx.subgroupAdd(ctx.laneId < partials.length ? partials[ctx.laneId] : 0);
  if (ctx.localIdx === 0) atomicAdd(total, 0, ofGroup);
}

const [a, total] = [randomFloats(1_000_000), new Float32Array(1)];

const fastSum = accelerate(sum, { grid: new WorkerGrid1D(64 * 256).setLocalWork(256) });
await fastSum(new KernelContext(), a, total);

verify(total, [a.reduce((x, y) => x + y)], SUM_TOLERANCE);
console.log(`Summed ${a.length} numbers on ${fastSum.profile?.device}: verified against Node`);
