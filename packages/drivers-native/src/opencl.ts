import type { DeviceInfo, Driver } from '@squall/backend-sdk';
import { createDriver, type Vendor } from './driver.js';

/** From native/opencl/driver.cpp. */
interface OpenclProperties {
  readonly name: string;
  readonly type: DeviceInfo['type'];
  readonly driverVersion: string;
  /** `OpenCL C 1.2`, and whatever the vendor adds. */
  readonly language: string;
  readonly hasCompiler: 0 | 1;
  readonly profile: string;
  readonly extensions: string;
  /** And NaN. */
  readonly infinities: 0 | 1;
  readonly roundsToNearest: 0 | 1;
  readonly fma: 0 | 1;
  readonly correctlyRounded: 0 | 1;
  /** Of f32. */
  readonly subnormals: 0 | 1;
  readonly spirv: 0 | 1;
  readonly memoryBytes: number;
  readonly maxAllocationBytes: number;
  readonly localMemoryBytes: number;
  readonly computeUnits: number;
  readonly maxGroupSize: number;
  readonly maxGroupX: number;
  readonly maxGroupY: number;
  readonly maxGroupZ: number;
}

const CORRECTLY_ROUNDED = 'correctly-rounded-divide-sqrt';

function describe(device: OpenclProperties): DeviceInfo {
  const isCpu = device.type === 'cpu';
  const features = device.extensions.split(' ').filter(Boolean);
  const isNvidia = features.includes('cl_nv_device_attribute_query');
  if (device.correctlyRounded) features.push(CORRECTLY_ROUNDED);
  if (device.subnormals) features.push('subnormals-f32');
  if (device.profile !== 'FULL_PROFILE') features.push('embedded-profile');
  if (device.spirv) features.push('spirv');
  return {
    name: device.name.trim(),
    type: device.type,
    driverVersion: device.driverVersion,
    memoryBytes: device.memoryBytes,
    maxAllocationBytes: device.maxAllocationBytes,
    target: {
      architecture: `opencl-${/\d+\.\d+/.exec(device.language)?.[0] ?? '1.2'}`,
      kind: isCpu ? 'cpu' : 'gpu',
      f64: features.includes('cl_khr_fp64'),
      // A CPU driver may claim an fma that it computes in software.
      fastFma: !isCpu && device.fma === 1,
      fastI64: device.profile === 'FULL_PROFILE' || features.includes('cles_khr_int64'),
      lacksAtomics64: !features.includes('cl_khr_int64_base_atomics'),
      computeUnits: device.computeUnits,
      maxGroupSize: device.maxGroupSize,
      maxGroupShape: [device.maxGroupX, device.maxGroupY, device.maxGroupZ],
      // OpenCL states no limit, but GPUs have these.
      maxGroupCount: [2 ** 31 - 1, 65535, 65535],
      localMemoryBytes: device.localMemoryBytes,
      // NVIDIA's OpenCL has no subgroups of its own, but takes PTX in line.
      subgroupSize: isNvidia ? 32 : 0,
      forwardProgress: isNvidia,
      vectorBytes: isCpu ? 0 : 16,
      features,
    },
  };
}

/** The embedded profile allows both. */
function objectionToFloats({ infinities, roundsToNearest }: OpenclProperties): string | undefined {
  if (!infinities) return 'has no NaN or infinities';
  return roundsToNearest ? undefined : 'does not round to the nearest float';
}

const OPENCL: Vendor<OpenclProperties> = {
  name: 'OpenCL',
  addon: 'opencl',
  libraryVariable: 'SQUALL_OPENCL_LIBRARY',
  libraries: {
    linux: ['libOpenCL.so.1', 'libOpenCL.so'],
    win32: ['OpenCL.dll'],
    darwin: ['/System/Library/Frameworks/OpenCL.framework/OpenCL'],
  },
  remedy: "Install your GPU's OpenCL driver or PoCL (pocl-opencl-icd on Debian)",
  objectionTo: objectionToFloats,
  describe,
  compilerFlags: () => [],
};

/**
 * Every installed platform's devices that build OpenCL C 1.2, GPUs first. Those with the feature `spirv` also build
 * SPIR-V. Throws a `DeviceError` that says why if there is no device to use.
 */
export function openclDriver(): Driver {
  return createDriver({
    ...OPENCL,
    objectionTo(device) {
      const { hasCompiler, language } = device;
      if (!hasCompiler) return 'has no compiler, and takes only binaries';
      return language < 'OpenCL C 1.2' ? `has ${language.trim()}, and Squall needs 1.2` : objectionToFloats(device);
    },
    compilerFlags: ({ target }) => [
      '-cl-std=CL1.2',
      ...(target.features.includes(CORRECTLY_ROUNDED) ? ['-cl-fp32-correctly-rounded-divide-sqrt'] : []),
    ],
  });
}

/** For code that a vendor's own tools have built. It also lists the devices that have no compiler, such as FPGAs. */
export const openclBinaryDriver = (): Driver => createDriver(OPENCL);
