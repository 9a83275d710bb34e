/** Llama's arithmetic, for one token, as plain loops. Node can run it as it is. */
import { parallel, rsqrt, type Matrix2D, type Matrix3D } from '@squall/api';
import { randomFrom } from '../support/random.js';
import type { Layer, Norm, Weights } from './model.js';

/** What the host tells the device of each token. These are elements, so that the launches are always the same. */
export class Step {
  readonly words = new Int32Array(3);

  get token(): number {
    return this.words[0];
  }

  get position(): number {
    return this.words[1];
  }

  get seed(): number {
    return this.words[2];
  }
}

/** For each head of keys, a row for each position so far. */
export interface Cache {
  readonly keys: Matrix3D<Float32Array>;
  readonly values: Matrix3D<Float32Array>;
}

export interface Activations {
  /** What every layer adds to. */
  readonly stream: Float32Array;
  /** These three have a row for each head. */
  readonly queries: Matrix2D<Float32Array>;
  readonly scores: Matrix2D<Float32Array>;
  readonly attended: Matrix2D<Float32Array>;
  readonly hidden: Float32Array;
}

function addProjection(weights: Weights, x: Float32Array, out: Float32Array): void {
  for (let row = 0; row < weights.rows; row++) {
    let sum = 0;
    for (let i = 0; i < weights.columns; i++) sum += weights.get(row, i) * x[i];
    out[row] += sum;
  }
}

/**
 * The products of two rows with `x`, once that is normalised. Each pair finds the norm for itself, which spares its launches.
 */
function twoProducts(a: Weights, rowOfA: number, b: Weights, rowOfB: number, norm: Norm, x: Float32Array) {
  let [first, second, squares] = [0, 0, 0];
  for (let i = 0; i < x.length; i++) {
    first += a.get(rowOfA, i) * (x[i] * norm.gains[i]);
    second += b.get(rowOfB, i) * (x[i] * norm.gains[i]);
    squares += x[i] * x[i];
  }
  const scale = rsqrt(squares / x.length + norm.epsilon);
  return [first * scale, second * scale];
}

/** Makes this token's queries, keys and values. The position turns each pair of a query's or a key's elements. */
function project(layer: Layer, cache: Cache, frequencies: Float32Array, step: Step, { stream, queries }: Activations) {
  const { attentionIn: weights, attentionNorm: norm } = layer;
  const [half, heads, keyHeads] = [frequencies.length, queries.rows, cache.keys.layers];
  for (const head of parallel(heads + 2 * keyHeads)) {
    for (const i of parallel(half)) {
      const row = 2 * half * head + i;
      const [x, y] = twoProducts(weights, row, weights, row + half, norm, stream);
      const angle = head < heads + keyHeads ? step.position * frequencies[i] : 0;
      const put = (at: number, value: number): void => {
        if (head < heads) queries.set(head, at, value);
        else if (head < heads + keyHeads) cache.keys.set(head - heads, step.position, at, value);
        else cache.values.set(head - heads - keyHeads, step.position, at, value);
      };
      put(i, x * Math.cos(angle) - y * Math.sin(angle));
      put(i + half, y * Math.cos(angle) + x * Math.sin(angle));
    }
  }
}

function attend({ queries, scores, attended }: Activations, { keys, values }: Cache, step: Step): void {
  const { rows: heads, columns: headSize } = attended;
  const keyHeadOf = (head: number): number => Math.floor(head / (heads / keys.layers));
  for (let head = 0; head < heads; head++) {
    for (let past = 0; past < scores.columns; past++) {
      if (past > step.position) continue;
      let sum = 0;
      for (let i = 0; i < headSize; i++) sum += queries.get(head, i) * keys.get(keyHeadOf(head), past, i);
      scores.set(head, past, sum * rsqrt(headSize));
    }
  }
  for (let head = 0; head < heads; head++) {
    for (let i = 0; i < headSize; i++) {
      const length = Math.min(step.position + 1, scores.columns);
      let [best, total, sum] = [-Infinity, 0, 0];
      for (let past = 0; past < length; past++) best = Math.max(best, scores.get(head, past));
      for (let past = 0; past < length; past++) {
        const weight = Math.exp(scores.get(head, past) - best);
        total += weight;
        sum += weight * values.get(keyHeadOf(head), past, i);
      }
      attended.set(head, i, sum / total);
    }
  }
}

export function embed(embeddings: Weights, step: Step, stream: Float32Array): void {
  for (let i = 0; i < stream.length; i++) stream[i] = embeddings.get(step.token, i);
}

export function applyLayer(
  layer: Layer,
  cache: Cache,
  frequencies: Float32Array,
  step: Step,
  activations: Activations,
) {
  const { stream, attended, hidden } = activations;
  project(layer, cache, frequencies, step, activations);
  attend(activations, cache, step);
  addProjection(layer.attentionOut, attended.data, stream);
  for (let row = 0; row < hidden.length; row++) {
    const [gate, up] = twoProducts(layer.gate, row, layer.up, row, layer.hiddenNorm, stream);
    hidden[row] = (up * gate) / (1 + Math.exp(-gate));
  }
  addProjection(layer.down, hidden, stream);
}

export function predict(head: Weights, norm: Norm, stream: Float32Array, logits: Float32Array): void {
  for (let id = 0; id < logits.length; id++) [logits[id]] = twoProducts(head, id, head, id, norm, stream);
}

/** The largest logit, once Gumbel noise is added to each, is a draw from their softmax. */
export function sample(logits: Float32Array, temperature: number, step: Step): number {
  let [token, best] = [0, -Infinity];
  for (let id = 0; id < logits.length; id++) {
    const uniform = Math.min(randomFrom(step.seed ^ id)() + 2 ** -33, 1 - 2 ** -24);
    const score = logits[id] - temperature * Math.log(-Math.log(uniform));
    if (score > best) [token, best] = [id, score];
  }
  return token;
}
