import { types } from 'node:util';
import { KernelContext, toPlaceholder } from '@squall/core';
import { Translator } from '@squall/frontend';
import { observedTask } from '../calls/observed.js';
import { settingsOf, type AccelerateOptions } from '../calls/options.js';
import { arraysAmong, inputsOf, invoke, jobOf, prepareTask, rehearseTask, type Invocation } from '../calls/prepare.js';
import { selectDevice } from '../devices/select.js';
import { numbersOfGrid } from '../execute/grid.js';
import { runTask } from '../execute/host.js';
import { newCounters } from '../execute/profile.js';
import type { Task } from '../execute/task.js';
import { homeOf } from '../memory/device-store.js';
import { observer } from '../observer.js';
import { gridFor, gridRemedy, watchGrid } from './grids.js';
import type { FunctionTaskSpec, PlanRequest } from './plan-request.js';
import type { BoundTask, PreparedTask, TaskBinder } from './plan-task.js';

const always = (): boolean => true;

/** A function is not: it may be bound to an object. */
const isUnchanging = (arg: unknown): boolean =>
  Object(arg) !== arg || types.isTypedArray(toPlaceholder(arg)) || arg instanceof KernelContext;

export class FunctionTask implements TaskBinder {
  private translated?: { translator: Translator; uses: AccelerateOptions['uses'] };

  constructor(private readonly spec: FunctionTaskSpec) {}

  bind(request: PlanRequest, position: number): BoundTask {
    const { id, fn } = this.spec;
    const options = { ...request.options, grid: gridFor(request, id) };
    const { uses } = options;
    if (!this.translated || this.translated.uses !== uses)
      this.translated = { translator: new Translator(fn, { uses, freezeCaptures: true }), uses };
    const args = this.spec.args();
    const call = this.translated.translator.bind(args);
    const invocation = invoke(call, args, options, gridRemedy(id));
    const { memory } = call;
    const hasPlainArrays = !memory.every((each) => types.isAnyArrayBuffer(each));
    const isVolatile = hasPlainArrays || !args.every(isUnchanging) || (call.usesSeed && options.seed === undefined);
    const own = options.raceChecks ? undefined : request.devices.get(id);
    return {
      id,
      memory,
      mayBeStale: isVolatile ? always : invocation.grid && watchGrid(request, id),
      typedRows: () => call.typedRows(),
      needs() {
        const inputs = inputsOf(invocation, position);
        return homeOf(arraysAmong(inputs)) ?? jobOf(invocation, inputs);
      },
      prepare: (fallback) => {
        const device = own?.[0] ?? fallback.device ?? options.device;
        const task = prepareTask(
          { ...invocation, options: { ...options, device } },
          inputsOf(invocation, position),
          fn,
          fallback.usual,
        );
        observer?.prepared(observedTask(id, task, invocation));
        return this.prepared(invocation, own && own.length > 1 ? this.split(task, own, options) : task, hasPlainArrays);
      },
    };
  }

  private split(task: Task, selectors: readonly string[], options: AccelerateOptions): Task {
    if (task.grid) throw new TypeError(`${this.spec.id} takes a KernelContext, so it cannot be split over devices`);
    const devices = selectors.map((selector) => selectDevice(selector));
    return { ...task, split: { devices, settingsOn: (device) => settingsOf(options, device) } };
  }

  private prepared({ call }: Invocation, task: Task, hasPlainArrays: boolean): PreparedTask {
    const { program, device, inputs, grid, settings, split } = task;
    return {
      id: this.spec.id,
      device,
      isSplit: split !== undefined,
      hasPlainArrays,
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
}
