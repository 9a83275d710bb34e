import { existsSync } from 'node:fs';
import { DeviceError, type Library, type Target } from '@squall/core';
import { addonPath, toolkitLibraries, type ToolkitFiles } from '@squall/drivers-native';

export interface CudaLibraryDescription {
  readonly name: string;
  /** What `add_plugin` built. */
  readonly plugin: URL;
  /** Newest first. They are looked for on the system's search path, in CUDA's toolkits, and in conda's prefix. */
  readonly files: readonly ToolkitFiles[];
  /** The environment variable that names a file to use in their place. */
  readonly variable: string;
  /** What to install, such as "the CUDA toolkit". */
  readonly source: string;
}

/** A library for a later CUDA than the driver's would load, and then fail. */
function newestVersionOn({ features }: Target): number {
  const version = features.map((feature) => /^cuda-(\d+)/.exec(feature)?.[1]).find(Boolean);
  return version ? Number(version) : Infinity;
}

/** A library that the `ptx` and `cuda` devices can call. Nothing is loaded until a task needs it. */
export function cudaLibrary({ name, plugin: url, files, variable, source }: CudaLibraryDescription): Library {
  const plugin = addonPath(url);
  return {
    name,
    platform: 'cuda',
    plugin,
    remedy: `Install ${source}, or set ${variable} to the library's path.`,
    paths(target) {
      if (!existsSync(plugin)) {
        const remedy = 'Install CMake and a C++17 compiler, then run `npm rebuild`, or `npm run build` in a checkout';
        throw new DeviceError('MISSING_LIBRARY', `The plug-in for ${name} has not been built (${plugin}). ${remedy}`);
      }
      const override = process.env[variable];
      if (override) return [override];
      const suitable = files.filter(({ version }) => version <= newestVersionOn(target));
      const libraries = toolkitLibraries(suitable.length > 0 ? suitable : files, process.env);
      return libraries[process.platform] ?? libraries.linux;
    },
  };
}
