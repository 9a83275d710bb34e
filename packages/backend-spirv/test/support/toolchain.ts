import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';

export const inPackage = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Whether to run the tests that need something: if it is there, or if its absence should fail them. */
export const isWanted = (name: string, isPresent: boolean): boolean =>
  isPresent || (process.env.SQUALL_EXPECT_DEVICES ?? '').split(',').includes(name);

/** Lasts until the end of the file's tests. */
export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'squall-spirv-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Throws with the compiler's messages. */
export const compileCpp = (flags: readonly string[], input?: string): void =>
  void execFileSync(process.env.CXX ?? 'c++', ['-std=c++17', ...flags], { input, stdio: 'pipe' });

/** Debian's are older than cooperative matrices. */
export const KHRONOS_HEADERS = process.env.SQUALL_TEST_KHRONOS_HEADERS ?? '/absent';

export const hasSpirvTools = process.env.SQUALL_TEST_SPIRV_TOOLS !== undefined;

/** Runs one of Khronos's tools on standard input, and throws with its messages. */
export const spirvTool = (name: string, args: readonly string[], input: string | Uint8Array): Buffer =>
  execFileSync(join(process.env.SQUALL_TEST_SPIRV_TOOLS!, name), [...args, '-'], {
    input,
    stdio: 'pipe',
    // The tools need a newer C++ library than the one that `npm run sanitize` preloads.
    env: { ...process.env, LD_PRELOAD: undefined },
    maxBuffer: Infinity,
  });
