import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { OWNER_VARIABLE } from '../preload/ownership.js';
import type { Run } from '../settings/flags.js';
import { variableOf, type Variables } from '../settings/options.js';
import { readSettings } from '../settings/read.js';
import { suggest, UsageError } from '../usage-error.js';
import { runInForeground, type Ending } from './foreground.js';
import { nodeFlagsFor } from './node-flags.js';

export interface Launch {
  readonly args: readonly string[];
  /** The module that Node starts, if that is not the program itself. */
  readonly main?: string;
  readonly variables?: Variables;
}

/** `commands` are what else the user may have meant. */
export function findProgram(typed: string, commands: readonly string[] = []): string {
  if (statSync(typed, { throwIfNoEntry: false })) return resolve(typed);
  const folder = dirname(typed);
  const neighbours = existsSync(folder) ? readdirSync(folder).filter((name) => /\.[cm]?[jt]sx?$/.test(name)) : [];
  const isWord = /^\w+$/.test(typed) && commands.length > 0;
  const known = [...neighbours.map((name) => join(folder, name)), ...(isWord ? commands : [])];
  throw new UsageError(`There is no ${isWord ? 'command or file' : 'file'} ${typed}. ${suggest(typed, known)}`);
}

/** Finds the mistakes that can be found before the program starts. */
export async function checkRun({ variables }: Run): Promise<void> {
  const { properties } = readSettings(variables);
  const named = [variables[variableOf('device')], ...[...properties.values()].map(({ device }) => device)];
  for (const selector of new Set(named))
    if (selector) (await import('../backends/find-device.js')).findDevice(selector);
}

export async function runProgram(program: string, run: Run, launch: Launch): Promise<Ending> {
  await checkRun(run);
  const { args, main = program, variables } = launch;
  const env = {
    ...process.env,
    ...run.variables,
    ...variables,
    [variableOf('node')]: undefined,
    [OWNER_VARIABLE]: undefined,
  };
  return runInForeground([...nodeFlagsFor(run, program), main, ...args], env);
}
