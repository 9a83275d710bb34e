/** Loops that look parallel, and either are not or need care. The stand-in runs their iterations out of order. */
import { accelerate, registerBackend } from '@squall/api';
import { createJsBackend, H100_TARGET } from '@squall/runtime';
import { describe, expect, it } from 'vitest';

registerBackend(createJsBackend({ name: 'h100', target: H100_TARGET }));

/** Repeats every 23 elements, from -9 to 13. */
const numbers = (length: number): Int32Array => Int32Array.from({ length }, (_, i) => ((i * 37 + 5) % 23) - 9);

describe.each(['js', 'h100'])('on %s', (device) => {
  /** Compares each call with Node's. Gives the outermost loop's verdicts, and how many programs were built. */
  function run<Args extends unknown[]>(kernel: (...args: Args) => unknown, ...calls: NoInfer<Args>[]) {
    const fast = accelerate(kernel as (...args: unknown[]) => unknown, { device });
    let compilations = 0;
    const parallel = calls.map((args) => {
      const [actual, expected] = [structuredClone(args), structuredClone(args)];
      expect([fast.sync(...actual), actual]).toEqual([kernel(...expected), expected]);
      compilations += fast.profile!.compilations;
      return fast.explain(...args).loops[0].parallel;
    });
    return { parallel, compilations };
  }

  describe('a variable that lags behind another', () => {
    it('gets the last value but one', () => {
      function lastTwo(a: Int32Array) {
        let [before, last] = [0, 0];
        for (let i = 0; i < a.length; i++) [before, last] = [last, a[i]];
        return [before, last];
      }
      expect(run(lastTwo, [numbers(99)], [numbers(1)]).parallel).toEqual([true, true]);
    });

    it('is worked out again, unless the loop changes what it came from', () => {
      function differences(a: Int32Array, out: Int32Array) {
        let previous = 7;
        for (let i = a.length - 1, j = 0; i >= 0; j = i--) {
          const x = a[i];
          out[i] = x - previous + j;
          previous = x;
        }
        return previous;
      }
      const both = numbers(99);
      expect(run(differences, [numbers(99), numbers(99)], [both, both]).parallel).toEqual([true, false]);
    });

    it('gets the minimum and its index from before the last iteration', () => {
      function lagging(a: Int32Array, takesIndex: boolean) {
        let [low, at, lowBefore, atBefore] = [99, -1, 0, 0];
        for (let i = 0; i < a.length; i++) {
          [lowBefore, atBefore] = [low, at];
          if (a[i] < low) [low, at] = [a[i], i];
        }
        return takesIndex ? atBefore : lowBefore;
      }
      expect(run(lagging, [numbers(99), true], [numbers(99), false]).parallel).toEqual([false, false]);
    });
  });

  describe('code that an accumulator keeps from running', () => {
    it('does not fault after a short circuit', () => {
      function hasLarge(a: Int32Array, offset: number) {
        let found = false;
        for (let i = 0; i < a.length; i++) found = found || a[i + offset] > 3;
        return found;
      }
      expect(run(hasLarge, [numbers(99), 0], [numbers(99), 1]).parallel).toEqual([true, false]);
    });

    it('does not fault for a candidate that loses', () => {
      function labelOfLeast(a: Int32Array, labels: Int32Array) {
        let [low, label] = [99, 0];
        for (let i = 0; i < a.length; i++) if (a[i] < low) [low, label] = [a[i], labels[i]];
        return label;
      }
      const { parallel } = run(labelOfLeast, [numbers(99), numbers(30)], [numbers(99), numbers(99)]);
      expect(parallel).toEqual([false, true]);
    });

    it('does not divide by zero for one', () => {
      function share(a: Int32Array) {
        let [low, part] = [99, 0n];
        for (let i = 0; i < a.length; i++) if (a[i] < low) [low, part] = [a[i], 100n / BigInt(50 - i)];
        return part;
      }
      expect(run(share, [numbers(99)]).parallel).toEqual([false]);
    });
  });

  describe('a scratch array', () => {
    function weigh(a: Int32Array, out: Int32Array, pairs: Int32Array, width: number, gap: number) {
      for (let i = 0; i < out.length; i++) {
        for (let j = width - 1; j >= 0; j--) {
          pairs[2 * j] = a[i * width + j];
          pairs[2 * j + gap] = i;
        }
        let sum = 0;
        for (let j = 0; j < 2 * width; j++) sum += pairs[j] * j;
        out[i] = sum;
      }
    }
    const call = (width: number, gap = 1): Parameters<typeof weigh> => [
      numbers(9 * width),
      numbers(9),
      numbers(2 * width + 4),
      width,
      gap,
    ];

    it('may be filled from its own earlier elements', () => {
      function schedule(a: Int32Array, w: Int32Array, given: number, lag: number) {
        for (let block = 0; block < a.length / 4; block++) {
          for (let i = 0; i < given; i++) w[i] = a[4 * block + i];
          for (let i = 4; i < 12; i++) w[i] = w[i - 4] ^ (w[i - lag] + i);
          a[4 * block] = w[11];
        }
      }
      const call = (given: number, lag: number): Parameters<typeof schedule> => [numbers(80), numbers(12), given, lag];
      expect(run(schedule, call(4, 1), call(3, 1), call(4, 0)).parallel).toEqual([true, false, false]);
    });

    it('needs no new code for each length', () => {
      const { parallel, compilations } = run(weigh, ...[9, 10, 11, 12, 13, 14, 15, 3, 5].map((width) => call(width)));
      expect(parallel).not.toContain(false);
      expect(compilations).toBe(1);
    });

    it('is shared where an iteration leaves gaps in it', () => {
      expect(run(weigh, call(5), call(5, 2), call(5, 3)).parallel).toEqual([true, false, false]);
    });
  });

  describe('an arg-max that keeps only the index', () => {
    it('is parallel, and the first of equal elements wins', () => {
      function pivot(a: Int32Array | Float32Array, start: number) {
        let best = start;
        for (let i = start + 1; i < a.length; i++) if (Math.abs(a[i]) > Math.abs(a[best])) best = i;
        return best;
      }
      const withNaN = Float32Array.from(numbers(999), (x) => (x === 2 ? NaN : x));
      const { parallel } = run(
        pivot,
        [numbers(999), 0],
        [numbers(999), 40],
        [withNaN, 0],
        [withNaN, withNaN.findIndex(isNaN)],
      );
      expect(parallel).not.toContain(false);
    });

    it('still faults on an index that only the best element is checked with', () => {
      function pivot(a: Int32Array) {
        const head = a.subarray(0, 2);
        let best = 0;
        for (let i = 0; i < a.length; i++) if (a[i] > head[best]) best = i;
        return best;
      }
      expect(() => accelerate(pivot, { device }).sync(Int32Array.of(1, 2, 3, 4))).toThrow(/Index 2 does not exist/);
    });
  });

  it('both halves of a matrix are written in parallel only if the inner loop keeps to one of them', () => {
    function transpose(m: Int32Array, n: number, stride: number, overreach: number) {
      for (let i = 0; i < n; i++) {
        for (let j = 0; j < i + overreach; j++) {
          [m[i * stride + j], m[j * stride + i]] = [m[j * stride + i], m[i * stride + j]];
        }
      }
    }
    const { parallel } = run(
      transpose,
      [numbers(500), 20, 20, 0],
      [numbers(500), 20, 22, 1],
      [numbers(500), 20, 22, 2],
      [numbers(500), 20, 17, 0],
    );
    expect(parallel).toEqual([true, true, false, false]);
  });

  it('an index may be put together from bits that do not overlap', () => {
    function cells(a: Int32Array, shift: number, width: number) {
      for (let y = 0; y < 6; y++) for (let x = 0; x < width; x++) a[(y << shift) | x] = y - x;
    }
    expect(run(cells, [numbers(99), 3, 8], [numbers(99), 3, 9], [numbers(99), 4, 9]).parallel).toEqual([
      true,
      false,
      true,
    ]);
  });

  it('a flat counter may be taken apart into any number of digits, and put together in another order', () => {
    function toPlanes(a: Int32Array, out: Int32Array, width: number, height: number, channels: number) {
      for (let i = 0; i < a.length; i++) {
        const row = Math.floor(i / (channels * width));
        const column = Math.floor(i / channels) % width;
        out[Math.imul(i % channels, height) * width + row * width + column] = a[i] + (i % (channels * width));
      }
    }
    const call = (height: number, length = 60): Parameters<typeof toPlanes> => [
      numbers(length),
      numbers(60),
      5,
      height,
      3,
    ];
    expect(run(toPlanes, call(4), call(3), call(4, 59)).parallel).toEqual([true, false, false]);
  });

  it('a short array takes updates at any index', () => {
    function tally(a: Int32Array) {
      const counts = [0, 0, 0];
      const lows = new Array<number>(2).fill(Infinity);
      for (let i = 0; i < a.length; i++) {
        counts[(a[i] + 9) % 3]++;
        lows[i & 1] = Math.min(lows[i & 1], a[i]);
      }
      return [counts, lows];
    }
    function keys(a: Int32Array) {
      const counts = [0, 0];
      for (const x of a) counts[x & 1]++;
      return Object.values(counts);
    }
    expect([run(tally, [numbers(99)]).parallel, run(keys, [numbers(99)]).parallel]).toEqual([[true], [false]]);
  });

  it('a sort and a table of rows are parallel', () => {
    const table = (a: Int32Array) => Array.from(a, (x) => a.map((y) => x * y));
    expect([run((a: Int32Array) => a.sort(), [numbers(99)]).parallel, run(table, [numbers(40)]).parallel]).toEqual([
      [true],
      [true],
    ]);
  });

  it('whole numbers keep their digits beside f32 data, through a remainder or a temporary', () => {
    function halves(a: Int32Array, out: Float32Array) {
      const kept = new Float64Array(a.length);
      for (let i = 0; i < a.length; i++) [out[i], kept[i]] = [(a[i] / 2) % 8, a[i] / 2];
      for (let i = 0; i < a.length; i++) a[i] = 2 * kept[a.length - 1 - i];
    }
    expect(run(halves, [numbers(30).map((x) => 2 ** 30 + x), new Float32Array(30)]).parallel).toEqual([true]);
  });

  it("a loop's bigint may overflow if it is wrapped afterwards, and not otherwise", () => {
    function digest(a: BigInt64Array, wraps: boolean) {
      let [sum, hash] = [0n, 7n];
      for (const x of a) if (x !== 0n) sum += x;
      for (const x of a) hash = hash * 31n + x;
      a[0] = sum - 1n;
      return wraps ? BigInt.asIntN(64, sum ^ (hash << 3n)) : hash & 0xffn;
    }
    const large = BigInt64Array.from(numbers(99), (x) => BigInt(x + 9) << 58n);
    expect(run(digest, [large, true], [large, false]).parallel).toEqual([true, true]);
    const half = accelerate((a: BigInt64Array) => (a.reduce((sum, x) => sum + x, 0n) >> 1n) & 0xffn, { device });
    expect(() => half.sync(large)).toThrow(/more than 64 bits/);
  });

  it('a bigint may overflow before a remainder by a power of two', () => {
    const step = (a: BigInt64Array) => a.map((x) => ((x * 0x5deece66dn + 11n) % 2n ** 48n) - (x % 8n));
    expect(run(step, [BigInt64Array.of(2n ** 47n + 5n, -77n, 0n)]).parallel).toEqual([true]);
  });

  it('sums of f32 data in an f64 temporary do not drift, in a loop that runs in order', () => {
    function totals(a: Float32Array) {
      const sums = new Float64Array(2);
      for (let i = 0; a[i] > 0; i++) sums[i & 1] += a[i];
      return sums;
    }
    expect(run(totals, [new Float32Array(99).fill(0.1, 0, 98)]).parallel).toEqual([false]);
  });

  describe('a loop is counted', () => {
    it('up to a limit that it may never equal', () => {
      function double(a: Int32Array, n: number) {
        for (let i = 0; i !== n; i++) a[i] *= 2;
      }
      expect(run(double, [numbers(99), 70]).parallel).toEqual([true]);
      for (const n of [2.5, -1, NaN]) {
        expect(() => accelerate(double, { device }).sync(numbers(9), n)).toThrow(/Index 9 does not exist/);
      }
    });

    it('when its test adds to the counter', () => {
      function blocks(a: Int32Array, n: number) {
        let i = 0;
        for (; i + 4 <= n; i += 4) a[i] = a[i + 3];
        return i;
      }
      expect(run(blocks, [numbers(99), 99], [numbers(99), 96], [numbers(99), 95.5]).parallel).not.toContain(false);
    });

    it('when its test is affine in arguments', () => {
      function frames(a: Int32Array, size: number, hop: number) {
        let at = 0;
        for (; 2 * at + size <= a.length; at += hop) a[2 * at] += at;
        return at;
      }
      const { parallel } = run(
        frames,
        [numbers(99), 9, 3],
        [numbers(99), 99, 1],
        [numbers(99), 8.5, 3],
        [numbers(9), 20, 1],
      );
      expect(parallel.slice(0, 2)).toEqual([true, true]);
    });

    it('when two counters meet', () => {
      function reverse(a: Int32Array) {
        let [i, j] = [0, a.length - 1];
        for (; j > i; i++, j--) [a[i], a[j]] = [a[j], a[i]];
        return [i, j];
      }
      expect(run(reverse, [numbers(99)], [numbers(98)], [numbers(0)]).parallel.slice(0, 2)).toEqual([true, true]);
    });

    it('up to an element that it leaves alone', () => {
      function clear(a: Int32Array, count: Int32Array) {
        for (let i = 0; i < count[0]; i++) a[i] = 3;
      }
      const both = numbers(99).fill(50);
      expect(
        run(clear, [numbers(99), Int32Array.of(70)], [both, both], [numbers(9), Int32Array.of(5)]).parallel,
      ).toEqual([true, false, true]);
    });

    it('over a shape that is a plain array', () => {
      function number(a: number[], shape: number[]) {
        for (let y = 0; y < shape[0]; y++) for (let x = 0; x < shape[1]; x++) a[y * shape[1] + x] = 1 + y;
      }
      const both = [2, 2, 0, 0];
      expect(run(number, [[...numbers(99)], [9, 11]], [both, both], [[...numbers(99)], [4, 7]]).parallel).toEqual([
        true,
        false,
        true,
      ]);
    });

    it('when it has two limits', () => {
      function add(a: Int32Array, b: Int32Array) {
        let i = 0;
        for (; i < a.length && i < b.length; i++) a[i] += b[i];
        return i;
      }
      expect(run(add, [numbers(99), numbers(70)], [numbers(60), numbers(70)]).parallel).toEqual([true, true]);
    });
  });
});

it('multiplies out small powers of fractions, and no others', () => {
  const kernels = [
    (a: Float32Array) => a.map((x) => x ** 3 + x ** 4 + Math.pow(x, 5)),
    (a: Float32Array) => a.map((x) => x ** 6),
  ];
  const sources = kernels.map((kernel) => accelerate(kernel, { device: 'js' }).explain(new Float32Array(9)).source);
  expect(sources.map((source) => /pow|\*\*/.test(source))).toEqual([false, true]);
});
