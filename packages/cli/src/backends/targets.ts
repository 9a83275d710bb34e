/** Hardware to compile for when it is not there. Each claims only what every device of its kind has. */
import type { Target } from '@squall/api';

const MOST_GROUPS = 2 ** 31 - 1;

const PORTABLE_GPU: Omit<Target, 'architecture'> = {
  kind: 'gpu',
  f64: true,
  fastFma: false,
  fastI64: true,
  lacksAtomics64: true,
  computeUnits: 64,
  maxGroupSize: 256,
  maxGroupShape: [256, 256, 64],
  maxGroupCount: [65535, 65535, 65535],
  localMemoryBytes: 32 * 1024,
  subgroupSize: 0,
  vectorBytes: 16,
  features: [],
};

const WIDE_GPU: Omit<Target, 'architecture'> = {
  ...PORTABLE_GPU,
  fastFma: true,
  maxGroupSize: 1024,
  maxGroupShape: [1024, 1024, 64],
  maxGroupCount: [MOST_GROUPS, 65535, 65535],
  subgroupSize: 32,
};

const CPU: Omit<Target, 'architecture'> = {
  ...WIDE_GPU,
  kind: 'cpu',
  fastFma: false,
  lacksAtomics64: false,
  computeUnits: 8,
  localMemoryBytes: 256 * 1024,
  subgroupSize: 0,
  vectorBytes: 0,
};

const nvidia = (architecture: string, computeUnits: number): Target => ({
  ...WIDE_GPU,
  architecture,
  computeUnits,
  lacksAtomics64: false,
  wideLocalAtomics: true,
  halves: true,
  localMemoryBytes: 48 * 1024,
});

const withTensorCores = (target: Target): Target => ({
  ...target,
  subgroupReductions: true,
  asyncCopies: true,
  matrices: (['f16', 'bf16', 'i8', 'u8'] as const).map((element) => ({
    element,
    rows: 16,
    columns: 16,
    depth: element.endsWith('16') ? 16 : 32,
  })),
});

const vectorCpu = (architecture: string, bytes: number, registers: number, features: string[] = []): Target => ({
  ...CPU,
  architecture,
  features,
  fastFma: features.includes('fma') || features.includes('neon'),
  simd: { bytes, registers, masks: bytes === 64, cacheBytes: 512 * 1024 },
});

const AVX2 = ['avx', 'avx2', 'fma'];

/** By name. The first of each is the default. */
export const TARGETS = {
  js: {
    es2023: {
      ...CPU,
      architecture: 'es2023',
      computeUnits: 1,
      fastI64: false,
      subgroupSize: 32,
      products: ['f16', 'bf16', 'i8', 'u8'],
    },
  },
  wasm: { wasm32: vectorCpu('wasm32', 16, 16) },
  llvm: {
    generic: vectorCpu('generic', 16, 16),
    avx2: vectorCpu('haswell', 32, 16, AVX2),
    avx512: vectorCpu('skylake-avx512', 64, 32, [...AVX2, 'avx512bw', 'avx512dq', 'avx512f', 'avx512vl']),
    neon: vectorCpu('generic', 16, 32, ['neon']),
  },
  nvidia: {
    sm_50: nvidia('sm_50', 64),
    sm_61: nvidia('sm_61', 28),
    sm_75: nvidia('sm_75', 40),
    sm_80: withTensorCores(nvidia('sm_80', 108)),
    sm_90: withTensorCores(nvidia('sm_90', 132)),
  },
  opencl: { 'opencl-1.2': { ...PORTABLE_GPU, architecture: 'opencl-1.2' } },
  spirv: {
    'vulkan-1.2': { ...PORTABLE_GPU, architecture: 'vulkan-1.2', localMemoryBytes: 16 * 1024 },
    'level-zero': { ...PORTABLE_GPU, architecture: 'level-zero' },
  },
  metal: { 'metal-3.0': { ...WIDE_GPU, architecture: 'metal-3.0', f64: false, computeUnits: 20 } },
} satisfies Record<string, Record<string, Target>>;
