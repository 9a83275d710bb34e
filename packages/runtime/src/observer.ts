/** How a tool such as the `squall` command watches and steers a program that knows nothing of it. */
import type { Artifact, Driver, KernelModule } from '@squall/backend-sdk';
import type { Triple } from '@squall/core';
import type { Datum, Func } from '@squall/ir';
import type { Report } from './calls/explain.js';
import type { AccelerateOptions } from './calls/options.js';
import type { Prints } from './execute/launch-printer.js';
import type { Profile } from './execute/profile.js';
import type { Task, Trace } from './execute/task.js';

/** What takes the place of the program's own choices for one task. */
export interface TaskOverrides {
  readonly device?: string;
  readonly globalWork?: Triple;
  readonly localWork?: Triple;
}

/** A call that is about to be run or explained. */
export interface ObservedTask {
  /** Its id in a plan, or the name of an accelerated function. */
  readonly id: string;
  readonly task: Task;
  explain(): Report;
  /** The same call with a backend's compiler, and the first device of another driver. */
  movedTo(backend: string, driver: Driver): { explain(): Report; run(inputs: readonly Datum[], trace: Trace): void };
}

/** Hears of compilation step by step. What is found in a cache is not compiled, and so is not heard of. */
export interface CompilerObserver {
  /** The phases that follow work on this: the whole function, one of its loops, or a kernel of that loop. */
  began(subject: 'function' | 'section' | 'kernel', func: Func): void;
  phase(name: string, func: Func, nanoseconds: number): void;
  /** `emit` prints a module as this artifact was printed. */
  emitted(device: string, module: KernelModule, artifact: Artifact, emit: (module: KernelModule) => Artifact): void;
}

export interface Observer {
  /** Added to those that a plan asks for. */
  readonly prints: Prints;
  readonly compiler?: CompilerObserver;
  /** Gives the options that a function or a plan is to have, in the place of its own. */
  options(own: AccelerateOptions, ids: readonly string[]): AccelerateOptions;
  overrides(id: string): TaskOverrides;
  prepared(task: ObservedTask): void;
  /** Not called for an execution that is replayed. */
  finished(profile: Profile): void;
}

/** A tool sets this global before the program loads, so that every copy of the runtime finds it. */
export const observer = Reflect.get(globalThis, Symbol.for('squall.observer.v1')) as Observer | undefined;
