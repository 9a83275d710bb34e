import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { compile, explainFailure } from './cmake.js';

/**
 * Builds the named addons of the package at a URL into its dist/, or those of them that `SQUALL_ADDONS` lists. Its
 * CMakeLists.txt gets `add_driver` by including `${SQUALL_DRIVERS_CMAKE}`, or `add_plugin` by `${SQUALL_PLUGINS_CMAKE}`.
 * Squall works without them, so a failure is explained and is not fatal.
 */
export function buildAddons(packageUrl, all) {
  const root = fileURLToPath(packageUrl);
  const wanted = process.env.SQUALL_ADDONS?.toLowerCase().match(/[^\s,]+/g);
  const names = all.filter((name) => wanted?.includes(name) ?? true);
  const reason = names.length > 0 && compile(root, names);
  if (!reason) return;
  // An addon from older sources must not be taken for a current one.
  for (const name of names)
    for (const folder of ['dist', `prebuilds/${process.platform}-${process.arch}`])
      rmSync(join(root, folder, `${name}.node`), { force: true });
  explainFailure(names, reason);
}
