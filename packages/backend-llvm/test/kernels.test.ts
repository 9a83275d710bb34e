import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Connection, Target } from '@squall/backend-sdk';
import {
  compileCase,
  differences,
  findDriver,
  kernelCases,
  launchCase,
  type KernelCase,
} from '@squall/backend-sdk/testing';
import { describe, expect, it } from 'vitest';
import { describeHost } from '../src/host.js';
import { backend } from '../src/index.js';
import { driverWith, isWanted, LLVM_14 } from './support/setting.js';

const driver = findDriver(backend);

const targetWith = (features: string): Target => describeHost({ version: 14, cpu: '', features, cacheBytes: 0 }).target;
const cases = kernelCases(targetWith(''));
/** Between them, these have each intrinsic and each kind of access. */
const some = cases.filter(({ name }) => /^global atomics|in 4 lanes on [fi]32|(moves|masks|u8|u32) in 16/.test(name));

function check(test: KernelCase, target: Target, connection: Connection): void {
  const artifact = compileCase(test, backend.compiler, target);
  expect(differences(test, launchCase(test, artifact, connection))).toEqual([]);
}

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
    { name: 'version 17', library: process.env.SQUALL_TEST_LLVM_17 ?? '/absent', versions: /^17$/ },
    { name: 'a recent version', library: process.env.SQUALL_TEST_RECENT_LLVM ?? '/absent', versions: /^[2-9]\d$/ },
  ])('through $name of LLVM', ({ library, versions }) => {
    if (!isWanted('llvm-versions', existsSync(library))) return void it.skip('needs that library');
    const other = driverWith({ SQUALL_LLVM_LIBRARY: library });
    const [device] = other.devices();
    const opened = other.open(0);
    it('tells the version', () => expect(device.driverVersion).toMatch(versions));
    it.each(some)('$name', (test) => check(test, device.target, opened));
  });
});

describe.runIf(isWanted('llvm-versions', existsSync(`${LLVM_14}/bin/llc`)))('for arm64', () => {
  it.each(some)('$name compiles', (test) => {
    const input = compileCase(test, backend.compiler, { ...targetWith('+neon'), fastFma: true }).source;
    const assembly = execFileSync(`${LLVM_14}/bin/llc`, ['-mtriple=aarch64-linux-gnu'], { input, encoding: 'utf8' });
    expect(assembly).toContain(`${test.kernel.func.name}.run:`);
  });
});
