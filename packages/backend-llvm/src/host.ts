/** This machine, as a device. */
import { totalmem } from 'node:os';
import type { DeviceInfo, Simd } from '@squall/backend-sdk';
import { threadCount } from '@squall/backend-sdk/unstable';

/** From native/llvm/driver.cpp. */
export interface HostProperties {
  readonly version: number;
  /** LLVM's name for the processor. */
  readonly cpu: string;
  /** Such as `+avx2,-avx512f`. */
  readonly features: string;
  /** 0 if unknown. */
  readonly cacheBytes: number;
}

const USUAL_CACHE_BYTES = 512 * 1024;
const GROUP_SIZE = 1024;

function vectorUnit(features: readonly string[]): Omit<Simd, 'cacheBytes'> {
  if (process.arch === 'arm64') return { bytes: 16, registers: 32, masks: false };
  if (features.includes('avx512bw')) return { bytes: 64, registers: 32, masks: true };
  return { bytes: features.includes('avx2') ? 32 : 16, registers: 16, masks: false };
}

export function describeHost({ version, cpu, features: listed, cacheBytes }: HostProperties): DeviceInfo {
  const features = listed.split(',').flatMap((feature) => (feature.startsWith('+') ? [feature.slice(1)] : []));
  const unit = vectorUnit(features);
  const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return {
    name: `${process.arch} CPU with ${unit.bytes * 8}-bit vectors`,
    type: 'cpu',
    driverVersion: String(version),
    memoryBytes,
    maxAllocationBytes: memoryBytes,
    target: {
      architecture: cpu,
      kind: 'cpu',
      f64: true,
      fastFma: process.arch === 'arm64' || features.includes('fma'),
      fastI64: true,
      computeUnits: threadCount(),
      maxGroupSize: GROUP_SIZE,
      maxGroupShape: [GROUP_SIZE, GROUP_SIZE, GROUP_SIZE],
      maxGroupCount: [2 ** 31 - 1, 65535, 65535],
      localMemoryBytes: 2 ** 20,
      subgroupSize: 0,
      vectorBytes: 0,
      simd: { ...unit, cacheBytes: cacheBytes || USUAL_CACHE_BYTES },
      features: features.sort(),
    },
  };
}
