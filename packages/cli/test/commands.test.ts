import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { version } from '../src/version.js';
import { project } from './support.js';

const { folder, squall } = project('cli-commands');

const jsonOf = async (args: string[], variables?: NodeJS.ProcessEnv) =>
  JSON.parse((await squall([...args, '--json'], variables)).stdout);

/** A third party's backend, whose driver does what it is told. */
function addBackend(name: string, driver: string): void {
  const home = join(folder, 'node_modules', `squall-backend-${name}`);
  mkdirSync(home, { recursive: true });
  writeFileSync(
    join(home, 'index.js'),
    `exports.backend = { name: '${name}', sdkVersion: 1, compiler: { emit() {} }, driver() { ${driver} } };`,
  );
}

it('--version', async () => expect((await squall(['--version'])).stdout).toBe(`${version}\n`));

it('--devices gives each index, memory, work-group limits and language', async () => {
  expect((await squall(['--devices'])).stdout).toMatch(
    /^1:0 +wasm:0 +cpu +WebAssembly.* GB +1024 \(1024×1024×1024\) +256 KB +WebAssembly 2\.0$/m,
  );
  expect(await jsonOf(['--devices'])).toMatchObject({
    version: 1,
    devices: [{ id: 'js:0' }, { index: '1:0', language: 'WebAssembly 2.0' }],
  });
});

it('doctor says what works, and why the rest does not, even where a driver crashes', async () => {
  addBackend('crashing', 'process.abort()');
  const variables = { SQUALL_BACKENDS: 'wasm,opencl,crashing', SQUALL_OPENCL_LIBRARY: join(folder, 'absent') };
  const { status, stdout } = await squall(['doctor', '--json'], variables);
  const found = Object.fromEntries(JSON.parse(stdout).backends.map((each: { name: string }) => [each.name, each]));
  expect(found).toMatchObject({
    wasm: { status: 'works', devices: [{ id: 'wasm:0' }] },
    opencl: { why: expect.stringMatching(/did not load|not been built/), fix: expect.stringMatching(/install/i) },
    ptx: { status: 'not installed', fix: expect.stringContaining('SQUALL_BACKENDS') },
    crashing: { status: 'fails', why: expect.stringContaining('crashed') },
  });
  expect(status).toBe(1);
  expect((await squall(['doctor'])).stdout).toMatch(
    /^wasm +works on wasm:0 .*\nllvm +not installed\n +why: .*\n +fix: /m,
  );
});

describe('explain', () => {
  it("gives the verdicts on a program's calls, and keeps what it prints out of the JSON", async () => {
    expect((await jsonOf(['explain', 'app.mjs'])).kernels).toMatchObject([
      { id: 'saxpy', report: { device: 'js:0', loops: [{ parallel: true, line: 4 }] } },
      { id: 's0.t0', name: 'groupSizes' },
    ]);
  });

  it('takes a call of an export, for hardware that is not here', async () => {
    const call = ['--call', 'length(new Float32Array(1e6))', '--backend', 'PTX', '--target', 'sm_90', '--source'];
    const { stdout } = await squall(['explain', 'kernels.mjs', ...call], { SQUALL_BACKENDS: 'wasm,ptx' });
    expect(stdout).toMatch(/^length on ptx:sm_90[^]*: parallel[^]*\.entry length_kernel/);
  });

  it.each([
    [['kernels.mjs'], 'add --call'],
    [['kernels.mjs', '--call', 'saxpi(1)'], 'Did you mean saxpy?'],
    [['kernels.mjs', '--call', 'saxpy(1, Float32Array(4))'], 'are not JavaScript that runs'],
    [['app.mjs', '--kernel', 's0.t1'], 'Did you mean s0.t0?'],
  ])('refuses %j', async (args, message) => {
    expect(await squall(['explain', ...args])).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  });
});

describe('test', () => {
  const NAME = 'an elementwise loop is parallel, without';

  it('runs the cases that match, with the options of a run', async () => {
    const { status, stdout } = await squall(['--device', 'js', 'test', NAME, '--verbose', '-pk']);
    expect(stdout).toMatch(/^Testing js:0[^]*_kernel\([^]*^ok {3}plain loops: [^]*^1 passed, 0 failed\n$/m);
    expect(status).toBe(0);
  });

  it('fails on a device that breaks the contract', async () => {
    const runtime = `require('@squall/runtime').createJsBackend().driver()`;
    addBackend('mute', `return ${runtime};`);
    const outcome = await squall(['test', NAME, '--device', 'mute', '--json'], { SQUALL_BACKENDS: 'mute' });
    expect(JSON.parse(outcome.stdout)).toMatchObject({
      device: 'mute:0',
      passed: 0,
      failed: 1,
      cases: [{ status: 'failed' }],
    });
    expect(outcome.status).toBe(1);
  });

  it('suggests a name', async () =>
    expect((await squall(['test', 'atomiks'])).stderr).toContain('Did you mean atomics?'));
});

it('bench verifies and times what is named, on the best device', async () => {
  const times = { nodeMs: expect.any(Number), kernelMs: expect.any(Number), callMs: expect.any(Number) };
  expect(await jsonOf(['bench', 'SAXPY', '--size', 'tiny'])).toMatchObject({
    device: 'wasm:0',
    benchmarks: [{ name: 'saxpy', ...times }],
  });
  expect((await squall(['bench', 'saxpi'])).stderr).toContain('Did you mean saxpy?');
});

it('example lists the examples, and runs one', async () => {
  expect((await jsonOf(['example'])).examples).toContainEqual({
    name: 'vector-add',
    about: expect.stringContaining('shortest'),
  });
  expect((await squall(['example', 'vector-add', '--device', 'js'])).stdout).toContain('on js:0: verified');
});

it('cache shows what a run left, and clears only that', async () => {
  const variables = { SQUALL_CACHE_DIR: folder };
  const before = readdirSync(folder);
  await squall(['app.mjs'], variables);
  expect((await squall(['cache'], variables)).stdout).toMatch(/^code-v1 +[1-9]/m);
  expect(await jsonOf(['cache', 'clear'], variables)).toMatchObject({ cleared: true, parts: [{ name: 'code-v1' }] });
  expect(readdirSync(folder)).toEqual(before);
});

describe('install, in a checkout', () => {
  it('builds only the chosen backends and their addons', async () => {
    expect((await jsonOf(['install', '--backend', 'OpenCL, wasm', '--dry-run'])).commands).toEqual([
      'SQUALL_ADDONS=opencl nx run-many --targets build --projects @squall/backend-opencl,@squall/backend-wasm',
    ]);
    expect(existsSync(join(folder, 'package-lock.json'))).toBe(false);
  });

  it('says what suits the machine where it cannot ask', async () => {
    expect(await squall(['install'])).toEqual({
      status: 1,
      stdout: expect.stringMatching(/^wasm .*works everywhere$/m),
      stderr: expect.stringContaining('--backend wasm'),
    });
  });
});
