// Loops that read their own totals, and run in parallel all the same. Node is the oracle.
import { createJsBackend, H100_TARGET } from '@squall/runtime';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { accelerate, ExecutionPlan, registerBackend, TaskGraph } from '../src/index.js';
import { simdDevices } from './support/cpu-devices.js';

for (const [name, forwardProgress] of [
  ['gpu-like', false],
  ['one-pass', true],
])
  registerBackend(createJsBackend({ name, target: { ...H100_TARGET, computeUnits: 2, forwardProgress } }));
simdDevices();

const N = 1500;
const numbers = (length = N) =>
  Int32Array.from({ length }, (_, i) => ((Math.imul(i + 1, 2654435761) >>> 9) % 201) - 90);
const into = (Type, length = N) => [numbers(length), new Type(2 * length).fill(Type === BigInt64Array ? 7n : 7)];
// Eighths, whose sums are exact in any order.
const eighths = () => [Float32Array.from(numbers(), (x) => x / 8), new Float32Array(N)];

function inclusive(a, out) {
  let sum = 5;
  for (let i = 0; i < a.length; i++) out[i] = sum += a[i];
  return sum;
}

function positives(a, out) {
  let count = 0;
  for (let i = 0; i < a.length; i++) if (a[i] > 0) out[count++] = a[i];
  return count;
}

const SCANS = {
  'a sum that passes 32 bits': [inclusive, () => [numbers().map((x) => x << 24), new Float64Array(N)]],
  'a sum of floats': [inclusive, eighths],
  'an exclusive sum in place, backwards and in steps': [
    (a) => {
      let sum = 0;
      for (let i = a.length - 2; i >= 3; i -= 2) {
        const own = a[i];
        a[i] = sum;
        if (own % 3 !== 0) sum -= own;
      }
    },
    () => [Int16Array.from(numbers(2 * N))],
  ],
  'wrapping products, bits and a flag together': [
    (a, out) => {
      let [product, bits, seen] = [3, 0, false];
      for (let i = 0; i < a.length; i++) {
        product = Math.imul(product, a[i] | 1);
        bits = (bits ^ (a[i] << 20)) >>> 0;
        seen ||= a[i] + i > 1000;
        out[2 * i] = product;
        out[2 * i + 1] = seen ? bits : -1;
      }
    },
    () => into(Float64Array),
  ],
  'a wrapping sum of bigints': [
    (a, out) => {
      let sum = 1n;
      for (let i = 0; i < a.length; i++) out[i] = sum = BigInt.asIntN(64, sum + (BigInt(a[i]) << 55n));
    },
    () => into(BigInt64Array),
  ],
  'a running minimum that meets a NaN': [
    (a, out) => {
      let low = Infinity;
      for (let i = 0; i < a.length; i++) out[i] = low = Math.min(low, a[i] - i);
    },
    () => [eighths()[0].with(1200, NaN), new Float32Array(N)],
  ],
  'the place of the best so far': [
    (a, out) => {
      let [high, at] = [-Infinity, -1];
      for (let i = 0; i < a.length; i++) {
        const x = a[i] + (i >> 7);
        if (x > high) [high, at] = [x, i];
        out[i] = at;
      }
      return high;
    },
    () => into(Int32Array),
  ],
  'a filter into a view': [positives, () => [numbers(), new Int32Array(N + 3).subarray(3)]],
  'a partition, with pairs on one side': [
    (a, pairs, rest) => {
      let [kept, left] = [0, 2];
      for (let i = 0; i < a.length; i++) {
        if (a[i] === 0) continue;
        if (a[i] & 1) {
          pairs[2 * kept] = i;
          pairs[2 * kept + 1] = a[i];
          kept++;
        } else rest[++left] = i;
      }
      return kept - left;
    },
    () => [...into(Int32Array), new Uint16Array(N)],
  ],
  'the decoding of runs': [
    (a, out) => {
      let at = 0;
      for (let i = 0; i < a.length; i++) {
        for (let k = 0; k < (a[i] & 1); k++) {
          out[at++] = i;
          out[at++] = -i;
        }
      }
    },
    () => into(Int32Array),
  ],
};

const scanWith = (body) =>
  new Function('a', 'out', `let [s, t] = [0, 9]; for (let i = 1; i < a.length; i++) { ${body} } return s - 3 * t;`);

const NO_SCANS = {
  'a total that steers its own updates': 's += s > 50 ? -a[i] : a[i]; out[i] = s;',
  'a total of what the loop wrote': 's += a[i - 1]; a[i] = s & 63;',
  'a total of what the iteration wrote': 'out[i] = a[i] << 30; s += out[i]; a[i] = s;',
  'a filter in place': 'if (a[i] > 0) a[s++] = a[i];',
  'a store that the count may not pass': 'out[s] = i; if (a[i] > 0) s++;',
  'a count that is taken back': 'const old = s; out[s++] = i; if (a[i] > 0) { s = old; a[i] = 0; }',
  'a count that also goes down': 'if (a[i] > -50) out[200 + s++] = i; else s--;',
  'stores that reach past their step': 'if (a[i] > 0) { out[s] = i; out[s + 1] = -i; s++; }',
  'a filter of what the loop wrote': 'if (i % 3 === 0) out[s++] = a[i - 1]; a[i] = i;',
};

function agrees(fast, kernel, makeArgs) {
  const [actual, expected] = [makeArgs(), makeArgs()];
  expect(fast.sync(...actual)).toBe(kernel(...expected));
  expect(actual.map((array) => array.join())).toEqual(expected.map((array) => array.join()));
}

describe('on a GPU', () => {
  const onGpu = (kernel, options) => accelerate(kernel, { device: 'gpu-like', ...options });

  it.for(Object.entries(SCANS))('runs %s in parallel', ([, [kernel, makeArgs]]) => {
    const fast = onGpu(kernel);
    const { loops, launches } = fast.explain(...makeArgs());
    expect(loops[0]).toMatchObject({ parallel: true, reason: expect.stringContaining('scan') });
    expect(launches.map(({ schedule }) => schedule === 'one thread')).toEqual([false, true, false]);
    agrees(fast, kernel, makeArgs);
  });

  it.for(Object.entries(SCANS))('runs %s in one pass where groups may wait', ([, [kernel, makeArgs]]) => {
    const fast = onGpu(kernel, { device: 'one-pass' });
    agrees(fast, kernel, makeArgs);
    expect(fast.explain(...makeArgs()).launches).toMatchObject([{ schedule: expect.stringContaining('one pass') }]);
  });

  it.for(Object.entries(NO_SCANS))('keeps %s in order', ([, body]) => {
    const kernel = scanWith(body);
    expect(onGpu(kernel).explain(...into(Int32Array)).loops[0].parallel).toBe(false);
    agrees(onGpu(kernel), kernel, () => into(Int32Array));
  });

  it("keeps the order of fractions under 'exact'", () => {
    expect(onGpu(inclusive, { precision: 'exact' }).explain(...eighths()).loops[0].parallel).toBe(false);
  });

  it('gives what Node does for random bodies, whether or not they are scans', () => {
    const test = fc.constantFrom('a[i] > 0', 'i % 3 === 0', 'a[i - 1] & 4', 'a[i] > 80');
    const { body } = fc.letrec((tie) => ({
      body: fc.array(tie('statement'), { minLength: 1, maxLength: 3 }).map((list) => list.join(' ')),
      statement: fc.oneof(
        { maxDepth: 2 },
        fc.constantFrom('out[s++] = i;', 'out[++s] = t;', 'out[s] = t; out[s + 1] = i; s += 2;', 't += a[i];'),
        fc.constantFrom('s++;', 'out[s] = i;', 'out[i] = t;', 'a[i] = t;', 't ^= i;', 't = Math.max(t, a[i]);'),
        test.map((condition) => `if (${condition}) continue;`),
        fc.tuple(test, tie('body')).map(([condition, a]) => `if (${condition}) { ${a} }`),
        fc.tuple(test, tie('body'), tie('body')).map(([condition, a, b]) => `if (${condition}) { ${a} } else { ${b} }`),
        tie('body').map((inner) => `for (let k = 0; k < (a[i] & 2); k++) { ${inner} }`),
      ),
    }));
    const holds = (text) => {
      const kernel = scanWith(text);
      for (const device of ['gpu-like', 'one-pass'])
        agrees(onGpu(kernel, { device }), kernel, () => [numbers(), new Int32Array(40 * N)]);
    };
    fc.assert(fc.property(body, holds), { seed: 7, numRuns: process.env.SQUALL_TEST_EVERYTHING ? 400 : 15 });
  });

  it('takes more launches only as the loop grows', () => {
    const fast = onGpu(positives);
    const launches = [1, 1024, 1025, 70_001, 64].map((length) => {
      agrees(fast, positives, () => into(Int32Array, length));
      return fast.profile.launches;
    });
    expect(launches).toEqual([1, 3, 3, 5, 1]);
  });

  it('reports an output that is too short', () => {
    expect(() => onGpu(positives).sync(numbers(), new Int32Array(99))).toThrow(
      expect.objectContaining({ code: 'OUT_OF_BOUNDS' }),
    );
  });

  it('streams a prefix sum in batches', () => {
    const [[a, actual], [, expected]] = [0, 1].map(() => [numbers(20_000), new Int32Array(20_000)]);
    using plan = new ExecutionPlan(new TaskGraph('s').task('t', inclusive, a, actual).snapshot());
    expect(plan.withDevice('gpu-like').withBatch('16KB').executeSync().value('s.t')).toBe(inclusive(a, expected));
    expect(actual.join()).toBe(expected.join());
  });
});

it.for([inclusive, positives])('runs a long %o in parallel on several cores, and in order on one', (kernel) => {
  const makeArgs = () => into(Int32Array, 2 ** 18 + 5);
  for (const [device, isSplit] of [
    ['simd', true],
    ['js', false],
  ]) {
    const fast = accelerate(kernel, { device });
    agrees(fast, kernel, makeArgs);
    expect(fast.profile.launches > 1).toBe(isSplit);
  }
});
