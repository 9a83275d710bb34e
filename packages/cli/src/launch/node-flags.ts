/** What plain Node needs to start a run. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import type { Run } from '../settings/flags.js';
import type { Variables } from '../settings/options.js';
import { encodeVariables } from '../settings/query.js';
import { outputFile } from '../settings/read.js';
import { UsageError } from '../usage-error.js';

const ENV_FILE_HEADER = '# Written by squall --writeEnvFile';

const preload = (name: string, query = ''): string =>
  `--import=${new URL(`../preload/${name}.js${query}`, import.meta.url)}`;

/** With no `program`, they suit either language. `carried` travels in the flags, and so needs no environment. */
export function nodeFlagsFor({ nodeFlags }: Run, program?: string, carried: Variables = {}): string[] {
  const mayBeTypeScript = program === undefined || /\.([cm]?ts|[jt]sx)$/i.test(program);
  const loader = mayBeTypeScript ? [preload('typescript')] : [];
  // The loader comes last, or it would be asked for the observer's modules too.
  return [...nodeFlags, preload('register', encodeVariables(carried)), ...loader];
}

/** The format has no escapes, only a choice of quotes. */
function assignment([name, value]: [string, string | undefined]): string {
  const lines = ["'", '"', '`'].map((quote) => `${name}=${quote}${value}${quote}`);
  const line = lines.find((each) => Reflect.get(parseEnv(each), name) === value);
  if (!line) throw new UsageError(`${name} has every kind of quote, which an env file cannot hold: ${value}`);
  return line;
}

export function writeEnvFile(typed: string, run: Run, program?: string): void {
  const file = outputFile('writeEnvFile', typed);
  if (existsSync(file) && !readFileSync(file, 'utf8').trimStart().startsWith(ENV_FILE_HEADER))
    throw new UsageError(`${typed} exists, and squall did not write it. Name another file, or remove that one`);
  const flags = nodeFlagsFor(run, program).map((flag) => (/\s/.test(flag) ? JSON.stringify(flag) : flag));
  const lines = Object.entries({ NODE_OPTIONS: flags.join(' '), ...run.variables }).map(assignment);
  writeFileSync(file, [`${ENV_FILE_HEADER}, for node --env-file or an IDE. Format 1.`, ...lines, ''].join('\n'));
}
