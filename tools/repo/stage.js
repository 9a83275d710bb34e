import { copyFileSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './commands.js';

/** Gives a built package what only its tarball needs: the licence, and its addons under this platform's name. */
export function stage(folder) {
  const dist = join(folder, 'dist');
  if (!existsSync(dist)) throw new Error(`${folder} has not been built. Run npm run build`);
  copyFileSync(join(root, 'LICENSE'), join(folder, 'LICENSE'));
  const prebuilds = join(folder, 'prebuilds', `${process.platform}-${process.arch}`);
  for (const addon of readdirSync(dist).filter((file) => file.endsWith('.node'))) {
    mkdirSync(prebuilds, { recursive: true });
    copyFileSync(join(dist, addon), join(prebuilds, addon));
  }
}
