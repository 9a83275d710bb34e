// Much arithmetic for each element.
import { benchmark, F32, F32_SUMS } from '../benchmark.js';
import { unwritten, type Random } from '../random.js';

/** The normal distribution, by formula 26.2.17 of Abramowitz and Stegun. */
export function normal(d: number): number {
  const k = 1 / (1 + 0.2316419 * Math.abs(d));
  const series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const tail = 0.3989422804 * Math.exp(-0.5 * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

function blackscholes(
  spot: Float32Array,
  strike: Float32Array,
  years: Float32Array,
  call: Float32Array,
  put: Float32Array,
  rate: number,
  volatility: number,
): void {
  for (let i = 0; i < spot.length; i++) {
    const spread = volatility * Math.sqrt(years[i]);
    const d1 = (Math.log(spot[i] / strike[i]) + (rate + 0.5 * volatility * volatility) * years[i]) / spread;
    const n1 = normal(d1);
    const n2 = normal(d1 - spread);
    const discounted = strike[i] * Math.exp(-rate * years[i]);
    call[i] = spot[i] * n1 - discounted * n2;
    put[i] = discounted * (1 - n2) - spot[i] * (1 - n1);
  }
}

/** From each seed, a linear congruential generator draws points in a square; those within the circle estimate pi. */
function montecarlo(seeds: Int32Array, estimates: Float32Array, points: number): void {
  for (let i = 0; i < seeds.length; i++) {
    let state = seeds[i];
    let hits = 0;
    for (let point = 0; point < points; point++) {
      state = (Math.imul(state, 1664525) + 1013904223) | 0;
      const x = (state >>> 8) / 16777216;
      state = (Math.imul(state, 1664525) + 1013904223) | 0;
      const y = (state >>> 8) / 16777216;
      if (x * x + y * y <= 1) hits++;
    }
    estimates[i] = (4 * hits) / points;
  }
}

/** Searches a table of fifth powers for a⁵ + b⁵ + c⁵ + d⁵ = e⁵. For each e and a, it notes b, c and d, or -1. */
function euler(powers: BigInt64Array, found: Int32Array): void {
  const n = powers.length;
  for (let e = 0; e < n; e++) {
    for (let a = 0; a < n; a++) {
      let solution = -1;
      for (let b = a; b < n; b++) {
        for (let c = b; c < n; c++) {
          for (let d = c; d < n; d++) {
            if (powers[a] + powers[b] + powers[c] + powers[d] === powers[e]) solution = (b * n + c) * n + d;
          }
        }
      }
      found[e * n + a] = solution;
    }
  }
}

/** One step under gravity. A body is x, y, z and a mass; a velocity, and a place in `moved`, is x, y and z. */
function nbody(bodies: Float32Array, velocities: Float32Array, moved: Float32Array, n: number, dt: number): void {
  for (let i = 0; i < n; i++) {
    let ax = 0;
    let ay = 0;
    let az = 0;
    for (let j = 0; j < n; j++) {
      const dx = bodies[4 * j] - bodies[4 * i];
      const dy = bodies[4 * j + 1] - bodies[4 * i + 1];
      const dz = bodies[4 * j + 2] - bodies[4 * i + 2];
      const inverse = 1 / Math.sqrt(dx * dx + dy * dy + dz * dz + 0.01);
      const pull = bodies[4 * j + 3] * inverse * inverse * inverse;
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    velocities[3 * i] += ax * dt;
    velocities[3 * i + 1] += ay * dt;
    velocities[3 * i + 2] += az * dt;
    for (let axis = 0; axis < 3; axis++) moved[3 * i + axis] = bodies[4 * i + axis] + velocities[3 * i + axis] * dt;
  }
}

function dft(real: Float32Array, imaginary: Float32Array, outReal: Float32Array, outImaginary: Float32Array): void {
  const n = real.length;
  for (let k = 0; k < n; k++) {
    let sumReal = 0;
    let sumImaginary = 0;
    for (let t = 0; t < n; t++) {
      const angle = (2 * Math.PI * t * k) / n;
      const cos = Math.cos(angle);
      const sin = Math.sin(angle);
      sumReal += real[t] * cos + imaginary[t] * sin;
      sumImaginary += imaginary[t] * cos - real[t] * sin;
    }
    outReal[k] = sumReal;
    outImaginary[k] = sumImaginary;
  }
}

/** Random bases, among which are Lander and Parkin's solution and a multiple of it that passes 2^53. */
function fifthPowers(n: number, random: Random): BigInt64Array {
  const bases = new Set([27, 84, 110, 133, 144].flatMap((base) => [base, 28 * base]));
  while (bases.size < n) bases.add(Math.floor(random.between(1, 4096)));
  return BigInt64Array.from(bases, (base) => BigInt(base) ** 5n).sort();
}

export const science = [
  benchmark({
    kernel: blackscholes,
    group: 'tornado',
    computeBound: true,
    sizes: { tiny: 1003, cpu: 2 ** 22, gpu: 2 ** 26 },
    args: (n, random) => {
      const [spot, strike, years] = [random.floats(n, 5, 30), random.floats(n, 5, 30), random.floats(n, 0.25, 10)];
      return [spot, strike, years, unwritten(n), unwritten(n), 0.02, 0.3];
    },
    tolerance: F32,
  }),
  benchmark({
    kernel: montecarlo,
    group: 'tornado',
    computeBound: true,
    sizes: { tiny: [203, 16], cpu: [2 ** 18, 128], gpu: [2 ** 22, 128] },
    args: ([n, points], random) => [random.integers(n, 0, 2 ** 24), unwritten(n), points],
    tolerance: { strays: 1e-4 },
  }),
  benchmark({
    kernel: euler,
    group: 'tornado',
    computeBound: true,
    sizes: { tiny: 13, cpu: 72, gpu: 256 },
    args: (n, random) => [fifthPowers(n, random), new Int32Array(n * n)],
    tolerance: {},
  }),
  benchmark({
    kernel: nbody,
    group: 'tornado',
    computeBound: true,
    sizes: { tiny: 67, cpu: 8192, gpu: 131072 },
    args: (n, random) => [random.floats(4 * n, 0, 1), random.floats(3 * n), unwritten(3 * n), n, 0.005],
    updated: [1],
    tolerance: F32_SUMS,
  }),
  benchmark({
    kernel: dft,
    group: 'tornado',
    computeBound: true,
    sizes: { tiny: 67, cpu: 4096, gpu: 65536 },
    args: (n, random) => [random.floats(n), random.floats(n), unwritten(n), unwritten(n)],
    // Angles reach 2πn, and an f32 holds them the less well the larger they are.
    tolerance: (n) => ({ relative: n * 2 ** -19 }),
  }),
];
