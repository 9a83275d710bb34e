/** A routine: its library's call on a device that has the library, and its compiled definition on any other. */
import type { LoadedKernel } from '@squall/backend-sdk';
import type { KernelCall, NativeCall, RoutineCall } from '@squall/core';
import type { DeviceHandle } from '../devices/device.js';
import { namedDevice, rankedDevices } from '../devices/select.js';
import { refuseBatches } from '../execute/batches.js';
import { newCounters, type Counters } from '../execute/profile.js';
import { runStep } from '../execute/task.js';
import type { Work } from '../execute/work.js';
import { homeOf } from '../memory/device-store.js';
import { FunctionTask } from './function-task.js';
import { byteOffsetIn, LibraryLaunch, planCall } from './library-call.js';
import type { LibraryTaskSpec, PlanRequest } from './plan-request.js';
import type { BoundTask, Fallback, PreparedTask, TaskBinder } from './plan-task.js';

const DEFINITION = 'definition';

type Bind = (call: KernelCall) => BoundTask;

export class LibraryTask implements TaskBinder {
  private readonly kernels = new Map<KernelCall['kernel'], { readonly task: FunctionTask; call: KernelCall }>();
  private hasWarned = false;

  constructor(private readonly spec: LibraryTaskSpec) {}

  bind(request: PlanRequest, position: number): BoundTask {
    const { id, usesLibrary } = this.spec;
    const { options } = request;
    const call = this.spec.describe();
    const arrays = call.arrays.map(({ array }) => array);
    const own = request.devices.get(id) ?? [];
    const wantsLibrary = usesLibrary && !options.raceChecks && options.precision !== 'exact';
    if (wantsLibrary && own.length > 1)
      throw new TypeError(`${id} is a library task, so it cannot be split over devices`);
    const hasLibrary = ({ platform }: DeviceHandle): boolean =>
      wantsLibrary && platform === call.native.library.platform;
    const bind = this.binderFor(request, position);
    const preferred = (): DeviceHandle | undefined => (wantsLibrary ? rankedDevices().find(hasLibrary) : undefined);

    const prepare = (fallback: Fallback): PreparedTask => {
      const selector = own[0] ?? fallback.device ?? options.device;
      const device =
        wantsLibrary &&
        ((selector === undefined && homeOf(arrays)) || namedDevice(selector) || fallback.usual || preferred());
      if (device && hasLibrary(device)) {
        if ('entry' in call.native) return this.prepareCall(call, call.native, device, bind, options.boundsChecks);
        this.warn(call, call.native.objection);
      }
      const task = bind(call.definition).prepare(device ? { device: device.description.id } : fallback);
      return { ...task, implementation: () => DEFINITION };
    };
    const needs = (): ReturnType<BoundTask['needs']> => homeOf(arrays) ?? preferred() ?? bind(call.definition).needs();
    return { id, memory: arrays.map(({ buffer }) => buffer), needs, prepare };
  }

  /** A kernel is translated only once it is needed. */
  private binderFor(request: PlanRequest, position: number): Bind {
    const { id } = this.spec;
    const bound = new Map<KernelCall, BoundTask>();
    return (call) => {
      const { kernel } = call;
      const args = (): readonly unknown[] => this.kernels.get(kernel)!.call.args;
      const task = this.kernels.get(kernel)?.task ?? new FunctionTask({ id, variables: [], fn: kernel, args });
      this.kernels.set(kernel, { task, call });
      if (!bound.has(call)) bound.set(call, task.bind(request, position));
      return bound.get(call)!;
    };
  }

  private prepareCall(
    call: RoutineCall,
    native: NativeCall,
    device: DeviceHandle,
    bind: Bind,
    boundsChecks = true,
  ): PreparedTask {
    const { id } = this.spec;
    const arrays = call.arrays.map(({ array }) => array);
    const outputs = call.arrays.flatMap(({ array, access }) => (access === 'read' ? [] : [array]));
    const compiled = (kernel: KernelCall): PreparedTask => bind(kernel).prepare({ device: device.description.id });
    const guard = boundsChecks && native.guard ? compiled(native.guard) : undefined;
    const epilogue = native.epilogue && compiled(native.epilogue);
    let implementation = native.library.name;
    // A replay walks through the task again, by when the device may have forgotten the plan.
    const outcomes = new Map<string, LoadedKernel | string>();
    const plan = function* (this: LibraryTask, offsets: number[], counters: Counters): Work<LoadedKernel | undefined> {
      const key = offsets.join();
      const outcome = outcomes.get(key) ?? (yield* planCall(native, offsets, device, counters));
      outcomes.set(key, outcome);
      if (typeof outcome !== 'string') return outcome;
      this.warn(call, outcome);
      implementation = DEFINITION;
      return undefined;
    }.bind(this);

    return {
      ...{ id, device, arrays, outputs, isSplit: false, hasPlainArrays: false },
      identity: () => [call, device],
      implementation: () => implementation,
      *compile() {
        const kernel = yield* plan(new Array<number>(arrays.length).fill(0), newCounters());
        for (const task of kernel ? [guard, epilogue] : [compiled(call.definition)]) if (task) yield* task.compile();
      },
      *run(execution) {
        const { memory, stream, batching } = execution;
        if (arrays.some((array) => batching?.streams(array)))
          refuseBatches(`${id} is a library task`, 'Use a larger batch.');
        const offsets = arrays.map((array) => byteOffsetIn(memory, array));
        const kernel = yield* plan(offsets, stream.account.counters);
        if (!kernel) return yield* compiled(call.definition).run(execution);
        if (guard) {
          yield* guard.run(execution);
          yield* stream.flush();
        }
        yield* runStep(execution, new LibraryLaunch(execution, device, kernel, call.arrays, native.scalars));
        if (epilogue) yield* epilogue.run(execution);
        return [];
      },
      finish: () => undefined,
    };
  }

  private warn({ native }: RoutineCall, reason: string): void {
    if (this.hasWarned) return;
    this.hasWarned = true;
    const message = `${this.spec.id} runs its compiled definition, since ${native.library.name} does not support it: ${reason}`;
    process.emitWarning(message, { type: 'SquallWarning', code: 'LIBRARY_DECLINED' });
  }
}
