import { expect, it } from 'vitest';
import { BENCHMARKS } from '../src/suite/catalogue.js';
import { chart } from '../src/suite/chart.js';
import { kernelsTable, librariesTable } from '../src/suite/gpu/tables.js';
import { gpuStandings } from '../src/suite/gpu/targets.js';
import { withResults } from '../src/suite/page.js';
import type { Outcome, Row, SuiteReport, Timing } from '../src/suite/report.js';

const BYTES = 9e8;

const took = (kernelMs: number, more: Partial<Timing> = {}): Outcome => ({
  status: 'verified',
  kernelMs,
  totalMs: 100,
  runs: 1,
  ...more,
});

const USUAL = {
  ptx: took(1, { kernelBytes: BYTES + 4096 }),
  cuda: took(1),
  opencl: took(1.25),
  spirv: took(0.5),
  'cuda-c': took(2),
  library: took(1, { candidates: { PyTorch: 3, cuBLAS: 1 } }),
};

/** Every benchmark has the usual times, but for the changes that are given by its name. */
const report = (changes: Record<string, Row['outcomes']> = {}, card = 'NVIDIA H100 80GB HBM3'): SuiteReport => ({
  version: 1,
  kind: 'suite',
  machine: { cpu: 'Abacus', physicalCores: 2, logicalCores: 2, node: '20', load: 0 },
  size: 'gpu',
  threads: 2,
  gpu: { card, reference: 'Node', copyBytesPerMs: 1e9 },
  contenders: Object.keys(USUAL).map((name, at) => ({
    name,
    kind: at < 4 ? 'device' : 'peer',
    about: 'v1',
    absent: false,
  })),
  rows: BENCHMARKS.map((benchmark) => ({
    ...benchmark,
    extent: '7',
    work: { bytes: BYTES, flops: benchmark.matrixProduct ? 5e10 : undefined },
    outcomes: { ...USUAL, ...changes[benchmark.name] },
  })),
});

function standing(of: SuiteReport, measure: string): string {
  const { result, target, verdict } = gpuStandings(of).find((line) => line.measure.includes(measure))!;
  return `${result}; ${target}; ${verdict}`;
}

it.each([
  ['sum, against', {}, '100%; ≥ 97%; met'],
  ['sum, against', { sum: { library: took(0.96) } }, '96%; ≥ 97%; **missed**'],
  ['sum, share of copy', { sum: { ptx: took(1.5) } }, '60%; ≥ 80%; **missed**'],
  ['histogram, share of copy', { histogram: { ptx: took(1.5) } }, '60%; ≥ 45%; met'],
  ['sgemmRagged', { sgemmRagged: { library: took(0.75) } }, '75%; ≥ 70%; met'],
  ['passes', {}, '1×; ≤ 1×; met'],
  ['passes', { chain: { ptx: took(1, { kernelBytes: 3 * BYTES }) } }, '3×; ≤ 1×; **missed**'],
  ['eager', { chain: { library: took(9) } }, '9×; ≥ 8×; met'],
  ['CUDA C, geometric', { sum: { 'cuda-c': took(1e6) } }, '2× (of 15); ≥ 1.5×; met'],
  ['CUDA C, lowest', { dft: { 'cuda-c': took(0.9) } }, '0.9× (dft); ≥ 0.95×; **missed**'],
  ['`opencl` against', { dgemm: { opencl: took(1e-6) } }, '0.8× (of 19); ≥ 0.85×; **missed**'],
  ['hgemm', { hgemm: { ptx: { status: 'failed', reason: 'Wrong' } } }, '–; ≥ 50%; **missed**: hgemm failed'],
] as const)("judges '%s' by the kernel's time", (measure, changes, expected) => {
  expect(standing(report(changes), measure)).toBe(expected);
});

it('settles no target on another card', () => {
  expect(standing(report({}, 'NVIDIA A100'), 'scan')).toBe('100%; ≥ 90%; needs an H100 or H200');
});

it('gives rates, and names the fastest library', () => {
  expect(kernelsTable(report())).toMatch(/\| saxpy +\| +7 \| +1 \(900 GB\/s\) \|/);
  expect(kernelsTable(report())).toMatch(/\| sgemm +\| +7 \| +1 \(50 TFLOP\/s\) \|/);
  expect(librariesTable(report())).toMatch(/\| saxpy +\| +cuBLAS: 1 \| +PyTorch: 3 \|/);
});

it('charts kernels against direct CUDA C', async () => {
  expect(await chart(report())).toContain('Speed-up over cuda-c, of the kernel alone');
});

it("replaces only the GPU's part of the page", () => {
  const page = withResults('<!-- gpu -->\nstale\n<!-- /gpu -->\n<!-- cpu -->\nkept\n<!-- /cpu -->', report());
  expect(page).toMatch(/^<!-- gpu -->\n\n### Targets\n[^]*gpu\.svg[^]*<!-- \/gpu -->\n<!-- cpu -->\nkept\n/);
  expect(page).not.toContain('stale');
});
