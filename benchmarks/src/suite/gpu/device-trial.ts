import { accelerate, DataTransferMode, ExecutionPlan, parallel, TaskGraph, type Device } from '@squall/api';
import { median } from '../../statistics.js';
import type { Argument, Kernel } from '../benchmark.js';
import type { Timing } from '../report.js';
import { orderNote } from '../runners/squall.js';
import type { LoadedProblem } from './loaded-problem.js';
import type { Exchanges } from './protocol.js';

/** About a millisecond of a GPU's time. */
const DELAY_STEPS = 2 ** 18;
const MOST_CALLS = 3;
const TASK = 'timed.kernel';

/** Keeps the device busy while the host queues the kernel, so that the kernel's time holds none of the host's. */
function delay(cells: Int32Array, steps: number): void {
  for (const i of parallel(cells.length)) {
    let state = cells[i];
    for (let step = 0; step < steps; step++) state = (Math.imul(state, state) + 1) | 0;
    cells[i] = state;
  }
}

/** The delay has a graph of its own, so that it is not fused with the kernel. */
function residentPlan(kernel: Kernel, args: readonly Argument[], device: Device): ExecutionPlan {
  const graphOf = (name: string, task: Kernel, values: readonly Argument[]): TaskGraph =>
    new TaskGraph(name)
      .transferToDevice(DataTransferMode.FIRST_EXECUTION, ...values.filter((value) => typeof value !== 'number'))
      .task('kernel', task, ...values);
  const graphs = [graphOf('delay', delay as Kernel, [new Int32Array(32), DELAY_STEPS]), graphOf('timed', kernel, args)];
  return new ExecutionPlan(...graphs.map((graph) => graph.snapshot())).withDevice(device).withProfiler('silent');
}

/** Runs at least once, and gives what each run did. */
function repeat<Result>(run: () => Result, budgetMs: number, mostRuns: number): Result[] {
  const [results, start] = [[] as Result[], performance.now()];
  do results.push(run());
  while (results.length < mostRuns && performance.now() - start < budgetMs);
  return results;
}

export interface DeviceTrial {
  check(): Promise<void>;
  time(request: Exchanges['time']['request']): Timing;
  close(): Promise<void>;
}

/** The kernel's time is from a plan whose data stays on the device, and the whole is an accelerated call's. */
export function deviceTrial(kernel: Kernel, problem: LoadedProblem, device: Device): DeviceTrial {
  const { args } = problem;
  const fast = accelerate(kernel, { device });
  const plan = residentPlan(kernel, args, device);
  const timeCall = (): number => {
    const start = performance.now();
    fast.sync(...args);
    return performance.now() - start;
  };
  return {
    async check() {
      problem.verify(fast.sync(...args));
      await problem.reset();
      const result = plan.executeSync();
      if (problem.outputs.length > 0) result.transferToHostSync(...problem.outputs);
      problem.verify(result.value(TASK) as number | void);
    },
    time({ budgetMs, mostRuns }) {
      const totalMs = Math.min(...repeat(timeCall, budgetMs, MOST_CALLS));
      const profiles = repeat(() => plan.executeSync().profile.tasks![TASK], budgetMs, mostRuns);
      const kernelMs = median(profiles.map(({ kernelNs }) => kernelNs! / 1e6));
      const [{ launches, kernelBytes }] = profiles;
      return { kernelMs, totalMs, runs: profiles.length, launches, kernelBytes, ...orderNote(fast.explain(...args)) };
    },
    close: () => plan.close(),
  };
}
