/** `explain` and `compile`. A kernel's types come from a call, so both start the program and watch its calls. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chooseOffline, type TargetOptions } from '../backends/choose-offline.js';
import { endAs } from '../launch/foreground.js';
import { findProgram, runProgram } from '../launch/run-program.js';
import { printJson, printTable, type JsonOption } from '../output.js';
import { JOB_VARIABLE, type Answer, type Job } from '../preload/job.js';
import { say } from '../say.js';
import type { Run } from '../settings/flags.js';
import { variableOf } from '../settings/options.js';
import { suggest, UsageError } from '../usage-error.js';

export interface InspectOptions extends JsonOption, TargetOptions {
  readonly call?: readonly string[];
  readonly kernel?: string;
  readonly source?: boolean;
  /** Only `compile` has it. */
  readonly out?: string;
}

const EXPLAIN_CALLS = fileURLToPath(new URL('../programs/explain-calls.js', import.meta.url));

function print(answers: readonly Answer[], { json, source }: InspectOptions): void {
  const kernels = answers.map(({ id, name, outcome }) => ({ id, name, ...outcome! }));
  if (json) return printJson({ kernels });
  for (const kernel of kernels) {
    if ('error' in kernel) say(`${kernel.id} cannot be compiled so. ${kernel.error}`);
    if (!('text' in kernel)) continue;
    console.log(`${kernel.id === kernel.name ? '' : `${kernel.id}: `}${kernel.text}\n`);
    if (source) console.log(kernel.report.source);
  }
  const written = kernels.filter((kernel) => 'manifest' in kernel);
  if (written.length === 0) return;
  printTable(written, {
    Kernel: ({ id }) => id,
    Launches: ({ launches }) => launches,
    Manifest: ({ manifest }) => relative('', manifest),
    Code: ({ files }) => files.map((file) => relative('', file)).join(' '),
  });
}

/** Tells whether all that was asked for has been done. */
function report(answers: readonly Answer[], options: InspectOptions, programFailed: boolean): boolean {
  const wanted = answers.filter(({ outcome }) => outcome);
  print(wanted, options);
  const names = answers.flatMap(({ id, name }) => [id, name]);
  if (wanted.length === 0 && answers.length > 0)
    say(`The program called no kernel named ${options.kernel}. ${suggest(options.kernel!, names)}`);
  if (answers.length === 0 && !programFailed)
    say('The program called no kernel. For one that it only exports, add --call "add(new Float32Array(1024), 2)"');
  return wanted.length > 0 && !wanted.some(({ outcome }) => 'error' in outcome!);
}

export async function inspectKernels(typed: string, args: string[], options: InspectOptions, run: Run): Promise<void> {
  const { call, kernel, out, json } = options;
  const program = findProgram(typed);
  const offline = chooseOffline(options);
  if (out !== undefined && !offline)
    throw new UsageError('compile needs --backend, such as --backend ptx, or --target');
  const scratch = mkdtempSync(join(tmpdir(), 'squall-'));
  process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
  const job: Job = {
    answers: join(scratch, 'answers'),
    kernel,
    offline,
    folder: out && resolve(out),
    keepStdout: json,
  };
  writeFileSync(job.answers, '');
  const ending = await runProgram(program, run, {
    ...(call ? { main: EXPLAIN_CALLS, args: [program, ...call] } : { args }),
    variables: { [JOB_VARIABLE]: JSON.stringify(job), ...(call && { [variableOf('params')]: undefined }) },
  });
  // A program may accelerate one function many times.
  const lines = new Set(readFileSync(job.answers, 'utf8').split('\n').filter(Boolean));
  const answers = [...lines].map((line) => JSON.parse(line) as Answer);
  const isDone = report(answers, options, ending !== 0);
  endAs(ending || (isDone ? 0 : 1));
}
