/** The project that `squall install` changes: a user's, or a checkout of Squall itself. */
import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { addDependency, detectPackageManager } from 'nypm';
import { UsageError } from '../usage-error.js';
import { version } from '../version.js';
import { packageOf } from './catalogue.js';

export interface Action {
  /** For people. */
  readonly command: string;
  perform(): Promise<void> | void;
}

interface Manifest {
  readonly name?: string;
  readonly squall?: { readonly addons?: readonly string[] };
}

const manifestIn = (folder: string): Manifest =>
  createRequire(import.meta.url)(join(folder, 'package.json')) as Manifest;

function findCheckout(folder: string): string | undefined {
  if (existsSync(join(folder, 'packages/backend-sdk/src')) && manifestIn(folder).name === 'squall') return folder;
  return dirname(folder) === folder ? undefined : findCheckout(dirname(folder));
}

/** Where the project would find a package, which may be inside `squall`. */
export function findPackage(name: string, from = process.cwd()): string | undefined {
  const folders = createRequire(join(from, 'main.js')).resolve.paths(name) ?? [];
  const candidates = folders.flatMap((folder) => [join(folder, name), join(folder, 'squall/node_modules', name)]);
  return candidates.find((folder) => existsSync(join(folder, 'package.json')));
}

/** What it prints goes to stderr, with the command's own remarks. */
function runNode(what: string, args: readonly string[], cwd: string, env = {}): void {
  const { status } = spawnSync(process.execPath, args, { cwd, env: { ...process.env, ...env }, stdio: [0, 2, 2] });
  if (status !== 0) throw new UsageError(`${what} failed`);
}

function buildInCheckout(root: string, names: readonly string[]): Action {
  const addons = names.flatMap((name) => manifestIn(join(root, `packages/backend-${name}`)).squall?.addons ?? []);
  const args = ['run-many', '--targets', 'build', '--projects', names.map(packageOf).join()];
  const env = { SQUALL_ADDONS: [...new Set(addons)].join() || 'none' };
  const command = `SQUALL_ADDONS=${env.SQUALL_ADDONS} nx ${args.join(' ')}`;
  const nx = (): string => createRequire(join(root, 'main.js')).resolve('nx');
  return { command, perform: () => runNode(command, [nx(), ...args], root, env) };
}

async function addPackages(names: readonly string[], quiet: boolean): Promise<Action> {
  const specifiers = names.map((name) => `${packageOf(name)}@${version}`);
  const packageManager = (await detectPackageManager(process.cwd())) ?? ('npm' as const);
  const options = { packageManager, corepack: false, silent: quiet };
  const { exec } = await addDependency(specifiers, { ...options, dry: true });
  const command = [exec!.command, ...exec!.args].join(' ');
  async function perform(): Promise<void> {
    await addDependency(specifiers, options).catch((error: Error) => {
      throw new UsageError(`${command} failed${quiet || 'code' in error ? `: ${error.message}` : ''}`);
    });
  }
  return { command, perform };
}

/** Several package managers run no install scripts. This one does nothing where the addons already load. */
const ensureAddons = (names: readonly string[]): Action => ({
  command: 'squall-addons # builds any native addon that did not come prebuilt',
  perform() {
    for (const folder of names.map((name) => findPackage(packageOf(name)))) {
      if (!folder || !manifestIn(folder).squall?.addons) continue;
      const script = createRequire(join(realpathSync(folder), 'package.json')).resolve(
        '@squall/drivers-native/install',
      );
      runNode('squall-addons', [script], realpathSync(folder));
    }
  },
});

export async function planInstall(names: readonly string[], quiet: boolean): Promise<Action[]> {
  const checkout = findCheckout(process.cwd());
  if (checkout) return [buildInCheckout(checkout, names)];
  // `squall` brings every backend.
  const missing = findPackage('squall') ? [] : names;
  return [...(missing.length > 0 ? [await addPackages(missing, quiet)] : []), ensureAddons(names)];
}
