import type { Backend, Connection, DeviceInfo, Driver } from '@squall/backend-sdk';
import type { Target } from '@squall/core';
import { ModuleCache } from '../compile/module-cache.js';
import { BufferPool } from '../memory/pool.js';

/** A device, as `devices()` lists it. */
export interface Device {
  /** Such as `ptx:0`. */
  readonly id: string;
  /** Its backend's position and its own, such as `1:0`. */
  readonly index: string;
  readonly backend: string;
  readonly driver: string;
  readonly driverVersion: string;
  readonly name: string;
  readonly type: 'gpu' | 'cpu' | 'accelerator';
  /** Whether it computes in 64-bit floats. */
  readonly f64: boolean;
  readonly computeUnits: number;
  /** The most work-items in a group. */
  readonly maxGroupSize: number;
  /** What a group's local arrays may take. */
  readonly localMemoryBytes: number;
  readonly memoryBytes: number;
  /** The largest array that it can hold. */
  readonly maxAllocationBytes: number;
  /** All that decides which code it gets, as plain data for `offlineDevice`. */
  readonly target: Target;
}

/** The runtime's side of a device. It is opened when it is first given work. */
export class DeviceHandle {
  readonly description: Device;
  readonly target: Target;
  /** Whose libraries it can call. */
  readonly platform?: string;
  readonly pool: BufferPool;
  readonly modules = new ModuleCache(this);
  private opened?: Connection;

  constructor(
    readonly backend: Backend,
    private readonly driver: Driver,
    backendIndex: number,
    private readonly position: number,
    info: DeviceInfo,
    label = String(position),
  ) {
    const { name, type, driverVersion, memoryBytes, maxAllocationBytes, target } = info;
    const { f64, computeUnits, maxGroupSize, localMemoryBytes } = target;
    this.target = target;
    this.platform = info.platform;
    this.pool = new BufferPool(() => this.connection, info);
    this.description = Object.freeze({
      id: `${backend.name}:${label}`,
      index: `${backendIndex}:${label}`,
      backend: backend.name,
      driver: info.driver ?? driver.name,
      driverVersion,
      name,
      type,
      f64,
      computeUnits,
      maxGroupSize,
      localMemoryBytes,
      memoryBytes,
      maxAllocationBytes,
      target: structuredClone(target),
    });
  }

  get connection(): Connection {
    return (this.opened ??= this.driver.open(this.position));
  }
}
