import { extname } from 'node:path';
import type { Artifact, DeviceBuffer, KernelArgument, LoadedKernel } from '@squall/backend-sdk';
import { DeviceError, type TypedArray } from '@squall/core';
import type { Scalar, Type } from '@squall/ir';
import { settingsOf } from '../calls/options.js';
import { gridOf } from '../calls/prepare.js';
import type { DeviceHandle } from '../devices/device.js';
import { namedDevice, rankedDevices } from '../devices/select.js';
import { refuseBatches } from '../execute/batches.js';
import { checkGroupFits, resolveGrid, volumeOf, type ResolvedGrid } from '../execute/grid.js';
import { nanosecondsSince, newCounters, type Counters } from '../execute/profile.js';
import { runStep, type Execution, type LaunchCommand, type Step } from '../execute/task.js';
import { bringTraffic, noteTraffic, signatureOf, wholeTraffic, type Traffic } from '../execute/traffic.js';
import type { Work } from '../execute/work.js';
import { storeOf } from '../memory/device-store.js';
import { gridFor, gridRemedy, watchGrid } from './grids.js';
import type { PlanRequest, PrebuiltParameter, PrebuiltTaskSpec } from './plan-request.js';
import type { BoundTask, Fallback, PreparedTask, TaskBinder } from './plan-task.js';

const typeOf = (parameter: PrebuiltParameter): Type => ('type' in parameter ? parameter.type : 'global<u8>');

/** A kernel from a file, built for one device. */
export class Prebuilt {
  kernel?: LoadedKernel;

  constructor(
    readonly device: DeviceHandle,
    readonly artifact: Artifact,
    private readonly flags: readonly string[],
    private readonly position = 0,
  ) {}

  *load(counters: Counters): Work<LoadedKernel> {
    const start = performance.now();
    this.kernel = (yield* this.device.modules.load(this.artifact, this.flags, counters))[this.position];
    counters.compileNs += nanosecondsSince(start);
    return this.kernel;
  }
}

export class PrebuiltLaunch implements Step {
  commands: readonly LaunchCommand[] = [];
  private readonly traffic: readonly Traffic[];

  constructor(
    private readonly execution: Execution,
    private readonly spec: Pick<PrebuiltTaskSpec, 'id' | 'parameters'>,
    private readonly code: Prebuilt,
    private readonly grid: ResolvedGrid,
    readonly scalars: readonly KernelArgument[],
  ) {
    this.traffic = spec.parameters.flatMap((parameter, at) => {
      if ('type' in parameter) return [];
      const { array } = parameter;
      if (execution.batching?.streams(array)) refuseBatches(`${spec.id} is a prebuilt task`, 'Use a larger batch.');
      if (execution.memory.offsetOf(array) !== 0) {
        const problem = 'starts inside another array of the plan, and a prebuilt kernel takes whole buffers';
        throw new TypeError(`Argument ${at} of ${spec.id} ${problem}. Pass the outer array and an offset`);
      }
      return [wholeTraffic(parameter, execution.memory)];
    });
  }

  signature(): unknown[] {
    return [this.code, ...this.grid.groupCount, ...this.grid.groupSize, ...signatureOf(this.traffic)];
  }

  results(): Scalar[] {
    return [];
  }

  *run(): Work<Scalar[]> {
    const { execution, code, grid, traffic } = this;
    const { stream, memory, signal } = execution;
    const { device } = code;
    const kernel = code.kernel ?? (yield* code.load(stream.account.counters));
    checkGroupFits(grid, kernel, device);
    yield* bringTraffic(traffic, device, execution);
    const args = this.spec.parameters.map((parameter, at) =>
      'type' in parameter ? this.scalars[at] : memory.allocationOf(parameter.array).bufferOn(device),
    );
    this.spec.parameters.forEach((parameter, at) => {
      if ('array' in parameter && parameter.startsBlank)
        stream.clear(args[at] as DeviceBuffer, 0, parameter.array.byteLength);
    });
    execution.onLaunch?.(code.artifact, grid);
    this.commands = [{ kind: 'launch', kernel, args, groupCount: grid.groupCount, groupSize: grid.groupSize }];
    stream.launch(this.commands[0]);
    noteTraffic(traffic, device, execution);
    if (signal || stream.isFull) yield* stream.flush();
    return [];
  }
}

export class PrebuiltTask implements TaskBinder {
  private readonly built = new Map<string, Prebuilt>();
  private readonly arrays: readonly TypedArray[];
  private readonly outputs: readonly TypedArray[];

  constructor(private readonly spec: PrebuiltTaskSpec) {
    const arrays = spec.parameters.filter((parameter) => 'array' in parameter);
    this.arrays = arrays.map(({ array }) => array);
    this.outputs = arrays.filter(({ access }) => access !== 'read').map(({ array }) => array);
  }

  bind(request: PlanRequest): BoundTask {
    const { spec, arrays, outputs } = this;
    const { id, parameters } = spec;
    const own = request.devices.get(id) ?? [];
    if (own.length > 1) throw new TypeError(`${id} is a prebuilt task, so it cannot be split over devices`);
    const scalars = parameters.map((parameter) => ('type' in parameter ? parameter.value() : 0));
    const args = parameters.map((parameter, at) => ('array' in parameter ? parameter.array : scalars[at]));
    const size = gridOf(gridFor(request, id), args, `${id} is a prebuilt task`, gridRemedy(id));
    const prepare = (fallback: Fallback): PreparedTask => {
      const code = this.codeFor(own[0] ?? fallback.device ?? request.options.device, request);
      if (size.globalOffset?.some(Boolean))
        throw new RangeError(`${id} is a prebuilt task, so its grid cannot have an offset`);
      const grid = resolveGrid(size, 'groups', code.device);
      return {
        ...{ id, arrays, outputs, device: code.device, isSplit: false, hasPlainArrays: false },
        identity: () => [code, ...grid.groupCount, ...grid.groupSize, ...scalars],
        *compile() {
          yield* code.load(newCounters());
        },
        *run(execution) {
          if (volumeOf(grid.globalSize) === 0) return [];
          return yield* runStep(execution, new PrebuiltLaunch(execution, spec, code, grid, scalars));
        },
        finish: () => undefined,
      };
    };
    const memory = arrays.map(({ buffer }) => buffer);
    return { id, memory, mayBeStale: watchGrid(request, id), needs: () => this.deviceFor(undefined), prepare };
  }

  private codeFor(selector: PlanRequest['options']['device'], { options }: PlanRequest): Prebuilt {
    const { contents, entry, parameters } = this.spec;
    const device = this.deviceFor(selector);
    const { compilerFlags } = settingsOf(options, device);
    const key = JSON.stringify([device.description.id, compilerFlags]);
    if (!this.built.has(key)) {
      const point = { name: entry, params: parameters.map(typeOf) };
      const artifact = device.backend.compiler.prebuilt!.read(contents, point);
      this.built.set(key, new Prebuilt(device, artifact, compilerFlags));
    }
    return this.built.get(key)!;
  }

  private deviceFor(selector: PlanRequest['options']['device']): DeviceHandle {
    const { id, file, contents } = this.spec;
    const takesFile = ({ backend: { compiler }, target }: DeviceHandle): boolean =>
      compiler.prebuilt?.takes(extname(file).toLowerCase(), contents, target) ?? false;
    const named = selector === undefined ? undefined : namedDevice(selector);
    // What only the environment or an array prefers gives way to a device that can run the file.
    const preferred = named ? [named] : [...this.arrays.map((array) => storeOf(array)?.device), namedDevice(undefined)];
    const chosen = preferred.find((device) => device && takesFile(device));
    if (chosen) return chosen;
    const able = rankedDevices().filter(takesFile);
    if (able.length > 0 && !named) return able[0];
    const ids = able.map(({ description }) => description.id).join(', ');
    const problem = named ? `${named.description.id} cannot run` : 'No device can run';
    const others = ids ? `These can: ${ids}` : 'Each backend takes its own kind: .cl, .cu, .ptx, .spv or .metal';
    throw new DeviceError('NO_SUCH_DEVICE', `${problem} ${file}, the kernel of ${id}. ${others}`);
  }
}
