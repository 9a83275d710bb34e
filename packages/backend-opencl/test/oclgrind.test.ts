// Oclgrind interprets kernels, and reports races, bad accesses and divergent barriers only in its log.
import { accelerate, DeviceError, KernelContext, WorkerGrid1D } from '@squall/api';
import { describeConformance } from '@squall/conformance';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { mask, MASKS } from './support/masks.js';
import { scratch, useOclgrind } from './support/platforms.js';

const log = join(scratch, 'oclgrind.log');
const isPresent = useOclgrind();
mask(MASKS.gpu);
vi.stubEnv('OCLGRIND_LOG', log);
vi.stubEnv('OCLGRIND_DATA_RACES', '1');
vi.stubEnv('OCLGRIND_CHECK_API', '1');
// It misreads some of what LLVM's optimiser makes, such as `llvm.abs` and a switch on two bits.
vi.stubEnv('OCLGRIND_BUILD_OPTIONS', '-cl-opt-disable');
// It falls silent after this many.
vi.stubEnv('OCLGRIND_MAX_ERRORS', '1000000');

let bytesRead = 0;

function newlyLogged(): string {
  const added = existsSync(log) ? readFileSync(log).subarray(bytesRead) : Buffer.alloc(0);
  bytesRead += added.length;
  return added.toString('utf8', 0, 2000);
}

// Millions of iterations take it minutes. So by default a case ends at its first large array, and the two that are
// meant to run for long are left out.
const isThorough = Boolean(process.env.SQUALL_TEST_EVERYTHING);
if (!isThorough) mask({ MAX_MEM_ALLOC_SIZE: 2 ** 20 });

function itIsClean(name: string, body: () => Promise<void> | void): void {
  it.runIf(isThorough || !name.endsWith('leaves the event loop free'))(name, { timeout: 1_800_000 }, async () => {
    try {
      await body();
    } catch (error) {
      if (isThorough || !(error instanceof DeviceError && error.code === 'OUT_OF_MEMORY')) throw error;
    } finally {
      expect(newlyLogged()).toBe('');
    }
  });
}

const runner = { describe, it: Object.assign(itIsClean, { skip: it.skip }) };
describeConformance(runner, { label: 'oclgrind', device: 'opencl', oneIn: 3 });

it.runIf(isPresent)('would show up a missing barrier', async () => {
  function reverse(ctx: KernelContext, a: Int32Array): void {
    const tile = ctx.localArray(Int32Array, 4);
    tile[ctx.localIdx] = a[ctx.localIdx];
    a[ctx.localIdx] = tile[3 - ctx.localIdx];
  }
  const grid = new WorkerGrid1D(4).setLocalWork(4);
  await accelerate(reverse, { device: 'opencl', grid })(new KernelContext(), Int32Array.of(1, 2, 3, 4));
  expect(newlyLogged()).toMatch(/data race at local memory/);
});
