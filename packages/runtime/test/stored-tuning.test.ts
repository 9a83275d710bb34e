import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { readTuning } from '../src/cache/stored-tuning.js';

it('reads the winner that the first release stored', () => {
  const folder = mkdtempSync(join(tmpdir(), 'squall-tuning-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(new URL('formats/v1', import.meta.url), folder, { recursive: true });
  vi.stubEnv('SQUALL_CACHE_DIR', folder).stubEnv('SQUALL_VERIFY_IR', undefined);
  expect(readTuning('tuning sample')).toEqual({ groupSize: 128, unroll: 4 });
});
