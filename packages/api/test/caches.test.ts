// The disk cache, as a series of processes sees it.
import { chmodSync, existsSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { H100_TARGET } from '@squall/runtime';
import { describe, expect, it } from 'vitest';
import { SharedCache } from './support/cached-process.js';

const scaling = ({ helper = 'x + 1', factor = 3, options = {}, args = '[ramp(64), 1]' } = {}): string => `
  const FACTOR = ${factor};
  const helper = (x) => ${helper};
  function scale(a, shift) { for (let i = 0; i < a.length; i++) a[i] = helper(a[i]) * FACTOR + shift; }
  await check(scale, ${JSON.stringify(options)}, ${args});`;

const COMPILED = { events: ['emit', 'build'], compilations: [1] };
const BUILT = { events: ['build'], compilations: [1] };
const FOUND = { events: ['binary'], compilations: [0] };

describe('a second process', () => {
  it('neither prints nor builds, even for a new length', async () => {
    const cache = new SharedCache();
    expect(await cache.run(scaling())).toMatchObject(COMPILED);
    const { written } = cache;
    expect(await cache.run(scaling({ args: '[ramp(4096), 2]' }))).toMatchObject(FOUND);
    expect(cache.written).toBe(written);
  });

  it('compiles nothing on js, for split loops, reductions, overlaps and many variants', async () => {
    const program = `
      function mixed(a, b, step) {
        let sum = 0;
        for (let i = 1; i < a.length; i++) { a[i] = (3 * a[i - 1] + step) | 0; b[i] = i * step; }
        for (let i = 0; i < b.length; i++) sum += b[i];
        return sum;
      }
      const fast = await check(mixed, { device: 'js' }, [ramp(5000), ramp(5000), 1]);
      for (const step of [0.5, -7, 2 ** 40, NaN, 3]) {
        const shared = ramp(100);
        for (const args of [[ramp(9), ramp(9), step], [shared.subarray(0, 50), shared.subarray(3), step]]) {
          const expected = structuredClone(args);
          assert.deepEqual([await fast(...args), args], [mixed(...expected), expected]);
          compilations.push(fast.profile.compilations);
        }
      }
      note(String(fast.explain(ramp(5000), ramp(5000), 1)));`;
    const cache = new SharedCache();
    const first = await cache.run(program, { file: 'same.mjs' });
    const { written } = cache;
    const second = await cache.run(program, { file: 'same.mjs' });
    expect(first.compilations.filter(Boolean).length).toBeGreaterThan(3);
    expect(first.notes[0]).toMatch(/split into 2 loops/);
    expect(second).toMatchObject({ compilations: first.compilations.map(() => 0), notes: first.notes });
    expect(cache.written).toBe(written);
  });

  it("finds the code of every first-party backend, each under the backend's own name", async () => {
    const architectures = { cuda: 'sm_90', metal: 'apple7', opencl: 'opencl', ptx: 'sm_90', spirv: 'vulkan1.2' };
    const program = `
      for (const [name, architecture] of Object.entries(${JSON.stringify(architectures)})) {
        const device = offlineDevice(name, { ...${JSON.stringify({ ...H100_TARGET, f64: false })}, architecture });
        const double = (a) => { for (let i = 0; i < a.length; i++) a[i] *= 2; };
        note(accelerate(double, { device }).explain(new Float32Array(64)).source);
      }`;
    const cache = new SharedCache();
    const options = { env: { SQUALL_BACKENDS: '' } };
    const { notes } = await cache.run(program, options);
    const { written, entries } = cache;
    expect(new Set(notes).size).toBe(5);
    const contents = entries.map((entry) => readFileSync(entry));
    const isKept = (source: string): boolean => contents.some((bytes) => bytes.includes(source));
    expect((notes as string[]).map(isKept)).not.toContain(false);
    expect((await cache.run(program, options)).notes).toEqual(notes);
    expect(cache.written).toBe(written);
  });

  it('names the present file and line in errors, reasons and warnings', async () => {
    const program = `
      function gather(a, at) {
        for (let i = 1; i < a.length; i++)
          a[i] = a[at[i]];
      }
      const fast = accelerate(gather, { device: 'mock' });
      const error = await fast(ramp(4), Int32Array.of(0, 1, 9, 2)).catch((error) => error);
      note(error.message);
      note(fast.explain(ramp(4), ramp(4)).loops[0].reason);
      const shrink = (a) => { for (let i = 0; i < a.length; i++)
        a[i] *= 0.37; };
      await accelerate(shrink, { device: 'mock' })([1.5, 2, 3]);`;
    const cache = new SharedCache();
    const mock = { target: { f64: false } };
    await cache.run(program, { mock });
    const { notes, events, stderr } = await cache.run('\n'.repeat(100) + program, { mock, file: 'moved.mjs' });
    const lines = readFileSync(join(cache.root, 'moved.mjs'), 'utf8').split('\n');
    const lineOf = (text: string): number => lines.findIndex((line) => line.includes(text)) + 1;
    expect(events).toEqual(['binary', 'binary']);
    expect(notes[0]).toContain(`moved.mjs:${lineOf('a[at[i]]')}:`);
    expect(notes[1]).toContain(`line ${lineOf('a[at[i]]')}`);
    expect(stderr).toMatch(new RegExp(`so shrink computes its fractions in 32 bits.*moved.mjs:${lineOf('0.37')}:`));
  });

  it('passes a part of the conformance suite, as the first did', async () => {
    const cache = new SharedCache();
    const cli = fileURLToPath(new URL('../../conformance/dist/cli.js', import.meta.url));
    const run = async (): Promise<string> => (await cache.node([cli, '--device', 'js', '--shard', '1/16'])).stdout;
    const first = await run();
    const { written } = cache;
    expect(first).toMatch(/^\d\d+ passed, 0 failed$/m);
    expect(await run()).toBe(first);
    expect(cache.written).toBe(written);
  });
});

it('gives no old code for a changed kernel, option, compiler, device or driver', async () => {
  const cache = new SharedCache();
  await cache.run(scaling());
  const PRINTED = { events: ['emit', 'binary'], compilations: [0] };
  const changes = {
    helper: [scaling({ helper: 'x - 1' }), {}, COMPILED],
    constant: [scaling({ factor: 5 }), {}, COMPILED],
    'a broken guard': [scaling({ args: '[ramp(64), 0.5]' }), {}, COMPILED],
    flags: [scaling({ options: { compilerFlags: { mock: '-O1' } } }), {}, COMPILED],
    target: [scaling(), { target: { vectorBytes: 0 } }, COMPILED],
    driver: [scaling(), { driverVersion: '2' }, COMPILED],
    "the driver's compiler": [scaling(), { binaryVersion: '2' }, BUILT],
    // These print the same text, so the binary still serves.
    compiler: [scaling(), { version: '2' }, PRINTED],
    precision: [scaling({ options: { precision: 'fast' } }), {}, { events: expect.arrayContaining(['emit']) }],
    nothing: [scaling(), {}, FOUND],
  } as const;
  for (const [change, [program, mock, expected]] of Object.entries(changes))
    expect(await cache.run(program, { mock }), change).toMatchObject(expected);
});

it('always asks a compiler that has no version', async () => {
  const cache = new SharedCache();
  await cache.run(scaling(), { mock: { version: null } });
  expect((await cache.run(scaling(), { mock: { version: null } })).events).toEqual(['emit', 'binary']);
});

describe("the driver's binary", () => {
  it('is built once for all the calls that wait for it, if the driver refuses the one on disk', async () => {
    const cache = new SharedCache();
    const program = `
      const double = (a) => { for (let i = 0; i < a.length; i++) a[i] *= 2; };
      const calls = await Promise.all([1, 2].map(() => check(double, { profiler: 'silent' }, [ramp(8)])));
      note(calls.every(({ profile }) => profile.driverCompileNs > 0 && profile.driverCompileNs < profile.compileNs));`;
    await cache.run(program);
    for (const refusal of ['at once', 'later']) {
      const { events, compilations, notes } = await cache.run(program, { mock: { refusal } });
      expect([events, compilations.sort(), notes]).toEqual([['binary', 'build'], [0, 1], [true]]);
    }
  });

  it('is built again if the driver could not give it out', async () => {
    const cache = new SharedCache();
    await cache.run(scaling(), { mock: { refusal: 'of' } });
    expect(await cache.run(scaling())).toMatchObject(BUILT);
  });
});

describe('is no error:', () => {
  it.for<[string, (file: string) => void]>([
    ['truncated entries', (file) => truncateSync(file, 100)],
    ['garbage', (file) => writeFileSync(file, readFileSync(file).reverse())],
  ])('%s, which are replaced', async ([, damage]) => {
    const cache = new SharedCache();
    await cache.run(scaling());
    cache.entries.forEach(damage);
    expect(await cache.run(scaling())).toMatchObject({ ...COMPILED, stderr: '' });
    expect(await cache.run(scaling())).toMatchObject(FOUND);
  });

  it('a file in place of the folder', async () => {
    const cache = new SharedCache();
    writeFileSync(cache.folder, 'mine');
    expect(await cache.run(scaling())).toMatchObject({ ...COMPILED, stderr: '' });
    expect(readFileSync(cache.folder, 'utf8')).toBe('mine');
  });

  it.skipIf(process.platform === 'win32')('a read-only folder, which is still read', async () => {
    const cache = new SharedCache();
    await cache.run(scaling());
    const { entries } = cache;
    const inner = dirname(entries[0]);
    for (const path of [cache.folder, inner, ...entries]) chmodSync(path, 0o555);
    chmodSync(cache.root, 0o755);
    // Modes do not bind root. It gives up its rights once it has loaded what it needs.
    const drop = `await check((a) => { for (let i = 0; i < 4; i++) a[i]++; }, { device: 'js' }, [ramp(4)]);
      if (process.geteuid() === 0) process.seteuid(65534);`;
    try {
      const { events, stderr } = await cache.run(`${drop} { ${scaling()} } { ${scaling({ factor: 7 })} }`);
      expect([events, stderr]).toEqual([['binary', 'emit', 'build'], '']);
    } finally {
      for (const path of [cache.folder, inner]) chmodSync(path, 0o755);
    }
  });

  it('several processes that fill one cache at once', async () => {
    const cache = new SharedCache();
    const program = [2, 3, 5, 6, 7].map((factor) => `{ ${scaling({ factor })} }`).join('\n');
    const outcomes = await Promise.all([1, 2, 3, 4].map(() => cache.run(program)));
    expect(outcomes.map(({ stderr }) => stderr).join('')).toBe('');
    expect(cache.entries.filter((entry) => /\.[^/\\]*$/.test(entry))).toEqual([]);
    expect((await cache.run(program)).compilations).toEqual([0, 0, 0, 0, 0]);
  });
});

it('keeps nothing under the permission model, or while every phase is verified', async () => {
  const cache = new SharedCache();
  const program = `await check((a) => { for (let i = 0; i < a.length; i++) a[i] *= 2; }, {}, [ramp(8)]);`;
  const flag = process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission';
  const nodeFlags = [flag, '--allow-fs-read=*', '--allow-fs-write=*', '--allow-worker'];
  expect(await cache.run(program, { nodeFlags })).toMatchObject(COMPILED);
  expect(await cache.run(program, { env: { SQUALL_VERIFY_IR: '1' } })).toMatchObject(COMPILED);
  expect(existsSync(cache.folder)).toBe(false);
});
