import type { Artifact, Command, KernelArgument } from '@squall/backend-sdk';
import type { TypedArray } from '@squall/core';
import type { Datum, LaunchSample, OpOf, Scalar, Section } from '@squall/ir';
import type { Geometry } from '@squall/scheduler';
import type { CodeSettings } from '../compile/pipeline.js';
import type { Decision, Program } from '../compile/program.js';
import type { Variant } from '../compile/variants.js';
import type { DeviceHandle } from '../devices/device.js';
import type { Journal } from '../memory/journal.js';
import type { Memory } from '../memory/memory.js';
import type { ResolvedGrid } from './grid.js';
import type { Stream } from './stream.js';
import type { Work } from './work.js';

/** One call of a function, ready to run. */
export interface Task {
  readonly program: Program;
  readonly inputs: readonly Datum[];
  readonly device: DeviceHandle;
  /** The devices that share each parallel loop, if there are several. One that is listed twice gets two shares. */
  readonly split?: { readonly devices: readonly DeviceHandle[]; settingsOn(device: DeviceHandle): CodeSettings };
  readonly settings: CodeSettings;
  readonly grid?: ResolvedGrid;
}

/** A terminator on the way to its target. */
export interface Jump {
  readonly op: OpOf<'exit' | 'continue'>;
  readonly values: Datum[];
}

/** An op either gives its results or jumps past itself. */
export type Outcome = Datum[] | Jump;

/** Arrays larger than `bytes` live on the host, and are streamed through the device. */
export interface Batching {
  readonly bytes: number;
  streams(array: TypedArray): boolean;
  /** Whether the host is meant to see what is written to an array. */
  mayChange(array: TypedArray): boolean;
}

/** What the tasks of one execution share. */
export interface Execution {
  readonly memory: Memory;
  readonly stream: Stream;
  /** The arrays that have been written. */
  readonly written: Set<TypedArray>;
  /** Whether the host may store straight into an array, because it is to be copied back anyway. */
  mayChange(array: TypedArray): boolean;
  readonly signal?: AbortSignal;
  readonly batching?: Batching;
  /** Present in a trial run, which prints nothing and is undone. */
  readonly journal?: Journal;
  readonly trace?: Trace;
  onLaunch?(artifact: Artifact, geometry: Geometry): void;
}

export type LaunchCommand = Command & { readonly kind: 'launch' };

/** A launch that is ready to run. */
export interface Step {
  /** Its first arguments. A buffer's place holds 0. */
  readonly scalars: readonly KernelArgument[];
  /** Two steps with equal signatures give the same commands, but for their scalars. */
  signature(): unknown[];
  /** Gives its results, waiting for them if it has any. */
  run(): Work<Scalar[]>;
  /** These two are for after it has run. */
  readonly commands: readonly LaunchCommand[];
  results(): Scalar[];
}

/** Follows the host's walk, in order to repeat its commands. */
export interface Trace {
  /** The host is about to do what no list of commands can repeat. */
  diverge(): void;
  /** The host is about to make an array. */
  allocate(): void;
  /** Takes the place of `select()`. */
  variant(section: Section, sample: LaunchSample, select: () => Variant<Decision>): Variant<Decision>;
  /** Takes the place of `step.run()`. */
  step(step: Step): Work<Scalar[]>;
}

export const runStep = ({ trace }: Execution, step: Step): Work<Scalar[]> => trace?.step(step) ?? step.run();
