import { defineRoutine, kernelCall, load, operand, parallel, store, type FloatArray } from '@squall/library-sdk';
import { option, readOptions } from '@squall/library-sdk/unstable';
import { commonTypeOf, cudnn } from './library.js';

export interface AttentionOptions {
  /** These two are 1 by default. */
  readonly batch?: number;
  readonly heads?: number;
  /** The heads of `k` and `v`, each of which serves as many heads of `q`. By default, `heads`. */
  readonly keyHeads?: number;
  /** The lengths of the two sequences. */
  readonly queries: number;
  readonly keys: number;
  readonly headSize: number;
  /** By default, `1 / sqrt(headSize)`. */
  readonly scale?: number;
  /** Lets query i see only keys 0 to i. */
  readonly causal?: boolean;
}

const OPTIONS = {
  ...{ batch: option.whole(1, 1), heads: option.whole(1, 1), keyHeads: option.optional(option.whole(1)) },
  ...{ queries: option.whole(1), keys: option.whole(1), headSize: option.whole(1) },
  ...{ scale: option.optional(option.number()), causal: option.flag() },
};

type Sizes = Required<Omit<AttentionOptions, 'scale'>>;

/** The softmax is rescaled as each key arrives, so that no row of scores is kept. */
function attend(q: FloatArray, k: FloatArray, v: FloatArray, output: FloatArray, sizes: Sizes, scale: number): void {
  const { batch, heads, keyHeads, queries, keys, headSize, causal } = sizes;
  for (const head of parallel(batch * heads))
    for (const query of parallel(queries)) {
      const own = (head * queries + query) * headSize;
      const firstKey = Math.floor((head * keyHeads) / heads) * keys;
      const seen = causal ? Math.min(query + 1, keys) : keys;
      const mixture = new Float32Array(headSize);
      let [top, total] = [-Infinity, 0];
      for (let key = 0; key < seen; key++) {
        const theirs = (firstKey + key) * headSize;
        let dot = 0;
        for (let d = 0; d < headSize; d++) dot += load(q, own + d) * load(k, theirs + d);
        const newTop = Math.max(top, dot * scale);
        const [decay, weight] = [Math.exp(top - newTop), Math.exp(dot * scale - newTop)];
        for (let d = 0; d < headSize; d++) mixture[d] = mixture[d] * decay + weight * load(v, theirs + d);
        [top, total] = [newTop, total * decay + weight];
      }
      for (let d = 0; d < headSize; d++) store(output, own + d, mixture[d] / total);
    }
}

/** `softmax(scale * q * transpose(k)) * v` for each head. Every array is batch × heads × sequence × headSize. */
export const attention = defineRoutine(
  'attention',
  (q: FloatArray, k: FloatArray, v: FloatArray, output: FloatArray, options: AttentionOptions) => {
    const read = readOptions(options, OPTIONS);
    const { batch, heads, keyHeads = heads, queries, keys, headSize, scale = 1 / Math.sqrt(headSize), causal } = read;
    const type = commonTypeOf({ q, k, v, output }, ['f16', 'bf16', 'f32']);
    if (heads % keyHeads !== 0) throw new RangeError(`${keyHeads} keyHeads do not divide ${heads} heads`);
    const sizes = { batch, heads, keyHeads, queries, keys, headSize, causal };
    const isFused = type !== 'f32' && headSize % 8 === 0 && headSize <= 256;
    return {
      arrays: [
        operand('q', q, 'read', [batch, heads, queries, headSize]),
        operand('k', k, 'read', [batch, keyHeads, keys, headSize]),
        operand('v', v, 'read', [batch, keyHeads, keys, headSize]),
        operand('output', output, 'write', [batch, heads, queries, headSize]),
      ],
      definition: kernelCall(attend, q, k, v, output, sizes, scale),
      native: isFused
        ? { library: cudnn, entry: 'attention', settings: { ...sizes, type }, scalars: [scale] }
        : { library: cudnn, objection: 'it needs 16-bit floats, and a headSize that is a multiple of 8 up to 256' },
    };
  },
);
