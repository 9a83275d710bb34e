import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeConformance, type DeviceUnderTest } from '@squall/conformance';
import { conformanceCases } from '@squall/conformance/unstable';
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';

describe('describeConformance', () => {
  let results: string;

  beforeEach(() => {
    results = mkdtempSync(join(tmpdir(), 'squall-results-'));
    vi.stubEnv('SQUALL_TEST_RESULTS', results);
  });

  afterEach(() => {
    vi.unstubAllEnvs();
    rmSync(results, { recursive: true });
  });

  function declare(device: string, options: Partial<DeviceUnderTest> = {}) {
    const test = Object.assign(vi.fn(), { skip: vi.fn() });
    describeConformance(
      { describe: (_name, body) => body(), it: test },
      { label: 'trial', device, expected: 'abacus', ...options },
    );
    const record: unknown = JSON.parse(readFileSync(join(results, 'devices', 'trial.json'), 'utf8'));
    return { test, record };
  }

  it('declares every case, under a name of its own, for a device that is present', () => {
    const { test, record } = declare('JS');
    expect(new Set(test.mock.calls.map(([name]) => name as string)).size).toBe(conformanceCases.length);
    expect(record).toMatchObject({ label: 'trial', status: 'tested' });
  });

  it('shares the cases among shards', () => {
    const names = ['1/3', '2/3', '3/3'].flatMap((shard) =>
      declare('js', { shard }).test.mock.calls.map(([name]) => name as string),
    );
    expect(names.sort()).toEqual(conformanceCases.map(({ name }) => name).sort());
  });

  it('thins the cases out and says so, unless everything is asked for', () => {
    vi.stubEnv('SQUALL_TEST_EVERYTHING', undefined);
    const { test, record } = declare('js', { oneIn: 10 });
    expect(test).toHaveBeenCalledTimes(Math.ceil(conformanceCases.length / 10));
    expect(record).toMatchObject({ detail: 'js:0 (JavaScript), one case in 10' });
    vi.stubEnv('SQUALL_TEST_EVERYTHING', '1');
    expect(declare('js', { oneIn: 10 }).test).toHaveBeenCalledTimes(conformanceCases.length);
  });

  it('skips a device that is absent', () => {
    const { test, record } = declare('abacus');
    expect(test).not.toHaveBeenCalled();
    expect(test.skip).toHaveBeenCalledOnce();
    expect(record).toMatchObject({ status: 'absent' });
  });

  it('fails when an expected device is absent', () => {
    vi.stubEnv('SQUALL_EXPECT_DEVICES', 'js, abacus');
    expect(declare('abacus').test.mock.calls[0][1]).toThrow(/No device matches 'abacus'/);
  });
});

describe('the command', () => {
  const run = (...args: string[]) =>
    spawnSync(process.execPath, [join(import.meta.dirname, '../dist/cli.js'), ...args], { encoding: 'utf8' });

  it('runs the cases that match, and counts them', () => {
    const { status, stdout } = run('--device', 'js', '--filter', 'TAIL RECURSION', '--verbose');
    expect(stdout).toMatch(/ok +functions: tail recursion\n1 passed, 0 failed\n$/);
    expect(status).toBe(0);
  });

  it('records the device and the totals', () => {
    const folder = mkdtempSync(join(tmpdir(), 'squall-record-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const file = join(folder, 'js.json');
    run('--device', 'js', '--filter', 'tail recursion', '--record', file);
    expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject({ version: 1, backend: 'js', passed: 1, failed: 0 });
  });

  it.each([
    [['--device', 'abacus'], /No device matches 'abacus'. Present: .*js:0/],
    [['--device', 'js', '--filter', 'abacus'], /No case's name contains 'abacus'/],
    [['--device', 'js', '--shard', '4/3'], /^A shard is .* not '4\/3'/],
  ])('rejects %j', (args, message) => {
    const { status, stderr } = run(...args);
    expect(stderr).toMatch(message);
    expect(status).toBe(1);
  });
});
