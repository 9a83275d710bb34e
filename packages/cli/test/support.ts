import { execFile } from 'node:child_process';
import { cpSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { scratchFolder } from '../../../tools/test/support/projects.js';

export { isExpected } from '../../../tools/test/support/projects.js';

export const BIN = fileURLToPath(new URL('../bin.js', import.meta.url));

export interface Outcome {
  readonly status: number | string;
  readonly stdout: string;
  readonly stderr: string;
}

/** A folder with the programs, and ways to run things in it. Only quick backends load, unless a test says otherwise. */
export function project(name: string) {
  const folder: string = scratchFolder(name);
  cpSync(new URL('programs', import.meta.url), folder, { recursive: true });
  const run = (program: string, args: readonly string[], variables: NodeJS.ProcessEnv = {}): Promise<Outcome> =>
    new Promise((resolve) => {
      const env = { ...process.env, SQUALL_BACKENDS: 'wasm', SQUALL_VERIFY_IR: undefined, ...variables };
      execFile(program, args, { cwd: folder, env }, (error, stdout, stderr) =>
        resolve({ status: error ? (error.code ?? error.signal!) : 0, stdout, stderr }),
      );
    });
  const node = (args: readonly string[], variables?: NodeJS.ProcessEnv) => run(process.execPath, args, variables);
  const squall = (args: readonly string[], variables?: NodeJS.ProcessEnv) => node([BIN, ...args], variables);
  return { folder, run, node, squall };
}
