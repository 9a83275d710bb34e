// Lloyd's k-means. The whole algorithm is one function, so the points go to the device once.
import { Matrix2D } from '@squall/api';
import { checkWithin } from './support/check.js';
import { runBothWays } from './support/measure.js';
import { readOptions } from './support/options.js';
import { normal, randomFrom } from './support/random.js';

type Points = Matrix2D<Float32Array>;

function squaredDistance(a: Points, i: number, b: Points, j: number): number {
  let sum = 0;
  for (let axis = 0; axis < a.columns; axis++) sum += (a.get(i, axis) - b.get(j, axis)) ** 2;
  return sum;
}

function nearest(points: Points, i: number, centres: Points): { centre: number; distance: number } {
  let best = { centre: 0, distance: Infinity };
  for (let centre = 0; centre < centres.rows; centre++) {
    const distance = squaredDistance(points, i, centres, centre);
    if (distance < best.distance) best = { centre, distance };
  }
  return best;
}

/** Moves the centres until no point changes its label. The inertia is the sum of the points' squared distances. */
function kMeans(points: Points, centres: Points, labels: Int32Array, maxRounds: number) {
  const { rows: k, columns: dimensions } = centres;
  for (let round = 1; ; round++) {
    let [changes, inertia] = [0, 0];
    for (let i = 0; i < points.rows; i++) {
      const { centre, distance } = nearest(points, i, centres);
      if (labels[i] !== centre) changes++;
      labels[i] = centre;
      inertia += distance;
    }
    if (changes === 0 || round === maxRounds) return { rounds: round, inertia };

    const sums = new Float32Array(k * dimensions);
    const counts = new Int32Array(k);
    for (let i = 0; i < points.rows; i++) {
      counts[labels[i]]++;
      for (let axis = 0; axis < dimensions; axis++) sums[labels[i] * dimensions + axis] += points.get(i, axis);
    }
    for (let centre = 0; centre < k; centre++) {
      if (counts[centre] === 0) continue;
      for (let axis = 0; axis < dimensions; axis++)
        centres.set(centre, axis, sums[centre * dimensions + axis] / counts[centre]);
    }
  }
}

const options = readOptions({ points: 200_000, dimensions: 16, clusters: 32, rounds: 10 });
const { points: count, dimensions } = options;
const clusters = Math.min(options.clusters, count);

const random = randomFrom(1);
const blobs = Float32Array.from({ length: clusters * dimensions }, () => 8 * random());
const data = Float32Array.from({ length: count * dimensions }, (_, at) => blobs[at % blobs.length] + normal(random));
const points = new Matrix2D(data, count, dimensions);
const guesses = Array.from({ length: clusters }, () => Math.floor(random() * count));
const start = Float32Array.from(guesses.flatMap((i) => [...data.subarray(i * dimensions, (i + 1) * dimensions)]));

console.log(`k-means: ${count} points of ${dimensions} dimensions in ${clusters} clusters`);
const { squall, node } = await runBothWays(kMeans, (): Parameters<typeof kMeans> => [
  points,
  new Matrix2D(start.slice(), clusters, dimensions),
  new Int32Array(count).fill(-1),
  options.rounds,
]);

// A point midway between two centres may go either way in f32, so labels are judged by their distances.
const [, centres, labels] = squall.args;
const excess = (label: number, i: number): number =>
  squaredDistance(points, i, centres, label) - nearest(points, i, centres).distance;
const worst = labels.reduce((most, label, i) => Math.max(most, excess(label, i)), 0);
checkWithin(1e-3, worst, "the most by which a point's centre is not its nearest");
const gap = Math.abs(squall.result.inertia - node.result.inertia) / Math.max(node.result.inertia, 1);
checkWithin(1e-4, gap, `after ${squall.result.rounds} rounds, the inertia's relative difference from Node's`);
