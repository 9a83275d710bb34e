/** What native/common/addon.cpp exports. Its errors are plain `Error`s with a `DeviceError`'s code. */
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Artifact, LibraryRequest } from '@squall/backend-sdk';

/** Names a buffer, kernel, recording or pin of one connection. */
export type Handle = number;

export interface NativeEntryPoint {
  readonly name: string;
  /** For each parameter; 0 for a buffer. */
  readonly scalarBytes: readonly number[];
  readonly pooledLocalBytes?: number;
}

export interface NativeKernel {
  readonly handle: Handle;
  readonly maxGroupSize: number;
}

/** As `CommandEncoder` writes them. */
export type EncodedCommands = [words: Float64Array, count: number, hosts: Uint8Array[], labels: string[]];

export interface Abilities {
  readonly pins: boolean;
  readonly shares: boolean;
  /** The versions, and paths of libraries, that decide its binaries. Empty if it gives none. */
  readonly builders: readonly string[];
}

/**
 * In the background, `load`, `planCall`, `submit` and `replay` give nothing, and `takeOldest` gives their results in order. Otherwise they
 * run on the calling thread, and every background job must have been taken first.
 */
export interface NativeConnection {
  allocate(bytes: number): Handle;
  freeBuffer(buffer: Handle): void;
  freeKernel(kernel: Handle): void;
  residentGroups(kernel: Handle, groupSize: number): number;
  load(
    code: Artifact['code'],
    flags: readonly string[],
    entries: readonly NativeEntryPoint[],
    background: boolean,
  ): unknown;
  planCall(request: LibraryRequest, background: boolean): unknown;
  submit(...args: [...EncodedCommands, timed: boolean, background: boolean]): unknown;
  /** Takes over from the `earlier` recording, unless that is 0. Freeing a buffer frees the recordings that use it. */
  record(...args: [...EncodedCommands, earlier: Handle]): Handle;
  replay(recording: Handle, background: boolean): unknown;
  freeRecording(recording: Handle): void;
  /** Gives nothing if more than `limit` bytes would then be pinned. */
  pin(host: ArrayBufferLike, limit: number): Handle | undefined;
  unpin(pin: Handle): void;
  share(host: Uint8Array): Handle | undefined;
  binaryOf(kernel: Handle): Uint8Array | undefined;
  powerWatts(): number | undefined;
  abilities(): Abilities;
  oldestHasFinished(): boolean;
  /** Blocks. */
  takeOldest(): unknown;
  /** Fails the jobs that have not begun, and waits a limited time for the one that has. */
  abandon(patienceMs: number): void;
}

declare const opaque: unique symbol;
export interface NativeDriver {
  readonly [opaque]: never;
}

export interface Addon<Properties> {
  /** Whether a background job keeps an `ArrayBuffer`'s memory even if the buffer is detached. */
  readonly canHoldHostMemory: boolean;
  openDriver(libraryCandidates: readonly string[]): NativeDriver;
  useCompiler(driver: NativeDriver, libraryCandidates: readonly string[]): void;
  listDevices(driver: NativeDriver): Properties[];
  readonly Connection: new (
    driver: NativeDriver,
    index: number,
    onJobFinished: () => void,
    computeUnits: number,
  ) => NativeConnection;
}

/** Takes the name of one of this package's addons, or the place of another's. One built here wins over a prebuilt one. */
export function addonPath(addon: string | URL): string {
  const built = fileURLToPath(typeof addon === 'string' ? new URL(`../dist/${addon}.node`, import.meta.url) : addon);
  const prebuilt = join(dirname(built), '../prebuilds', `${process.platform}-${process.arch}`, basename(built));
  return existsSync(built) || !existsSync(prebuilt) ? built : prebuilt;
}

export function loadAddon<Properties>(addon: string | URL): Addon<Properties> {
  const path = addonPath(addon);
  const remedy = 'Install CMake and a C++17 compiler, then run `npm rebuild`, or in a checkout `npm run build`';
  if (!existsSync(path)) throw new Error(`its addon has not been built (${path}). ${remedy}`);
  try {
    return createRequire(import.meta.url)(path) as Addon<Properties>;
  } catch (cause) {
    throw new Error(`its addon did not load (${String(cause)}). ${remedy}`, { cause });
  }
}
