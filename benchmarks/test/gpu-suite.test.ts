import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { moduleProgram } from '../src/first-call-programs.js';
import { nodeProgram } from '../src/run-program.js';
import { benchmark, F32, type Benchmark } from '../src/suite/benchmark.js';
import { BENCHMARKS } from '../src/suite/catalogue.js';
import { ContenderProcess } from '../src/suite/gpu/contender-process.js';
import { LoadedProblem } from '../src/suite/gpu/loaded-problem.js';
import { storeProblem } from '../src/suite/gpu/store-problem.js';
import { readReport } from '../src/suite/report.js';
import { Unsupported } from '../src/suite/runners/runner.js';

const folder = mkdtempSync(join(tmpdir(), 'squall-gpu-suite-'));
afterAll(() => rmSync(folder, { recursive: true }));

const named = (wanted: string): Benchmark => BENCHMARKS.find(({ name }) => name === wanted)!;

it('verifies and times what is chosen, and reports what is absent', () => {
  const flags = '--device js,abacus --peers library --only saxpy,chain --size tiny --budget 0 --json a.json';
  const { command, args } = nodeProgram(new URL('../dist/gpu-suite.js', import.meta.url), ...flags.split(' '));
  const env = { ...process.env, PYTHON: join(folder, 'python') };
  const { status, stdout } = spawnSync(command, args, { cwd: folder, env, encoding: 'utf8' });
  expect(status).toBe(0);
  expect(stdout).toMatch(/saxpy .* GB\/s/);
  const { contenders, rows } = readReport(join(folder, 'a.json'));
  expect(contenders.filter(({ absent }) => absent).map(({ name }) => name)).toEqual(['abacus', 'library']);
  expect(rows).toMatchObject([
    { name: 'saxpy', work: { bytes: 12 * 1003 }, outcomes: { js: { status: 'verified', launches: 1 } } },
    { name: 'chain', work: { bytes: 4 * 1003 }, outcomes: { js: { status: 'verified' } } },
  ]);
});

describe('a stored problem', () => {
  it.each(['hgemm', 'convolveimage', 'nbody', 'euler', 'dot'])('passes %s only after its call', async (name) => {
    const problem = await LoadedProblem.from(storeProblem(named(name), 'tiny', join(folder, name)));
    expect(() => problem.verify()).toThrow(/^Wrong/);
    problem.verify(named(name).kernel(...problem.args));
    await problem.reset();
    expect(() => problem.verify()).toThrow(/^Wrong/);
  });

  it('allows the tolerance, and finds one wrong element far into an array', async () => {
    const ones = benchmark({
      kernel: (out: Float32Array) => void out.fill(1),
      group: 'extra',
      sizes: { tiny: 40_000, cpu: 0, gpu: 0 },
      args: (n) => [new Float32Array(n)],
      tolerance: F32,
    });
    const problem = await LoadedProblem.from(storeProblem(ones, 'tiny', join(folder, 'ones')));
    const out = (problem.outputs[0] as Float32Array).fill(1 + 1e-6);
    problem.verify();
    out[39_999] = 2;
    expect(() => problem.verify()).toThrow('1 of 40000 differ, as at 39999: 2 for 1');
  });
});

describe("a contender's process", () => {
  /** It gives its id, but does `action` when it is asked to time. */
  const contender = (action: string): ContenderProcess =>
    new ContenderProcess(
      moduleProgram(`
        import { writeSync } from 'node:fs';
        import { createInterface } from 'node:readline';
        const reply = (value) => writeSync(3, JSON.stringify(value) + '\\n');
        for await (const line of createInterface(process.stdin)) {
          console.log('noise');
          if (JSON.parse(line).ask === 'time') { ${action} } else reply({ result: { about: process.pid } });
        }`),
      500,
    );

  it.each([
    ['a refusal', `reply({ unsupported: 'no sums' })`, Unsupported, true],
    ['a wrong result', `reply({ failed: 'Wrong', spoilt: false })`, 'Wrong', true],
    ['a fault', `reply({ failed: 'Illegal address', spoilt: true })`, 'Illegal address', false],
    ['a crash', `throw new RangeError('too big')`, /^RangeError: too big\n/, false],
    ['a hang', 'for (;;);', 'It took more than 0.5 s', false],
  ])('reports %s, and goes on', async (_, action, error, isKept) => {
    const worker = contender(action);
    const before = await worker.ask('about', {});
    await expect(worker.ask('time', { budgetMs: 0, mostRuns: 1 })).rejects.toThrow(error);
    const after = await worker.ask('about', {});
    await worker.stop();
    expect(after.about === before.about).toBe(isKept);
  });
});
