// `npm test`: installs, builds and tests everything, and ends with the devices and the totals.
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, root, run, runBuffered, workspaceNames } from './repo/commands.js';
import { installIfNeeded } from './repo/install.js';
import { summarise, tally } from './repo/summary.js';

const resultsFolder = join(root, '.test-results');
const devicesFolder = join(resultsFolder, 'devices');

function failure(name, problem) {
  return { name, passed: 0, failed: 1, problem };
}

async function runSuite(name) {
  console.log(`Testing ${name}`);
  const reportFile = join(resultsFolder, `${name.replace('@squall/', '')}.json`);
  const command = name === 'tools' ? 'npm run --silent test:tools' : `npm test --silent --workspace ${name}`;
  const exitedCleanly = await runBuffered(command, { env: { SQUALL_TEST_REPORT: reportFile } });
  return { name, ...tally(readJson(reportFile), exitedCleanly) };
}

/** Two packages at a time, because vitest leaves a core free. The backends take longest, so they start first. */
async function runSuites(names) {
  const isSlow = (name) => Number(/backend-(?!sdk)|library-checks|^tools$/.test(name));
  const queue = names.toSorted((a, b) => isSlow(b) - isSlow(a));
  const results = [];
  async function drain() {
    while (queue.length > 0) results.push(await runSuite(queue.shift()));
  }
  await Promise.all([drain(), drain()]);
  return names.map((name) => results.find((result) => result.name === name));
}

async function testEverything() {
  if (!installIfNeeded()) return [failure('npm install', 'failed')];
  const allBuilt = run('npm run --silent build');
  // After a failed build, the cache makes it quick to ask which packages are sound.
  const isBuilt = (name) => allBuilt || run(`npm exec --no -- nx run ${name}:build`, { quiet: true });
  const names = workspaceNames();
  const built = names.filter(isBuilt);
  const failures = names.filter((name) => !built.includes(name)).map((name) => failure(name, 'did not build'));
  if (!allBuilt && failures.length === 0) failures.push(failure('npm run build', 'failed'));
  return [...(await runSuites([...built, 'tools'])), ...failures];
}

rmSync(resultsFolder, { recursive: true, force: true });
mkdirSync(devicesFolder, { recursive: true });
const results = await testEverything();
const devices = readdirSync(devicesFolder).flatMap((file) => readJson(join(devicesFolder, file)) ?? []);
console.log(`\n${summarise(results, devices)}`);
process.exitCode = results.some(({ failed }) => failed > 0) ? 1 : 0;
