import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Builder, constantOf, newValue, printFunc, verify } from '../src/index.js';
import { parseFunc } from '../src/text/parse.js';

it('prints every kind of op as it was written', () => {
  const text = readFileSync(new URL('support/every-op.ir', import.meta.url), 'utf8');
  const func = parseFunc(text);
  verify(func);
  expect(printFunc(func)).toBe(text);
});

it('keeps constants to the bit', () => {
  const scalars = [-0, NaN, -Infinity, 5e-324, 1e21, 0.1 + 0.2, -(2n ** 70n), true];
  const build = new Builder();
  const func = build.func('f', [], [], () => {
    for (const scalar of scalars)
      build.constant(typeof scalar === 'boolean' ? 'bool' : (typeof scalar as 'number' | 'bigint'), scalar);
  });
  const values = parseFunc(printFunc(func)).body.ops.flatMap(({ results }) => results);
  expect(values.map(constantOf)).toEqual(scalars);
});

it('keeps any name, and tells namesakes apart', () => {
  const names = ['x', 'x', 'x.1', '0', undefined, 'this.data["é"]\n'];
  const params = names.map((name) => newValue('i32', name));
  const { body } = parseFunc(printFunc(new Builder().func('f', params, ['i32'], () => [params[1]])));
  expect(body.params.map(({ name }) => name)).toEqual(names);
  expect(body.ops[0].args[0]).toBe(body.params[1]);
});

it.each([
  ['%y: i32 = neg(%z)', 'Line 2, column 15 of the IR: %z is not defined'],
  ['%x: i32 = neg(%x)', 'Line 2, column 1 of the IR: %x is defined twice'],
  ['%y: i33 = neg(%x)', 'There is no type i33'],
  ['frobnicate(%x)', 'There is no op frobnicate'],
  ['%y: i32 = const one', 'one is not a scalar'],
  ['barrier local', 'barrier has too many attributes'],
  ['%y: u32 = threadId local w', 'Expected one of x, y, z'],
  ['exit', 'exit needs a label'],
  ['%y i32 = neg(%x)', 'Line 2, column 4 of the IR'],
  ['log ["\\q"]', 'Line 2, column 6 of the IR: Unexpected character "'],
  ['#', 'Unexpected character #'],
])('says what is wrong with %s', (line, problem) => {
  const parse = () => parseFunc(`func @f(%x: i32) {\n${line}\n}`);
  expect(parse).toThrow(SyntaxError);
  expect(parse).toThrow(problem);
});

it('gives a function or a located error for damaged text, and prints what it takes', () => {
  const text = readFileSync(new URL('support/every-op.ir', import.meta.url), 'utf8');
  const pieces = [
    '',
    '\n',
    ...'( ) { } [ ] | , : = " \\ % ^ @ -> . 0 -1n 1e999 \0 \ud800 \\x "\\q" %"\\u" __proto__'.split(' '),
  ];
  const insertion = fc.oneof(fc.constantFrom(...pieces), fc.constantFrom(...text.split(/\s+/)));
  const edit = fc.tuple(fc.noBias(fc.nat(text.length)), fc.nat(12), insertion);
  const isHandled = fc.property(fc.array(edit, { minLength: 1, maxLength: 2 }), (edits) => {
    const damaged = edits.reduce((all, [at, cut, added]) => all.slice(0, at) + added + all.slice(at + cut), text);
    let func;
    try {
      func = parseFunc(damaged);
    } catch (error) {
      return void expect(String(error)).toMatch(/^SyntaxError: Line \d+, column \d+ of the IR: /);
    }
    expect(printFunc(parseFunc(printFunc(func)))).toBe(printFunc(func));
  });
  fc.assert(isHandled, { seed: 1, numRuns: 1000 });
});

it('refuses text that nests too deeply for its stack', () => {
  const text = `func @f() {\n${'block ^a {\n'.repeat(20_000)}`;
  expect(() => parseFunc(text)).toThrow(/^Line \d+, column \d+ of the IR: It nests too deeply/);
});
