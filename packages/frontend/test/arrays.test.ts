import { parallel } from '@squall/core';
import { describe, expect, it } from 'vitest';
import { agrees, agreesOnInts, agreesOnNumbers, faultOf, fromText, ints, opsOf } from './oracle.js';

type ArrayKernel = (a: Int32Array) => unknown;

describe('typed arrays', () => {
  it.each([
    [
      'subarray',
      `a => { const b = a.subarray(1, -1).subarray(-4); b.fill(3, 1); return [b.length, b.byteLength, b.byteOffset]; }`,
    ],
    ['slice, reverse and at', `a => [a.slice(1, 4).reverse(), a.toReversed(), a.at(-1) ?? 99]`],
    [
      'set, in both directions',
      `a => { if (a.length < 2) return; a.set(a.subarray(0, -1), 1); a.set(a.subarray(2)); a.set([7, 8]); }`,
    ],
    ['filter and with', `a => [a.filter((x, i) => x > i), a.length > 1 && a.with(-2, 7)]`],
    ['lastIndexOf', `a => [a.lastIndexOf(4), a.lastIndexOf(4, -2), a.lastIndexOf(4, -99), a.lastIndexOf(9, 2)]`],
    ['for…in', `a => { let t = 0; for (const i in a) t += a[i]++ * i + +i; return t; }`],
    ['copyWithin', `a => a.copyWithin(2, 0).copyWithin(0, -3, -1)`],
    [
      'map, forEach and reduce',
      `a => { let t = 0; a.map((x, i) => x * i).forEach((x) => (t += x)); return a.reduceRight((s, x) => s * 2 + x, t); }`,
    ],
    [
      'searches',
      `a => [a.some((x) => x > 9), a.every((x) => x > -7), a.find((x) => x < 0), a.findLastIndex((x) => x > 5), a.indexOf(-5), a.includes(4)]`,
    ],
    [
      'iterators',
      `a => { let t = 0; for (const [i, x] of a.entries()) t += i * x; for (const i of a.keys()) t += i; for (const x of a) if (x < 0) break; else t++; return t; }`,
    ],
    [
      'from, of and copies',
      `a => [Float32Array.from(a, (x) => x / 3), Uint8Array.of(a.length, 300), new Int8Array(a), Int16Array.from({ length: a.length }, (_, i) => i)]`,
    ],
    ['an array of the same class', `a => new a.constructor(a.length).fill(a.BYTES_PER_ELEMENT)`],
    ['a spread into Math.max', `a => [Math.max(...a), Math.min(3, ...a), Math.max.apply(null, a)]`],
    [
      'long plain temporaries',
      `a => { const b = new Array(a.length).fill(0.5); a.forEach((x, i) => (b[i] += x)); return Array.from(b, (x) => x * 2); }`,
    ],
  ])('%s', (_, text) => agreesOnInts(fromText<ArrayKernel>(text)));

  it('converts stores as each type does', () => {
    const types = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Uint32Array, Float32Array];
    agreesOnNumbers((x) => types.map((type) => new type(1).fill(x)), [-1, 2.5, 300.7, 70_000, NaN]);
  });

  it.runIf('Float16Array' in globalThis)('reads and writes a Float16Array', () => {
    const kernel = fromText<(a: unknown) => unknown>(
      `a => { a[0] += Math.f16round(0.1); a.subarray(2).fill(1 / 3); return Float32Array.from(a); }`,
    );
    agrees(kernel, fromText<() => [unknown]>('() => [Float16Array.of(1, 6e-8, 2, 3)]'));
  });

  it('sorts a short array, with -0 before 0 and NaN last', () => {
    agreesOnNumbers((x) => [Float32Array.of(0, x, NaN, 2, -x).sort(), Int8Array.of(3, x, 1).toSorted()], [0, 1, NaN]);
  });

  it.each([
    `a => Float32Array.from(a, (x) => [NaN, -0, 0][x] ?? x).sort()`,
    `a => BigInt64Array.from(a, BigInt).toSorted()`,
    `a => a.map((_, i) => i).sort((i, j) => a[j] - a[i])`,
    `a => [a.toSorted((x, y) => x > y), [...a].sort((x, y) => x > y), [...a].sort((x, y) => -(x < y))]`,
  ])('sorts an array of any length: %s', (text) => agreesOnInts(fromText<ArrayKernel>(text), [0, 1, 2, 33, 150]));

  it('copies between arguments that overlap', () => {
    const overlapping = (from: number, to: number) => (): [Int32Array, Int32Array] => {
      const all = ints(12);
      return [all.subarray(from, from + 6), all.subarray(to, to + 6)];
    };
    agrees((a: Int32Array, b: Int32Array) => b.set(a), overlapping(0, 6), overlapping(0, 2), overlapping(2, 0));
  });

  it('tells whether two arguments are the same array', () => {
    const twice = (a = ints(1)): [Int32Array, Int32Array] => [a, a];
    agrees(
      (a: Int32Array, b: Int32Array) => a === b,
      () => [ints(1), ints(1)],
      twice,
    );
  });

  it('updates an element through one checked index', () => {
    const kinds = opsOf((a: Int32Array, i: number) => void (a[i] += 2), ints(3), 0).map(({ kind }) => kind);
    expect(kinds.slice(-5)).toEqual(['checkIndex', 'load', 'add', 'store', 'exit']);
  });
});

describe('tuples', () => {
  it.each([
    [
      'run-time indices',
      `x => { const t = [x, 2, 3, 4]; const i = Math.abs(x) % 4; t[i] += 10; [t[0], t[3 - i]] = [t[3 - i], t[0]]; return t; }`,
    ],
    ['of records', `x => { const t = [{ n: 1 }, { n: 2 }]; t[x & 1].n = 9; return t; }`],
    [
      'of tuples',
      `x => { const m = [[1, 2], [3, 4]]; let t = 0; for (let i = 0; i < 2; i++) for (let j = 0; j < 2; j++) t = t * x + m[i][j]++; return [t, m]; }`,
    ],
    [
      'sorted, keeping the order of equals',
      `x => [x, 3, 1, -x, 4].map((v, i) => ({ v, i })).sort((p, q) => p.v - q.v).map(({ i }) => i)`,
    ],
    ['from an iterator', `x => [...Array(3).keys()].map((i) => i * x)`],
    [
      'filled in at known indices',
      `x => { const out = []; for (let i = 0; i < x; i++) { out[0] = i; out[1] = x; } return [out[0], out[1]]; }`,
    ],
    ['methods', `x => [1, x, 3].concat([4], 5).map((v, i) => [v, i]).slice(1).reduce((t, [v, i]) => t + v * i, 0)`],
    [
      'made by Array',
      `x => { const t = new Array(3); for (let i = 0; i < 3; i++) t[i] = i * x; return [t[1], Array(2).fill(x), Array.from({ length: 2 }, (_, i) => ({ i }))]; }`,
    ],
  ])('%s', (_, text) => agreesOnNumbers(fromText(text)));
});

describe('views of a buffer', () => {
  const bytes = (): [Uint8Array] => [Uint8Array.from({ length: 48 }, (_, i) => i * 29).subarray(8, 40)];

  it('another typed array, at places that the host can and cannot work out', () => {
    agrees((a: Uint8Array) => {
      const words = new Uint32Array(a.buffer, a.byteOffset + 4, 3);
      words[1] = 0x01020304;
      const halves = new Int16Array(a.buffer, 2 * (a[8] & 7), 2);
      return [a[9], halves[1], words.byteOffset, halves.byteOffset, new Uint8Array(words.buffer).length];
    }, bytes);
  });

  const formats = [
    'Int8',
    'Uint8',
    'Int16',
    'Uint16',
    'Int32',
    'Uint32',
    'Float32',
    'Float64',
    'BigInt64',
    'BigUint64',
  ];
  it.each(formats)('a DataView of %s, in both byte orders', (format) => {
    const text = `a => { const v = new DataView(a.buffer, a.byteOffset); const x = v.get${format}(1); v.set${format}(11, -x, true); v.set${format}(21, x); return [x, v.get${format}(3, a[0] > 0)]; }`;
    agrees(fromText<(a: Uint8Array) => unknown>(text), bytes);
  });

  it("a Buffer's own methods", () => {
    agrees(
      (b: Buffer) => [b.readUInt16BE(1), b.readFloatLE(), b.writeInt32LE(-5, 3), b.subarray(2).readInt8(1)],
      () => [Buffer.from('some bytes')],
    );
    expect(faultOf((b: Buffer) => b.writeUInt8(256), Buffer.alloc(1)).message).toMatch(/256 is not between 0 and 255/);
  });

  it('faults on a view that does not fit', () => {
    expect(faultOf((a: Uint8Array) => new Int32Array(a.buffer, 2, 1)[0], ...bytes()).message).toMatch(/byte 2/);
  });
});

describe('Atomics', () => {
  it.each(['add', 'sub', 'and', 'or', 'xor', 'exchange', 'store', 'load', 'compareExchange'])('%s', (name) => {
    const kernel = fromText<(...args: unknown[]) => unknown>(`(a, x, y) => Atomics.${name}(a.subarray(1), 0, x, y)`);
    agrees(
      kernel,
      () => [Uint8Array.of(1, 200), 200.5, 7],
      () => [BigInt64Array.of(1n, -3n), -3n, 9n],
    );
  });
});

describe('a missing element', () => {
  it.each([
    ['??', `a => (a[-1] ?? 5) + (a[1] ?? 7) + (a[0.5] ?? 9)`],
    ['comparisons', `a => [a[1] === undefined, undefined !== a[2], a[3] == null, typeof a[1] === 'undefined']`],
    ['a variable', `a => { const x = a[1]; return x === undefined ? -1 : x; }`],
    ['a helper', `a => { const or = (x, y) => x ?? y; return or(a[1], 100); }`],
    ['a branch', `a => (a.length > 1 ? a[5] : a[0]) ?? -1`],
    ['a loop', `a => { let i = 0, t = 0; for (let x = a[0]; x !== undefined; x = a[++i]) t += x; return t; }`],
    ['a default in a pattern', `a => { const [x = 1, y = 2] = a; return x * y; }`],
    ['a tuple', `a => [10, 20][a.length] ?? 0`],
  ])('is no fault if it is tested by %s', (_, text) => agreesOnInts(fromText<ArrayKernel>(text)));

  it('is no fault in a row that is tested', () => {
    const kernel = (grid: number[][], y: number): number => grid[y - 1]?.[y] ?? -1;
    agrees(
      kernel,
      ...[0, 1, 2, 3].map((y) => (): [number[][], number] => [
        [
          [1, 2],
          [3, 4],
        ],
        y,
      ]),
    );
  });

  it('is otherwise a fault that names the array, index and length', () => {
    const error = faultOf((prices: Int32Array) => (prices[0] ?? 0) + prices[7], ints(3));
    expect(error).toMatchObject({ code: 'OUT_OF_BOUNDS', message: expect.stringMatching(/7 .* prices.* 3/) as string });
  });

  it('suggests a shift for an index that is halved in place', () => {
    const kernel = (a: Int32Array): void => {
      for (let stride = a.length / 2; stride > 0; stride /= 2) for (const i of parallel(stride)) a[i] += a[i + stride];
    };
    expect(faultOf(kernel, ints(4)).hint).toContain('stride >>= 1');
  });
});
