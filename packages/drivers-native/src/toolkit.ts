/** NVRTC and NVIDIA's libraries come with a toolkit and not with the driver, so they are seldom on the system's search path. */
import { existsSync } from 'node:fs';
import { posix, win32 } from 'node:path';
import type { VendorLibrary } from './driver.js';

/** What a library is called in one major version of CUDA. */
export interface ToolkitFiles {
  readonly version: number;
  readonly linux: string;
  readonly win32: string;
}

/** A bare name leaves the search to the system. Of the other paths, only those that exist are given. */
export function toolkitLibraries(
  files: readonly ToolkitFiles[],
  env: NodeJS.ProcessEnv,
  exists: (path: string) => boolean = existsSync,
): VendorLibrary['libraries'] {
  // Windows's installer sets one such as CUDA_PATH_V12_4 for each toolkit.
  const toolkits = Object.keys(env)
    .filter((name) => /^CUDA_(HOME|PATH(_V\d+_\d+)?)$/.test(name))
    .sort()
    .map((name) => env[name]!);
  const conda = env.CONDA_PREFIX ? [env.CONDA_PREFIX] : [];

  function search(paths: typeof posix, file: string, folders: readonly string[]): string[] {
    // A relative folder would let the working directory supply a library.
    const places = new Set(folders.filter(paths.isAbsolute).map((folder) => paths.join(folder, file)));
    return [file, ...[...places].filter((path) => exists(path))];
  }

  const onLinux = ({ version, linux }: ToolkitFiles): string[] =>
    search(posix, linux, [
      ...[...toolkits, '/usr/local/cuda', `/usr/local/cuda-${version}`, '/opt/cuda'].map((root) =>
        posix.join(root, 'lib64'),
      ),
      ...conda.map((root) => posix.join(root, 'lib')),
    ]);

  // CUDA 13 moved its libraries from bin to bin\x64.
  const onWindows = (file: ToolkitFiles): string[] =>
    search(win32, file.win32, [
      ...[...toolkits, ...conda.map((root) => win32.join(root, 'Library'))].flatMap((root) => [
        win32.join(root, 'bin', 'x64'),
        win32.join(root, 'bin'),
      ]),
      ...(env.PATH?.split(win32.delimiter) ?? []),
    ]);

  return { linux: files.flatMap(onLinux), win32: files.flatMap(onWindows) };
}

/** Newest first. The driver takes the first that suits it and its cards. */
const NVRTC = [13, 12].map((version) => ({
  version,
  linux: `libnvrtc.so.${version}`,
  win32: `nvrtc64_${version}0_0.dll`,
}));

export const nvrtcLibraries = (
  env: NodeJS.ProcessEnv,
  exists?: (path: string) => boolean,
): VendorLibrary['libraries'] => toolkitLibraries(NVRTC, env, exists);
