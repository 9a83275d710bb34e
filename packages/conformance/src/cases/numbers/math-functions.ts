import assert from 'node:assert/strict';
import { accelerate, parallel } from '@squall/api';
import type { AccelerateOptions } from '@squall/api';
import { agrees } from '../../harness/agrees.js';
import { scenario } from '../../harness/case.js';
import { fractions, magnitudes, pairTable, SPECIAL_FLOATS, table } from '../../harness/samples.js';
import type { ArrayClass, FloatArray } from '../../harness/samples.js';
import { withinUlps } from '../../harness/tolerance.js';

type Unary = (x: number) => number;

/** Each family is one kernel, since building a kernel costs far more than running it. */
const FAMILIES: readonly (readonly [Unary, Unary, Unary, Unary])[] = [
  [Math.sin, Math.cos, Math.tan, Math.atan],
  [Math.asin, Math.acos, Math.atanh, Math.cbrt],
  [Math.exp, Math.expm1, Math.sinh, Math.cosh],
  [Math.log, Math.log2, Math.log10, Math.log1p],
  [Math.tanh, Math.asinh, Math.acosh, Math.sqrt],
];

const FORMATS = [
  { format: 'f32', type: Float32Array, maxExponent: 126, overflowsAt: 89.5 },
  { format: 'f64', type: Float64Array, maxExponent: 1022, overflowsAt: 710.6 },
] as const;

/** Ordinary values, every magnitude, and the places where a careless formula cancels or overflows early. */
function unaryArguments(maxExponent: number, overflowsAt: number): number[] {
  return [
    ...SPECIAL_FLOATS,
    ...fractions(Float64Array, 600),
    ...fractions(Float64Array, 600, -20, 20),
    ...fractions(Float64Array, 300, -1.2 * overflowsAt, 1.2 * overflowsAt),
    ...fractions(Float64Array, 60, overflowsAt - 2, overflowsAt),
    ...magnitudes(600, -30, 70),
    ...magnitudes(600, -maxExponent, maxExponent),
    ...magnitudes(200, -50, -1).flatMap((offset) => [1 + offset, -1 + offset]),
    ...magnitudes(300, 0, 40).map((turns) => (Math.round(turns) * Math.PI) / 2),
    // The double and the float that lie closest to a multiple of π/2.
    6381956970095103 * 2 ** 797,
    16367173 * 2 ** 72,
  ];
}

function binaryFunctions(a: FloatArray, b: FloatArray, out: FloatArray): void {
  for (const i of parallel(a.length)) {
    let at = 5 * i;
    out[at++] = Math.pow(a[i], b[i]);
    out[at++] = b[i] ** a[i];
    out[at++] = Math.atan2(a[i], b[i]);
    out[at++] = Math.hypot(a[i], b[i]);
    out[at] = Math.hypot(a[i], b[i], 2);
  }
}

function constantPowers(a: FloatArray, out: FloatArray): void {
  for (const i of parallel(a.length)) {
    let at = 10 * i;
    out[at++] = a[i] ** 0;
    out[at++] = a[i] ** 2;
    out[at++] = a[i] ** 3;
    out[at++] = a[i] ** 4;
    out[at++] = a[i] ** 5;
    out[at++] = a[i] ** 17;
    out[at++] = a[i] ** -2;
    out[at++] = a[i] ** 0.5;
    out[at++] = 2 ** a[i];
    out[at] = 10 ** a[i];
  }
}

const accuracy = FORMATS.flatMap(({ format, maxExponent, overflowsAt, ...rest }) => {
  const type: ArrayClass<FloatArray> = rest.type;
  const tolerance = () => withinUlps(4, format);
  const families = FAMILIES.map(([first, second, third, fourth]) =>
    agrees({
      name: `${first.name}, ${second.name}, ${third.name} and ${fourth.name} are within 4 ulp in ${format}`,
      kernel: (a: FloatArray, out: FloatArray) => {
        for (const i of parallel(a.length)) {
          out[4 * i] = first(a[i]);
          out[4 * i + 1] = second(a[i]);
          out[4 * i + 2] = third(a[i]);
          out[4 * i + 3] = fourth(a[i]);
        }
      },
      calls: () => [table(type, unaryArguments(maxExponent, overflowsAt), type, 4)],
      tolerance,
    }),
  );
  return [
    ...families,
    agrees({
      name: `pow, **, atan2 and hypot are within 4 ulp in ${format}`,
      kernel: binaryFunctions,
      calls: () => [
        pairTable(type, [...SPECIAL_FLOATS, 2, -2, -3, 31, 1.0001, 0.9999, 50_001, ...magnitudes(30, -6, 7)], type, 5),
        pairTable(type, magnitudes(30, -maxExponent, maxExponent), type, 5),
      ],
      tolerance,
    }),
    agrees({
      name: `powers with a constant side are within 4 ulp in ${format}`,
      kernel: constantPowers,
      calls: () => [table(type, [...SPECIAL_FLOATS, ...magnitudes(600, -6, 7)], type, 10)],
      tolerance,
    }),
  ];
});

function draw(out: Float32Array): void {
  for (const i of parallel(out.length >> 1)) {
    out[2 * i] = Math.random();
    out[2 * i + 1] = Math.random();
  }
}

async function drawn(options: AccelerateOptions): Promise<Float32Array> {
  const out = new Float32Array(10_000);
  await accelerate(draw, options)(out);
  return out;
}

export const mathFunctions = [
  ...accuracy,
  scenario('Math.random() is uniform in [0, 1), and differs between calls', async (device) => {
    const numbers = await drawn({ device, seed: 1 });
    assert.ok(numbers.every((x) => x >= 0 && x < 1));
    assert.ok(new Set(numbers).size > 9900, 'Draws repeat');
    const belowAQuarter = numbers.filter((x) => x < 0.25).length;
    assert.ok(Math.abs(belowAQuarter - 2500) < 250, `${belowAQuarter} of 10000 draws are below 0.25`);
    assert.notDeepEqual(await drawn({ device }), await drawn({ device }));
  }),
  scenario('a seed draws the same numbers as on the js device', async (device) => {
    const numbers = await drawn({ device, seed: 42 });
    assert.deepEqual(numbers, await drawn({ device: 'js', seed: 42 }));
    assert.notDeepEqual(numbers, await drawn({ device, seed: 43 }));
  }),
];
