import { accelerate, offlineDevice, parallel } from '@squall/api';
import { CaseBuilder, compileCase, kernelCases, type CompileOptions } from '@squall/backend-sdk/testing';
import { describe, expect, it } from 'vitest';
import { collectivesSource, HOPPER } from '../../../tools/test/support/collectives.js';
import { backend } from '../src/index.js';
import { expectToAssemble, hasPtxasFor } from './ptxas.js';
import { targetOf } from './targets.js';

const isExpected = process.env.SQUALL_EXPECT_DEVICES?.split(',').includes('ptxas');
const cases = kernelCases({ subgroupSize: 32 });

const VARIANTS: readonly (CompileOptions & { architecture: string; cuda: string })[] = [
  { architecture: 'sm_50', cuda: '10.0', precision: 'exact' },
  { architecture: 'sm_70', cuda: '10.0', precision: 'auto', tidy: true },
  { architecture: 'sm_75', cuda: '10.0', precision: 'fast' },
  { architecture: 'sm_90', cuda: '13.0', precision: 'auto', tidy: true },
  { architecture: 'sm_90', cuda: '13.0', precision: 'fast' },
];

describe.each(VARIANTS)('ptxas for $architecture and CUDA $cuda, $precision', (variant) => {
  const target = targetOf(variant.architecture, variant.cuda);
  const chosen = variant.precision === 'fast' ? cases.filter(({ name }) => /on f/.test(name)) : cases;

  it.runIf(isExpected || hasPtxasFor(target)).each(chosen)('takes $name', (test) => {
    const { source } = compileCase(test, backend.compiler, target, variant);
    expect(source).toMatch(/^[\n -~]*$/);
    expectToAssemble(source, target);
  });
});

const pascal = targetOf('sm_61', '10.0');

it.runIf(isExpected || hasPtxasFor(pascal))(
  'would show up an instruction that is newer than its module declares',
  () => {
    const { source } = compileCase(
      cases.find(({ name }) => name === 'shuffles')!,
      backend.compiler,
      pascal,
    );
    expectToAssemble(source, pascal);
    expect(() => expectToAssemble(source.replace('.version 6.0', '.version 5.0'), pascal)).toThrow();
  },
);

describe('a module asks for no more than it needs', () => {
  function double(a: Float32Array): void {
    for (const i of parallel(a.length)) a[i] *= 2;
  }
  function clamp(a: Float32Array): void {
    for (const i of parallel(a.length)) a[i] = Math.min(a[i], 1);
  }

  it.each([
    [double, 'sm_90', '13.0', '.version 4.0\n.target sm_50'],
    [clamp, 'sm_90', '13.0', '.version 7.0\n.target sm_80'],
    [clamp, 'sm_61', '10.0', '.version 4.0\n.target sm_50'],
  ])('%o on %s with CUDA %s', (kernel, architecture, cuda, header) => {
    const device = offlineDevice('ptx', targetOf(architecture, cuda));
    expect(accelerate(kernel, { device }).explain(new Float32Array(9)).source).toContain(header);
  });
});

describe('a kernel with many arguments', () => {
  /** Each pair takes 16 bytes, with its padding. */
  const withPairs = (count: number) =>
    CaseBuilder.define({ name: 'crowd', groupCount: 1, groupSize: 1 }, (build) => {
      for (let at = 0; at < count; at++) {
        const value = build.scalar(`value${at}`, 'i32', at);
        build.store(build.output(`out${at}`, new Int32Array(1)), build.item(), value);
      }
    });

  it.runIf(isExpected || hasPtxasFor(HOPPER)).each([
    [256, '4.0'],
    [300, '8.1'],
  ])('takes %i pairs in PTX %s', (count, version) => {
    const { source } = compileCase(withPairs(count), backend.compiler, HOPPER);
    expect(source).toContain(`.version ${version}`);
    expectToAssemble(source, HOPPER);
  });

  it.each([pascal, targetOf('sm_80', '12.0')])('is refused for $architecture with $features', (target) => {
    expect(() => compileCase(withPairs(257), backend.compiler, target)).toThrow(/take 4112 bytes.*allows 4096/);
  });
});

it.runIf(isExpected || hasPtxasFor(HOPPER))("uses a recent card's own collectives", () => {
  const source = collectivesSource('ptx', HOPPER);
  for (const part of ['cp.async.cg', 'ldmatrix', 'f16.f16', 'bf16.bf16', 'e4m3', 'e5m2', 's8.s8', 'redux', 'vote'])
    expect(source).toContain(part);
  expectToAssemble(source, HOPPER);
});
