/** The command with no subcommand. */
import { endAs } from '../launch/foreground.js';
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
  const onlyPrepares = options.printNodeFlags || options.writeEnvFile !== undefined;
  if (program && !onlyPrepares) return endAs(await runProgram(program, run, { args }));
  // An option that lacks its value has taken the program's name, which this finds.
  await checkRun(run);
  if (!onlyPrepares) throw new UsageError('Name a program after the options: squall [options] app.ts [args...]');
  if (options.printNodeFlags) console.log(nodeFlagsFor(run, program, run.variables).join(' '));
  if (options.writeEnvFile === undefined) return;
  writeEnvFile(options.writeEnvFile, run, program);
  console.error(`To start the same run: node --env-file=${options.writeEnvFile} ${typed ?? 'app.ts'}`);
}
