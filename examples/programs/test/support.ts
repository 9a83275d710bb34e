import { execFile, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, onTestFinished } from 'vitest';

/** The programs run here. */
export const folder = mkdtempSync(join(tmpdir(), 'squall-programs-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** The file of a command's program, and its arguments. */
function argumentsOf(command: string): string[] {
  const [name, ...args] = command.split(' ');
  return [fileURLToPath(new URL(`../dist/${name}.js`, import.meta.url)), ...args];
}

/** Gives what the program printed. It rejects if the program fails, as each does when its result is wrong. */
export async function run(command: string): Promise<string> {
  return (await promisify(execFile)(process.execPath, argumentsOf(command), { cwd: folder })).stdout;
}

/** Starts a process that ends with the test. */
export function startProcess(file: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const child = spawn(file, args, {
    cwd: folder,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function lineWith(text: string): Promise<string> {
    const { done, value } = await lines.next();
    if (done) throw new Error(`${file} ended without printing '${text}'`);
    return value.includes(text) ? value : lineWith(text);
  }
  return { child, lineWith };
}

export const start = (command: string, env?: NodeJS.ProcessEnv) =>
  startProcess(process.execPath, argumentsOf(command), env);
