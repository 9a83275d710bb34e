// The root's `prepare`. npm runs it to pack the root, to install it from git, and after an install in a checkout.
import { realpathSync } from 'node:fs';
import { root, run } from './repo/commands.js';
import { installIfNeeded } from './repo/install.js';
import { stageRoot } from './repo/stage.js';

const { npm_command: command, npm_config_local_prefix: project = root } = process.env;
// In a checkout, what gets built is the developer's choice.
const isForCheckout = realpathSync(project) === realpathSync(root) && !['pack', 'publish'].includes(command);

if (!isForCheckout) {
  // `npm pack` prints the tarball's name, and nothing else, on stdout.
  if (installIfNeeded() && run('npm run --silent build 1>&2')) stageRoot();
  else process.exitCode = 1;
}
