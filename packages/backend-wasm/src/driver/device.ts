import { DeviceError, type DeviceInfo, type Driver, type Target } from '@squall/backend-sdk';
import { threadCount } from '@squall/backend-sdk/unstable';
import { VECTOR_BYTES } from '../lower/layout.js';
import { WasmConnection } from './connection.js';
import { createMemory, HEAP_BYTES } from './heap.js';

const MOST_GROUPS = 2 ** 31 - 1;

const targetFor = (computeUnits: number): Target => ({
  architecture: 'wasm32',
  kind: 'cpu',
  f64: true,
  fastFma: false,
  fastI64: true,
  computeUnits,
  maxGroupSize: 1024,
  maxGroupShape: [1024, 1024, 1024],
  maxGroupCount: [MOST_GROUPS, MOST_GROUPS, MOST_GROUPS],
  localMemoryBytes: 256 * 1024,
  subgroupSize: 0,
  vectorBytes: 0,
  // Node cannot tell the size of the cache. Few cores have less.
  simd: { bytes: VECTOR_BYTES, registers: process.arch === 'arm64' ? 32 : 16, masks: false, cacheBytes: 512 * 1024 },
  features: [],
});

export function wasmDriver(): Driver {
  if (typeof WebAssembly === 'undefined') {
    throw new DeviceError('DRIVER_FAILURE', 'This process has no WebAssembly, which --jitless turns off');
  }
  // Under a limit on address space, it is better to have no device than one that fails.
  createMemory();
  const threads = threadCount();
  const memoryBytes = Math.min(HEAP_BYTES, process.getBuiltinModule('node:os').totalmem());
  const device: DeviceInfo = {
    name: `WebAssembly SIMD on ${process.arch}`,
    type: 'cpu',
    driverVersion: process.versions.v8,
    memoryBytes,
    maxAllocationBytes: memoryBytes,
    target: targetFor(threads),
  };
  return { name: 'V8', devices: () => [device], open: () => new WasmConnection(threads) };
}
