/** The backends of this process. Each is loaded, and its driver started, only when its devices are needed. */
import { inspect } from 'node:util';
import { SDK_VERSION, type Backend } from '@squall/backend-sdk';
import { DeviceError } from '@squall/core';
import { createJsBackend } from '../js-device/index.js';
import { DeviceHandle } from './device.js';
import { findInstalledBackends } from './discovery.js';

function checkBackend(candidate: unknown): Backend {
  const backend = candidate as Partial<Backend> | undefined;
  // This comes first, since a backend for another version may have another shape.
  if (typeof backend?.sdkVersion === 'number' && backend.sdkVersion !== SDK_VERSION) {
    const message = `The backend ${backend.name} was built for version ${backend.sdkVersion} of the SDK, and this is version ${SDK_VERSION}`;
    throw new DeviceError(
      'BAD_BACKEND',
      `${message}. Upgrade ${backend.sdkVersion < SDK_VERSION ? 'the backend' : 'Squall'}.`,
    );
  }
  if (
    typeof backend?.name !== 'string' ||
    typeof backend.sdkVersion !== 'number' ||
    typeof backend.compiler?.emit !== 'function'
  ) {
    throw new TypeError('A backend must be an object with a name, an sdkVersion and a compiler');
  }
  if (!/^[a-z][a-z0-9_-]*$/.test(backend.name) || ['gpu', 'cpu', 'accelerator'].includes(backend.name)) {
    throw new TypeError(`A backend's name must be a lower-case word that is no type of device, not '${backend.name}'`);
  }
  return backend as Backend;
}

export class BackendEntry {
  /** Why it has no devices, once that is known. */
  absence?: string;
  private handles?: readonly DeviceHandle[];
  private isOnHost?: boolean;

  constructor(
    readonly name: string,
    readonly index: number,
    private readonly load: () => unknown,
    private readonly runsOnHost = (): boolean => true,
  ) {}

  /** Known without loading it. Only an installed package can say no. */
  get mayRunOnHost(): boolean {
    return (this.isOnHost ??= this.runsOnHost());
  }

  get devices(): readonly DeviceHandle[] {
    return (this.handles ??= this.start());
  }

  /** Loads it, and starts no driver. */
  get backend(): Backend {
    return checkBackend(this.load());
  }

  holds(backend: Backend): boolean {
    try {
      return this.load() === backend;
    } catch {
      return false;
    }
  }

  private start(): DeviceHandle[] {
    try {
      const { backend } = this;
      const driver = backend.driver?.();
      return (
        driver?.devices().map((info, position) => new DeviceHandle(backend, driver, this.index, position, info)) ?? []
      );
    } catch (error) {
      this.absence = error instanceof Error ? error.message : String(error);
      return [];
    }
  }
}

let entries: BackendEntry[] | undefined;

/** The built-in one is first, whatever `SQUALL_BACKENDS` says. */
export function backends(): readonly BackendEntry[] {
  if (entries) return entries;
  const allowed =
    process.env.SQUALL_BACKENDS?.toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean) ?? [];
  const installed = findInstalledBackends().filter(({ name }) => allowed.length === 0 || allowed.includes(name));
  return (entries = [
    new BackendEntry('js', 0, createJsBackend),
    ...installed.map(({ name, load, runsOnHost }, at) => new BackendEntry(name, at + 1, load, runsOnHost)),
  ]);
}

export function backendNamed(wanted: string): BackendEntry {
  const entry = backends().find(({ name }) => name === String(wanted).toLowerCase());
  if (entry) return entry;
  const names = backends().map(({ name }) => name);
  throw new DeviceError(
    'NO_SUCH_DEVICE',
    `There is no backend named ${inspect(wanted)}. There are: ${names.join(', ')}`,
  );
}

/** Adds a backend that is not found by itself. */
export function registerBackend(backend: Backend): void {
  const { name } = checkBackend(backend);
  const existing = backends().find((entry) => entry.name === name);
  if (existing && !existing.holds(backend)) throw new TypeError(`There is a backend named ${name} already`);
  if (!existing) entries!.push(new BackendEntry(name, entries!.length, () => backend));
}
