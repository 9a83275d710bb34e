/** Which backends suit this machine, judged from its hardware and its drivers' files. No driver is started. */
import { gpu } from 'systeminformation/gpu';
import { glob } from 'tinyglobby';

export interface Machine {
  readonly platform: NodeJS.Platform;
  /** Each one's vendor and model. */
  readonly gpus: readonly string[];
  /** A file of each driver that is there. */
  readonly drivers: Partial<Record<keyof typeof DRIVER_FILES, string>>;
}

const { SystemRoot = '/Windows', ProgramFiles = '/Program Files' } = process.env;

/** A folder, and a pattern within it. */
type Search = readonly [folder: string, pattern: string];

const LIBRARIES = ['lib', 'lib/x86_64-linux-gnu', 'lib/aarch64-linux-gnu', 'lib/wsl/lib', 'lib64', 'local/lib'];

const inLibraries = (name: string): Search[] => LIBRARIES.map((folder) => [`/usr/${folder}`, name]);

const DRIVER_FILES = {
  cuda: [...inLibraries('libcuda.so.1'), [SystemRoot, 'System32/nvcuda.dll']],
  opencl: [
    ['/etc/OpenCL/vendors', '*.icd'],
    [SystemRoot, 'System32/OpenCL.dll'],
  ],
  llvm: [
    ...inLibraries('libLLVM*.so*'),
    ...['/opt/homebrew/opt', '/usr/local/opt'].map((folder): Search => [folder, 'llvm*/lib/libLLVM.dylib']),
    [ProgramFiles, 'LLVM/bin/LLVM-C.dll'],
  ],
} satisfies Record<string, Search[]>;

async function firstOf(searches: readonly Search[]): Promise<string | undefined> {
  const found = await Promise.all(searches.map(([cwd, pattern]) => glob(pattern, { cwd, absolute: true })));
  return found.flat().sort().at(0);
}

export async function inspectMachine(): Promise<Machine> {
  const drivers = Object.entries(DRIVER_FILES).map(async ([name, patterns]) => [name, await firstOf(patterns)]);
  return {
    platform: process.platform,
    gpus: (await gpu()).map(({ vendor, model }) => `${vendor} ${model}`.trim()),
    drivers: Object.fromEntries(await Promise.all(drivers)),
  };
}

/** Gives the reason for each backend that is worth having. */
export function recommend({ platform, gpus, drivers }: Machine): Map<string, string> {
  const gpuBy = (vendors: RegExp): string | undefined => gpus.find((name) => vendors.test(name));
  const isMac = platform === 'darwin';
  const reasons = {
    wasm: 'works everywhere',
    llvm: drivers.llvm,
    ptx: !isMac && (gpuBy(/nvidia/i) ?? drivers.cuda),
    opencl: drivers.opencl,
    spirv: !isMac && gpuBy(/\b(amd|ati|intel|arm|mali|qualcomm)\b|advanced micro/i),
    metal: isMac && (gpus[0] ?? 'macOS'),
  };
  return new Map(Object.entries(reasons).flatMap(([name, reason]) => (reason ? [[name, reason]] : [])));
}
