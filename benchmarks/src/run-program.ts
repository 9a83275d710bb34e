import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export interface Program {
  readonly command: string;
  readonly args: readonly string[];
  /** Changes to this process's variables. */
  readonly env?: Readonly<Record<string, string | undefined>>;
}

export const nodeProgram = (script: URL, ...args: string[]): Program => ({
  command: process.execPath,
  args: [fileURLToPath(script), ...args],
});

export async function withScratchFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'squall-benchmark-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Its first line is the cause, and the rest is the log. */
export function failureOf({ signalCode, exitCode }: ChildProcess, log: string): Error {
  const cause = log.match(/^[\w.]*Error\b.*/gm)?.at(-1) ?? `It ended with ${signalCode ?? `status ${exitCode}`}`;
  return new Error(`${cause}\n${log}`);
}

/** Gives what the program prints. */
export async function runProgram({ command, args, env }: Program, input = ''): Promise<string> {
  const child = spawn(command, args, { env: { ...process.env, ...env } });
  // A program that stops reading has failed, and its log says why.
  child.stdin.on('error', () => {});
  child.stdin.end(input);
  const [output, log] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  if (child.exitCode === 0) return output;
  throw failureOf(child, log);
}
