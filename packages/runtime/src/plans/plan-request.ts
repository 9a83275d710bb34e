import type { RoutineCall, TypedArray } from '@squall/core';
import type { UserFunction } from '@squall/frontend';
import type { AccelerateOptions } from '../calls/options.js';
import type { WorkerGrid } from '../calls/worker-grid.js';
import type { Prints } from '../execute/launch-printer.js';
import type { Profile } from '../execute/profile.js';
import type { KernelManifest } from './kernel-manifest.js';
import type { Declaration } from './residency.js';

/** A number that may change between executions. */
export interface Variable {
  readonly value: number;
}

interface AnyTaskSpec {
  /** With its graph's name, such as `s0.t0`. */
  readonly id: string;
  readonly variables: readonly Variable[];
}

export interface FunctionTaskSpec extends AnyTaskSpec {
  readonly fn: UserFunction;
  /** With the variables as they are now. */
  readonly args: () => readonly unknown[];
}

export type Access = 'read' | 'write' | 'readWrite';
export type ScalarKind = 'i32' | 'u32' | 'f32' | 'f64' | 'i64' | 'u64';

export type PrebuiltParameter =
  /** With `startsBlank`, the device first sets it to zeros. */
  | { readonly access: Access; readonly array: TypedArray; readonly startsBlank?: boolean }
  | { readonly type: ScalarKind; readonly value: () => number | bigint };

export interface PrebuiltTaskSpec extends AnyTaskSpec {
  readonly file: string;
  readonly contents: Uint8Array;
  readonly entry: string;
  readonly parameters: readonly PrebuiltParameter[];
}

export interface ExportedTaskSpec extends AnyTaskSpec {
  readonly manifest: KernelManifest;
  /** Of each of its modules. */
  readonly contents: readonly Uint8Array[];
  /** These two are by name. */
  readonly arrays: ReadonlyMap<string, TypedArray>;
  readonly scalars: ReadonlyMap<string, () => number>;
}

export interface LibraryTaskSpec extends AnyTaskSpec {
  /** With the variables as they are now. */
  readonly describe: () => RoutineCall;
  /** Otherwise its definition is compiled on every device. */
  readonly usesLibrary: boolean;
}

export type TaskSpec = FunctionTaskSpec | PrebuiltTaskSpec | ExportedTaskSpec | LibraryTaskSpec;

export interface GraphSpec {
  readonly name: string;
  readonly tasks: readonly TaskSpec[];
  readonly declarations: readonly Declaration[];
}

/** Which time decides between devices: the kernels', a later execution's, or the first execution's. */
export type ReconfigurationPolicy = 'performance' | 'end-to-end' | 'latency';

/** How a plan is to run. */
export interface PlanSettings extends Prints {
  readonly options: AccelerateOptions;
  /** By task id: the selectors of its own device, or of those that share it. */
  readonly devices: ReadonlyMap<string, readonly string[]>;
  /** By task id. It may gain grids, and they may change. */
  readonly grids: ReadonlyMap<string, WorkerGrid>;
  /** In bytes, on each device. */
  readonly memoryLimit: number;
  readonly batchBytes: number;
  readonly policy?: ReconfigurationPolicy;
  readonly concurrent: boolean;
  readonly replay: boolean;
}

/** What an execution is to do. What is learnt from one serves only those with the very same request. */
export interface PlanRequest extends PlanSettings {
  readonly graphs: readonly GraphSpec[];
}

export interface PlanOutcome {
  readonly profile: Profile;
  readonly values: ReadonlyMap<string, unknown>;
}
