// Conjugate gradients with Jacobi's preconditioner, on a sparse matrix, written from small helpers as a textbook has it.
import { checkWithin, largestDifference } from './support/check.js';
import { runBothWays } from './support/measure.js';
import { readOptions } from './support/options.js';
import { randomFrom } from './support/random.js';

/** Compressed sparse rows. */
interface SparseMatrix {
  readonly starts: Int32Array;
  readonly columns: Int32Array;
  readonly values: Float64Array;
}

function multiply({ starts, columns, values }: SparseMatrix, x: Float64Array, out: Float64Array): void {
  for (let row = 0; row < out.length; row++) {
    let sum = 0;
    for (let at = starts[row]; at < starts[row + 1]; at++) sum += values[at] * x[columns[at]];
    out[row] = sum;
  }
}

function diagonalOf({ starts, columns, values }: SparseMatrix): Float64Array {
  const diagonal = new Float64Array(starts.length - 1);
  for (let row = 0; row < diagonal.length; row++) {
    for (let at = starts[row]; at < starts[row + 1]; at++) if (columns[at] === row) diagonal[row] = values[at];
  }
  return diagonal;
}

function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

function addScaled(out: Float64Array, a: Float64Array, factor: number, b: Float64Array): void {
  for (let i = 0; i < out.length; i++) out[i] = a[i] + factor * b[i];
}

function divide(out: Float64Array, a: Float64Array, b: Float64Array): void {
  for (let i = 0; i < out.length; i++) out[i] = a[i] / b[i];
}

function solve(matrix: SparseMatrix, b: Float64Array, tolerance: number): { x: Float64Array; steps: number } {
  const diagonal = diagonalOf(matrix);
  const [x, residual, product] = [new Float64Array(b.length), b.slice(), new Float64Array(b.length)];
  const scaled = residual.map((value, i) => value / diagonal[i]);
  const direction = scaled.slice();
  const goal = tolerance ** 2 * dot(b, b);
  let weight = dot(residual, scaled);
  for (let steps = 1; steps <= 10 * b.length; steps++) {
    multiply(matrix, direction, product);
    const length = weight / dot(direction, product);
    addScaled(x, x, length, direction);
    addScaled(residual, residual, -length, product);
    divide(scaled, residual, diagonal);
    const [nextWeight, error] = [dot(residual, scaled), dot(residual, residual)];
    if (error <= goal) return { x, steps };
    addScaled(direction, scaled, nextWeight / weight, direction);
    weight = nextWeight;
  }
  throw new Error(`It has not converged in ${10 * b.length} steps: is the matrix symmetric and positive definite?`);
}

/** Steady heat in a square plate, which conducts unevenly and is cold at its edges. */
function plate(side: number): SparseMatrix {
  const conductance = (x: number, y: number): number => 1.1 + Math.sin((9 * x) / side) * Math.cos((7 * y) / side);
  const [starts, columns, values]: number[][] = [[0], [], []];
  for (let cell = 0; cell < side * side; cell++) {
    const [x, y] = [cell % side, Math.floor(cell / side)];
    let total = 0;
    for (let way = 0; way < 4; way++) {
      const [toX, toY] = [x + [0, -1, 1, 0][way], y + [-1, 0, 0, 1][way]];
      const link = conductance((x + toX) / 2, (y + toY) / 2);
      total += link;
      if (Math.min(toX, toY) < 0 || Math.max(toX, toY) >= side) continue;
      columns.push(toY * side + toX);
      values.push(-link);
    }
    columns.push(cell);
    starts.push(values.push(total));
  }
  return { starts: Int32Array.from(starts), columns: Int32Array.from(columns), values: Float64Array.from(values) };
}

const TOLERANCE = 1e-8;
const { side } = readOptions({ side: 400 });
const matrix = plate(side);
const b = Float64Array.from({ length: side * side }, randomFrom(4));

console.log(`Conjugate gradients: ${b.length} unknowns and ${matrix.values.length} coefficients`);
const { squall, node } = await runBothWays(solve, (): Parameters<typeof solve> => [matrix, b, TOLERANCE]);

const { x, steps } = squall.result;
const residual = new Float64Array(b.length);
multiply(matrix, x, residual);
addScaled(residual, b, -1, residual);
const relative = Math.sqrt(dot(residual, residual) / dot(b, b));
checkWithin(2 * TOLERANCE, relative, `after ${steps} steps (Node took ${node.result.steps}), the relative residual`);
const hottest = x.reduce((most, value) => Math.max(most, value));
checkWithin(1e-6, largestDifference(x, node.result.x) / hottest, "the relative difference from Node's solution");
