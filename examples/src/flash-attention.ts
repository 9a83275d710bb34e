// Attention whose scores never leave the registers. The kernel is in groups/flash-attention.ts.
import { accelerate, HalfArray, KernelContext } from '@squall/api';
import { attentionGrid, flashAttention, HEAD_SIZE } from './groups/flash-attention.js';
import { randomFloats } from './support/random.js';
import { HALF_TOLERANCE, verify } from './support/verify.js';

const [heads, length] = [2, 128];
const size = heads * length * HEAD_SIZE;
const [q, k, v] = [4, 4, 1].map((scale) => HalfArray.from(randomFloats(size).map((x) => scale * x)));
const out = new HalfArray(size);

const attend = accelerate(flashAttention, { grid: attentionGrid(length, heads) });
await attend(new KernelContext(), q, k, v, out, length);

const rowsOf = (array: HalfArray): Float32Array[] => {
  const floats = array.toFloat32Array();
  return Array.from({ length: heads * length }, (_, row) => floats.subarray(row * HEAD_SIZE, (row + 1) * HEAD_SIZE));
};
const [queries, keys, values] = [q, k, v].map(rowsOf);
const expected = queries.flatMap((query, row) => {
  const first = row - (row % length);
  const scores = keys.slice(first, first + length).map((key) => key.reduce((sum, x, at) => sum + x * query[at], 0));
  const weights = scores.map((score) => Math.exp(score / Math.sqrt(HEAD_SIZE)));
  const total = weights.reduce((a, b) => a + b);
  return Array.from(
    query,
    (_, at) => weights.reduce((sum, weight, key) => sum + weight * values[first + key][at], 0) / total,
  );
});
verify(out.toFloat32Array(), expected, HALF_TOLERANCE);
console.log(`Attended to ${length} keys in each of ${heads} heads on ${attend.profile?.device}: verified against Node`);
