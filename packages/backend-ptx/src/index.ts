import { prebuiltSource, SDK_VERSION, type Backend } from '@squall/backend-sdk';
import { cudaDriver } from '@squall/drivers-native';
import { compiler } from './compiler.js';

/** Writes PTX itself, so it needs NVIDIA's driver and no toolkit. */
export const backend: Backend = {
  name: 'ptx',
  sdkVersion: SDK_VERSION,
  compiler: { ...compiler, prebuilt: prebuiltSource('.ptx') },
  driver: cudaDriver,
  // OpenCL and Vulkan describe the same card alike, and CUDA C takes longer to compile.
  preference: 2,
};
