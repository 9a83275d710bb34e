import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { types } from 'node:util';
import {
  DeviceError,
  type Artifact,
  type Binaries,
  type Command,
  type Connection,
  type DeviceBuffer,
  type DeviceInfo,
  type Job,
  type LibraryRequest,
  type LoadedKernel,
  type Recording,
  type Type,
} from '@squall/backend-sdk';
import type { NativeConnection, NativeKernel } from './addon.js';
import { CommandEncoder, scalarBytesOf } from './command-encoder.js';
import { describeFailure, misuse } from './errors.js';
import { JobQueue } from './jobs.js';
import { isHoldable, Pinning } from './pinning.js';
import { NativeRecording } from './recording.js';
import { BufferHandle, KernelHandle, type Owner } from './resources.js';
import { Staging, type StagedCommands } from './staging.js';

export interface ConnectionSettings {
  /** Begins every error message. */
  readonly label: string;
  readonly device: DeviceInfo;
  readonly compilerFlags: readonly string[];
  readonly canHoldHostMemory: boolean;
  connect(onJobFinished: () => void): NativeConnection;
}

/** How many runs a recording is taken to have, in weighing what to pin. */
const RECORDED_REPEATS = 16;

/** A library's version does not change with every build of it. */
function versionOf(builder: string): string {
  const file = isAbsolute(builder) ? statSync(builder, { throwIfNoEntry: false }) : undefined;
  return file ? `${builder} ${file.size} ${file.mtimeMs}` : builder;
}

export class DeviceConnection implements Connection, Owner {
  readonly native: NativeConnection;
  readonly binaries?: Binaries;
  allocatedBytes = 0;
  readonly #settings: ConnectionSettings;
  readonly #jobs: JobQueue;
  readonly #encoder = new CommandEncoder(this);
  readonly #staging: Staging;
  readonly #pinning?: Pinning;
  readonly #shares: boolean;

  constructor(settings: ConnectionSettings) {
    this.#settings = settings;
    this.#jobs = new JobQueue(this, settings.device.type === 'gpu');
    this.#staging = new Staging(settings.canHoldHostMemory);
    try {
      this.native = settings.connect(() => this.#jobs.completeFinished());
      const { pins, shares, builders } = this.native.abilities();
      this.#shares = shares;
      if (pins) this.#pinning = new Pinning(this);
      if (builders.length > 0) this.binaries = this.#binariesOf(builders);
    } catch (error) {
      throw this.explain(error);
    }
  }

  allocate(bytes: number): DeviceBuffer {
    const { memoryBytes, maxAllocationBytes } = this.#settings.device;
    try {
      if (!(bytes > 0 && bytes % 16 === 0)) throw misuse(`a buffer's size must be a positive multiple of 16: ${bytes}`);
      // Some drivers promise memory that they do not have, and abort when it is used.
      if (bytes > Math.min(maxAllocationBytes, memoryBytes - this.allocatedBytes)) {
        throw new DeviceError('OUT_OF_MEMORY', 'the device has too little memory');
      }
      return new BufferHandle(this, bytes);
    } catch (error) {
      throw this.explain(error, bytes);
    }
  }

  load({ code, entries }: Artifact, compilerFlags: readonly string[]): Job<readonly LoadedKernel[]> {
    return this.#jobs.create({
      begin: (background) => {
        const nativeEntries = entries.map(({ name, params, pooledLocalBytes = 0 }) => ({
          name,
          scalarBytes: params.map(scalarBytesOf),
          pooledLocalBytes,
        }));
        return this.native.load(code, [...this.#settings.compilerFlags, ...compilerFlags], nativeEntries, background);
      },
      succeed: (kernels) =>
        (kernels as NativeKernel[]).map(
          ({ handle, maxGroupSize }, i) => new KernelHandle(this, entries[i], handle, maxGroupSize),
        ),
    });
  }

  planCall(request: LibraryRequest): Job<LoadedKernel> {
    const { entry, arrayCount, scalarCount } = request;
    const params = Array.from({ length: 2 * arrayCount + scalarCount }, (_, at): Type =>
      at < arrayCount ? 'global<u8>' : 'f64',
    );
    return this.#jobs.create({
      begin: (background) => this.native.planCall(request, background),
      succeed: (kernels) => new KernelHandle(this, { name: entry, params }, (kernels as NativeKernel[])[0].handle, 1),
    });
  }

  submit(commands: readonly Command[], timed: boolean): Job<readonly number[] | undefined> {
    let staged: StagedCommands | undefined;
    return this.#jobs.create({
      begin: (background) => {
        if (background) staged = this.#staging.stage(commands);
        this.#pinning?.expect(commands);
        return this.native.submit(...this.#encoder.encode(staged?.commands ?? commands), timed, background);
      },
      succeed: (times) => {
        staged?.finish(true);
        return times as number[] | undefined;
      },
      fail: () => staged?.finish(false),
    });
  }

  record(commands: readonly Command[]): Recording | undefined {
    if (this.#staging.isNeededFor(commands)) return undefined;
    this.#pinning?.expect(commands, RECORDED_REPEATS);
    return new NativeRecording(this.#jobs, this.#encoder, commands);
  }

  share(host: Uint8Array): DeviceBuffer | undefined {
    if (!this.#shares || host.length > this.#settings.device.maxAllocationBytes) return;
    if (!isHoldable(host.buffer) && !types.isSharedArrayBuffer(host.buffer)) return;
    const handle = this.#explaining(() => this.native.share(host));
    return handle === undefined ? undefined : new BufferHandle(this, host.length, { handle, host });
  }

  powerWatts(): number | undefined {
    return this.native.powerWatts();
  }

  explain(error: unknown, wantedBytes?: number): DeviceError {
    const { code, message } = describeFailure(error);
    const { label, device } = this.#settings;
    const lines = [`${label}: ${message.trimEnd()}`];
    if (code === 'OUT_OF_MEMORY') {
      if (wantedBytes !== undefined) lines.push(`The request was for ${wantedBytes} bytes.`);
      lines.push(
        `Squall holds ${this.allocatedBytes} of the device's ${device.memoryBytes} bytes, ` +
          `and one buffer may have ${device.maxAllocationBytes}.`,
      );
    }
    return new DeviceError(code, lines.join('\n'));
  }

  #binariesOf(builders: readonly string[]): Binaries {
    const { name, driverVersion, target } = this.#settings.device;
    const { compilerFlags } = this.#settings;
    return {
      version: JSON.stringify([name, driverVersion, target.architecture, compilerFlags, builders.map(versionOf)]),
      of: ([kernel]) => this.#explaining(() => this.native.binaryOf((kernel as KernelHandle).handle)),
      load: (binary, artifact, flags) => this.load({ ...artifact, code: binary }, flags),
    };
  }

  #explaining<Result>(call: () => Result): Result {
    try {
      return call();
    } catch (error) {
      throw this.explain(error);
    }
  }
}
