import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { root } from '../../repo/commands.js';

/** A folder that lasts as long as the test file. It is inside the repository, so that `squall` resolves from it. */
export function scratchFolder(name) {
  const parent = join(root, '.test-results');
  mkdirSync(parent, { recursive: true });
  const folder = mkdtempSync(join(parent, `${name}-`));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Takes each file's text by its name, and gives the paths. */
export function writeFiles(folder, files) {
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return Object.keys(files).map((name) => join(folder, name));
}

/** A failure is in `status`, which then holds all that was printed, so that a failed assertion shows it. */
export function runProgram(program, args, { cwd = root, env, ...options } = {}) {
  return new Promise((resolve) => {
    execFile(program, args, { cwd, env: { ...process.env, ...env }, ...options }, (error, stdout, stderr) =>
      resolve({ status: error ? `${error.code ?? error.signal}: ${stdout}${stderr}` : 0, stdout, stderr }),
    );
  });
}

export const runNode = (args, { node = process.execPath, ...options } = {}) => runProgram(node, args, options);

/** Whether the absence of a device or tool is a failure. */
export const isExpected = (name) => process.env.SQUALL_EXPECT_DEVICES?.split(',').includes(name) ?? false;
