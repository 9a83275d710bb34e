import { describe, expect, it } from 'vitest';
import { Translator } from '../src/index.js';
import { agrees, agreesOnInts, agreesOnNumbers, faultOf, fromText, ints, refusalOf, run } from './oracle.js';

const LENGTHS = [0, 1, 2, 40, 97];

describe('a long plain array', () => {
  it('holds booleans', () =>
    agreesOnNumbers((n) => {
      const isPrime = new Array<boolean>(n).fill(true);
      for (let i = 2; i * i < n; i++) if (isPrime[i]) for (let j = i * i; j < n; j += i) isPrime[j] = false;
      return isPrime;
    }, LENGTHS));

  it('knows which elements were never written', () =>
    agreesOnInts((a) => {
      const seen = new Array<number | undefined>(40);
      let repeats = 0;
      for (const x of a) {
        if (seen[x + 7] !== undefined) repeats++;
        seen[x + 7] = NaN;
      }
      return [repeats, 5 in seen, seen[0] ?? -1, seen];
    }, LENGTHS));

  it('is copied by a spread', () =>
    agreesOnInts((a) => {
      const copy = [...a];
      for (let i = 0; i < copy.length; i++) copy[i] /= 2;
      return copy;
    }, LENGTHS));

  it.each([
    `n => Array(n).fill().map((_, i) => i * i)`,
    `n => [...Array(n)].map((x, i) => x ?? i)`,
    `n => { const memo = Array(n + 3); memo.fill(null, 1); memo[2] = n; return [memo[0], memo[1] === null, memo]; }`,
  ])('holds null and undefined: %s', (text) => agreesOnNumbers(fromText(text), LENGTHS));

  it('is joined from others', () =>
    agreesOnInts((a) => [[0, ...a, ...a.toReversed(), 1], [...a, ++a[0]], [...a].concat(5, [...a])], [1, 40]));

  it('keeps its holes when it is an argument', () =>
    agrees(
      (a: number[]) => {
        for (let i = 0; i < a.length; i += 2) a[i] = (a[i] ?? 10) + 1;
      },
      () => [Object.assign(new Array<number>(50), { 2: 1.5, 3: 7 })],
    ));

  it('faults where a method would skip a hole', () => {
    const kernel = (n: number): number => new Array<number>(n).reduce((sum, x) => sum + x, 0);
    expect(faultOf(kernel, 40).message).toMatch(/Element 0 of .* was never written/);
  });
});

describe('an array of arrays', () => {
  it.each([
    `n => Array.from({ length: n }, (_, i) => Float32Array.from({ length: n % 7 }, (_, j) => i / j))`,
    `n => Array.from({ length: n }, (_, i) => [i, i % 3]).map(([x, y]) => [y, x, x + y])`,
    `n => { const g = Array(n).fill().map(() => Array(n + 1)); for (let i = 0; i < n; i++) g[i][i] = i > 1; return g; }`,
    `n => { let k = 0; return [Array.from({ length: n }, () => Array.from({ length: 35 }, () => k++)), k]; }`,
    `n => {
      let g = Array.from({ length: n }, (_, y) => Array(n).fill(y));
      for (let step = 0; step < n % 4; step++) g = g.map((row, y) => row.map((x) => x + (g[y - 1]?.[y] ?? 9)));
      return [g.length, Array.isArray(g), g[1] ?? 0, g];
    }`,
  ])('is made by the kernel: %s', (text) => agreesOnNumbers(fromText(text), [0, 1, 2, 41]));

  it('has rows that end where they should', () => {
    const kernel = (n: number): number => Array.from({ length: n }, () => new Int8Array(n))[0][n];
    expect(faultOf(kernel, 40).message).toMatch(/Index 40 does not exist/);
  });

  it('may be an argument whose rows change places', () => {
    function pivot(m: (number[] | Int32Array)[]): void {
      for (let i = 1; i < m.length; i++) {
        if (m[i][0] < m[i - 1][0]) [m[i], m[i - 1]] = [m[i - 1], m[i]];
        m[i][0] += m[i - 1].length;
      }
      m.reverse();
    }
    const rows = (length: (x: number) => number): Int32Array[] => Array.from(ints(9), (x) => ints(length(x)).fill(x));
    agrees(
      pivot,
      () => [rows(() => 3).map((row) => [...row])],
      () => [rows((x) => 8 + x)],
    );
    expect(refusalOf((m: Int32Array[]) => void (m[0] = m[1].subarray(1)), [rows(() => 3)]).code).toBe(
      'OUTSIDE_ASSIGNMENT',
    );
  });

  it('may be an argument that holds booleans', () =>
    agrees(
      (grid: boolean[][]) => {
        for (const row of grid) for (let x = 1; x < row.length; x++) row[x] = row[x] !== row[x - 1];
      },
      () => [Array.from({ length: 1100 }, (_, y) => Array.from(ints(y % 4), (x) => x > 0))],
    ));
});

describe('an array of records', () => {
  it('may be read past its end, if the record is then tested', () =>
    agrees(
      (points: { x: number }[], rows: number[][]) => {
        const [point, row] = [points[points.length], rows[rows.length]];
        return [point ? point.x : -1, row && row[0]];
      },
      () => [[{ x: 1 }], [[2]]],
    ));

  it('may be frozen, if the kernel leaves it as it is', () =>
    agrees(
      (points: { x: number }[]) => {
        for (const point of points) if (point.x > 99) point.x = 0;
      },
      () => [Array.from(ints(3), (x) => Object.freeze({ x }))],
    ));

  it('has optional fields, and strings that serve as an enum', () =>
    agrees(
      (shapes: { kind: string; size: number; scale?: number }[]) => {
        let area = 0;
        for (const { kind, size, scale = 1 } of shapes) area += (kind === 'square' ? size * size : 3 * size) * scale;
        return area;
      },
      () => [Array.from(ints(50), (size, i) => ({ kind: i % 3 ? 'square' : 'line', size, scale: i % 4 || undefined }))],
    ));
});

describe('a subclass of a typed array', () => {
  class Samples extends Int32Array {
    get last() {
      return this[this.length - 1];
    }
  }
  class Unassuming extends Int32Array {
    static readonly [Symbol.species] = Int32Array;
  }
  class Speciesless extends Int32Array {
    static readonly [Symbol.species] = null;
  }
  const derive = (a: Samples) => [
    a.map((x) => x * 2),
    a.filter((x) => x > 0),
    a.slice(1),
    a.subarray(1),
    a.toReversed(),
    a.map((x) => -x).subarray(2),
  ];

  it.each([Samples, Unassuming, Speciesless, Int32Array])(
    'returns the classes that Node does, from a $name',
    (Class) => {
      const a = Class.from(ints(9)) as Samples;
      expect(run(new Translator(derive as never), [a])).toStrictEqual(derive(a));
    },
  );

  it('keeps its getters in a slice', () =>
    agrees(
      (a: Samples) => (a.slice(0, 3) as Samples).last,
      () => [new Samples(ints(9))],
    ));

  it('shares memory between the results that do in Node', () => {
    const kernel = (a: Samples) => {
      const doubled = a.map((x) => x * 2);
      return [doubled, doubled.subarray(1)];
    };
    const [whole, part] = run(new Translator(kernel as never), [new Samples(3)]) as Samples[];
    expect(part.buffer).toBe(whole.buffer);
  });
});

describe('a Buffer', () => {
  it('reads and writes three bytes', () =>
    agrees(
      (bytes: Buffer) => [bytes.readIntLE(1, 3), bytes.writeUIntBE(0xfedcba, 2, 3), bytes.readUIntLE(2, 3)],
      () => [Buffer.from([1, 2, 3, 200, 5])],
    ));

  it('maps to a Buffer', () =>
    agrees(
      (bytes: Buffer) => bytes.map((x) => x * 3),
      () => [Buffer.from([1, 2, 200])],
    ));

  it('throws for a fill past its end, which a typed array would clamp', () => {
    const kernel = (bytes: Buffer, end: number): void => void bytes.fill(7, 1, end);
    agrees(kernel, () => [Buffer.alloc(4), 3]);
    expect(faultOf(kernel, Buffer.alloc(4), 5).message).toMatch(/from 1 to 5 in a Buffer whose length is 4/);
  });
});

describe('an object', () => {
  it('cannot be changed once it is frozen', () => {
    const kernel = fromText(`x => { const p = { x }; if (x > 0) Object.freeze(p); p.x = 9; return p.x; }`);
    agreesOnNumbers(kernel, [0, -1]);
    expect(faultOf(kernel, 1).message).toMatch(/frozen/);
  });

  it('shows its inherited keys to for…in', () =>
    agreesOnNumbers(
      fromText(`x => {
        const p = Object.create({ a: x, b: 2 });
        p.b = 10;
        let sum = 0;
        for (const key in p) sum = sum * 3 + p[key];
        return sum;
      }`),
    ));

  it('may keep a private field in a WeakMap, as older build targets do', () =>
    agreesOnNumbers(
      fromText<(fields: object) => (x: number) => number>(`fields => {
        class Counter {
          constructor(start) { fields.set(this, start); }
          next() { fields.set(this, fields.get(this) + 1); return fields.get(this); }
        }
        const outside = new Counter(100);
        return (x) => { const c = new Counter(x); c.next(); return c.next() + fields.get(outside); };
      }`)(new WeakMap()),
    ));
});
