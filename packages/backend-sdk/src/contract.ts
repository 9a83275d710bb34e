/** What a backend provides. Pooling, caching and the order of work belong to the runtime. */
import type { Target, Triple } from '@squall/core';
import type { KernelModule as LegalModule, Op, Pass, Type } from '@squall/ir';
import { poolLocalArrays } from './buffers.js';

/** Goes up when the contract changes in a way that an earlier backend would notice. The runtime must then serve both. */
export const SDK_VERSION = 1;

/** A backend package exports one of these as `backend`. */
export interface Backend {
  /** In lower case. Device ids are `name:index`. */
  readonly name: string;
  readonly sdkVersion: number;
  readonly compiler: Compiler;
  /** Of devices that are otherwise as good, the default is the one whose backend has more of this. 0 if absent. */
  readonly preference?: number;
  /** Called once, when devices are first needed. If it throws, the backend has no devices and that is the reason. */
  readonly driver?: () => Driver;
}

/** Kernels that are compiled and loaded together. */
export interface KernelModule extends LegalModule {
  /**
   * Present when a tool wants to learn which lines come from which op. A printer may put each op's tag within its line,
   * or on a line of its own before its lines. Such code is never loaded.
   */
  readonly tagOf?: (op: Op) => string;
}

/** Needs no hardware. */
export interface Compiler {
  /** Run in order on each kernel, to remove what `emit` cannot print. The runtime then inlines calls and tidies up. */
  passes(target: Target, precision: KernelModule['precision']): readonly Pass[];
  emit(module: KernelModule, target: Target): Artifact;
  /**
   * Differs between any two builds whose output might; see `buildVersion`. With it, the output is kept on disk and `emit`
   * may be skipped. If it throws, nothing is kept.
   */
  readonly version?: () => string;
  /** For prebuilt tasks. */
  readonly prebuilt?: PrebuiltFormat;
}

/** Kernels that were written by hand, or compiled by other tools. */
export interface PrebuiltFormat {
  /** The extension is in lower case, with its dot. */
  takes(extension: string, contents: Uint8Array, target: Target): boolean;
  /** A buffer parameter has the type `global<u8>`, whatever its elements. */
  read(contents: Uint8Array, entry: EntryPoint): Artifact;
}

/** Compiled code. It survives `structuredClone`. */
export interface Artifact {
  /** What the driver loads. */
  readonly code: string | Uint8Array;
  /** The same for people to read. */
  readonly source: string;
  /** In the order of the module's kernels. */
  readonly entries: readonly EntryPoint[];
}

export interface EntryPoint {
  readonly name: string;
  readonly params: readonly Type[];
  /** The local memory that each launch must ask for, beyond what the code declares. */
  readonly pooledLocalBytes?: number;
}

export interface Driver {
  /** Such as `CUDA` or `OpenCL`. */
  readonly name: string;
  devices(): readonly DeviceInfo[];
  /** Takes an index into `devices()`, and is called at most once for each. */
  open(index: number): Connection;
}

export interface DeviceInfo {
  readonly name: string;
  readonly type: 'gpu' | 'cpu' | 'accelerator';
  /** Takes the place of the `Driver`'s name, where one backend reaches devices in several ways. */
  readonly driver?: string;
  readonly driverVersion: string;
  readonly memoryBytes: number;
  readonly maxAllocationBytes: number;
  /** Whose libraries it can call, such as `cuda`. Its connection then has `planCall`. */
  readonly platform?: string;
  readonly target: Target;
}

/**
 * Work that has not begun. It begins when either method is first called, and a connection's jobs run in that order.
 * `wait` may follow `settle`, and then blocks until the same work ends. A failure is a `DeviceError`.
 */
export interface Job<Result> {
  /** Blocks. */
  wait(): Result;
  /** Leaves the event loop free, and keeps the process alive until the work ends. */
  settle(): Promise<Result>;
}

/** An open device. It never keeps the process alive while it is idle. */
export interface Connection {
  /** `bytes` is a positive multiple of 16. The contents are unspecified. Throws `OUT_OF_MEMORY` if it cannot. */
  allocate(bytes: number): DeviceBuffer;
  /** One kernel for each of the artifact's entries. They are released when they are collected. */
  load(artifact: Artifact, compilerFlags: readonly string[]): Job<readonly LoadedKernel[]>;
  /** Runs the commands in order, and ends when all have finished. If `timed`, gives each one's device time in ns. */
  submit(commands: readonly Command[], timed: boolean): Job<readonly number[] | undefined>;

  /** Prepares commands that will run many times. Without it, or if it gives nothing, they are submitted each time. */
  record?(commands: readonly Command[]): Recording | undefined;
  /** A buffer that is this very memory, where the device can work on it in place. It is still uploaded and downloaded. */
  share?(host: Uint8Array): DeviceBuffer | undefined;
  /** Lets what the driver has built be kept on disk. */
  readonly binaries?: Binaries;
  /** What the device draws now. */
  powerWatts?(): number | undefined;
  /**
   * Has a library plan one call, and gives a kernel that makes it when launched as one work-item. It fails with
   * `NO_SUCH_DEVICE` if the library is missing, and with `DEVICE_LIMIT` if the library does not support the call.
   */
  planCall?(request: LibraryRequest): Job<LoadedKernel>;
}

/** The kernel's arguments are a buffer for each array, then each array's offset in bytes, then the scalars. */
export interface LibraryRequest {
  readonly plugin: string;
  readonly paths: readonly string[];
  readonly entry: string;
  readonly settings: Readonly<Record<string, number | boolean | string>>;
  readonly arrayCount: number;
  readonly scalarCount: number;
}

export interface Recording {
  /** As `submit` would. */
  run(): Job<unknown>;
  /** Takes the same commands with other scalars or grids. Neither this nor `free` is called while a run is under way. */
  update(commands: readonly Command[]): void;
  /** A recording that is collected frees itself. */
  free(): void;
}

export interface Binaries {
  /** Differs between any two drivers, compilers or devices whose binaries might. */
  readonly version: string;
  /** What `Connection.load` built to give these kernels. */
  of(kernels: readonly LoadedKernel[]): Uint8Array | undefined;
  /** As `Connection.load`, from what `of` gave for the same artifact and flags. */
  load(binary: Uint8Array, artifact: Artifact, compilerFlags: readonly string[]): Job<readonly LoadedKernel[]>;
}

export interface DeviceBuffer {
  readonly bytes: number;
  /** Never called while a job uses the buffer. A buffer that is collected frees itself. */
  free(): void;
}

export interface LoadedKernel {
  /** The largest group that its registers and local memory allow. */
  readonly maxGroupSize: number;
  /** How many groups of this size one compute unit can hold at once; at least 1. */
  residentGroups(groupSize: number): number;
}

/** A scalar is a bigint for `i64` and `u64` parameters, and otherwise a number. */
export type KernelArgument = DeviceBuffer | number | bigint;

/** Offsets and sizes are in bytes. No command is empty. */
export type Command =
  | { readonly kind: 'upload'; readonly buffer: DeviceBuffer; readonly offset: number; readonly host: Uint8Array }
  | { readonly kind: 'download'; readonly buffer: DeviceBuffer; readonly offset: number; readonly host: Uint8Array }
  | { readonly kind: 'copy'; readonly from: DeviceBuffer; readonly to: DeviceBuffer; readonly bytes: number }
  /** Sets bytes to zero. */
  | { readonly kind: 'clear'; readonly buffer: DeviceBuffer; readonly offset: number; readonly bytes: number }
  | {
      readonly kind: 'launch';
      readonly kernel: LoadedKernel;
      readonly groupCount: Triple;
      readonly groupSize: Triple;
      readonly args: readonly KernelArgument[];
      /** Names it in the vendor's profiler. */
      readonly label?: string;
    };

/** `localLimit` is as for `poolLocalArrays`. */
export const entryPointsOf = ({ kernels }: KernelModule, localLimit = Infinity): EntryPoint[] =>
  kernels.map((kernel) => {
    const { name, body } = kernel.func;
    const pool = localLimit < Infinity ? poolLocalArrays(kernel, localLimit) : undefined;
    return { name, params: body.params.map(({ type }) => type), ...(pool && { pooledLocalBytes: pool.bytes }) };
  });
