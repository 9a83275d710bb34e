export { addonPath } from './addon.js';
export { CUDA_STATIC_LOCAL_BYTES, cudaDriver, nvrtcDriver } from './cuda.js';
export { openclBinaryDriver, openclDriver } from './opencl.js';
export { createDriver, type Vendor } from './driver.js';
export { toolkitLibraries, type ToolkitFiles } from './toolkit.js';
