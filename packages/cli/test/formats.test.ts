// The files in formats/v1 were written by the first release. They are never to be rewritten: a new version gets a new folder.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromeTrace, devices, ExecutionPlan, TaskGraph, type Profile } from '@squall/api';
import { describe, expect, it } from 'vitest';
import { isExpected, project } from './support.js';

// Vulkan finds this stand-in for a GPU only if it is named.
if (process.env.SQUALL_TEST_LAVAPIPE) process.env.VK_ICD_FILENAMES = process.env.SQUALL_TEST_LAVAPIPE;

const { folder, squall } = project('cli-formats');

const stored = (name: string): string => fileURLToPath(new URL(`formats/v1/${name}`, import.meta.url));
const read = (file: string): unknown => JSON.parse(readFileSync(file, 'utf8'));

const CALL = 'gather(0.5, new Float32Array(10), new Int32Array(5000), new Float32Array(5000))';

describe.each(['js', 'wasm', 'llvm', 'opencl', 'spirv'])('a kernel that was exported for %s', (backend) => {
  const isPresent = isExpected(backend) || devices().some((device) => device.backend === backend);

  it.runIf(isPresent)('gives its results and its faults', async () => {
    const a = Float32Array.from({ length: 10 }, (_, i) => i);
    const [picks, out] = [Int32Array.from({ length: 5000 }, (_, i) => i % 10), new Float32Array(5000)];
    const kernel = { manifest: stored(`gather.${backend}.json`), args: { scale: 2, a, picks, out } };
    await using plan = new ExecutionPlan(new TaskGraph('s').prebuiltTask('t', kernel).snapshot());
    expect((await plan.execute()).value('s.t')).toBe(45_000);
    expect(out).toEqual(Float32Array.from(picks, (pick) => 2 * pick));
    picks[7] = 10;
    await expect(plan.execute()).rejects.toMatchObject({ code: 'OUT_OF_BOUNDS' });
  });
});

describe('a file of profiles', () => {
  const { profiles } = read(stored('profiles.json')) as { profiles: Profile[] };

  it('becomes a trace', () => {
    expect(JSON.parse(chromeTrace(profiles)).traceEvents).toContainEqual(
      expect.objectContaining({ name: 'gather', cat: 'launch', dur: 487.062 }),
    );
  });

  it('has no field that is not still written', async () => {
    const source = `import { accelerate } from '@squall/api';
      import { gather } from ${JSON.stringify(new URL('formats/v1/kernel.mjs', import.meta.url))};
      await accelerate(gather, { device: 'js' })${CALL.slice('gather'.length)};`;
    writeFileSync(join(folder, 'profiled.mjs'), source);
    await squall(['--dumpProfiler', 'profiles.json', 'profiled.mjs']);
    const withoutFigures = (file: string): object =>
      JSON.parse(readFileSync(file, 'utf8'), (key, value) => {
        if (key === 'events') return [value.at(-1)];
        return typeof value === 'number' && key !== 'version' ? 0 : value;
      });
    expect(withoutFigures(join(folder, 'profiles.json'))).toMatchObject(withoutFigures(stored('profiles.json')));
  });
});

describe('a list of devices', () => {
  const explainFor = (target: string) =>
    squall(['explain', stored('kernel.mjs'), '--call', CALL, '--backend', 'wasm', '--target', target]);

  it('gives a target', async () => {
    expect(await explainFor(stored('devices.json'))).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/gather.* wasm/),
    });
  });

  it('is refused if it has a later version', async () => {
    writeFileSync(
      join(folder, 'later.json'),
      JSON.stringify({ ...(read(stored('devices.json')) as object), version: 2 }),
    );
    expect((await explainFor('later.json')).stderr).toContain('Its format has version 2, and this Squall reads 1');
  });
});
