import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { accelerate } from '@squall/api';
import { describe, expect, it } from 'vitest';
import { readConfig } from '../dist/llm/config.js';
import { Decoder } from '../dist/llm/decoder.js';
import { loadModel } from '../dist/llm/model.js';
import { loadTokenizer, textStream } from '../dist/llm/text.js';
import { writeTinyModel } from '../dist/llm/tiny-model.js';
import { sample, Step } from '../dist/llm/transformer.js';
import { largestDifference } from '../dist/support/check.js';
import { randomFrom } from '../dist/support/random.js';
import { folder, run } from './support.js';
// llm/logits.py wrote it, with `transformers`.
import reference from './tiny-logits.json' with { type: 'json' };

let count = 0;
function tinyModel(dtype: 'F32' | 'F16' | 'BF16' = 'BF16', shards = 1): string {
  const path = join(folder, `model-${count++}`);
  writeTinyModel(path, dtype, shards);
  return path;
}

function editConfig(path: string, edit: (text: string) => string): string {
  writeFileSync(join(path, 'config.json'), edit(readFileSync(join(path, 'config.json'), 'utf8')));
  return path;
}

const withFields = (fields: object): string =>
  editConfig(tinyModel(), (text) => JSON.stringify({ ...JSON.parse(text), ...fields }));

async function continueText(path: string, int8 = false) {
  await using decoder = new Decoder(loadModel(path, { int8 }), { context: 64, temperature: 0, seed: 1 });
  const greedy = [0];
  for (const token of loadTokenizer(path).encode(reference.text).ids) greedy[0] = await decoder.feed(token);
  const error = largestDifference(await decoder.logits(), reference.logits);
  while (greedy.length < reference.greedy.length) greedy.push(await decoder.feed(greedy.at(-1)!));
  return { error, greedy, profile: decoder.profile };
}

it.each([
  ['F32', 1],
  ['F16', 1],
  ['BF16', 3],
] as const)('%s weights in %i files give the logits and tokens of transformers', async (dtype, shards) => {
  const { error, greedy, profile } = await continueText(tinyModel(dtype, shards));
  expect(error).toBeLessThan(1e-4);
  expect(greedy).toEqual(reference.greedy);
  // The token, its position and a seed.
  expect(profile).toMatchObject({ bytesIn: 12, compilations: 0 });
});

it('int8 weights give logits that are near', async () => {
  const { error } = await continueText(tinyModel(), true);
  expect(error).toSatisfy((each: number) => each > 1e-3 && each < 0.1);
});

it('samples each token as often as the softmax says', () => {
  const [shares, random, counts] = [[0.5, 0.3, 0.15, 0.05], randomFrom(1), [0, 0, 0, 0]];
  const logits = Float32Array.from(shares, (share) => 0.7 * Math.log(share));
  const step = new Step();
  const fast = accelerate(sample);
  for (let draw = 0; draw < 3000; draw++) {
    step.words.set([0, 0, 2 ** 32 * random()]);
    counts[fast.sync(logits, 0.7, step)] += 1 / 3000;
  }
  expect(largestDifference(counts, shares)).toBeLessThan(0.03);
});

it('streams whole characters, where each takes several tokens', () => {
  const tokenizer = loadTokenizer(tinyModel());
  const pieces = tokenizer.encode(' é🌩!').ids.map(textStream(tokenizer, tokenizer.encode('日本語').ids));
  expect(pieces.filter(Boolean)).toEqual([' ', 'é', '🌩', '!']);
});

it('the program continues a prompt, and checks its logits against Node', async () => {
  await run('llm-tiny');
  expect(await run('llm --model tiny-llama --prompt Hello --tokens 20 --verify')).toMatch(
    /^Hello[^]+tokens at [\d.]+ a second[^]*^Verified .*Node's logits/m,
  );
  await expect(run('llm --model tiny-llama --tokens 600')).rejects.toThrow("The model's context is 512 tokens");
});

describe('a model folder', () => {
  it('may have a config with a byte order mark, or as version 5 of transformers writes it', () => {
    const expected = readConfig(tinyModel());
    expect(readConfig(editConfig(tinyModel(), (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`))).toEqual(expected);
    const inVersion5 = (text: string) => text.replace(/("rope_theta.*)\s*"rope_scaling": {/, '"rope_parameters": {$1');
    expect(readConfig(editConfig(tinyModel(), inVersion5))).toEqual(expected);
  });

  it.each([
    [{ model_type: 'qwen2' }, /"llama"[^]*model_type/],
    [{ attention_bias: true }, 'attention_bias'],
    [{ rope_scaling: { rope_type: 'yarn' } }, 'rope_scaling.rope_type'],
    [{ num_key_value_heads: 4 }, 'must divide'],
    [{ hidden_size: 64 }, 'model.embed_tokens.weight has the shape [258,48], but config.json calls for [258,64]'],
    [{ num_hidden_layers: 3 }, 'has no model.layers.2.'],
  ])('is refused with %o', (fields, message) => {
    expect(() => loadModel(withFields(fields))).toThrow(message);
  });

  it('is refused if its weights did not all arrive', () => {
    const path = tinyModel();
    truncateSync(join(path, 'model.safetensors'), 50_000);
    expect(() => loadModel(path)).toThrow('is cut short');
    writeFileSync(join(path, 'model.safetensors'), 'version https://git-lfs.github.com/spec/v1\n');
    expect(() => loadModel(path)).toThrow('Git LFS pointer');
  });
});
