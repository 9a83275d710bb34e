import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const helpers = ['drivers', 'plugins'].map(
  (name) =>
    `--CDSQUALL_${name.toUpperCase()}_CMAKE=${fileURLToPath(new URL(`../cmake/${name}.cmake`, import.meta.url))}`,
);

/** A folder that was copied from another checkout would build that one. */
function isConfiguredFor(buildFolder, root) {
  const cache = join(buildFolder, 'CMakeCache.txt');
  const source = existsSync(cache) && /^CMAKE_HOME_DIRECTORY:INTERNAL=(.*)$/m.exec(readFileSync(cache, 'utf8'))?.[1];
  return Boolean(source) && existsSync(source) && realpathSync(source) === realpathSync(root);
}

/** Builds addons of the package in `root`, into `output`. Gives the reason if it fails. */
export function compile(root, names, { buildFolder = join(root, 'build'), output = join(root, 'dist') } = {}) {
  function cmakeJs(...command) {
    const program = createRequire(import.meta.url).resolve('cmake-js/bin/cmake-js');
    const definitions = [...helpers, `--CDSQUALL_ADDON_FOLDER=${output}`];
    const args = [program, ...command, '--log-level', 'error', '--out', buildFolder, ...definitions];
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
    return status === 0 ? undefined : `${stdout}${stderr}`;
  }
  const build = () => names.reduce((failure, name) => failure ?? cmakeJs('build', '--target', name), undefined);

  if (spawnSync('cmake', ['--version']).error) return 'CMake is not installed.';
  if (isConfiguredFor(buildFolder, root) && build() === undefined) return undefined;
  // An earlier configuration may name a compiler or a folder that has since moved.
  rmSync(buildFolder, { recursive: true, force: true });
  if (cmakeJs('configure') !== undefined) return 'CMake found no working C++17 compiler and build tool.';
  const failure = build();
  return failure === undefined ? undefined : `the compiler failed.\n${failure}`;
}

export function explainFailure(names, reason) {
  console.warn(`The addons for ${names.join(' and ')} were not built: ${reason}`);
  console.warn('To use those devices, install CMake and a C++17 compiler, then build again.');
}
