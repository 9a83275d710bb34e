/** Compiles for described targets, with no driver. */
import type { Target } from '@squall/backend-sdk';
import { compileCase, kernelCases } from '@squall/backend-sdk/testing';
import { describe, expect, it } from 'vitest';
import { collectivesSource } from '../../../tools/test/support/collectives.js';
import { compiler } from '../src/compiler.js';
import { increment } from './support/driver-contract.js';
import { hasSpirvTools, isWanted, spirvTool } from './support/toolchain.js';
import { environmentOf } from './support/validation.js';

const GPU: Target = {
  architecture: 'vulkan-1.2',
  kind: 'gpu',
  f64: true,
  fastFma: true,
  fastI64: true,
  computeUnits: 16,
  maxGroupSize: 1024,
  maxGroupShape: [1024, 1024, 64],
  maxGroupCount: [65535, 65535, 65535],
  localMemoryBytes: 32768,
  subgroupSize: 32,
  vectorBytes: 16,
  features: [
    'global-atomics-64',
    'local-atomics-64',
    'atomic-add-f32',
    'fused-fma',
    'subnormals-f32',
    'subnormals-f64',
  ],
};

describe.each([GPU, { ...GPU, architecture: 'level-zero', subgroupSize: 0 }])('$architecture', (target) => {
  const test = it.runIf(isWanted('lavapipe', hasSpirvTools));
  const canonical = (code: string | Uint8Array): string =>
    spirvTool('spirv-dis', ['--no-header', '--raw-id'], code).toString();

  test.each(kernelCases(target))('prints $name as text that assembles to the same module', (kernelCase) => {
    const artifact = compileCase(kernelCase, compiler, target, { tidy: true });
    const assemble = (text: string) =>
      spirvTool('spirv-as', ['--target-env', environmentOf(artifact), '-o', '-'], text);
    // Assembling numbers the ids in the order of their first mention.
    const renumbered = assemble(spirvTool('spirv-dis', [], artifact.code).toString());
    expect(canonical(assemble(artifact.source))).toBe(canonical(renumbered));
  });

  it("keeps the kernel's names, and asks for nothing that it does not use", () => {
    const { source } = compileCase(increment, compiler, target);
    expect(source).toMatch(/OpEntryPoint \w+ %increment_kernel "increment_kernel"/);
    expect(source).toMatch(/%cell = Op(Load|FunctionParameter)/);
    expect(source).not.toMatch(/OpCapability (Float64|Int64Atomics|GroupNonUniform|\w*(8|16))|OpExtension/);
  });
});

it.runIf(isWanted('lavapipe', hasSpirvTools))('makes valid cooperative matrices and subgroup reductions', () => {
  const source = collectivesSource('spirv', {
    ...GPU,
    subgroupReductions: true,
    products: ['f16', 'bf16', 'i8', 'u8'],
  });
  expect(source).toMatch(/OpCooperativeMatrixMulAddKHR[^]*OpGroupNonUniformBallot[^]*OpGroupNonUniformIAdd/);
  const environment = ['--target-env', 'vulkan1.3'];
  spirvTool('spirv-val', environment, spirvTool('spirv-as', [...environment, '-o', '-'], source));
});
