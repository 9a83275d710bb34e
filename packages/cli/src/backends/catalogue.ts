/** What the command knows of Squall's own backends, installed or not. */
import type { Device, Target } from '@squall/api';
import { TARGETS } from './targets.js';

export interface KnownBackend {
  readonly name: string;
  readonly runsOn: string;
  readonly language: (device: Device) => string;
  /** Of exported code. */
  readonly extension: string;
  readonly targets: Readonly<Record<string, Target>>;
  /** What a vendor's compiler must be told, for exported code to keep Squall's rounding. */
  readonly compilerFlags?: (target: Target) => string[];
}

const levelOf = ({ target }: Device): string => target.architecture.split('-').at(-1)!;

export const BUILT_IN = 'js';

export const BACKENDS: readonly KnownBackend[] = [
  { name: BUILT_IN, runsOn: 'One thread of any CPU', language: () => 'ES2023', extension: '.js', targets: TARGETS.js },
  {
    name: 'wasm',
    runsOn: 'Any CPU, with no native code',
    language: () => 'WebAssembly 2.0',
    extension: '.wasm',
    targets: TARGETS.wasm,
  },
  {
    name: 'llvm',
    runsOn: 'Any CPU, with libLLVM 14 or later',
    language: ({ driverVersion }) => `LLVM ${driverVersion} IR`,
    extension: '.ll',
    targets: TARGETS.llvm,
  },
  {
    name: 'ptx',
    runsOn: "NVIDIA's GPUs",
    language: (device) => `PTX for ${levelOf(device)}`,
    extension: '.ptx',
    targets: TARGETS.nvidia,
  },
  {
    name: 'cuda',
    runsOn: "NVIDIA's GPUs, with NVRTC",
    language: ({ driverVersion }) => `CUDA C ${driverVersion}`,
    extension: '.cu',
    targets: TARGETS.nvidia,
    compilerFlags: () => ['--fmad=false'],
  },
  {
    name: 'opencl',
    runsOn: 'Any OpenCL device',
    language: (device) => `OpenCL C ${levelOf(device)}`,
    extension: '.cl',
    targets: TARGETS.opencl,
    compilerFlags: ({ features }) => [
      '-cl-std=CL1.2',
      ...(features.includes('correctly-rounded-divide-sqrt') ? ['-cl-fp32-correctly-rounded-divide-sqrt'] : []),
    ],
  },
  {
    name: 'spirv',
    runsOn: 'GPUs with Vulkan or Level Zero',
    language: ({ target }) => (target.architecture.startsWith('vulkan') ? 'SPIR-V 1.5' : 'SPIR-V 1.0'),
    extension: '.spv',
    targets: TARGETS.spirv,
  },
  {
    name: 'metal',
    runsOn: 'The GPUs of Macs',
    language: (device) => `Metal ${levelOf(device)}`,
    extension: '.metal',
    targets: TARGETS.metal,
  },
];

export const backendNamed = (wanted: string): KnownBackend | undefined => BACKENDS.find(({ name }) => name === wanted);

export const packageOf = (name: string): string => `@squall/backend-${name}`;

export const installCommand = (name: string): string => `squall install --backend ${name}`;
