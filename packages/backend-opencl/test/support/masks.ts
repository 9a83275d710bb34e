/** Lesser devices, as answers to `clGetDeviceInfo`. mask.cpp gives them in the place of the real device's. */
import { vi } from 'vitest';

const TYPE = { gpu: 4, accelerator: 8 };
const FLOATS = { subnormals: 1, infAndNan: 2, roundToNearest: 4, fma: 32 };
const LEAST_FLOATS = FLOATS.infAndNan | FLOATS.roundToNearest;
const INT64_ATOMICS = 'cl_khr_int64_base_atomics cl_khr_int64_extended_atomics';

type Mask = Readonly<Record<string, string | number>>;

/** With few compute units, grids are small and work-items take several iterations each. */
const GPU = { TYPE: TYPE.gpu, MAX_COMPUTE_UNITS: 2, LOCAL_MEM_SIZE: 32768 };

export const MASKS = {
  /** Changes only the schedules. */
  gpu: { ...GPU, NAME: 'A GPU' },
  /** As Mali is: no f64, and division that does not round correctly. */
  mobile: {
    ...GPU,
    NAME: 'A mobile GPU',
    VERSION: 'OpenCL 3.0',
    OPENCL_C_VERSION: 'OpenCL C 3.0',
    EXTENSIONS: INT64_ATOMICS,
    SINGLE_FP_CONFIG: LEAST_FLOATS | FLOATS.subnormals | FLOATS.fma,
  },
  /** As Apple's GPUs are: nothing beyond OpenCL 1.2, so no f64 or 64-bit atomics. */
  bare: {
    ...GPU,
    NAME: 'A GPU with no extensions',
    VERSION: 'OpenCL 1.2',
    OPENCL_C_VERSION: 'OpenCL C 1.2',
    EXTENSIONS: '',
    SINGLE_FP_CONFIG: LEAST_FLOATS,
    MAX_WORK_GROUP_SIZE: 256,
  },
  /** It has f64, flushes f32 subnormals, and has the embedded profile's looser Math functions. */
  embedded: {
    ...GPU,
    NAME: 'An embedded GPU',
    VERSION: 'OpenCL 2.0',
    OPENCL_C_VERSION: 'OpenCL C 2.0',
    PROFILE: 'EMBEDDED_PROFILE',
    EXTENSIONS: `cl_khr_fp64 cles_khr_int64 ${INT64_ATOMICS}`,
    SINGLE_FP_CONFIG: LEAST_FLOATS,
  },
  /** As Intel's runtime describes its boards. */
  fpga: {
    NAME: 'A board',
    TYPE: TYPE.accelerator,
    VERSION: 'OpenCL 1.0',
    PROFILE: 'EMBEDDED_PROFILE',
    EXTENSIONS: 'cles_khr_int64',
    SINGLE_FP_CONFIG: LEAST_FLOATS,
    COMPILER_AVAILABLE: 0,
  },
} satisfies Record<string, Mask>;

export function mask(answers: Mask): void {
  for (const [query, answer] of Object.entries(answers)) vi.stubEnv(`MASK_CL_DEVICE_${query}`, String(answer));
}
