import assert from 'node:assert';
import { readFileSync } from 'node:fs';
import { KernelContext, parallel, type CompileErrorCode } from '@squall/core';
import { describe, expect, it } from 'vitest';
import type { UserFunction } from '../src/index.js';
import { fromText, ints, opsOf, refusalOf } from './oracle.js';

const withParallel = (text: string): UserFunction =>
  fromText<(helper: unknown) => UserFunction>(`parallel => ${text}`)(parallel);

describe('refusals', () => {
  it.each<[CompileErrorCode, RegExp, string]>([
    ['UNSUPPORTED', /strings as data/, 'a => `${a[0]}`.length'],
    ['UNSUPPORTED', /format a number/, `a => a[0].toFixed(2) * 1`],
    ['UNSUPPORTED', /strings as data/, `a => /x/.test(a[0])`],
    ['UNSUPPORTED', /strings as data/, `a => 'result'`],
    ['UNSUPPORTED', /grow or shrink/, `a => { const b = []; b.push(a[0]); }`],
    ['UNSUPPORTED', /grow or shrink/, `a => { const b = []; for (let i = 0; i < a.length; i++) b[i] = 1; }`],
    ['UNSUPPORTED', /as text/, `a => [...a].sort()`],
    ['UNSUPPORTED', /strings as data/, `a => { for (const i in a) a[i + 1] = 0; }`],
    ['UNSUPPORTED', /strings as data/, `a => { for (const i in a) for (const j in a) if (i < j) a[0]++; }`],
    ['UNSUPPORTED', /use a Map/, `a => new Map().size`],
    ['UNSUPPORTED', /linked structure/, `a => { let list = null; for (const x of a) list = { x, list }; }`],
    ['UNSUPPORTED', /catch/, `a => { try { a[0] = 1; } catch {} }`],
    ['UNSUPPORTED', /async/, `async a => {}`],
    ['UNSUPPORTED', /generator/, `a => { function* g() {} g(); }`],
    ['UNSUPPORTED', /cannot call Date.now/, `a => Date.now()`],
    ['UNSUPPORTED', /cannot return a function/, `a => () => 1`],
    ['UNSUPPORTED', /parse text/, `a => parseInt(a[0])`],
    ['UNSUPPORTED', /make a Buffer/, `a => Buffer.alloc(4)[0]`],
    ['UNSUPPORTED', /array of arrays/, `a => Array.from(a, (x) => new Int8Array(x)).length`],
    ['UNSUPPORTED', /array of arrays/, `a => { const row = [0, 0]; return Array.from(a, () => row); }`],
    ['UNSUPPORTED', /array of arrays/, `a => { let last; return Array.from(a, () => (last = a.slice())); }`],
    ['UNSUPPORTED', /array of arrays/, `a => Array.from(a, () => a.slice().subarray(1))`],
    [
      'UNSUPPORTED',
      /used by a loop already/,
      `a => { const r = parallel(2); for (let k = 0; k < 2; k++) for (const i of r) a[i]++; }`,
    ],
    ['UNSUPPORTED', /same object/, `a => { const p = { n: 1 }; const q = a[0] ? p : { n: 2 }; q.n = 3; return p.n; }`],
    [
      'RECURSION',
      /fib calls itself/,
      `a => { function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } return fib(a[0]); }`,
    ],
    [
      'LIMIT_EXCEEDED',
      /too long/,
      `a => { const f = (n) => (n > 0 ? 1 + f(n - 1) : Math.hypot(...new Int8Array(2000))); return f(2); }`,
    ],
    ['OUTSIDE_ASSIGNMENT', /total/, `{ let total = 0; return (a) => (total += a[0]); }`],
    ['OUTSIDE_ASSIGNMENT', /stats.count/, `{ const stats = { count: 0 }; return (a) => stats.count++; }`],
    ['UNRESOLVED_NAME', /missing is not defined/, `a => missing`],
    ['TYPE_MISMATCH', /Bigints and numbers/, `a => a[0] + 1n`],
    ['TYPE_MISMATCH', /number is needed.*an array/, `a => a * 2`],
  ])('%s, %s: %s', (code, message, text) => {
    const error = refusalOf(withParallel(text), [ints(4)]);
    expect(error).toMatchObject({
      code,
      hint: expect.any(String) as string,
      frame: expect.stringContaining('^') as string,
    });
    expect(error.message.split('\n')[0]).toMatch(message);
  });

  it('names the file, the line and the chain of calls', () => {
    function countDistinct(a: Int32Array): number {
      return new Set(a).size;
    }
    function summarise(a: Int32Array): number {
      return countDistinct(a);
    }
    const error = refusalOf((a: Int32Array) => summarise(a), [ints(2)]);
    const lines = readFileSync(new URL(import.meta.url), 'utf8').split('\n');
    expect(error.file).toMatch(/diagnostics\.test\.ts$/);
    expect(lines[error.line! - 1].slice(error.column! - 1)).toBe('new Set(a).size;');
    expect(error.callers.map(({ functionName }) => functionName)).toEqual(['summarise', '<anonymous>']);
  });

  it.each<[RegExp, UserFunction, unknown]>([
    [/call ok, which is part of Node/, (a: Int32Array) => assert(a[0] > 0), ints(2)],
    [/call equals, which is part of Node/, (bytes: Buffer) => bytes.equals(bytes), Buffer.alloc(2)],
    [/index of a Promise/, (a: Int32Array) => (a[Math.random() | 0] = 1), Promise.resolve()],
    [/has no globalIdX/, (ctx: { globalIdX: number }) => void (ctx.globalIdX < 3), new KernelContext()],
  ])("points at the user's code for %s", (message, kernel, argument) => {
    const error = refusalOf(kernel, [argument]);
    expect(error.message).toMatch(message);
    expect(error.file).toMatch(/diagnostics\.test\.ts$/);
  });

  it('refuses nothing in code that cannot be reached', () => {
    const kernel = fromText<UserFunction>(`(a, options) => { if (options?.debug) new Map(); return a.length; }`);
    expect(opsOf(kernel, ints(1), undefined).map(({ kind }) => kind)).toEqual(['length', 'exit']);
  });
});

describe('limits', () => {
  const chain = (length: number, body: (callee: string) => string): string => {
    const helpers = Array.from({ length }, (_, at) => `const f${at + 1} = (x) => ${body(`f${at}`)};`);
    return `a => { const f0 = (x) => x * x; ${helpers.join('\n')} return f${length}(a[0]); }`;
  };

  it.each<[string, RegExp, string]>([
    ['source length', /characters/, `a => { ${'a[0]++;'.repeat(80_000)} }`],
    ['nesting', /nested/, `a => { ${'if (a[0]) {'.repeat(200)} ${'}'.repeat(200)} }`],
    ['depth of calls', /Calls are nested/, chain(100, (callee) => `${callee}(x) + 1`)],
    [
      'inlined size',
      /more than \d+ (expressions|operations)/,
      chain(30, (callee) => `${callee}(x) + ${callee}(x + 1)`),
    ],
  ])('%s', (_, message, text) => {
    const error = refusalOf(withParallel(text), [ints(1)]);
    expect(error.code).toBe('LIMIT_EXCEEDED');
    expect(error.message.split('\n')[0]).toMatch(message);
  });

  it('the IR grows in step with the source', () => {
    const line = 'if (a[t & 3] > t) t += a[1] ?? 0; else if (t === 77) return t; for (let k = 0; k < 2; k++) t ^= k;\n';
    const sizeAt = (lines: number): number =>
      opsOf(withParallel(`a => { let t = 0; ${line.repeat(lines)} return t; }`), ints(4)).length;
    expect(sizeAt(2000)).toBeLessThan(10 * sizeAt(200));
  });
});
