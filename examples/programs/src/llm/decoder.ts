import { DataTransferMode, ExecutionPlan, Matrix2D, Matrix3D, TaskGraph, type ExecutionResult } from '@squall/api';
import { randomFrom } from '../support/random.js';
import type { Model } from './model.js';
import { applyLayer, embed, predict, sample, Step, type Activations, type Cache } from './transformer.js';

export interface DecoderOptions {
  /** The most tokens that it can be fed. */
  readonly context: number;
  /** At 0 it takes the likeliest token. */
  readonly temperature: number;
  readonly seed: number;
}

const matrix = (rows: number, columns: number) => new Matrix2D(new Float32Array(rows * columns), rows, columns);

/** Takes a token at a time and proposes the next. The weights and the cache stay on the device. */
export class Decoder implements AsyncDisposable {
  private readonly step = new Step();
  private readonly activations: Activations;
  private readonly caches: Cache[];
  private readonly lastLogits: Float32Array;
  private readonly plan: ExecutionPlan;
  private readonly random: () => number;
  private length = 0;
  private result?: ExecutionResult;

  constructor(
    private readonly model: Model,
    private readonly options: DecoderOptions,
  ) {
    const { vocabulary, width, hiddenWidth, heads, keyHeads, headSize, frequencies } = model.config;
    const { context, temperature, seed } = options;
    const history = () => new Matrix3D(new Float32Array(keyHeads * context * headSize), keyHeads, context, headSize);
    this.caches = model.layers.map(() => ({ keys: history(), values: history() }));
    this.activations = {
      stream: new Float32Array(width),
      queries: matrix(heads, headSize),
      scores: matrix(heads, context),
      attended: matrix(heads, headSize),
      hidden: new Float32Array(hiddenWidth),
    };
    this.lastLogits = new Float32Array(vocabulary);
    this.random = randomFrom(seed);

    const { step, activations, caches, lastLogits } = this;
    const graph = new TaskGraph('llama')
      .transferToDevice(DataTransferMode.FIRST_EXECUTION, model, caches, activations)
      .transferToDevice(DataTransferMode.EVERY_EXECUTION, step)
      .task('embed', embed, model.embeddings, step, activations.stream);
    for (const [at, layer] of model.layers.entries())
      graph.task(`layer${at}`, applyLayer, layer, caches[at], frequencies, step, activations);
    graph
      .task('predict', predict, model.head, model.finalNorm, activations.stream, lastLogits)
      .task('sample', sample, lastLogits, temperature, step)
      .transferToHost(DataTransferMode.UNDER_DEMAND, lastLogits);
    this.plan = new ExecutionPlan(graph.snapshot());
  }

  /** That of the last token. */
  get profile() {
    return this.result?.profile;
  }

  async feed(token: number): Promise<number> {
    this.advance(token);
    this.result = await this.plan.execute();
    return this.result.value('llama.sample') as number;
  }

  /** Begins another text. */
  reset(): void {
    this.length = 0;
  }

  /** Of what may follow the last token. */
  async logits(): Promise<Float32Array> {
    await this.result?.transferToHost(this.lastLogits);
    return this.lastLogits.slice();
  }

  /** Calls the same functions without Squall, and gives the logits. A decoder is fed one way or the other. */
  feedInNode(token: number): Float32Array {
    const { model, step, activations, caches, lastLogits } = this;
    const { frequencies } = model.config;
    this.advance(token);
    embed(model.embeddings, step, activations.stream);
    model.layers.forEach((layer, at) => applyLayer(layer, caches[at], frequencies, step, activations));
    predict(model.head, model.finalNorm, activations.stream, lastLogits);
    return lastLogits.slice();
  }

  [Symbol.asyncDispose](): PromiseLike<void> {
    return this.plan[Symbol.asyncDispose]();
  }

  private advance(token: number): void {
    const { step, options } = this;
    if (this.length === options.context) throw new RangeError(`The context of ${options.context} tokens is full`);
    step.words.set([token, this.length++, 2 ** 32 * this.random()]);
  }
}
