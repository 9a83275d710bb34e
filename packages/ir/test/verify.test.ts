import { describe, expect, it } from 'vitest';
import { verify, type Func } from '../src/index.js';
import { parseFunc } from '../src/text/parse.js';

const PARAMS = '%i: i32, %n: number, %x: f32, %test: bool, %a: global<f32>, %tile: local<f32>';

/** Ops are parted by semicolons. */
const funcOf = (ops: string): Func => parseFunc(`func @f(${PARAMS}) {; ${ops}; }`.replaceAll(';', '\n'));

describe('refuses', () => {
  it.each([
    ['does not end in a terminator', '%0: i32 = neg(%i)'],
    ['a terminator is not the last op', 'return; return'],
    ['argument 0 is not in scope', 'block ^0 {; %0: i32 = neg(%i); exit ^0; }; %1: i32 = neg(%0); return'],
    ['its target does not enclose it', 'block ^0 {; exit ^0; }; exit ^0'],
    ['is outside a combiner', 'parallel ^0 rank 1 (%n) { |%k: number|; continue ^0; } combine {; return; }; return'],
    ['its target takes no continue', 'block ^0 {; continue ^0; }; return'],
    ['its target takes no exit', 'for ^0 lt (%i, %i, %i) { |%k: i32|; exit ^0; }; return'],
    ['the arguments must be (i32), but are (f32)', 'loop ^0 (%i) { |%k: i32|; continue ^0 (%x); }; return'],
    ["a region's parameters must be (i32)", 'for ^0 lt (%i, %i, %i) { |%k: f32|; continue ^0; }; return'],
    ['the arguments must be (), but are (i32)', 'return(%i)'],
    ['it must have 2 regions', 'if ^0 (%test) {; exit ^0; }; return'],
    ['the arguments must be (bool)', 'if ^0 (%i) {; exit ^0; } else {; exit ^0; }; return'],
  ])('control in which %s', (problem, ops) => expect(() => verify(funcOf(ops))).toThrow(problem));

  it.each([
    ['%0: f32 = add(%i, %x)', 'the arguments must be (f32, f32)'],
    ['%0: i32 = lt(%i, %i)', 'the results must be (bool)'],
    ['%0: i32 = add(%i)', 'it must have 2 operands'],
    ['%0: i32 = sqrt(%i)', 'sqrt is not defined on i32'],
    ['%0: bool = convert(%i)', 'the result must be numeric'],
    ['%0: u64 = bitcast(%x)', 'of the same width'],
    ['%0: f32 = const 0.1', 'the value is not one of its type'],
    ['%0: i64 = const 1', 'the value is not one of its type'],
    ['%0: f32 = load(%a, %x)', 'the index must be'],
    ['store(%a, %i, %i)', 'the elements must be'],
    ['%0: private<f32> = alloc(%i); store(%0, %i, %x, %x)', 'a vector access must'],
    ['store(%a, %i, %x, %x, %x, %x, %x, %x, %x, %x)', 'at most 16 bytes'],
    ['%0: f32 = atomic xor (%a, %i, %x)', 'a bitwise atomic needs integer elements'],
    ['%0: f32 = atomic compareExchange (%a, %i, %x)', '2 operands'],
    ['%0: global<u32> = reinterpret(%tile)', 'it must keep the address space'],
    ['%0: private<f32> = alloc(%i); %1: number = length(%0)', 'must be a parameter'],
    ['log ["i is "] (%i)', 'one more string'],
  ])('%s', (ops, problem) => expect(() => verify(funcOf(`${ops}; return`))).toThrow(problem));

  it('an op that appears twice', () => {
    const func = funcOf('%0: i32 = neg(%i); return');
    const { params, ops } = func.body;
    expect(() => verify({ ...func, body: { params, ops: [ops[0], ...ops] } })).toThrow('a value is defined twice');
  });
});

it('names the function and the op, in a callee too', () => {
  const callee = 'func @helper(%x: f32) {\n%bits: f32 = not(%x)\nreturn\n}';
  const func = parseFunc(`${callee}\nfunc @f(%x: f32) {\ncall @helper (%x)\nreturn\n}`);
  expect(() => verify(func)).toThrow('Invalid IR in helper at `%bits: f32 = not(%x)`: not is not defined on f32');
});
