// Compiles all native code for the platforms that CI has no machine for, against their own system headers. It is not
// linked, since Zig would first spend minutes building a C++ library for each.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { root } from '../repo/commands.js';
import { scratchFolder, writeFiles } from './support/projects.js';

const { SQUALL_TEST_ZIG: zig, SQUALL_EXPECT_DEVICES = '' } = process.env;

/**
 * Each has the bytes, at an offset, by which an object file names its machine. One takes each file singly, which shows
 * a header that only its neighbour includes.
 */
const PLATFORMS = [
  { name: 'Windows on x64', target: 'x86_64-windows-gnu', offset: 0, machine: '6486', singly: true },
  { name: 'Linux on arm64', target: 'aarch64-linux-gnu', offset: 18, machine: 'b700' },
  { name: 'Linux on RISC-V', target: 'riscv64-linux-gnu', offset: 18, machine: 'f300' },
  { name: 'macOS on arm64', target: 'aarch64-macos', offset: 4, machine: '0c000001' },
];

// The libraries' plug-ins reach the system only through drivers-native.
const nativeRoots = readdirSync(join(root, 'packages'))
  .filter((name) => !name.startsWith('library-'))
  .map((name) => join(root, 'packages', name, 'native'))
  .filter((folder) => existsSync(folder));
const sources = nativeRoots.flatMap((folder) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('.cpp'))
    .map((file) => join(folder, file)),
);
const folders = [...new Set(sources.map(dirname))];

// As packages/drivers-native/cmake/drivers.cmake has them.
const FLAGS = [
  ...['-std=c++17', '-Wall', '-Wextra', '-Wconversion', '-Werror', '-O0', '-g0', '-fno-sanitize=undefined'],
  ...['NAPI_VERSION=8', 'NAPI_CPP_EXCEPTIONS', 'NOMINMAX'].map((definition) => `-D${definition}`),
  ...nativeRoots.map((folder) => `-I${folder}`),
  ...['node-addon-api', 'node-api-headers/include'].flatMap((name) => ['-isystem', join(root, 'node_modules', name)]),
];

describe.runIf(zig || SQUALL_EXPECT_DEVICES.split(',').includes('zig'))('native code', () => {
  const scratch = scratchFolder('cross-compile');
  const env = { ...process.env, ZIG_GLOBAL_CACHE_DIR: scratch, ZIG_LOCAL_CACHE_DIR: scratch };

  async function compile(source, target) {
    const object = join(scratch, 'unit.o');
    await promisify(execFile)(zig, ['c++', '-target', target, ...FLAGS, '-c', source, '-o', object], { env });
    return readFileSync(object);
  }

  async function compileEach(files, target) {
    const objects = [];
    for (const file of files) objects.push(await compile(file, target));
    return objects;
  }

  /** Most of the time goes on the standard headers, so the files are one unit, unless their private names clash. */
  function compileTogether(files, target) {
    const unit = writeFiles(scratch, {
      'unit.cpp': files.map((file) => `#include ${JSON.stringify(file)}\n`).join(''),
    });
    return compileEach(unit, target).catch(() => compileEach(files, target));
  }

  it('is found, and so is Zig', () => {
    expect(folders.map((folder) => basename(folder))).toEqual(expect.arrayContaining(['common', 'cuda', 'metal']));
    expect(zig).toBeDefined();
  });

  describe.each(PLATFORMS)('compiles for $name', ({ target, offset, machine, singly }) => {
    const wanted = folders.filter((folder) => basename(folder) !== 'metal' || target.endsWith('macos'));

    it.each(wanted.map((folder) => relative(root, folder)))('%s', async (folder) => {
      const files = sources.filter((file) => dirname(file) === join(root, folder));
      for (const object of await (singly ? compileEach : compileTogether)(files, target)) {
        expect(object.toString('hex', offset, offset + machine.length / 2)).toBe(machine);
      }
    });
  });
});
