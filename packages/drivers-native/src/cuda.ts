import type { DeviceInfo, Driver, MatrixShape } from '@squall/backend-sdk';
import { createDriver, type Vendor } from './driver.js';
import { nvrtcLibraries } from './toolkit.js';

/** From native/cuda/driver.cpp. */
interface CudaProperties {
  readonly name: string;
  /** 12040 is 12.4. */
  readonly cudaVersion: number;
  /** NVRTC's, or the driver's where it compiles PTX itself. */
  readonly compilerVersion: number;
  readonly memoryBytes: number;
  readonly capabilityMajor: number;
  readonly capabilityMinor: number;
  readonly computeUnits: number;
  readonly localMemoryBytes: number;
  readonly maxGroupSize: number;
  readonly maxGroupX: number;
  readonly maxGroupY: number;
  readonly maxGroupZ: number;
  readonly maxGridX: number;
  readonly maxGridY: number;
  readonly maxGridZ: number;
}

/** The most local memory that a kernel can declare. For more, its entry point must have `pooledLocalBytes`. */
export const CUDA_STATIC_LOCAL_BYTES = 48 * 1024;

const [MAXWELL, AMPERE, HOPPER] = [5, 8, 9];

/** Those that `EMBED_PTX` can make. Cards after Hopper do f64 no faster in them. */
function matricesOf({ capabilityMajor }: CudaProperties): MatrixShape[] {
  const depths = { f16: 16, bf16: 16, i8: 32, u8: 32, ...(capabilityMajor === HOPPER && { f64: 8 }) };
  const shapes = Object.entries(depths).map(([element, depth]) => ({ element, rows: 16, columns: 16, depth }));
  return capabilityMajor >= AMPERE ? (shapes as MatrixShape[]) : [];
}

/** From Ada on, with CUDA 12.4. */
const hasFp8 = ({ capabilityMajor, capabilityMinor, cudaVersion, compilerVersion }: CudaProperties): boolean =>
  10 * capabilityMajor + capabilityMinor >= 89 && Math.min(cudaVersion, compilerVersion) >= 12040;

function describe(device: CudaProperties): DeviceInfo {
  const version = `${Math.floor(device.cudaVersion / 1000)}.${Math.floor((device.cudaVersion % 1000) / 10)}`;
  return {
    name: device.name,
    type: 'gpu',
    driverVersion: version,
    memoryBytes: device.memoryBytes,
    maxAllocationBytes: device.memoryBytes,
    platform: 'cuda',
    target: {
      architecture: `sm_${device.capabilityMajor}${device.capabilityMinor}`,
      kind: 'gpu',
      f64: true,
      fastFma: true,
      fastI64: true,
      computeUnits: device.computeUnits,
      maxGroupSize: device.maxGroupSize,
      maxGroupShape: [device.maxGroupX, device.maxGroupY, device.maxGroupZ],
      maxGroupCount: [device.maxGridX, device.maxGridY, device.maxGridZ],
      // It is what a kernel may opt in to, which some drivers give as 0.
      localMemoryBytes: Math.max(device.localMemoryBytes, CUDA_STATIC_LOCAL_BYTES),
      subgroupSize: 32,
      subgroupReductions: device.capabilityMajor >= AMPERE,
      vectorBytes: 16,
      forwardProgress: true,
      wideLocalAtomics: true,
      halves: true,
      matrices: matricesOf(device),
      products: hasFp8(device) ? ['e4m3', 'e5m2'] : [],
      asyncCopies: device.capabilityMajor >= AMPERE,
      features: [`cuda-${version}`],
    },
  };
}

const CUDA: Vendor<CudaProperties> = {
  name: 'CUDA',
  addon: 'cuda',
  libraryVariable: 'SQUALL_CUDA_LIBRARY',
  libraries: {
    // Under WSL, a distribution's own libcuda would load and find no card. A bare libcuda.so is a stub for linking.
    linux: ['/usr/lib/wsl/lib/libcuda.so.1', 'libcuda.so.1'],
    win32: ['nvcuda.dll'],
    darwin: ['/usr/local/cuda/lib/libcuda.dylib'],
  },
  remedy: 'If this machine has an NVIDIA GPU, install its driver',
  objectionTo: ({ capabilityMajor }) => (capabilityMajor < MAXWELL ? 'is older than Maxwell (sm_50)' : undefined),
  describe,
  compilerFlags: () => [],
};

/** NVIDIA's driver, which loads PTX text. Throws a `DeviceError` that says why if there is no device to use. */
export const cudaDriver = (): Driver => createDriver(CUDA);

/** The same driver behind NVRTC, so that it loads CUDA C. */
export function nvrtcDriver(): Driver {
  return createDriver({
    ...CUDA,
    compiler: {
      name: 'NVRTC',
      libraryVariable: 'SQUALL_NVRTC_LIBRARY',
      libraries: nvrtcLibraries(process.env),
      remedy: 'Install NVRTC 13, or 12 for a card older than Turing or a driver older than CUDA 13',
    },
    // Squall fuses multiply-adds itself, where the precision allows.
    compilerFlags: () => ['--fmad=false'],
  });
}
