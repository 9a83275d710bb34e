// What surrounds the packages: the Dockerfiles and their script, the release workflow, the hook and the editors' settings.
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { validate } from 'dockerfile-utils';
import { describe, expect, it } from 'vitest';
import { readJson, root } from '../repo/commands.js';
import { blocksOf } from './support/manual.js';
import { isExpected, runNode, runProgram, scratchFolder, writeFiles } from './support/projects.js';

const { SQUALL_TEST_LINTERS: linters, PATH } = process.env;
const folder = scratchFolder('tooling');

const dockerfiles = readdirSync(join(root, 'docker')).filter((file) => file.endsWith('Dockerfile'));
const read = (file) => readFileSync(join(root, 'docker', file), 'utf8');

it.for(dockerfiles)('%s is valid', (file) => expect(validate(read(file))).toEqual([]));

describe.runIf(linters || isExpected('linters'))('the linters accept', () => {
  const lint = (name, ...args) => runProgram(join(linters, name), args, { env: { PATH: linters + delimiter + PATH } });

  it('the workflow', async () =>
    expect(await lint('actionlint', '.github/workflows/release.yml')).toMatchObject({ status: 0 }));

  it("the scripts, and the Dockerfiles' steps", async () => {
    const stepsOf = (file) =>
      [
        '#!/bin/sh',
        ...read(file)
          .replaceAll('\\\n', '')
          .match(/(?<=^RUN ).*/gm),
      ].join('\n');
    const steps = writeFiles(folder, Object.fromEntries(dockerfiles.map((file) => [file, stepsOf(file)])));
    expect(await lint('shellcheck', 'docker/run', '.githooks/pre-commit', ...steps)).toMatchObject({ status: 0 });
  });
});

it('docker/run builds a missing image, and runs it as the user in their folder', async () => {
  const [engine] = writeFiles(folder, { engine: '#!/bin/sh\nprintf "[%s]" "$@"; [ "$1" != image ]' });
  chmodSync(engine, 0o755);
  const env = { CONTAINER_ENGINE: engine, SQUALL_DEBUG: '1', SQUALL_CACHE_DIR: folder };
  const { stdout, stderr } = await runProgram(join(root, 'docker/run'), ['nvidia', '-pk', 'my app.ts'], {
    cwd: folder,
    env,
  });
  expect(stderr).toContain(`[build][--file][${join(root, 'docker/nvidia.Dockerfile')}]`);
  expect(stdout).toContain(`[--user][${process.getuid()}:${process.getgid()}][--volume][${folder}:/data][--gpus][all]`);
  expect(stdout).toMatch(/\[--env\]\[SQUALL_DEBUG\].*\[squall:nvidia\]\[-pk\]\[my app\.ts\]$/);
  expect(stdout).not.toContain('SQUALL_CACHE_DIR');
});

it("VS Code's first launch setting runs the open file", async () => {
  const [file] = writeFiles(folder, { 'dot.ts': blocksOf('README.md')[0].code });
  const [{ program, args }] = readJson(join(root, '.vscode/launch.json')).configurations;
  const command = [program, ...args].map((word) => word.replace('${workspaceFolder}', root).replace('${file}', file));
  expect(await runNode(command)).toMatchObject({ status: 0, stdout: expect.stringContaining('6000000') });
});
