#!/usr/bin/env node
// The install script of a package with `squall.addons`. It builds those that did not come prebuilt for this machine.
import { copyFileSync, existsSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { compile, explainFailure } from './cmake.js';

const shared = fileURLToPath(new URL('..', import.meta.url));

function defines(root, name) {
  const file = join(root, 'CMakeLists.txt');
  return existsSync(file) && new RegExp(`^add_\\w+\\(${name}\\s`, 'm').test(readFileSync(file, 'utf8'));
}

/** One from another C library does not. */
function loads(root, name) {
  const places = ['dist', `prebuilds/${process.platform}-${process.arch}`].map((at) => join(root, at, `${name}.node`));
  try {
    return Boolean(createRequire(import.meta.url)(places.find(existsSync)));
  } catch {
    return false;
  }
}

/** Two backends that share an addon are installed at the same time, so each builds apart and renames it into place. */
function build(root, names) {
  const scratch = mkdtempSync(join(tmpdir(), 'squall-addons-'));
  try {
    const reason = compile(root, names, { buildFolder: join(scratch, 'build'), output: scratch });
    if (reason) return explainFailure(names, reason);
    for (const name of names) {
      const file = join(root, 'dist', `${name}.node`);
      copyFileSync(join(scratch, `${name}.node`), `${file}.${process.pid}`);
      renameSync(`${file}.${process.pid}`, file);
    }
  } catch (error) {
    explainFailure(names, error.message);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

const { addons = [], addonPlatforms } = JSON.parse(readFileSync('package.json', 'utf8')).squall ?? {};
// In a checkout, `npm run build` builds them.
const isWanted = !existsSync(join(shared, 'src')) && (addonPlatforms?.includes(process.platform) ?? true);
for (const root of isWanted ? [process.cwd(), shared] : []) {
  const missing = addons.filter((name) => defines(root, name) && !loads(root, name));
  if (missing.length > 0) build(root, missing);
}
