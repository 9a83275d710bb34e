/** The device's own work: what touches only shared memory, and so can run on either thread. */
import { KernelError, type Triple } from '@squall/core';
import type { LaunchArgument, PrintedKernel } from './print-module.js';
import { RaceWatcher } from './races/watcher.js';

export interface Program {
  readonly id: number;
  readonly code: string;
  readonly kernels: readonly PrintedKernel[];
}

let programCount = 0;

export function loadProgram(code: string): Program {
  const instantiate = new Function('RaceWatcher', code) as (watcher: typeof RaceWatcher) => PrintedKernel[];
  return { id: programCount++, code, kernels: instantiate(RaceWatcher) };
}

export interface Launch {
  readonly kind: 'launch';
  readonly program: Program;
  readonly entry: number;
  readonly name: string;
  readonly groupCount: Triple;
  readonly groupSize: Triple;
  readonly args: readonly LaunchArgument[];
}

export type DeviceStep =
  | Launch
  | { readonly kind: 'copy'; readonly from: Uint8Array; readonly to: Uint8Array }
  | { readonly kind: 'clear'; readonly to: Uint8Array };

/** A copy from or to the user's memory, which only the user's thread can reach. */
export interface Transfer {
  readonly kind: 'transfer';
  readonly from: Uint8Array;
  readonly to: Uint8Array;
}

export type Step = DeviceStep | Transfer;

/** The time in ns of each step that finished, and why the next one did not. */
export interface Outcome {
  readonly times: readonly number[];
  readonly failure?: string;
  /** What a `RaceWatcher` threw. */
  readonly finding?: KernelError;
}

function runStep(step: Step): void {
  if (step.kind === 'launch') {
    step.program.kernels[step.entry].launch(step.groupCount, step.groupSize, ...step.args);
  } else if (step.kind === 'clear') {
    step.to.fill(0);
  } else if (step.from.length === step.to.length) {
    step.to.set(step.from);
  } else {
    throw new Error('an array was detached or resized while it was in use');
  }
}

export function runSteps(steps: readonly Step[]): Outcome {
  const times: number[] = [];
  try {
    for (const step of steps) {
      const start = process.hrtime.bigint();
      runStep(step);
      times.push(Number(process.hrtime.bigint() - start));
    }
    return { times };
  } catch (error) {
    return error instanceof KernelError ? { times, finding: error } : { times, failure: (error as Error).message };
  }
}
