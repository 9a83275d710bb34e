// For a release: stages this platform's addons, and fails unless each loads. The build itself only warns of a failure.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { readJson, workspaceFolders } from './repo/commands.js';
import { prebuildsIn, stage } from './repo/stage.js';

const folders = workspaceFolders();
folders.forEach(stage);

const wanted = folders.flatMap((folder) => {
  const { addons = [], addonPlatforms } = readJson(join(folder, 'package.json')).squall ?? {};
  return (addonPlatforms?.includes(process.platform) ?? true) ? addons : [];
});
for (const name of new Set(wanted)) {
  const file = folders.map((folder) => join(prebuildsIn(folder), `${name}.node`)).find(existsSync);
  if (!file) throw new Error(`The addon ${name} has not been built`);
  createRequire(import.meta.url)(file);
  console.log(file);
}
