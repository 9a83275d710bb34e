/** What the Vulkan and Level Zero addons both say of a device. */
import type { DeviceInfo, Target } from '@squall/backend-sdk';
import { REPORTED_FEATURES, type Feature } from '../features.js';

export interface DeviceProperties extends Readonly<Partial<Record<Feature, 0 | 1>>> {
  readonly name: string;
  readonly type: DeviceInfo['type'];
  readonly driverVersion: string;
  readonly memoryBytes: number;
  readonly maxBufferBytes: number;
  readonly localMemoryBytes: number;
  readonly computeUnits: number;
  readonly maxGroupSize: number;
  readonly maxGroupX: number;
  readonly maxGroupY: number;
  readonly maxGroupZ: number;
  readonly maxGridX: number;
  readonly maxGridY: number;
  readonly maxGridZ: number;
  readonly f64: 0 | 1;
}

type Particulars = Pick<
  Target,
  'architecture' | 'fastFma' | 'subgroupSize' | 'subgroupReductions' | 'products' | 'forwardProgress' | 'features'
>;

const asInt32 = (count: number): number => Math.min(count, 2 ** 31 - 1);

export const describeDevice = (device: DeviceProperties, particulars: Particulars): DeviceInfo => ({
  name: device.name,
  type: device.type,
  driverVersion: device.driverVersion,
  memoryBytes: device.memoryBytes,
  maxAllocationBytes: Math.min(device.maxBufferBytes, device.memoryBytes),
  target: {
    ...particulars,
    // A driver for the CPU, too, runs neighbouring work-items in the lanes of a vector.
    kind: 'gpu',
    f64: device.f64 === 1,
    fastI64: true,
    lacksAtomics64: !(device['global-atomics-64'] && device['local-atomics-64']),
    computeUnits: device.computeUnits,
    maxGroupSize: device.maxGroupSize,
    maxGroupShape: [device.maxGroupX, device.maxGroupY, device.maxGroupZ],
    maxGroupCount: [asInt32(device.maxGridX), asInt32(device.maxGridY), asInt32(device.maxGridZ)],
    localMemoryBytes: device.localMemoryBytes,
    vectorBytes: 16,
    features: [...REPORTED_FEATURES.filter((feature) => device[feature]), ...particulars.features],
  },
});
