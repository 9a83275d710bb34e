import { KernelError } from '@squall/core';
import { isDeepStrictEqual } from 'node:util';
import { describe, expect, it } from 'vitest';
import * as ir from '../src/index.js';
import { numberValues } from '../src/phases/number-values.js';
import { propagateConstants } from '../src/phases/propagate-constants.js';
import { removeDeadCode } from '../src/phases/remove-dead-code.js';
import { simplifyControl } from '../src/phases/simplify-control.js';
import { parseFunc } from '../src/text/parse.js';
import { randomFunc, randomInputs } from './support/random-func.js';
import { RandomValues, randomScalar, SCALAR_TYPES } from './support/random-values.js';
import { Random } from './support/random.js';

/** `SQUALL_FUZZ_SEEDS` makes the search longer. */
const SEEDS = Array.from({ length: Number(process.env.SQUALL_FUZZ_SEEDS ?? 250) }, (_, seed) => seed);
const RUNS_OF_EACH = 4;
const MOST_ITERATIONS = 200;

const fold = (func: ir.Func): ir.Func => ir.rewriteFunc(func, () => undefined);

/** All that a run shows: its results or its error, what it printed, and its arrays. Nothing, if it runs too long. */
function observe(func: ir.Func, seed: number, overlapping: boolean): unknown {
  const inputs = randomInputs(new Random(seed), overlapping);
  const lines: string[] = [];
  let outcome: unknown;
  try {
    outcome = ir.interpret(func, inputs, { log: (line) => lines.push(line), maxIterations: MOST_ITERATIONS });
  } catch (error) {
    if (String(error).includes('Loops iterated')) return undefined;
    if (!(error instanceof KernelError)) throw error;
    outcome = error.message;
  }
  return { outcome, lines, inputs: inputs.map((input) => (typeof input === 'object' ? [...input] : input)) };
}

const samples = SEEDS.map((seed) => randomFunc(new Random(seed)));

function expectPreserved(phase: (func: ir.Func) => ir.Func, mayOverlap = true): void {
  let changed = 0;
  samples.forEach((func, seed) => {
    const text = ir.printFunc(func);
    const result = phase(func);
    ir.verify(result);
    expect(result.body.params.every((param, index) => param === func.body.params[index])).toBe(true);
    if (ir.printFunc(result) !== text) changed++;
    for (let run = 0; run < RUNS_OF_EACH; run++) {
      const [before, after] = [func, result].map((each) => observe(each, seed * 7 + run, mayOverlap && run % 2 === 0));
      if (before === undefined || isDeepStrictEqual(before, after)) continue;
      expect(after, `Seed ${seed}:\n${text}\n${ir.printFunc(result)}`).toEqual(before);
    }
  });
  expect(changed).toBeGreaterThan(samples.length / 20);
}

describe('random functions', () => {
  it('are valid, and mostly end', () => {
    for (const func of samples) ir.verify(func);
    expect(samples.filter((func, seed) => observe(func, seed, false)).length).toBeGreaterThan(samples.length * 0.8);
  });

  it('parse back from their text', () => {
    for (const text of samples.map(ir.printFunc)) expect(ir.printFunc(parseFunc(text))).toBe(text);
  });

  const { inlineCalls, hoistInvariants } = ir;
  const phases = [inlineCalls, propagateConstants, numberValues, simplifyControl, hoistInvariants, removeDeadCode];
  it.each([fold, ...phases, ir.recognizeCountedLoops, ir.simplify].map((phase) => [phase.name, phase] as const))(
    'keep their meaning under %s',
    (_, phase) => expectPreserved(phase),
  );

  it('keep their meaning under all the phases in turn', () => {
    expectPreserved((func) => ir.simplify(hoistInvariants(ir.recognizeCountedLoops(ir.simplify(inlineCalls(func))))));
  });

  it('keep their meaning when distinct parameters are known not to overlap', () => {
    expectPreserved((func) => ir.simplify(inlineCalls(func), () => false), false);
  });
});

it('folds random expressions exactly', () => {
  for (let seed = 0; seed < SEEDS.length * 4; seed++) {
    const random = new Random(seed);
    const values = new RandomValues(random);
    const params = SCALAR_TYPES.map((type) => ir.newValue(type));
    values.scope.push(...params);
    const func = values.build.func('f', params, SCALAR_TYPES, () =>
      SCALAR_TYPES.map((type) => values.expression(type, 3)),
    );
    const folded = fold(func);
    ir.verify(folded);
    for (let run = 0; run < RUNS_OF_EACH; run++) {
      const inputs = SCALAR_TYPES.map((type) => randomScalar(random, type));
      expect(ir.interpret(folded, inputs), `Seed ${seed}`).toEqual(ir.interpret(func, inputs));
    }
  }
});
