import { release } from 'node:os';
import type { DeviceInfo, Driver } from '@squall/backend-sdk';
import { createDriver } from '@squall/drivers-native';

/** From native/metal/driver.cpp. */
interface MetalProperties {
  readonly name: string;
  readonly appleSilicon: 0 | 1;
  readonly memoryBytes: number;
  readonly maxAllocationBytes: number;
  readonly localMemoryBytes: number;
  readonly maxGroupX: number;
  readonly maxGroupY: number;
  readonly maxGroupZ: number;
}

/** Metal does not count a GPU's cores. A guess only sizes grids, where too many costs less than too few. */
function guessCores({ name, appleSilicon }: MetalProperties): number {
  if (!appleSilicon || name.includes('Ultra')) return 80;
  return name.includes('Max') ? 40 : name.includes('Pro') ? 20 : 10;
}

const describe = (device: MetalProperties): DeviceInfo => ({
  name: device.name,
  type: 'gpu',
  // The driver is a part of the system.
  driverVersion: `Darwin ${release()}`,
  memoryBytes: device.memoryBytes,
  maxAllocationBytes: device.maxAllocationBytes,
  target: {
    architecture: 'metal-3.0',
    kind: 'gpu',
    f64: false,
    fastFma: true,
    fastI64: true,
    lacksAtomics64: true,
    computeUnits: guessCores(device),
    maxGroupSize: device.maxGroupX,
    maxGroupShape: [device.maxGroupX, device.maxGroupY, device.maxGroupZ],
    // Metal states no limit but that of a thread's position, which has 32 bits.
    maxGroupCount: [2 ** 31 - 1, 65535, 65535],
    localMemoryBytes: device.localMemoryBytes,
    // On AMD's and Intel's GPUs the width is known only once a kernel has been compiled.
    subgroupSize: device.appleSilicon ? 32 : 0,
    subgroupReductions: device.appleSilicon === 1,
    vectorBytes: 16,
    products: device.appleSilicon ? ['f16', 'bf16', 'i8', 'u8'] : [],
    features: [],
  },
});

/** Every device that has Metal 3. Throws a `DeviceError` that says why if there is none. */
export const metalDriver = (addon: URL): Driver =>
  createDriver({
    name: 'Metal',
    addon,
    libraryVariable: 'SQUALL_METAL_LIBRARY',
    libraries: { linux: [], darwin: ['/System/Library/Frameworks/Metal.framework/Metal'] },
    remedy: 'Use macOS 13 or later',
    describe,
    compilerFlags: () => [],
  });
