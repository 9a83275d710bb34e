// Like everything that `npm start` and `npm test` load, this runs before anything is installed.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Runs a command at the root and tells whether it succeeded. Windows finds `npm` only through a shell. */
export function run(command, { env = {}, quiet = false } = {}) {
  const options = { cwd: root, shell: true, stdio: quiet ? 'ignore' : 'inherit', env: { ...process.env, ...env } };
  return spawnSync(command, options).status === 0;
}

/** The same for commands that run side by side: what one prints is held until it ends. */
export function runBuffered(command, { env = {} } = {}) {
  const options = { cwd: root, shell: true, stdio: ['ignore', 'pipe', 'pipe'], env: { ...process.env, ...env } };
  const child = spawn(command, options);
  const output = [];
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => output.push(chunk));
  return new Promise((resolve) =>
    child.on('close', (status) => {
      process.stdout.write(Buffer.concat(output));
      resolve(status === 0);
    }),
  );
}

export function workspaceNames() {
  const { stdout } = spawnSync('npm pkg get name --workspaces --json', { cwd: root, shell: true, encoding: 'utf8' });
  return Object.keys(JSON.parse(stdout));
}

export function workspaceFolders() {
  const packages = readdirSync(join(root, 'packages')).map((name) => join('packages', name));
  const folders = [...packages, 'examples', 'benchmarks'].map((folder) => join(root, folder));
  return folders.filter((folder) => existsSync(join(folder, 'package.json')));
}

/** Gives undefined for a file that is missing or cut short. */
export function readJson(path) {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}
