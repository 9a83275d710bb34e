import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { cacheFolder } from '@squall/backend-sdk/unstable';
import { formatBytes, printJson, printTable, type JsonOption } from '../output.js';
import { choose } from '../usage-error.js';

/** `SQUALL_CACHE_DIR` may name a folder that holds the user's own things too. */
const OWN_FOLDER = /^(code|driver-trials)-v\d+$/;

function measure(folder: string): { files: number; bytes: number } {
  const sizes = readdirSync(folder).map((file) => statSync(join(folder, file), { throwIfNoEntry: false })?.size ?? 0);
  return { files: sizes.length, bytes: sizes.reduce((sum, size) => sum + size, 0) };
}

export function cache(typed: string, { json }: JsonOption): void {
  const action = choose('cache action', typed, ['show', 'clear']);
  const folder = resolve(cacheFolder());
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => OWN_FOLDER.test(name)) : [];
  const parts = names.map((name) => ({ name, ...measure(join(folder, name)) }));
  const cleared = action === 'clear';
  if (cleared) for (const name of names) rmSync(join(folder, name), { recursive: true, force: true });
  if (json) return printJson({ folder, cleared, parts });
  if (parts.length === 0) return console.log(`Nothing is cached in ${folder}`);
  console.log(`${cleared ? 'Removed from' : 'Cached in'} ${folder}\n`);
  printTable(parts, { Part: ({ name }) => name, Files: ({ files }) => files, Size: ({ bytes }) => formatBytes(bytes) });
}
