// `npm run setup`: builds the command and no backend, and then hands its arguments to `squall install`.
import { spawnSync } from 'node:child_process';
import { root, run } from './repo/commands.js';
import { installIfNeeded } from './repo/install.js';

const isReady =
  installIfNeeded() && run('npm exec --no -- nx run @squall/cli:build --output-style static-failures-only');
const args = ['bin.js', 'install', ...process.argv.slice(2)];
process.exitCode = isReady ? (spawnSync(process.execPath, args, { cwd: root, stdio: 'inherit' }).status ?? 1) : 1;
