import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { compileCase, findDriver } from '@squall/backend-sdk/testing';
import { describe, expect, it } from 'vitest';
import { backend } from '../src/index.js';
import { cases, check, some, targetWith, testThrough } from './support/cases.js';
import { isWanted, LLVM_14 } from './support/setting.js';

const driver = findDriver(backend);

describe.skipIf(!driver)('against the interpreter', () => {
  if (!driver) return void it('needs libLLVM');
  const { target } = driver.devices()[0];
  const connection = driver.open(0);

  it.each(cases)('$name', (test) => check(test, target, connection));

  describe.runIf(target.features.includes('avx2')).each([
    { name: 'SSE2', features: '+sse2', bytes: 16 },
    { name: 'AVX2', features: '+avx2,+fma,-avx512bw', bytes: 32 },
  ])('on a processor with only $name', ({ features, bytes }) => {
    it('has its vectors', () => expect(targetWith(features).simd).toMatchObject({ bytes, masks: false }));
    it.each(some)('$name', (test) => check(test, targetWith(features), connection));
  });

  describe.each([
    { name: 'the oldest version', library: `${LLVM_14}/lib/libLLVM-14.so`, versions: /^14$/ },
    { name: 'a recent version', library: process.env.SQUALL_TEST_RECENT_LLVM ?? '/absent', versions: /^[2-9]\d$/ },
  ])('through $name of LLVM', ({ library, versions }) => testThrough(library, versions));
});

describe.runIf(isWanted('llvm-versions', existsSync(`${LLVM_14}/bin/llc`)))('for arm64', () => {
  it.each(some)('$name compiles', (test) => {
    const input = compileCase(test, backend.compiler, { ...targetWith('+neon'), fastFma: true }).source;
    const assembly = execFileSync(`${LLVM_14}/bin/llc`, ['-mtriple=aarch64-linux-gnu'], { input, encoding: 'utf8' });
    expect(assembly).toContain(`${test.kernel.func.name}.run:`);
  });
});
