import { existsSync, readFileSync } from 'node:fs';
import type { NameTable } from '@squall/backend-sdk/unstable';
import type { Func } from '@squall/ir';

/** The words of the function's file, as it was written, from the function on. */
function wordsFrom({ body }: Func): Set<string> {
  const { file, line = 1 } = body.ops.at(-1)?.origin?.locate() ?? {};
  const lines = file && existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  return new Set(lines.slice(line - 1).flatMap((text) => text.match(/[\w$]+/g) ?? []));
}

/** A name for each parameter. esbuild, and so tsx, appends a number to one that shadows another, and this undoes that. */
export function argumentNames(func: Func, table: NameTable): string[] {
  const words = wordsFrom(func);
  function original(word: string): string {
    let stem = word;
    while (!words.has(stem) && /\d$/.test(stem)) stem = stem.slice(0, -1);
    return words.has(stem) ? stem : word;
  }
  return func.body.params.map(({ name }) => table.claim(name?.replace(/^[\w$]+/, original), 'argument'));
}
