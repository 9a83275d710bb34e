import { inspect } from 'node:util';
import { formatLocation } from '@squall/core';
import { arithmeticOf } from '../compile/program.js';
import type { Task } from '../execute/task.js';
import { rehearseTask } from './prepare.js';

/** The verdict on one loop of the source. */
export interface LoopReport {
  /** Whether its iterations can run at the same time. This is the same on every device. */
  readonly parallel: boolean;
  readonly reason: string;
  readonly file?: string;
  readonly line: number;
  readonly column: number;
}

/** One loop, or nest of loops, as the device runs it. */
export interface LaunchReport {
  /** How its iterations are given to threads, in words. */
  readonly schedule: string;
  /** What `tune` may change in the schedule: each knob's value, and those that it offers. */
  readonly knobs: Readonly<Record<string, { readonly value: number; readonly options: readonly number[] }>>;
  /** How many index checks are left in its code. */
  readonly boundsChecks: number;
}

/** What a call would do. `String(report)` is for people. */
export interface Report {
  /** The device's id. */
  readonly device: string;
  /** What fractions are computed in. */
  readonly precision: 'f32' | 'f64';
  /** The generated code of every launch. */
  readonly source: string;
  /** In source order. */
  readonly loops: readonly LoopReport[];
  /** In order. One inside a loop that the host runs is listed once. */
  readonly launches: readonly LaunchReport[];
  toString(): string;
}

function describe(name: string, { device, precision, loops, launches }: Report): string {
  const checks = (count: number): string => `${count || 'no'} bounds check${count === 1 ? '' : 's'}`;
  return [
    `${name} on ${device}, with fractions in ${precision}`,
    ...loops.map(
      (loop) => `  loop at ${formatLocation(loop)}: ${loop.parallel ? 'parallel' : 'in order'}, as ${loop.reason}`,
    ),
    ...launches.map(({ schedule, boundsChecks }, at) => `  launch ${at + 1}: ${schedule}; ${checks(boundsChecks)}`),
  ].join('\n');
}

export function explainTask(task: Task): Report {
  const { program, device, settings } = task;
  const { verdicts } = rehearseTask(task);
  const { launches } = rehearseTask(task, device);
  const loops = program.translation.loops.map((origin): LoopReport => {
    const { file, line, column } = origin.locate();
    const verdict = verdicts.get(origin);
    return {
      parallel: verdict?.parallel ?? false,
      reason: verdict?.reason() ?? 'it never repeats, or has no effect',
      file,
      line,
      column,
    };
  });
  const report: Report = {
    device: device.description.id,
    precision: arithmeticOf(program.translation, settings.precision, device).fractions,
    source: [...new Set(launches.map(({ artifact }) => artifact.source))].join('\n'),
    loops,
    launches: launches.map(({ schedule, lowered }) => ({
      schedule: schedule.description,
      knobs: Object.fromEntries(schedule.knobs.map(({ name, ...knob }) => [name, knob])),
      boundsChecks: lowered.remainingChecks,
    })),
  };
  const text = { value: (): string => describe(program.func.name, report) };
  return Object.defineProperties(report, { toString: text, [inspect.custom]: text });
}
