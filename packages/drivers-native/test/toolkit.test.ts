import { expect, it } from 'vitest';
import { nvrtcLibraries } from '../src/toolkit.js';

const find = (env: NodeJS.ProcessEnv, files: readonly string[]) => nvrtcLibraries(env, (path) => files.includes(path));

it('finds each toolkit on Windows, newest first', () => {
  const root = String.raw`C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA`;
  const env = { CUDA_PATH: `${root}\\v13.0`, CUDA_PATH_V13_0: `${root}\\v13.0`, CUDA_PATH_V12_4: `${root}\\v12.4` };
  const files = [`${root}\\v13.0\\bin\\x64\\nvrtc64_130_0.dll`, `${root}\\v12.4\\bin\\nvrtc64_120_0.dll`];
  expect(find(env, files).win32).toEqual(['nvrtc64_130_0.dll', files[0], 'nvrtc64_120_0.dll', files[1]]);
});

it("searches conda's environment and PATH on Windows, but never the working directory", () => {
  const files = [
    'D:\\conda\\Library\\bin\\nvrtc64_120_0.dll',
    'D:\\tools\\nvrtc64_120_0.dll',
    'here\\nvrtc64_120_0.dll',
  ];
  const { win32 } = find({ CONDA_PREFIX: 'D:\\conda', PATH: 'here;;D:\\tools\\' }, files);
  expect(win32?.slice(2)).toEqual(files.slice(0, 2));
});

it('finds an older toolkit beside the default one on Linux', () => {
  const files = [
    '/usr/local/cuda/lib64/libnvrtc.so.13',
    '/usr/local/cuda-12/lib64/libnvrtc.so.12',
    '/conda/lib/libnvrtc.so.12',
  ];
  expect(find({ CUDA_HOME: '', CONDA_PREFIX: '/conda' }, files).linux).toEqual([
    'libnvrtc.so.13',
    files[0],
    'libnvrtc.so.12',
    ...files.slice(1),
  ]);
});
