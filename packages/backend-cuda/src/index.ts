import { prebuiltSource, SDK_VERSION, type Backend } from '@squall/backend-sdk';
import { nvrtcDriver } from '@squall/drivers-native';
import { compiler } from './compiler.js';

/** Prints CUDA C, and compiles it with NVRTC for NVIDIA's driver. */
export const backend: Backend = {
  name: 'cuda',
  sdkVersion: SDK_VERSION,
  compiler: { ...compiler, prebuilt: prebuiltSource('.cu') },
  driver: nvrtcDriver,
  // A backend that writes PTX for the same card is spared the wait for NVRTC.
  preference: 1,
};
