/** Calls and plans as the observer would have them. With no observer, nothing changes. */
import { DeviceHandle } from '../devices/device.js';
import { backendNamed } from '../devices/registry.js';
import { resolveGrid } from '../execute/grid.js';
import { Stream } from '../execute/stream.js';
import type { Task } from '../execute/task.js';
import { runSync } from '../execute/work.js';
import { Memory } from '../memory/memory.js';
import { observer, type ObservedTask } from '../observer.js';
import type { PlanRequest } from '../plans/plan-request.js';
import { explainTask } from './explain.js';
import type { AccelerateOptions } from './options.js';
import type { Invocation } from './prepare.js';
import { runAndCopyBack } from './run-call.js';
import { WorkerGrid3D } from './worker-grid.js';

export function observedGrid(id: string, option: AccelerateOptions['grid']): AccelerateOptions['grid'] {
  if (!observer) return option;
  const { globalWork, localWork } = observer.overrides(id);
  if (!globalWork && !(localWork && option)) return option;
  return (...args) => {
    const own = typeof option === 'function' ? option(...args) : option;
    const grid = new WorkerGrid3D(...(globalWork ?? own!.globalWork));
    if (own) grid.setGlobalOffset(...own.globalOffset);
    const group = localWork ?? own?.localWork;
    return group ? grid.setLocalWork(...group) : grid;
  };
}

export function observedOptions(id: string, own: AccelerateOptions): AccelerateOptions {
  if (!observer) return own;
  const options = observer.options(own, [id]);
  return { ...options, device: observer.overrides(id).device ?? options.device, grid: observedGrid(id, options.grid) };
}

export function observedRequest(request: PlanRequest): PlanRequest {
  if (!observer) return request;
  const ids = request.graphs.flatMap(({ tasks }) => tasks.map(({ id }) => id));
  const devices = new Map(request.devices);
  for (const id of ids) {
    const { device } = observer.overrides(id);
    if (device) devices.set(id, [device]);
  }
  const prints = Object.fromEntries(Object.entries(observer.prints).filter(([, isOn]) => isOn));
  return { ...request, ...prints, devices, options: observer.options(request.options, ids) };
}

export const observedTask = (id: string, task: Task, { grid }: Invocation): ObservedTask => ({
  id,
  task,
  explain: () => explainTask(task),
  movedTo(name, driver) {
    const [info] = driver.devices();
    const device = new DeviceHandle(backendNamed(name).backend, driver, 0, 0, info, info.target.architecture);
    const moved: Task = { ...task, device, grid: grid && resolveGrid(grid, task.program.grouping, device) };
    return {
      explain: () => explainTask(moved),
      run(inputs, trace) {
        const [memory, stream] = [new Memory(), new Stream()];
        const execution = { memory, stream, trace, written: new Set<never>(), mayChange: () => true };
        runSync(runAndCopyBack(execution, { ...moved, inputs }), []);
      },
    };
  },
});
