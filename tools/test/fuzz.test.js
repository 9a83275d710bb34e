import { KernelError } from '@squall/core';
import { describe, expect, it } from 'vitest';
import { expectedOutcomes } from '../fuzz/check.js';
import { fuzz } from '../fuzz/fuzz.js';
import { generateProgram } from '../fuzz/generate/program.js';
import { reproduction } from '../fuzz/reproduction.js';
import { runNode, scratchFolder, writeFiles } from './support/projects.js';

const folder = scratchFolder('fuzz');
const seeds = Array.from({ length: 300 }, (_, index) => index + 1);
const runFuzzer = (...args) => runNode(['tools/fuzz/cli.js', ...args]);

describe.each([false, true])('the generator, with wholesOnly %s,', (wholesOnly) => {
  const programs = seeds.map((seed) => generateProgram({ seed, wholesOnly }));
  const textsOf = (list) => list.map(({ text }) => text);

  it('makes the same program again from its seed or its tree', () => {
    expect(textsOf(seeds.map((seed) => generateProgram({ seed, wholesOnly })))).toEqual(textsOf(programs));
    expect(textsOf(programs.map(({ tree }) => generateProgram({ tree, wholesOnly })))).toEqual(textsOf(programs));
  });

  it('makes valid programs, of which a few fault', async () => {
    const outcomes = (await Promise.all(programs.map(expectedOutcomes))).flat();
    const share = outcomes.filter(({ error }) => error).length / outcomes.length;
    expect(share).toBeGreaterThan(0.02);
    expect(share).toBeLessThan(0.25);
  });

  it('covers the language', () => {
    const text = textsOf(programs).join('\n');
    const features = ['parallel(', 'switch', 'continue loop', 'finally', 'while', 'asIntN', '.buffer', 'candidate'];
    const more = [
      '[from',
      'record',
      'closure',
      'function outer',
      'forEach',
      'reduce',
      'throw',
      'Tile',
      'Uint8ClampedArray',
    ];
    expect([...features, ...more].filter((feature) => !text.includes(feature))).toEqual([]);
    expect(text.includes('Float64Array')).toBe(!wholesOnly);
  });
});

describe('against a faulty runner', () => {
  async function firstFailure(runner, kind) {
    for await (const failure of fuzz(runner, { seed: 1, count: 100 })) if (failure.kind === kind) return failure;
    return expect.fail(`No ${kind} was found`);
  }

  function compile(kernel) {
    return async (...args) => {
      const result = kernel(...args);
      return /parallel[^]*Math\.min/.test(String(kernel)) ? result.map((value) => value + 1) : result;
    };
  }

  it('shrinks a wrong result to a program that shows it', async () => {
    const { program } = await firstFailure(compile, 'wrong result');
    expect(program.definitions.length).toBeLessThan(250);
    expect(program.calls).toHaveLength(1);

    const [faulty, sound] = writeFiles(folder, {
      'faulty.js': await reproduction(program, String(compile)),
      'sound.js': await reproduction(program, 'const compile = (kernel) => kernel;'),
    });
    expect((await runNode([faulty])).stderr).toContain('AssertionError');
    expect(await runNode([sound])).toMatchObject({ status: 0 });
  });

  it('notices a missing bounds check', async () => {
    expect((await firstFailure((kernel) => kernel, 'missed fault')).detail).toMatch(/Index .* is outside/);
  });

  it('notices a fault that Node does not have', async () => {
    const alwaysFaults = () => () => Promise.reject(new KernelError('OVERFLOW', 'Too large'));
    expect((await firstFailure(alwaysFaults, 'false OVERFLOW')).detail).toBe('KernelError: Too large');
  });

  it('reports one crash once', async () => {
    const crashes = (kernel) => () => Promise.reject(new Error(`Phase failed at op ${String(kernel).length}`));
    const kinds = [];
    for await (const { kind } of fuzz(crashes, { seed: 1, count: 10 })) kinds.push(kind);
    expect(kinds).toEqual(['Error: Phase failed at op N']);
  });
});

describe('the command', () => {
  it.each([
    ['--frontend --seed 1 --count 100'],
    ['--device js --seed 1000 --count 60'],
    ['--device js --wholes --seed 2000 --count 60'],
    ['--device wasm --seed 7000 --count 20'],
    ['--device wasm --wholes --seed 8000 --count 20'],
    ['--device wasm --lanes --seed 5000 --count 20'],
    ['--stand-in --seed 3000 --count 40'],
    ['--stand-in --wholes --seed 4000 --count 40'],
    ['--stand-in --schedules --seed 9000 --count 8'],
  ])('finds nothing with %s', async (args) => {
    const outcome = await runFuzzer(...args.split(' '), '--failures', '1', '--attempts', '300');
    expect(outcome).toMatchObject({ status: 0, stdout: expect.stringContaining(': 0 distinct failures') });
  });

  it.each([
    ['--count many', /--count takes a whole number/],
    ['--frontend --stand-in', /only one of/],
    ['--device absent', /absent/],
  ])('refuses %s', async (args, message) => {
    expect((await runFuzzer(...args.split(' '))).stderr).toMatch(message);
  });
});
