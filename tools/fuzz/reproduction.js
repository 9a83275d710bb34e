import { format } from 'prettier';
import { expectedOutcomes } from './check.js';
import { withoutChecks } from './generate/text.js';

/** A module that fails as `program` does. `setup` is code that defines `compile(kernel)`. */
export async function reproduction(program, setup) {
  const outcomes = await expectedOutcomes(program);
  const checks = program.calls.map((call, at) =>
    outcomes[at].error
      ? `await assert.rejects(compiled(...(() => {${call}})()), { name: 'KernelError' });`
      : `await assertAgrees(() => {${call}});`,
  );
  const plain = program.options.precision === 'exact' ? '[...x]' : '[...x].map((y) => y === 0 ? 0 : y)';
  const code = `import assert from 'node:assert/strict';
    import { parallel } from '@squall/core';
    ${setup}

    ${withoutChecks(program.definitions)}

    async function assertAgrees(makeArguments) {
      const [actual, expected] = [makeArguments(), makeArguments()];
      actual.push(await compiled(...actual));
      expected.push(kernel(...expected));
      const plain = (x) => (x.length === undefined ? x : ${plain});
      assert.deepEqual(actual.map(plain), expected.map(plain));
    }

    const compiled = compile(kernel);
    ${checks.join('\n')}`;
  return format(code.replaceAll(/\n\n+(?! {4}\S)/g, '\n'), { parser: 'acorn', singleQuote: true, printWidth: 120 });
}
