/** Writes a Hugging Face folder with a small, untrained Llama whose tokens are bytes. It is the same every time. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BFloat16Array, HalfArray } from '@squall/api';
import { randomFrom } from '../support/random.js';

const [VOCABULARY, WIDTH, HIDDEN, LAYERS, HEADS, KEY_HEADS, HEAD_SIZE] = [258, 48, 80, 2, 6, 2, 16];

const CONFIG = {
  model_type: 'llama',
  vocab_size: VOCABULARY,
  hidden_size: WIDTH,
  intermediate_size: HIDDEN,
  num_hidden_layers: LAYERS,
  num_attention_heads: HEADS,
  num_key_value_heads: KEY_HEADS,
  head_dim: HEAD_SIZE,
  max_position_embeddings: 512,
  rms_norm_eps: 1e-5,
  bos_token_id: 256,
  eos_token_id: 257,
  rope_theta: 1000,
  rope_scaling: {
    rope_type: 'llama3',
    factor: 8,
    low_freq_factor: 1,
    high_freq_factor: 4,
    original_max_position_embeddings: 64,
  },
};

const LAYER_SHAPES = {
  input_layernorm: [WIDTH],
  'self_attn.q_proj': [HEADS * HEAD_SIZE, WIDTH],
  'self_attn.k_proj': [KEY_HEADS * HEAD_SIZE, WIDTH],
  'self_attn.v_proj': [KEY_HEADS * HEAD_SIZE, WIDTH],
  'self_attn.o_proj': [WIDTH, HEADS * HEAD_SIZE],
  post_attention_layernorm: [WIDTH],
  'mlp.gate_proj': [HIDDEN, WIDTH],
  'mlp.up_proj': [HIDDEN, WIDTH],
  'mlp.down_proj': [WIDTH, HIDDEN],
};

const ENCODERS = {
  F32: (values: number[]) => Float32Array.from(values),
  F16: (values: number[]) => HalfArray.from(values).bits,
  BF16: (values: number[]) => BFloat16Array.from(values).bits,
};

type Tensor = { name: string; shape: number[]; values: number[] };

/** The numbers have so few digits that each type holds them exactly. */
function randomTensors(): Tensor[] {
  const random = randomFrom(10);
  const layers = Array.from({ length: LAYERS }, (_, at) =>
    Object.entries(LAYER_SHAPES).map(([name, shape]) => [`model.layers.${at}.${name}`, shape] as const),
  );
  const ends = { 'model.embed_tokens': [VOCABULARY, WIDTH], 'model.norm': [WIDTH], lm_head: [VOCABULARY, WIDTH] };
  return [...Object.entries(ends), ...layers.flat()].map(([name, shape]) => {
    const draw = () =>
      shape.length === 1 ? 1 + Math.round(64 * random() - 32) / 64 : Math.round(256 * random() - 128) / 512;
    return { name: `${name}.weight`, shape, values: Array.from({ length: shape[0] * (shape[1] ?? 1) }, draw) };
  });
}

function safetensorsOf(tensors: Tensor[], dtype: keyof typeof ENCODERS): Buffer {
  const data = tensors.map(({ values }) => Buffer.from(ENCODERS[dtype](values).buffer));
  let end = 0;
  const entries = tensors.map(({ name, shape }, at) => [
    name,
    { dtype, shape, data_offsets: [end, (end += data[at].length)] },
  ]);
  const header = Buffer.from(JSON.stringify({ __metadata__: { format: 'pt' }, ...Object.fromEntries(entries) }));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), header, ...data]);
}

/** As in GPT-2, a byte that is not a visible character goes by the name of one from U+0100 on. */
function byteTokenizer(): object {
  let spare = 256;
  const isVisible = (byte: number) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  const names = Array.from({ length: 256 }, (_, byte) => String.fromCharCode(isVisible(byte) ? byte : spare++));
  const byteLevel = { type: 'ByteLevel', add_prefix_space: false, trim_offsets: true };
  return {
    added_tokens: ['<s>', '</s>'].map((content, at) => ({ id: 256 + at, content, special: true })),
    normalizer: null,
    pre_tokenizer: byteLevel,
    post_processor: null,
    decoder: byteLevel,
    model: { type: 'BPE', vocab: Object.fromEntries(names.map((name, id) => [name, id])), merges: [] },
  };
}

export function writeTinyModel(folder: string, dtype: keyof typeof ENCODERS, shards = 1): void {
  mkdirSync(folder, { recursive: true });
  const writeJson = (file: string, value: object) => writeFileSync(join(folder, file), JSON.stringify(value, null, 2));
  writeJson('config.json', CONFIG);
  writeJson('tokenizer.json', byteTokenizer());
  writeJson('tokenizer_config.json', {});

  const tensors = randomTensors();
  const fileOf = (at: number) => (shards === 1 ? 'model.safetensors' : `model-${1 + (at % shards)}.safetensors`);
  for (let shard = 0; shard < shards; shard++) {
    const own = tensors.filter((_, at) => at % shards === shard);
    writeFileSync(join(folder, fileOf(shard)), safetensorsOf(own, dtype));
  }
  const weight_map = Object.fromEntries(tensors.map(({ name }, at) => [name, fileOf(at)]));
  if (shards > 1) writeJson('model.safetensors.index.json', { metadata: {}, weight_map });
}
