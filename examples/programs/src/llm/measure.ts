// Squall's side of compare.py: prints the logits after some tokens, and the speed of greedy decoding, as JSON.
import { timed } from '../support/measure.js';
import { readOptions } from '../support/options.js';
import { Decoder } from './decoder.js';
import { loadModel } from './model.js';

const { model, ids, tokens, int8 } = readOptions({
  model: '',
  ids: '[0]',
  tokens: 128,
  int8: false,
});
const [head, ...rest] = JSON.parse(ids) as number[];
const options = { context: 1 + rest.length + tokens, temperature: 0, seed: 1 };
await using decoder = new Decoder(loadModel(model, { int8 }), options);

const first = await timed(() => decoder.feed(head));
for (const token of rest) await decoder.feed(token);
const logits = [...(await decoder.logits())];

async function timeDecoding(): Promise<number> {
  decoder.reset();
  let next = 0;
  for (const token of [head, ...rest]) next = await decoder.feed(token);
  const { ms } = await timed(async () => {
    for (let count = 0; count < tokens; count++) next = await decoder.feed(next);
  });
  return ms;
}

// The better of two, as the library's is.
const ms = Math.min(await timeDecoding(), await timeDecoding());
const { device } = decoder.profile!;
console.log(JSON.stringify({ device, firstMs: first.ms, tokensPerSecond: (1000 * tokens) / ms, logits }));
