import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { root, workspaceFolders } from '../../repo/commands.js';

export const pages = [
  ...[root, ...workspaceFolders()].map((folder) => join(folder, 'README.md')).filter(existsSync),
  ...readdirSync(join(root, 'docs')).flatMap((file) => (file.endsWith('.md') ? join(root, 'docs', file) : [])),
].map((file) => relative(root, file));

export const readPage = (page) => readFileSync(join(root, page), 'utf8');

/** `file` is the name that a block gives itself, in a comment on its first line. */
export function blocksOf(page) {
  const text = readPage(page);
  return [...text.matchAll(/^( *)```(\w+)\n([^]*?)^\1```$/gm)].map(({ 2: language, 3: code, index }) => ({
    language,
    code,
    line: text.slice(0, index).split('\n').length,
    file: /^\/\/ (\S+\.ts)\n/.exec(code)?.[1],
  }));
}
