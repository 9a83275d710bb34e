import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { root, workspaceFolders } from './commands.js';

export const prebuildsIn = (folder) => join(folder, 'prebuilds', `${process.platform}-${process.arch}`);

/** Gives a built package what only its tarball needs: the licence, and its addons under this platform's name. */
export function stage(folder) {
  const dist = join(folder, 'dist');
  if (!existsSync(dist)) throw new Error(`${folder} has not been built. Run npm run build`);
  copyFileSync(join(root, 'LICENSE'), join(folder, 'LICENSE'));
  const prebuilds = prebuildsIn(folder);
  for (const addon of readdirSync(dist).filter((file) => file.endsWith('.node'))) {
    mkdirSync(prebuilds, { recursive: true });
    copyFileSync(join(dist, addon), join(prebuilds, addon));
  }
}

/** The same for the root, which bundles every package and all that they depend on. */
export function stageRoot() {
  workspaceFolders().forEach(stage);
  // esbuild's install makes this a hard link, which npm packs and does not unpack. The next install then fails.
  const file = join(root, 'node_modules/esbuild/bin/esbuild');
  copyFileSync(file, `${file}.copy`);
  renameSync(`${file}.copy`, file);
}
