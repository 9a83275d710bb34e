import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const inPackages = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const headers = process.env.SQUALL_TEST_LIBRARY_HEADERS;

/** Where the vendor's headers are expected, their absence fails the tests that it would otherwise skip. */
export const hasHeaders = Boolean(headers || process.env.SQUALL_EXPECT_DEVICES?.split(',').includes('libraries'));

const FOLDERS = ['include', 'targets/x86_64-linux/include', 'targets/x86_64-linux/include/cccl'];

export const run = promisify(execFile);

/** Rejects with the compiler's messages. */
export async function compileCpp(...args: string[]): Promise<void> {
  const includes = FOLDERS.map((folder) => `-I${join(headers ?? '/absent', folder)}`);
  await run(process.env.CXX ?? 'c++', ['-std=c++17', '-w', ...includes, ...args]);
}
