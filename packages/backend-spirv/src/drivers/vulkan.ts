import type { DeviceInfo, Driver } from '@squall/backend-sdk';
import { createDriver } from '@squall/drivers-native';
import type { Trait } from '../features.js';
import { describeDevice, type DeviceProperties } from './properties.js';

/** From native/vulkan/adapter.cpp. */
interface VulkanProperties extends DeviceProperties {
  readonly driver: 'nvidia' | 'lavapipe' | 'other';
  /** 0 without shuffles. */
  readonly subgroupSize: number;
  readonly subgroupReductions: 0 | 1;
  /** Of f16, bf16 and bytes. Among NVIDIA's cards, Ampere and later have them all. */
  readonly cooperativeMatrices: 0 | 1;
}

/** What the tests have shown of each driver. The others get code that relies on none of it. */
const TRAITS: Readonly<Record<VulkanProperties['driver'], readonly Trait[]>> = {
  nvidia: ['fused-fma', 'linear-subgroups', 'matrices-as-mma', 'never-flushes-f64'],
  lavapipe: ['linear-subgroups', 'loads-for-idle-lanes', 'misrounds-f64'],
  other: [],
};

function describe(device: VulkanProperties): DeviceInfo {
  const traits = TRAITS[device.driver];
  const subgroupSize = traits.includes('linear-subgroups') ? device.subgroupSize : 0;
  const multiplies = subgroupSize === 32 && device.cooperativeMatrices === 1 && traits.includes('matrices-as-mma');
  return describeDevice(device, {
    architecture: 'vulkan-1.2',
    fastFma: traits.includes('fused-fma'),
    subgroupSize,
    subgroupReductions: subgroupSize === 32 && device.subgroupReductions === 1,
    products: multiplies ? ['f16', 'bf16', 'i8', 'u8'] : [],
    forwardProgress: device.driver === 'nvidia' && device['global-atomics-64'] === 1,
    features: traits,
  });
}

/** Throws a `DeviceError` that says why if there is no device to use. */
export function vulkanDriver(): Driver {
  return createDriver({
    name: 'Vulkan',
    addon: new URL('../../dist/vulkan.node', import.meta.url),
    libraryVariable: 'SQUALL_VULKAN_LIBRARY',
    libraries: { linux: ['libvulkan.so.1', 'libvulkan.so'], win32: ['vulkan-1.dll'] },
    remedy: "Install your GPU's display driver and the Vulkan loader (libvulkan1 on Debian)",
    describe,
    compilerFlags: () => [],
  });
}
