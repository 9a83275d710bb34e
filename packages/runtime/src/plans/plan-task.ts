/** What a plan needs of a task, whatever its kind. */
import type { TypedArray } from '@squall/core';
import type { TypedRow } from '@squall/frontend';
import type { Datum } from '@squall/ir';
import type { Invocation } from '../calls/prepare.js';
import type { Job } from '../devices/default-device.js';
import type { DeviceHandle } from '../devices/device.js';
import type { Execution } from '../execute/task.js';
import type { Work } from '../execute/work.js';
import type { PlanRequest } from './plan-request.js';

/** Lasts as long as its plan. */
export interface TaskBinder {
  /** `position` is the task's among those that run. */
  bind(request: PlanRequest, position: number): BoundTask;
}

/** For the tasks that have no device of their own. */
export interface Fallback {
  /** Takes the place of the plan's option. */
  readonly device?: string;
  /** Serves if nothing names a device. */
  readonly usual?: DeviceHandle;
}

/** A task whose scalars, captures and grid have been read. Its arrays have not. */
export interface BoundTask {
  readonly id: string;
  /** The `ArrayBuffer`s and plain arrays that it may touch. */
  readonly memory: readonly object[];
  /** Whether binding it again could give anything else, apart from its variables. Absent if it never could. */
  readonly mayBeStale?: () => boolean;
  /** The typed arrays that `prepare` copies from the host, and `finish` back. */
  readonly typedRows?: () => TypedRow[];
  /** Present if it may be joined with its neighbours. */
  readonly joinable?: Invocation;
  /** Present if it stands for several tasks: their ids, its own first. Its value is then an array of theirs. */
  readonly members?: readonly string[];
  /** With no device named: the one that its arrays or its file tie it to, or else what it asks of any. */
  needs(): DeviceHandle | Job;
  /** Plain arrays are copied now. */
  prepare(fallback: Fallback): PreparedTask;
}

export interface PreparedTask {
  readonly id: string;
  readonly device: DeviceHandle;
  readonly isSplit: boolean;
  /** Plain arrays are copied for each task, so it must be finished before the next one starts. */
  readonly hasPlainArrays: boolean;
  /** Whether `finish` reads its arrays, and so is needed after a replay too. */
  readonly finishReadsArrays?: boolean;
  readonly arrays: readonly TypedArray[];
  /** Those that it may write. */
  readonly outputs: readonly TypedArray[];
  /** Two that are equal here do the same. */
  identity(): unknown[];
  /** Of a routine, once it has run: its library's name, or `definition`. */
  implementation?(): string;
  /** Builds what it would launch. */
  compile(): Work<void>;
  /** What it wrote is left where it is, and commands may still be waiting in the stream. */
  run(execution: Execution): Work<Datum[]>;
  /** Gives its return value. */
  finish(results: readonly Datum[], written: ReadonlySet<TypedArray>): unknown;
}
