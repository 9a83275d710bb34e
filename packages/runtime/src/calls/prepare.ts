/** From a bound call to a task: which device, and which grid. */
import { CompileError, formatLocation, type TypedArray } from '@squall/core';
import type { Call } from '@squall/frontend';
import type { Datum } from '@squall/ir';
import { arithmeticOf, Program } from '../compile/program.js';
import { AS_A_CALL, defaultDeviceFor, hostDeviceFor, type Job } from '../devices/default-device.js';
import type { DeviceHandle } from '../devices/device.js';
import { builtInDevice, isHost, namedDevice } from '../devices/select.js';
import { numbersOfGrid, resolveGrid, volumeOf, type GridSize } from '../execute/grid.js';
import { rehearse, type Findings } from '../execute/rehearsal.js';
import { Stream } from '../execute/stream.js';
import type { Task } from '../execute/task.js';
import { homeOf } from '../memory/device-store.js';
import { Memory } from '../memory/memory.js';
import { settingsOf, type AccelerateOptions } from './options.js';
import { WorkerGrid } from './worker-grid.js';

/** A call whose scalars, captures and grid have been read. Its arrays have not. */
export interface Invocation {
  readonly call: Call;
  readonly options: AccelerateOptions;
  readonly grid?: GridSize;
}

export const arraysAmong = (data: readonly Datum[]): TypedArray[] => data.filter((datum) => typeof datum === 'object');

/** Each task of a plan has a stream of random numbers to itself. */
export const seedOfStream = (seed: number, stream: number): number => seed + stream * 0x9e3779b9;

export const inputsOf = ({ call, options }: Invocation, stream = 0): Datum[] =>
  call.inputs(options.seed === undefined ? Math.floor(Math.random() * 2 ** 32) : seedOfStream(options.seed, stream));

/** `remedy` says how to give a grid. */
export function invoke(call: Call, args: readonly unknown[], options: AccelerateOptions, remedy: string): Invocation {
  const { perWorkItem, func } = call.translation;
  if (!perWorkItem) return { call, options };
  return { call, options, grid: gridOf(options.grid, args, `${func.name} takes a KernelContext`, remedy) };
}

/** `reason` says why a grid is needed. */
export function gridOf(
  option: AccelerateOptions['grid'],
  args: readonly unknown[],
  reason: string,
  remedy: string,
): GridSize {
  const grid: unknown = typeof option === 'function' ? option(...args) : option;
  if (grid instanceof WorkerGrid)
    return { globalWork: grid.globalWork, localWork: grid.localWork, globalOffset: grid.globalOffset };
  throw new TypeError(
    option ? 'The grid function must return a WorkerGrid' : `${reason}, and so needs a grid. ${remedy}`,
  );
}

/** With no `device`, it finds the verdicts, which are the same for all. With one, it finds the launches. */
export function rehearseTask(
  { program, inputs, settings, grid }: Omit<Task, 'device'>,
  device?: DeviceHandle,
): Findings {
  const memory = new Memory();
  // New memory has nothing to move, so this never waits.
  memory.adopt(arraysAmong(inputs), new Stream()).next();
  return rehearse(program, program.compilerFor(settings, device), inputs, memory, grid && numbersOfGrid(grid));
}

function describeLoops(program: Program, { verdicts }: Findings): string {
  const lines = program.translation.loops.flatMap((origin) => {
    const verdict = verdicts.get(origin);
    return verdict ? [`\n  The loop at ${formatLocation(origin.locate())} runs in order: ${verdict.reason()}.`] : [];
  });
  return lines.join('');
}

const warned = new WeakSet<object>();

export function hasParallelLoop(
  program: Program,
  inputs: readonly Datum[],
  options: AccelerateOptions,
  subject?: object,
): boolean {
  if (program.workItem || (program.isKnownParallel && !options.requireParallel)) return true;
  const findings = rehearseTask({ program, inputs, settings: settingsOf(options) });
  if ([...findings.verdicts.values()].some(({ parallel }) => parallel)) return (program.isKnownParallel = true);
  const problem = `${program.func.name} has no parallel loop`;
  if (options.requireParallel) {
    throw new CompileError(
      'NOT_PARALLEL',
      `${problem}, and requireParallel is on.${describeLoops(program, findings)}`,
      {
        location: program.translation.loops.at(0)?.locate(),
        hint: 'If the iterations of a loop are independent, say so with `for (const i of parallel(n))`.',
      },
    );
  }
  if (subject && !warned.has(subject)) {
    warned.add(subject);
    process.emitWarning(`${problem}, so it runs on one thread of the CPU.${describeLoops(program, findings)}`, {
      type: 'SquallWarning',
      code: 'NOT_PARALLEL',
    });
  }
  return false;
}

export function jobOf({ call, options, grid }: Invocation, inputs: readonly Datum[]): Job {
  const program = Program.of(call.translation);
  const { workload, isGuess, temporaryBytes } = program.estimator.estimate(inputs, grid);
  return {
    workload,
    isGuess,
    temporaryBytes,
    arrays: arraysAmong(inputs),
    needsF64: arithmeticOf(call.translation, options.precision ?? 'auto').fractions === 'f64',
    groupSize: grid && (grid.localWork ? volumeOf(grid.localWork) : 1),
    parallelLoops() {
      const { verdicts } = rehearseTask({ program, inputs, settings: settingsOf(options) });
      return new Set([...verdicts].flatMap(([origin, { parallel }]) => (parallel ? [origin] : [])));
    },
  };
}

/**
 * `subject` is what to warn about, once, if the call has no parallel loop and no device is named. `usual` is where the
 * other tasks of its plan run.
 */
export function prepareTask(
  invocation: Invocation,
  inputs: readonly Datum[],
  subject?: object,
  usual?: DeviceHandle,
): Task {
  const { call, options, grid } = invocation;
  const program = Program.of(call.translation);
  let device = options.raceChecks
    ? builtInDevice()
    : (options.device === undefined && homeOf(arraysAmong(inputs))) || namedDevice(options.device);
  if (!device || options.requireParallel) {
    const isParallel = hasParallelLoop(program, inputs, options, subject);
    if (usual && (isParallel || isHost(usual))) device ??= usual;
    device ??= (isParallel ? defaultDeviceFor : hostDeviceFor)([jobOf(invocation, inputs)], AS_A_CALL);
  }
  return {
    program,
    inputs,
    device,
    settings: settingsOf(options, device),
    grid: grid && resolveGrid(grid, program.grouping, device),
  };
}
