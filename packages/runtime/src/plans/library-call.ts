/** A call of a vendor's library. To a stream it is a launch, and so is timed, recorded and patched like any other. */
import type { Job, KernelArgument, LibraryRequest, LoadedKernel } from '@squall/backend-sdk';
import { DeviceError, type ArrayAccess, type NativeCall, type TypedArray } from '@squall/core';
import type { Scalar } from '@squall/ir';
import { ONE_THREAD } from '@squall/scheduler';
import type { DeviceHandle } from '../devices/device.js';
import { nanosecondsSince, type Counters } from '../execute/profile.js';
import type { Execution, LaunchCommand, Step } from '../execute/task.js';
import { bringTraffic, noteTraffic, signatureOf, wholeTraffic, type Traffic } from '../execute/traffic.js';
import { waitFor, type Work } from '../execute/work.js';
import type { Memory } from '../memory/memory.js';

/** Least recently used first. A plan that is dropped lasts as long as a recording has it. */
const plans = new WeakMap<DeviceHandle, Map<string, Planning>>();
const CAPACITY = 128;

/** Where a device's buffers start. */
const BUFFER_ALIGNMENT = 256;

interface Planning {
  readonly job: Job<LoadedKernel>;
  /** The library's plan, or why it has none. */
  outcome?: LoadedKernel | string;
}

export const byteOffsetIn = (memory: Memory, array: TypedArray): number =>
  memory.offsetOf(array) * array.BYTES_PER_ELEMENT;

function requestFor(call: NativeCall, offsets: readonly number[], { target }: DeviceHandle): LibraryRequest {
  const bits = offsets.reduce((all, offset) => all | offset, BUFFER_ALIGNMENT);
  return {
    plugin: call.library.plugin,
    paths: call.library.paths(target),
    entry: call.entry,
    settings: { ...call.settings, alignment: bits & -bits },
    arrayCount: offsets.length,
    scalarCount: call.scalars?.length ?? 0,
  };
}

/** Gives the library's reason instead, if it does not support the call. It waits for nothing that it has planned before. */
export function* planCall(
  call: NativeCall,
  offsets: readonly number[],
  device: DeviceHandle,
  counters: Counters,
): Work<LoadedKernel | string> {
  const known = plans.get(device) ?? new Map<string, Planning>();
  plans.set(device, known);
  const { library, entry, settings } = call;
  const key = JSON.stringify([library.plugin, entry, settings, offsets.map((offset) => offset % BUFFER_ALIGNMENT)]);
  if (!known.has(key)) counters.compilations++;
  const planning = known.get(key) ?? { job: device.connection.planCall!(requestFor(call, offsets, device)) };
  known.delete(key);
  known.set(key, planning);
  if (known.size > CAPACITY) known.delete(known.keys().next().value!);
  if (planning.outcome) return planning.outcome;
  const start = performance.now();
  try {
    return (planning.outcome = yield* waitFor(planning.job));
  } catch (error) {
    if (error instanceof DeviceError && error.code === 'DEVICE_LIMIT') return (planning.outcome = error.message);
    known.delete(key);
    if (!(error instanceof DeviceError) || error.code !== 'NO_SUCH_DEVICE') throw error;
    const instead = 'To compile the routine from its definition instead, add it with task() and not libraryTask().';
    const lines = [`${library.name} is unavailable. ${error.message}.`, library.remedy, instead];
    throw new DeviceError('MISSING_LIBRARY', lines.join('\n'));
  } finally {
    const elapsed = nanosecondsSince(start);
    counters.compileNs += elapsed;
    counters.driverCompileNs += elapsed;
  }
}

export class LibraryLaunch implements Step {
  readonly scalars: readonly KernelArgument[];
  commands: readonly LaunchCommand[] = [];
  private readonly traffic: readonly Traffic[];

  constructor(
    private readonly execution: Execution,
    private readonly device: DeviceHandle,
    private readonly kernel: LoadedKernel,
    arrays: readonly ArrayAccess[],
    scalars: readonly number[] = [],
  ) {
    const { memory } = execution;
    this.traffic = arrays.map((each) => wholeTraffic(each, memory));
    this.scalars = [...arrays.map(() => 0), ...arrays.map(({ array }) => byteOffsetIn(memory, array)), ...scalars];
  }

  signature(): unknown[] {
    return [this.kernel, ...signatureOf(this.traffic)];
  }

  results(): Scalar[] {
    return [];
  }

  *run(): Work<Scalar[]> {
    const { execution, device, kernel, traffic } = this;
    const { stream, signal } = execution;
    yield* bringTraffic(traffic, device, execution);
    const args = this.scalars.map((scalar, at) => traffic.at(at)?.allocation.bufferOn(device) ?? scalar);
    this.commands = [{ kind: 'launch', kernel, args, ...ONE_THREAD }];
    stream.launch(this.commands[0]);
    noteTraffic(traffic, device, execution);
    if (signal || stream.isFull) yield* stream.flush();
    return [];
  }
}
