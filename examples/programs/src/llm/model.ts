/** Loads a Hugging Face folder's weights, in the type that they have there or as bytes. */
import { accelerate, Matrix2D } from '@squall/api';
import { readConfig, type Config } from './config.js';
import { Safetensors, type Floats } from './safetensors.js';

export interface Weights {
  readonly rows: number;
  readonly columns: number;
  get(row: number, column: number): number;
}

/** Scales a vector to a root mean square of 1, and then by the gains. */
export interface Norm {
  readonly gains: Float32Array;
  readonly epsilon: number;
}

export interface Layer {
  readonly attentionNorm: Norm;
  /** The rows of the queries, then of the keys, then of the values. */
  readonly attentionIn: Weights;
  readonly attentionOut: Weights;
  readonly hiddenNorm: Norm;
  readonly gate: Weights;
  readonly up: Weights;
  readonly down: Weights;
}

export interface Model {
  readonly config: Config;
  readonly embeddings: Weights;
  readonly layers: readonly Layer[];
  readonly finalNorm: Norm;
  readonly head: Weights;
}

/** Signed bytes, with a scale for each row. */
class ByteMatrix implements Weights {
  readonly bytes: Int8Array;
  readonly scales: Float32Array;

  constructor(
    readonly rows: number,
    readonly columns: number,
  ) {
    [this.bytes, this.scales] = [new Int8Array(rows * columns), new Float32Array(rows)];
  }

  get(row: number, column: number): number {
    return this.bytes[row * this.columns + column] * this.scales[row];
  }
}

const quantise = accelerate((from: Weights, { rows, columns, bytes, scales }: ByteMatrix): void => {
  for (let row = 0; row < rows; row++) {
    let largest = 2 ** -100;
    for (let column = 0; column < columns; column++) largest = Math.max(largest, Math.abs(from.get(row, column)));
    scales[row] = largest / 127;
    for (let column = 0; column < columns; column++)
      bytes[row * columns + column] = Math.round(from.get(row, column) * (127 / largest));
  }
});

export function loadModel(folder: string, { int8 = false } = {}): Model {
  const config = readConfig(folder);
  const { vocabulary, width, hiddenWidth, heads, keyHeads, headSize } = config;
  const tensors = new Safetensors(folder);

  /** Stacks the matrices that have these names and counts of rows. */
  function matrix(rowsByName: Record<string, number>, columns: number): Weights {
    const shapes = Object.entries(rowsByName).map(([name, rows]) => [`${name}.weight`, [rows, columns]] as const);
    const data = tensors.read(Object.fromEntries(shapes));
    const floats = new Matrix2D<Floats>(data, data.length / columns, columns);
    if (!int8) return floats;
    const bytes = new ByteMatrix(floats.rows, columns);
    quantise.sync(floats, bytes);
    return bytes;
  }

  function norm(name: string): Norm {
    const gains = tensors.read({ [`${name}.weight`]: [width] });
    return { gains: gains instanceof Float32Array ? gains : gains.toFloat32Array(), epsilon: config.epsilon };
  }

  const layer = (name: string): Layer => ({
    attentionNorm: norm(`${name}.input_layernorm`),
    attentionIn: matrix(
      {
        [`${name}.self_attn.q_proj`]: heads * headSize,
        [`${name}.self_attn.k_proj`]: keyHeads * headSize,
        [`${name}.self_attn.v_proj`]: keyHeads * headSize,
      },
      width,
    ),
    attentionOut: matrix({ [`${name}.self_attn.o_proj`]: width }, heads * headSize),
    hiddenNorm: norm(`${name}.post_attention_layernorm`),
    gate: matrix({ [`${name}.mlp.gate_proj`]: hiddenWidth }, width),
    up: matrix({ [`${name}.mlp.up_proj`]: hiddenWidth }, width),
    down: matrix({ [`${name}.mlp.down_proj`]: width }, hiddenWidth),
  });

  const embeddings = matrix({ 'model.embed_tokens': vocabulary }, width);
  return {
    config,
    embeddings,
    layers: Array.from({ length: config.layers }, (_, at) => layer(`model.layers.${at}`)),
    finalNorm: norm('model.norm'),
    head: config.isTied ? embeddings : matrix({ lm_head: vocabulary }, width),
  };
}
