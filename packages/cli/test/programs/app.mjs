import { accelerate, ExecutionPlan, GridScheduler, KernelContext, TaskGraph, WorkerGrid1D } from '@squall/api';
import { groupSizes, saxpy } from './kernels.mjs';

const [y, sizes] = [new Float32Array(100), new Int32Array(64)];
const fast = accelerate(saxpy);
await fast(2.5, new Float32Array(100).fill(2), y);

const graph = new TaskGraph('s0').task('t0', groupSizes, new KernelContext(), sizes);
const plan = new ExecutionPlan(graph.snapshot());
const { profile } = await plan
  .withGridScheduler(new GridScheduler('s0.t0', new WorkerGrid1D(64).setLocalWork(8)))
  .execute();

const ran = { items: sizes.filter(Boolean).length, group: sizes[0] };
console.log(
  JSON.stringify({ y: y[0], call: fast.profile.device, task: profile.device, ...ran, args: process.argv.slice(2) }),
);
