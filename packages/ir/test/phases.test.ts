/** Each `phases/<phase>/<case>.ir` has its expected output beside it. After a deliberate change, run `vitest --update`. */
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import * as ir from '../src/index.js';
import { numberValues } from '../src/phases/number-values.js';
import { propagateConstants } from '../src/phases/propagate-constants.js';
import { removeDeadCode } from '../src/phases/remove-dead-code.js';
import { simplifyControl } from '../src/phases/simplify-control.js';
import { parseFunc } from '../src/text/parse.js';

const PHASES: Readonly<Record<string, (func: ir.Func) => ir.Func>> = {
  // These two leave behind the ops that they have made needless.
  fold: (func) => removeDeadCode(ir.rewriteFunc(func, () => undefined)),
  'propagate-constants': (func) => removeDeadCode(propagateConstants(func)),
  'hoist-invariants': ir.hoistInvariants,
  'inline-calls': ir.inlineCalls,
  'number-values': numberValues,
  'recognize-counted-loops': ir.recognizeCountedLoops,
  'remove-dead-code': removeDeadCode,
  'simplify-control': simplifyControl,
  simplify: ir.simplify,
};

const pathOf = (name: string): string => fileURLToPath(new URL(`phases/${name}`, import.meta.url));
const read = (name: string): ir.Func => parseFunc(readFileSync(pathOf(`${name}.ir`), 'utf8'));

describe.each(readdirSync(pathOf('')))('%s', (phase) => {
  const cases = readdirSync(pathOf(phase)).flatMap((file) => /^[\w-]+(?=\.ir$)/.exec(file) ?? []);

  it.each(cases)('%s', async (name) => {
    const input = read(`${phase}/${name}`);
    ir.verify(input);
    const output = PHASES[phase](input);
    ir.verify(output);
    await expect(ir.printFunc(output)).toMatchFileSnapshot(pathOf(`${phase}/${name}.expected.ir`));
  });
});

it('keeps a load across a store to a parameter that is known not to overlap', () => {
  const { body } = numberValues(read('number-values/loads'), () => false);
  expect(body.ops.filter(({ kind }) => kind === 'load')).toHaveLength(1);
});
