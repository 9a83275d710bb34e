import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { BIN, project, type Outcome } from './support.js';

const { folder, node, squall } = project('cli-run');

const write = (name: string, text: string): string => (writeFileSync(join(folder, name), text), name);
const read = (name: string): string => readFileSync(join(folder, name), 'utf8');
const summaryOf = ({ stdout }: Outcome): unknown => JSON.parse(stdout.trimEnd().split('\n').at(-1)!);

describe('a program', () => {
  it('gets its arguments and flags for Node, and its exit code is passed on', async () => {
    const file = write(
      'echo.cjs',
      'console.log(JSON.stringify([typeof gc, ...process.argv.slice(2)])); process.exitCode = 7',
    );
    const outcome = await squall([
      '--node=--expose-gc --no-warnings',
      file,
      '--params',
      `1 "a b" '$HOME'`,
      '--debug',
      '',
    ]);
    expect(outcome).toEqual({ status: 7, stdout: '["function","1","a b","$HOME","--debug",""]\n', stderr: '' });
  });

  it.runIf(process.platform !== 'win32').each([
    ['handles', 'process.on("SIGTERM", () => process.exit(3));', [3, null]],
    ['dies of', '', [null, 'SIGTERM']],
  ])('%s a signal sent to the command, which ends likewise', async (_, handler, ending) => {
    const file = write('wait.cjs', `${handler} setInterval(() => {}, 1000); console.log('ready');`);
    const child = spawn(process.execPath, [BIN, file], { cwd: folder });
    await once(child.stdout, 'data');
    child.kill('SIGTERM');
    expect(await once(child, 'exit')).toEqual(ending);
  });

  it.runIf(process.platform === 'linux')(
    'gets Ctrl-C from a terminal once, and may take its time over it',
    async () => {
      const handler = 'process.on("SIGINT", () => count++ || setTimeout(() => process.exit(40 + count), 300));';
      const file = write('slow.cjs', `let count = 0; ${handler} setInterval(() => {}, 1000); console.log('ready');`);
      const env = { ...process.env, NODE: process.execPath, BIN };
      const terminal = spawn('script', ['-qec', `exec "$NODE" "$BIN" ${file}`, '/dev/null'], { cwd: folder, env });
      await once(terminal.stdout, 'data');
      terminal.stdin.write('\x03');
      expect(await once(terminal, 'exit')).toEqual([41, null]);
    },
  );

  it('may be TypeScript with a top-level await in a CommonJS package, and its errors name its own lines', async () => {
    expect(await squall(['typed.ts', '1'])).toEqual({ status: 0, stdout: '0,3,0,0\n', stderr: '' });
    expect(await squall(['typed.ts', '9'])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^KernelError \[OUT_OF_BOUNDS\]: .*\n {2}in bump \(.*typed\.ts:8:/),
    });
  });
});

describe('the options', () => {
  it('print kernels, grids, commands and profiles, for calls and for plans', async () => {
    const { stdout, stderr } = await squall([
      '-pk',
      '--thread-info',
      '--PRINTBYTECODES',
      '--enable-profiler',
      'Console',
      '-d',
      'app.mjs',
    ]);
    for (const [kernel, id] of [
      ['saxpy', 'saxpy'],
      ['groupSizes', 's0.t0'],
    ]) {
      expect(stdout).toContain(`function ${kernel}_kernel(`);
      expect(stdout).toMatch(new RegExp(`^${kernel}_kernel: \\d+ × 1 × 1 groups`, 'm'));
      expect(stdout).toContain(`launch   ${id}(`);
      expect(stdout).toMatch(new RegExp(`│\\s+${id}\\s+│`));
      expect(stderr).toContain(`squall: ${id} ran on js:0`);
    }
    expect(stderr).toMatch(/loop at .*kernels\.mjs:4:3: parallel/);
  });

  it('are environment variables too, over which a flag wins', async () => {
    const variables = { SQUALL_THREAD_INFO: 'true', SQUALL_PRINT_KERNEL: '0', SQUALL_DEVICE: 'js', SQUALL_PARAMS: 'x' };
    const outcome = await squall(['--device', 'WASM', 'app.mjs'], { ...variables, SQUALL_PROPERTIES: 's0.device=0:0' });
    expect(outcome.stdout).toMatch(/^saxpy_kernel: .*\ngroupSizes_kernel: .*\n\{.*\n$/);
    expect(summaryOf(outcome)).toMatchObject({ call: 'wasm:0', task: 'js:0', args: ['x'] });
  });

  it("set a task's device and grid, also from among the flags for Node", async () => {
    const properties = ['-Ds0.t0.device=1:0', '-Ds0.t0.global.workgroup.size=32', '--jvm', '-Ds0.t0.local.dims=16,1'];
    const outcome = await squall([...properties, 'app.mjs']);
    expect(summaryOf(outcome)).toEqual({ y: 5, call: 'js:0', task: 'wasm:0', items: 32, group: 16, args: [] });
    expect(outcome.stderr).toBe('');
  });

  it('warn of a property that has no effect, with the nearest name', async () => {
    const { stderr } = await squall([
      '-Ds0.tO.device=js',
      '-Dsaxpi.device=js',
      '-Dsaxpy.local.workgroup.size=4',
      'app.mjs',
    ]);
    expect(stderr).toMatch(/-Ds0\.tO names no task.*Did you mean s0\.t0\?/);
    expect(stderr).toMatch(/-Dsaxpi names no task.*Did you mean saxpy\?/);
    expect(stderr).toContain('saxpy takes no KernelContext');
  });

  it('find a race with --ea', async () => {
    const file = write(
      'race.mjs',
      `import { accelerate, parallel } from '@squall/api';
       accelerate((a, to) => { for (const i of parallel(to.length)) a[to[i]] = i; }).sync(new Int32Array(1), new Int32Array(2));`,
    );
    expect(await squall([file])).toMatchObject({ status: 0 });
    expect(await squall(['--ea', file])).toMatchObject({ status: 1, stderr: expect.stringContaining('DATA_RACE') });
  });

  it("keep the profiles of a program that is killed, and its worker's apart", async () => {
    const file = write(
      'killed.mjs',
      `import { Worker } from 'node:worker_threads';
       import './app.mjs';
       new Worker('./app.mjs').on('exit', () => process.kill(process.pid, 'SIGKILL'));`,
    );
    await squall(['--dumpProfiler', 'times.json', file]);
    const files = readdirSync(folder).filter((name) => name.startsWith('times'));
    expect(files).toHaveLength(2);
    const tasks = (id: string) => ({ tasks: { [id]: { launches: 1, kernelNs: expect.any(Number) } } });
    for (const name of files)
      expect(JSON.parse(read(name))).toMatchObject({ version: 1, profiles: [tasks('saxpy'), tasks('s0.t0')] });
  });

  it.each([
    [['--prinKernel', 'app.mjs'], 'Did you mean --printKernel?'],
    [['--device', 'wasn', 'app.mjs'], 'Did you mean wasm?'],
    [['-Ds0.t0.device=1:5', 'app.mjs'], 'Did you mean 1:0?'],
    [['--enableProfiler', 'app.mjs'], "no profiler mode 'app.mjs'"],
    [['ap.mjs'], 'Did you mean app.mjs?'],
    [['docter'], 'Did you mean doctor?'],
  ])('refuse %j before the program starts', async (args, message) => {
    expect(await squall(args)).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining(message) });
  });
});

describe('plain Node starts the same run', () => {
  const options = ['--device', 'wasm', '-Ds0.t0.local.workgroup.size=4, 1', '--params', `"it's #1" $x`];
  const same = { call: 'wasm:0', group: 4, args: ["it's #1", '$x'] };

  it('with --printNodeFlags', async () => {
    const { stdout } = await squall(['--print-node-flags', ...options]);
    expect(stdout).not.toMatch(/['"$&;]/);
    expect(summaryOf(await node([...stdout.trim().split(' '), 'app.mjs']))).toMatchObject(same);
  });

  it('with an env file, which is written over only if it is one of ours', async () => {
    await squall(['--writeEnvFile', 'run.env']);
    await squall(['--writeEnvFile', 'run.env', ...options]);
    expect(summaryOf(await node(['--env-file=run.env', 'app.mjs']))).toMatchObject(same);
    expect(await squall(['--writeEnvFile', write('own.env', 'KEY=1')])).toMatchObject({ status: 1 });
    expect(read('own.env')).toBe('KEY=1');
  });
});
