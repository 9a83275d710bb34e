import { existsSync } from 'node:fs';
import type { Connection, Target } from '@squall/backend-sdk';
import { compileCase, differences, kernelCases, launchCase, type KernelCase } from '@squall/backend-sdk/testing';
import { expect, it } from 'vitest';
import { describeHost } from '../../src/host.js';
import { backend } from '../../src/index.js';
import { driverWith, isWanted } from './setting.js';

export const targetWith = (features: string): Target =>
  describeHost({ version: 14, cpu: '', features, cacheBytes: 0 }).target;
export const cases = kernelCases(targetWith(''));
/** Between them, these have each intrinsic and each kind of access. */
export const some = cases.filter(({ name }) =>
  /^global atomics|in 4 lanes on [fi]32|(moves|masks|u8|u32) in 16/.test(name),
);

export function check(test: KernelCase, target: Target, connection: Connection): void {
  const artifact = compileCase(test, backend.compiler, target);
  expect(differences(test, launchCase(test, artifact, connection))).toEqual([]);
}

export function testThrough(library: string, versions: RegExp): void {
  if (!isWanted('llvm-versions', existsSync(library))) return void it.skip('needs that library');
  const other = driverWith({ SQUALL_LLVM_LIBRARY: library });
  const [device] = other.devices();
  const opened = other.open(0);
  it('tells the version', () => expect(device.driverVersion).toMatch(versions));
  it.each(some)('$name', (test) => check(test, device.target, opened));
}
