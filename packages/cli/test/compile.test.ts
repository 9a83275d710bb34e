import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { devices, ExecutionPlan, param, TaskGraph, type ExportedKernel } from '@squall/api';
import { beforeAll, describe, expect, it } from 'vitest';
import { BACKENDS } from '../src/backends/catalogue.js';
import { isExpected, project } from './support.js';

const { folder, squall } = project('cli-compile');

const LENGTH = 5000;
const CALLS = [
  `saxpy(0.5, new Float32Array(${LENGTH}), new Float32Array(${LENGTH}))`,
  `energy(new Float32Array(10), new Int32Array(${LENGTH}))`,
  'columnSums(new Int32Array(12), 3, new Int32Array(3))',
  'groupSizes(new KernelContext(), new Int32Array(64))',
];
const GRID = ['-DgroupSizes.global.workgroup.size=64', '-DgroupSizes.local.workgroup.size=16'];

const compile = (backend: string, calls: readonly string[], ...flags: string[]) =>
  squall(['compile', 'kernels.mjs', '--backend', backend, ...calls.flatMap((call) => ['--call', call]), ...flags], {
    SQUALL_BACKENDS: `wasm,${backend}`,
  });

const manifestOf = (name: string, backend: string): string => join(folder, 'kernels', `${name}.${backend}.json`);
const planOf = (kernel: ExportedKernel) => new ExecutionPlan(new TaskGraph('s').prebuiltTask('t', kernel).snapshot());

const CODE: Record<string, RegExp> = {
  js: /function saxpy_kernel/,
  wasm: /^\0asm/,
  llvm: /define void @saxpy_kernel/,
  ptx: /\.entry saxpy_kernel/,
  cuda: /__global__/,
  opencl: /kernel .*saxpy_kernel/,
  spirv: /^.{2}#.[^]*saxpy_kernel/s,
  metal: /metal_stdlib/,
};

describe.each(BACKENDS)('for $name', ({ name: backend, extension }) => {
  beforeAll(async () => expect(await compile(backend, CALLS, ...GRID)).toMatchObject({ status: 0, stderr: '' }));

  it('writes the code and its manifest', () => {
    expect(readFileSync(join(folder, 'kernels', `saxpy${extension}`), 'latin1')).toMatch(CODE[backend]);
    expect(JSON.parse(readFileSync(manifestOf('saxpy', backend), 'utf8'))).toMatchObject({
      ...{ format: 'squall-kernel', version: 1, backend, modules: [{ file: `saxpy${extension}` }] },
      arrays: [
        { name: 'x', access: 'read', length: LENGTH },
        { name: 'y', access: 'readWrite', type: 'f32' },
      ],
      scalars: [{ name: 'alpha', fixed: false }],
    });
  });

  describe.runIf(isExpected(backend) || devices().some((device) => device.backend === backend))(
    'as a prebuilt task',
    () => {
      it('takes other scalars, and is replayed', async () => {
        const [x, y, alpha] = [new Float32Array(LENGTH).fill(2), new Float32Array(LENGTH), param(0)];
        const plan = planOf({ manifest: manifestOf('saxpy', backend), args: { alpha, x, y } });
        for (alpha.value of [1, 1, 1, -0.25, 4]) await plan.execute();
        expect(y).toEqual(new Float32Array(LENGTH).fill(13.5));
      });

      it('returns a total, reports a fault, and runs again after it', async () => {
        const [a, picks] = [Float32Array.from({ length: 10 }, (_, i) => i), new Int32Array(LENGTH)];
        const plan = planOf({ manifest: manifestOf('energy', backend), args: { a, picks } });
        for (const pick of [1, 2, 3, 4])
          expect((picks.fill(pick), await plan.execute()).value('s.t')).toBe(LENGTH * pick ** 2);
        picks[7] = 10;
        await expect(plan.execute()).rejects.toMatchObject({
          code: 'OUT_OF_BOUNDS',
          message: expect.stringMatching(/10[^]*kernels\.mjs:10/),
        });
        picks[7] = 4;
        expect((await plan.execute()).value('s.t')).toBe(LENGTH * 16);
      });

      it('keeps its grid', async () => {
        const out = new Int32Array(64);
        await planOf({ manifest: manifestOf('groupSizes', backend), args: { out } }).execute();
        expect(out).toEqual(new Int32Array(64).fill(16));
      });
    },
  );
});

describe('an exported kernel', () => {
  const [matrix, sums] = [Int32Array.from({ length: 12 }, (_, i) => i), new Int32Array(3)];
  const sumsWith = (args: ExportedKernel['args']) => planOf({ manifest: manifestOf('columnSums', 'wasm'), args });

  it('takes the scalars that it was compiled for', async () => {
    await sumsWith({ matrix, width: 3, sums }).execute();
    expect([...sums]).toEqual([18, 22, 26]);
  });

  it.each([
    [{ matrix, sums, width: 2 }, 'compiled for width = 3 alone'],
    [{ matrix, sums: new Int32Array(4) }, 'compiled for sums of 3 i32 elements'],
    [{ matrix, sums: new Uint32Array(3) }, 'compiled for sums of 3 i32 elements'],
    [{ matrix, sums: matrix.subarray(9) }, 'share memory'],
    [{ matrix, sums, height: 4 }, 'no argument height'],
  ])('refuses other arguments: %#', (args, message) => expect(() => sumsWith(args)).toThrow(message));

  it("refuses another backend's device, and another version", async () => {
    await expect(sumsWith({ matrix, sums }).withDevice('js').execute()).rejects.toThrow('js:0 cannot run it');
    const manifest = join(folder, 'future.json');
    writeFileSync(manifest, '{ "format": "squall-kernel", "version": 2 }');
    expect(() => planOf({ manifest, args: {} })).toThrow('version 2');
  });
});

it('refuses what is no list of launches, and a file of the user', async () => {
  writeFileSync(join(folder, 'energy.js'), 'mine');
  const calls = [
    'length(new Float32Array(9))',
    'normalize(new Float32Array(9))',
    CALLS[1],
    'saxpy(2, globalThis.a = new Float32Array(9), a.subarray(1))',
  ];
  const { status, stdout } = await compile('js', calls, '--out', '.', '--json');
  const errors = [
    'The host works out its result',
    'no fixed list of launches',
    'not from an earlier export',
    'share memory',
  ];
  expect(JSON.parse(stdout).kernels).toMatchObject(errors.map((error) => ({ error: expect.stringContaining(error) })));
  expect([status, readFileSync(join(folder, 'energy.js'), 'utf8')]).toEqual([1, 'mine']);
});

it("compiles for a device of another machine, from that one's --devices --json", async () => {
  const { stdout } = await squall(['--devices', '--json'], { SQUALL_THREADS: '5' });
  writeFileSync(join(folder, 'theirs.json'), `\ufeff${stdout}`, 'utf16le');
  await compile('wasm', [CALLS[0]], '--target', 'theirs.json');
  expect(JSON.parse(readFileSync(manifestOf('saxpy', 'wasm'), 'utf8')).target.computeUnits).toBe(5);
});

it('exports, once, what a program calls on hardware that is not here', async () => {
  const program = `import { accelerate } from '@squall/api';
    import { saxpy } from './kernels.mjs';
    const fast = accelerate(saxpy, { device: 'metal:7' });
    for (const length of [8, 1e6]) await fast(0.5, new Float32Array(length), new Float32Array(length));`;
  writeFileSync(join(folder, 'absent.mjs'), program);
  const args = ['compile', 'absent.mjs', '--backend', 'metal', '--out', 'absent', '--json'];
  const { stdout } = await squall(args, { SQUALL_BACKENDS: 'wasm,metal' });
  expect(JSON.parse(stdout).kernels).toMatchObject([{ id: 'saxpy', files: [join(folder, 'absent/saxpy.metal')] }]);
});
