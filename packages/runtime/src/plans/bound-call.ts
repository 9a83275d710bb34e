/** A call of a function, as a task of a plan. */
import { types } from 'node:util';
import type { Call } from '@squall/frontend';
import { observedTask } from '../calls/observed.js';
import { settingsOf, type AccelerateOptions } from '../calls/options.js';
import { arraysAmong, inputsOf, jobOf, prepareTask, rehearseTask, type Invocation } from '../calls/prepare.js';
import { selectDevice } from '../devices/select.js';
import { numbersOfGrid } from '../execute/grid.js';
import { runTask } from '../execute/host.js';
import { newCounters } from '../execute/profile.js';
import type { Task } from '../execute/task.js';
import { homeOf } from '../memory/device-store.js';
import { observer } from '../observer.js';
import type { BoundTask, PreparedTask } from './plan-task.js';

export const hasPlainArrays = ({ memory }: Call): boolean => !memory.every((each) => types.isAnyArrayBuffer(each));

function split(id: string, task: Task, selectors: readonly string[], options: AccelerateOptions): Task {
  if (task.grid) throw new TypeError(`${id} takes a KernelContext, so it cannot be split over devices`);
  const devices = selectors.map((selector) => selectDevice(selector));
  return { ...task, split: { devices, settingsOn: (device) => settingsOf(options, device) } };
}

function prepared(id: string, call: Call, task: Task): PreparedTask {
  const { program, device, inputs, grid, settings } = task;
  return {
    id,
    device,
    isSplit: task.split !== undefined,
    hasPlainArrays: hasPlainArrays(call),
    arrays: arraysAmong(inputs),
    outputs: arraysAmong(inputs.filter((_, at) => call.written[at])),
    identity: () => [program, device, ...(grid ? numbersOfGrid(grid) : []), ...(grid?.groupCount ?? []), ...inputs],
    *compile() {
      const compiler = program.compilerFor(settings, device);
      for (const code of rehearseTask(task, device).launches) yield* compiler.load(code, newCounters());
    },
    run: (execution) => runTask(execution, task),
    finish: (results, written) => call.finish(results, written),
  };
}

/** `devices` are the task's own, and `subject` is what to warn about if it has no parallel loop. */
export function boundCall(
  id: string,
  invocation: Invocation,
  position: number,
  { devices, subject }: { devices?: readonly string[]; subject?: object } = {},
): BoundTask {
  const { call, options } = invocation;
  return {
    id,
    memory: call.memory,
    typedRows: () => call.typedRows(),
    needs() {
      const inputs = inputsOf(invocation, position);
      return homeOf(arraysAmong(inputs)) ?? jobOf(invocation, inputs);
    },
    prepare(fallback) {
      const device = devices?.[0] ?? fallback.device ?? options.device;
      const placed = { ...invocation, options: { ...options, device } };
      const task = prepareTask(placed, inputsOf(invocation, position), subject, fallback.usual);
      observer?.prepared(observedTask(id, task, invocation));
      return prepared(id, call, devices && devices.length > 1 ? split(id, task, devices, options) : task);
    },
  };
}
