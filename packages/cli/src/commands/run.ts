/** The command with no subcommand. */
import { nodeFlagsFor, writeEnvFile } from '../launch/node-flags.js';
import { checkRun, findProgram, runProgram } from '../launch/run-program.js';
import type { Run } from '../settings/flags.js';
import { UsageError } from '../usage-error.js';

export interface RunOptions {
  readonly printNodeFlags?: boolean;
  readonly writeEnvFile?: string;
}

export async function run(
  typed: string | undefined,
  args: string[],
  options: RunOptions,
  run: Run,
  commands: readonly string[],
): Promise<void> {
  const program = typed === undefined ? undefined : findProgram(typed, commands);
  if (!options.printNodeFlags && options.writeEnvFile === undefined) {
    if (!program) throw new UsageError('Name a program after the options: squall [options] app.ts [args...]');
    return runProgram(program, run, { args });
  }
  await checkRun(run);
  if (options.printNodeFlags) console.log(nodeFlagsFor(run, program, run.variables).join(' '));
  if (options.writeEnvFile === undefined) return;
  writeEnvFile(options.writeEnvFile, run, program);
  console.error(`To start the same run: node --env-file=${options.writeEnvFile} ${typed ?? 'app.ts'}`);
}
