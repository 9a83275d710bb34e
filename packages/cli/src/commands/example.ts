import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { endAs } from '../launch/foreground.js';
import { runProgram } from '../launch/run-program.js';
import { printJson, printTable, type JsonOption } from '../output.js';
import type { Run } from '../settings/flags.js';
import { choose } from '../usage-error.js';

export interface ExampleOptions extends JsonOption {
  readonly source?: boolean;
}

const PACKAGE = dirname(fileURLToPath(import.meta.resolve('@squall/examples/package.json')));

const sourceOf = (name: string): string => readFileSync(join(PACKAGE, 'src', `${name}.ts`), 'utf8');

/** The first sentence of its first comment. */
const aboutOf = (name: string): string => /^\/\/ (.*?)(?:\. |\.?$)/m.exec(sourceOf(name))?.[1] ?? '';

export async function example(
  typed: string | undefined,
  args: string[],
  options: ExampleOptions,
  run: Run,
): Promise<void> {
  const names = readdirSync(join(PACKAGE, 'src')).flatMap((file) => /^(.+)\.ts$/.exec(file)?.[1] ?? []);
  if (typed === undefined) {
    const examples = names.map((name) => ({ name, about: aboutOf(name) }));
    if (options.json) return printJson({ examples });
    printTable(examples, { Example: ({ name }) => name, About: ({ about }) => about });
    return console.log('\nTo run one: squall example <name>. To read it, add --source.');
  }
  const name = choose('example', typed, names);
  if (options.source) return console.log(sourceOf(name).trimEnd());
  endAs(await runProgram(join(PACKAGE, 'dist', `${name}.js`), run, { args }));
}
