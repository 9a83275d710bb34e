// That each of a GPU's schedules is chosen by default, and how tuning changes them. The conformance suite has their results.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createJsBackend, H100_TARGET } from '@squall/runtime';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { accelerate, BFloat16Array, HalfArray, registerBackend } from '../src/index.js';
import { floats, runAgainstNode } from './support/against-node.js';

let launches = 0;
const h100 = createJsBackend({ name: 'h100', target: H100_TARGET });
const driver = h100.driver();
function open(index) {
  const connection = driver.open(index);
  const submit = connection.submit.bind(connection);
  connection.submit = (commands, ...rest) => {
    launches += commands.filter(({ kind }) => kind === 'launch').length;
    return submit(commands, ...rest);
  };
  return connection;
}
registerBackend({ ...h100, driver: () => ({ ...driver, open }) });
const plain = { subgroupSize: 0, matrices: [], asyncCopies: false, forwardProgress: false, localMemoryBytes: 32768 };
registerBackend(createJsBackend({ name: 'plain', target: { ...H100_TARGET, ...plain } }));

const N = 1024;
const square = (type = Float32Array) => new type(N * N);
const explain = (kernel, args, options) => accelerate(kernel, { device: 'h100', ...options }).explain(...args);
const scheduleOf = (...args) =>
  explain(...args)
    .launches.map(({ schedule }) => schedule)
    .join('\n');

function product(a, b, c, n) {
  for (let i = 0; i < n; i++)
    for (let k = 0; k < n; k++) for (let j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

function narrowProduct(a, b, c, n) {
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++) {
      let total = 0;
      for (let k = 0; k < n; k++) total += a.get(k * n + i) * b.get(k * n + j);
      c[i * n + j] = total;
    }
  }
}

function center(x, out, rows, columns) {
  for (let i = 0; i < rows; i++) {
    let total = 0;
    for (let j = 0; j < columns; j++) total += x[i * columns + j];
    for (let j = 0; j < columns; j++) out[i * columns + j] = columns * x[i * columns + j] - total;
  }
}

function scan(x, out) {
  let total = 0;
  for (let i = 0; i < x.length; i++) out[i] = total += x[i];
}

describe('a contraction', () => {
  it.each([
    [Float32Array, Float32Array, /double-buffered, with \d+×\d+ totals/],
    [Float64Array, Float64Array, /asynchronous copies, multiplied by f64 matrix/],
    [Int8Array, Int32Array, /i8 matrix/],
  ])('of %o is tiled', (input, output, schedule) => {
    expect(scheduleOf(product, [square(input), square(input), square(output), N])).toMatch(schedule);
  });

  it.each([
    [HalfArray, / f16 matrix/],
    [BFloat16Array, /bf16 matrix/],
  ])('of %o uses matrix instructions where there are some', (type, schedule) => {
    const args = [square(type), square(type), square(), N];
    expect(scheduleOf(narrowProduct, args)).toMatch(schedule);
    expect(scheduleOf(narrowProduct, args, { device: 'plain' })).toMatch(/double-buffered, with/);
  });

  it('keeps the order of its sums under exact', () => {
    const args = [square(HalfArray), square(HalfArray), square(), N];
    expect(scheduleOf(narrowProduct, args, { precision: 'exact' })).toMatch(/double-buffered, with/);
  });
});

it.each([
  function cleared(a, b, c, n) {
    for (let i = 0; i < n; i++) {
      for (let j = 0; j < n; j++) {
        c[i * n + j] = 0;
        for (let k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
      }
    }
  },
  function rowCleared(a, b, c, n) {
    for (let i = 0; i < n; i++) {
      for (let j = 0; j < n; j++) c[i * n + j] = 0;
      for (let k = 0; k < n; k++) for (let j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
  },
  function flat(a, b, c, n) {
    for (let at = 0; at < n * n; at++) {
      let total = 0;
      for (let k = 0; k < n; k++) total += a[Math.floor(at / n) * n + k] * b[k * n + (at % n)];
      c[at] = total;
    }
  },
])('finds the contraction in %o', (kernel) => {
  expect(scheduleOf(kernel, [square(), square(), square(), N])).toMatch(/a contraction in tiles/);
  runAgainstNode(kernel, () => [floats(289), floats(289, 1), floats(289), 17], {
    device: 'h100',
    tune: { restructure: 1 },
  });
});

it('tiles a triangle of products as a square, unless that would read what is not there', () => {
  function lowerHalf(a, b, c, n) {
    for (let i = 0; i < n; i++) {
      for (let j = 0; j < i; j++) for (let k = 0; k < 40; k++) c[i * n + j] += a[i * 40 + k] * b[j * 40 + k];
    }
  }
  function shifted(a, b, c, n) {
    for (let i = 0; i < n; i++) {
      for (let j = i; j < n; j++) for (let k = 0; k < 40; k++) c[i * n + j] += a[i * 40 + k] * b[(j - i) * 40 + k];
    }
  }
  const schedules = [lowerHalf, shifted].map((kernel) => {
    const args = () => [floats(37 * 40), floats(37 * 40, 2), floats(37 * 37), 37];
    return runAgainstNode(kernel, args, { device: 'h100', tune: { restructure: 1 } }).report.launches[0].schedule;
  });
  expect(schedules.map((schedule) => schedule.includes('contraction'))).toEqual([true, false]);
});

describe('inner loops', () => {
  it("keep a row's temporary on chip", () => {
    function viaTemporary(x, out, n) {
      for (let i = 0; i < n; i++) {
        const [row, squares] = [x.subarray(i * n, (i + 1) * n), new Float32Array(n)];
        let total = 0;
        for (let j = 0; j < n; j++) total += squares[j] = row[j] * row[j];
        for (let j = 0; j < n; j++) out[i * n + j] = squares[j] - total;
      }
    }
    expect(scheduleOf(viaTemporary, [square(), square(), N])).toMatch(/sharing its inner loops.*kept in registers/);
  });

  it.each([1032, 1028])('of %i bytes beside floats take eight at a time', (n) => {
    function quantised(weights, x, out) {
      for (let i = 0; i < out.length; i++) {
        let [total, largest] = [0, -Infinity];
        for (let j = 0; j < x.length; j++) {
          total += weights[i * x.length + j] * x[j];
          largest = Math.max(largest, weights[i * x.length + j] - x[j] - (j % 5));
        }
        out[i] = total + largest;
      }
    }
    const args = () => [Int8Array.from(floats(260 * n, 3)), floats(n), new Float32Array(260)];
    const { report } = runAgainstNode(quantised, args, { device: 'h100', tune: { teamSize: 32 } });
    expect(report.launches[0].schedule).toMatch(/a subgroup for each.*8 at a time/);
  });

  it('are shared after a store that every member has read', () => {
    function eliminate(a, n) {
      for (let i = 1; i < n; i++) {
        a[i * n] /= a[0];
        for (let j = 1; j < n; j++) a[i * n + j] -= a[i * n] * a[j];
      }
    }
    const { report } = runAgainstNode(eliminate, () => [floats(200 * 200), 200], {
      device: 'h100',
      tune: { restructure: 1 },
    });
    expect(report.launches[0].schedule).toMatch(/sharing its inner loops/);
  });

  it('are left to one thread where a window is short, however far it moves', () => {
    function trailingSums(x, out, width) {
      for (let i = 0; i < x.length; i++) for (let k = Math.max(0, i - width); k <= i; k++) out[i] += x[k];
    }
    expect(scheduleOf(trailingSums, [square(), square(), 40])).not.toMatch(/sharing its inner loops/);
  });

  it.each([
    function meansAndPeaks(x, out, n) {
      for (let j = 0; j < n; j++) {
        let [positive, peak] = [0, -Infinity];
        for (let i = x.length / n - 1; i >= 0; i--) {
          if (x[i * n + j] > 0) positive++;
          peak = Math.max(peak, x[i * n + j] + (i >> 10));
        }
        out[j] = positive + peak;
      }
    },
    function rowByRow(x, out, n) {
      for (let i = 0; i < x.length / n; i++) for (let j = 0; j < n; j++) out[j] += x[i * n + j];
    },
  ])('of a few long columns are totalled in runs, in %o', (kernel) => {
    const x = floats(12 * 45_001);
    const { profile } = runAgainstNode(
      (out) => kernel(x, out, 12),
      () => [floats(12)],
      { device: 'h100' },
    );
    expect(profile.launches).toBe(2);
  });

  it('of a few long columns keep the sign of a bigint total', () => {
    const x = BigInt64Array.from(floats(12 * 45_001), (value) => BigInt(-value));
    function thirds(out, n) {
      for (let j = 0; j < n; j++) {
        let [sum, bits] = [0n, 0n];
        for (let i = 0; i < x.length / n; i++) {
          sum += x[i * n + j];
          bits ^= x[i * n + j];
        }
        out[j] = sum / 3n + bits / 2n;
      }
    }
    runAgainstNode(thirds, () => [new BigInt64Array(12), 12], { device: 'h100' });
  });

  it('that end a long column are a launch of their own', () => {
    function standardise(x, n) {
      for (let j = 0; j < n; j++) {
        let [low, high] = [Infinity, -Infinity];
        for (let i = 0; i < x.length / n; i++) low = Math.min(low, x[i * n + j]);
        for (let i = 0; i < x.length / n; i++) high = Math.max(high, x[i * n + j] - low);
        for (let i = 0; i < x.length / n; i++) x[i * n + j] = (x[i * n + j] - low) * high + j;
      }
    }
    const { report } = runAgainstNode(standardise, () => [floats(60 * 9001), 60], { device: 'h100' });
    expect(report.launches).toHaveLength(4);
    expect(report.launches[3].schedule).toMatch(/2-D grid/);
  });

  it('of a small product are tiled in runs', () => {
    function gram(x, out, n) {
      for (let i = 0; i < n; i++)
        for (let j = 0; j < n; j++)
          for (let k = 0; k < x.length / n; k++) out[i * n + j] += x[k * n + i] * x[k * n + j];
    }
    expect(scheduleOf(gram, [square(), floats(32 * 32), 32])).toMatch(/^a contraction.*\n.*sharing its inner loops/);
  });

  it('get a team that suits their shape', () => {
    const teamFor = (rows) => explain(center, [square(), square(), rows, (N * N) / rows]).launches[0];
    const sizes = [2 ** 15, 2 ** 10, 2 ** 6].map((rows) => teamFor(rows).knobs.teamSize.value);
    expect([sizes[0] < 32, sizes[0] < sizes[1], sizes[2] > 128]).toEqual([true, true, true]);
    expect(teamFor(2 ** 8).schedule).toMatch(/kept in registers/);
    expect(scheduleOf(center, [floats(4096), floats(4096), 2, 2048])).toMatch(/a team of/);
  });

  it('keep neighbouring columns on neighbouring threads', () => {
    function columnSums(x, out, n) {
      for (let j = 0; j < n; j++) {
        let total = 0;
        for (let i = 0; i < n; i++) total += x[i * n + j];
        out[j] = total;
      }
    }
    expect(scheduleOf(columnSums, [square(), floats(N), N])).toMatch(
      /a team .* neighbouring iterations on neighbouring/,
    );
  });
});

it('tiles a convolution of small images across its filters, which share the tests of the border', () => {
  function convolve(x, weights, y, channels, side) {
    for (let filter = 0; filter < y.length / side / side; filter++) {
      for (let i = 0; i < side; i++) {
        for (let j = 0; j < side; j++) {
          let total = 0;
          for (let c = 0; c < channels; c++) {
            for (let u = -1; u <= 1; u++) {
              if (j + u < 0 || j + u >= side) continue;
              total += x[(c * side + i) * side + j + u] * weights[(filter * channels + c) * 3 + u + 1];
            }
          }
          y[(filter * side + i) * side + j] = total;
        }
      }
    }
  }
  const argsFor = (filters) => [floats(13 * 32 * 32), floats(filters * 39), floats(filters * 32 * 32), 13, 32];
  expect(scheduleOf(convolve, argsFor(2048))).toMatch(/a tile of [48]×\d×1 for each thread, sharing its loads$/);
  runAgainstNode(convolve, () => argsFor(18), { device: 'h100', tune: { teams: 0, border: 0, tile0: 4 } });
});

it('tiles a stencil, and splits off its border', () => {
  function blur(x, out, n) {
    for (let i = 0; i < n; i++) {
      for (let j = 0; j < n; j++) {
        let total = 0;
        for (let v = i - 2; v <= i + 2; v++)
          for (let u = -2; u <= 2; u++) if (v >= 0 && v < n && j + u >= 0 && j + u < n) total += x[v * n + j + u];
        out[i * n + j] = total;
      }
    }
  }
  expect(scheduleOf(blur, [square(), square(), N])).toMatch(/a tile of .* the interior split from the border/);
});

it("slides a long filter's window through registers", () => {
  function filter(x, taps, out) {
    for (let i = 0; i < out.length; i++) {
      let total = 0;
      for (let k = 0; k < taps.length; k++) total += taps[k] * x[i + k];
      out[i] = total;
    }
  }
  const options = { device: 'h100', tune: { restructure: 1, teams: 0, tile0: 4 } };
  const { source } = runAgainstNode(filter, () => [floats(300), floats(43), floats(250)], options).report;
  // Eight steps of four outputs need eleven elements, of which eight are in whole vectors.
  expect(source.match(/checkAccess\('x', .*, 4\);/g)).toHaveLength(2);
});

it('transposes through local memory', () => {
  function transpose(x, out, n) {
    for (let i = 0; i < n; i++) for (let j = 0; j < n; j++) out[j * n + i] = x[i * n + j];
  }
  expect(scheduleOf(transpose, [square(), square(), N])).toMatch(/a transposition, through tiles/);
});

it('divides by an invariant as a multiplication', () => {
  function repeat(row, out, width) {
    for (let i = 0; i < out.length; i++) out[i] = row[i % width] + Math.floor(i / width);
  }
  expect(explain(repeat, [floats(1000), square(), 1000]).source).toContain('widthInverse');
});

it('scans in one pass only where progress is sure', () => {
  const args = [square(Int32Array), square(Int32Array)];
  const throughItsOutput = (x, out) => {
    for (let i = 1; i < x.length; i++) out[i] = out[i - 1] + x[i];
  };
  expect(scheduleOf(throughItsOutput, args)).toMatch(/^a scan in one pass/);
  expect(scheduleOf(scan, args)).toMatch(/^a scan in one pass/);
  expect(explain(scan, args, { device: 'plain' }).launches.length).toBeGreaterThan(2);
});

describe('tuning', () => {
  const args = () => [floats(6 * 96), floats(6 * 96), 6, 96];

  it('takes knobs, and ignores a value that a knob does not offer', () => {
    const sizeWith = (teamSize) =>
      runAgainstNode(center, args, { device: 'h100', tune: { restructure: 1, teams: 1, teamSize } }).report.launches[0]
        .knobs.teamSize;
    expect(sizeWith(8).value).toBe(8);
    expect(sizeWith(7).options).not.toContain(7);
  });

  it('searches on copies of the data, once, and a new function finds the winner on disk', () => {
    const folder = mkdtempSync(join(tmpdir(), 'squall-tuning-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('SQUALL_CACHE_DIR', folder).stubEnv('SQUALL_VERIFY_IR', '');
    const shift = (x, by) => {
      for (let i = 0; i < x.length; i++) x[i] += by;
    };
    const [first, again] = [shift, shift].map((kernel) => accelerate(kernel, { device: 'h100', tune: true }));
    const x = floats(5000);
    const counts = [first, first, again].map((fast) => {
      launches = 0;
      fast.sync(x, 1);
      return launches;
    });
    expect(x).toEqual(floats(5000).map((value) => value + 3));
    expect([counts[0] > 4, ...counts.slice(1)]).toEqual([true, 1, 1]);
    expect(again.explain(x, 1).launches[0].knobs).toEqual(first.explain(x, 1).launches[0].knobs);
  });
});
