// Compiles, and does not run, the calls of `--call`. Usage: explain-calls.js <module> <call>...
import { pathToFileURL } from 'node:url';
import * as api from '@squall/api';
import { say } from '../say.js';
import { suggest, UsageError } from '../usage-error.js';

const [file, ...calls] = process.argv.slice(2);
const namespace = (await import(pathToFileURL(file).href)) as Record<string, unknown>;
// Those of a CommonJS module are under `default`.
const exported: Record<string, unknown> = { ...Object(namespace.default), ...namespace };
const functions = Object.keys(exported).filter((name) => typeof exported[name] === 'function');

function evaluate(call: string, list: string): unknown[] {
  try {
    return new Function('scope', `with (scope) return [${list}\n];`)({ ...api, ...exported }) as unknown[];
  } catch (error) {
    throw new UsageError(`The arguments of ${call} are not JavaScript that runs: ${(error as Error).message}`);
  }
}

function explain(call: string): void {
  const [, name, list] = /^\s*([^\s(]+)\s*\((.*)\)[\s;]*$/s.exec(call) ?? [];
  if (!name) throw new UsageError(`--call takes a call such as "add(new Float32Array(1024), 2)", not ${call}`);
  if (!functions.includes(name))
    throw new UsageError(`${file} exports no function ${name}. ${suggest(name, functions)}`);
  api.accelerate(exported[name] as (...args: unknown[]) => unknown).explain(...evaluate(call, list));
}

try {
  calls.forEach(explain);
} catch (error) {
  if (!(error instanceof UsageError || error instanceof api.SquallError || error instanceof TypeError)) throw error;
  const remedy = 'Set one with -D<function>.global.workgroup.size=1024.';
  say(error.message.replace('Pass one as the option grid.', remedy));
  process.exitCode = 1;
}
