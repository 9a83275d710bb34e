import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { PNG } from 'pngjs';
import { afterAll, expect, it } from 'vitest';
import { verify } from '../src/support/verify.js';

const folder = mkdtempSync(join(tmpdir(), 'squall-examples-'));
afterAll(() => rmSync(folder, { recursive: true }));

async function run(name: string, args: string[] = [], env: NodeJS.ProcessEnv = {}): Promise<string> {
  const file = fileURLToPath(new URL(`../dist/${name}.js`, import.meta.url));
  const options = { cwd: folder, env: { ...process.env, ...env } };
  return (await promisify(execFile)(process.execPath, [file, ...args], options)).stdout;
}

const names = readdirSync(new URL('../src', import.meta.url)).flatMap((file) => /^(.*)\.ts$/.exec(file)?.[1] ?? []);

it.each(names.filter((name) => name !== 'demo' && name !== 'mandelbrot'))(
  '%s gives the result of Node',
  async (name) => {
    // Its fragments take LLVM several times as long.
    const env = name === 'flash-attention' ? { SQUALL_DEVICE: 'js' } : {};
    expect(await run(name, [], env)).toMatch(/ on \w+:\d+\b.*: verified against Node\n$/);
  },
);

it('mandelbrot writes a PNG that is black inside the set and blue outside it', async () => {
  expect(await run('mandelbrot')).toContain('verified against Node');
  const { data, width, height } = PNG.sync.read(readFileSync(join(folder, 'mandelbrot.png')));
  const centre = 4 * ((height / 2) * width + width / 2);
  expect([...data.subarray(centre, centre + 4)]).toEqual([0, 0, 0, 255]);
  expect(data[2]).toBeGreaterThan(data[0]);
});

it('the demo names the device and the speed-up', async () => {
  expect(await run('demo', ['--bodies', '1000'])).toMatch(
    /Device .*\(\w+:\d+\)\n[^]*Speed-up +[\d.]+×\nResult +verified/,
  );
});

it('the demo uses WebAssembly where there is no native code, and says how to get more speed', async () => {
  const output = await run('demo', ['--bodies', '1000'], { SQUALL_BACKENDS: 'wasm', SQUALL_DEVICE: undefined });
  expect(output).toMatch(/\(wasm:0\)[^]*verified[^]*no native code/);
});

it('the demo refuses a bad count', async () => {
  await expect(run('demo', ['--bodies', 'many'])).rejects.toThrow("--bodies must be a count, not 'many'");
});

it.each([[[1, 2.1]], [[1, NaN]], [[1]]])('verify tells %o from [1, 2]', (actual) => {
  expect(() => verify(actual, [1, 2], 0.01)).toThrow(/is/);
});
