/** Reads config.json, as versions 4 and 5 of `transformers` write it. What this decoder does not compute is refused. */
import { join } from 'node:path';
import { z } from 'zod';
import { readJson } from './json.js';

const count = z.int().positive();
const positive = z.number().positive();

const rope = z.discriminatedUnion('rope_type', [
  z.object({ rope_type: z.literal('default'), rope_theta: positive.optional() }),
  z.object({
    rope_type: z.literal('llama3'),
    rope_theta: positive.optional(),
    factor: positive,
    low_freq_factor: positive,
    high_freq_factor: positive,
    original_max_position_embeddings: count,
  }),
]);

const schema = z
  .object({
    model_type: z.literal('llama'),
    hidden_act: z.literal('silu').optional(),
    attention_bias: z.literal(false).optional(),
    mlp_bias: z.literal(false).optional(),
    quantization_config: z.null('A model that is already quantised cannot be loaded').optional(),
    vocab_size: count,
    hidden_size: count,
    intermediate_size: count,
    num_hidden_layers: count,
    num_attention_heads: count,
    num_key_value_heads: count.nullish(),
    head_dim: count.multipleOf(2).nullish(),
    max_position_embeddings: count.default(2048),
    rms_norm_eps: positive.default(1e-6),
    tie_word_embeddings: z.boolean().default(false),
    eos_token_id: z.union([z.int(), z.array(z.int())]).nullish(),
    rope_theta: positive.default(10_000),
    rope_scaling: rope.nullish(),
    rope_parameters: rope.nullish(),
  })
  .refine(
    (json) => json.num_attention_heads % (json.num_key_value_heads ?? 1) === 0,
    'num_key_value_heads must divide num_attention_heads',
  );

/** The angle by which each pair of a head's elements turns, from one position to the next. */
function frequenciesOf(headSize: number, theta: number, scaling?: z.infer<typeof rope> | null): Float32Array {
  return Float32Array.from({ length: headSize / 2 }, (_, pair) => {
    const frequency = (scaling?.rope_theta ?? theta) ** ((-2 * pair) / headSize);
    if (scaling?.rope_type !== 'llama3') return frequency;
    // Llama 3 slows down the pairs that turn only a few times in the context that it was first trained on.
    const { factor, low_freq_factor: low, high_freq_factor: high } = scaling;
    const turns = (scaling.original_max_position_embeddings * frequency) / (2 * Math.PI);
    const kept = turns >= high ? 1 : Math.max((turns - low) / (high - low), 0);
    return frequency * (kept + (1 - kept) / factor);
  });
}

export function readConfig(folder: string) {
  const json = readJson(join(folder, 'config.json'), schema);
  const headSize = json.head_dim ?? Math.floor(json.hidden_size / json.num_attention_heads);
  return {
    vocabulary: json.vocab_size,
    width: json.hidden_size,
    hiddenWidth: json.intermediate_size,
    layers: json.num_hidden_layers,
    heads: json.num_attention_heads,
    keyHeads: json.num_key_value_heads ?? json.num_attention_heads,
    headSize,
    maxContext: json.max_position_embeddings,
    epsilon: json.rms_norm_eps,
    isTied: json.tie_word_embeddings,
    stops: [json.eos_token_id ?? []].flat(),
    frequencies: frequenciesOf(headSize, json.rope_theta, json.rope_parameters ?? json.rope_scaling),
  };
}

export type Config = ReturnType<typeof readConfig>;
