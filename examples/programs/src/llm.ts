// Continues a text with a Llama model from a Hugging Face folder, and prints each token as it comes.
import { Decoder } from './llm/decoder.js';
import { ModelError } from './llm/json.js';
import { loadModel } from './llm/model.js';
import { loadTokenizer, textStream } from './llm/text.js';
import { checkWithin, largestDifference } from './support/check.js';
import { inMs, printBeside, printLine, timed } from './support/measure.js';
import { readOptions, refuse } from './support/options.js';

const options = readOptions(
  {
    model: '',
    prompt: 'Once upon a time',
    tokens: 128,
    temperature: 0.7,
    seed: 1,
    int8: false,
    verify: false,
  },
  ['temperature'],
);

function load(folder: string) {
  try {
    return { tokenizer: loadTokenizer(folder), model: loadModel(folder, options) };
  } catch (error) {
    if (error instanceof ModelError || (error as NodeJS.ErrnoException).syscall) refuse((error as Error).message);
    throw error;
  }
}

if (!options.model)
  refuse('Name a folder that has config.json, tokenizer.json and safetensors files: --model <folder>');
const { tokenizer, model } = load(options.model);
const { maxContext, stops } = model.config;
const prompt = tokenizer.encode(options.prompt).ids;
const context = prompt.length + options.tokens;
if (prompt.length === 0) refuse('The prompt is empty');
if (context > maxContext)
  refuse(
    `The model's context is ${maxContext} tokens, too few for ${prompt.length} of prompt and ${options.tokens} more`,
  );

await using decoder = new Decoder(model, { ...options, context });
const first = await timed(() => decoder.feed(prompt[0]));
let next = first.result;
for (const token of prompt.slice(1)) next = await decoder.feed(token);
const logits = await decoder.logits();

process.stdout.write(options.prompt);
const textOf = textStream(tokenizer, prompt);
let count = 0;
const { ms } = await timed(async () => {
  for (; count < options.tokens && !stops.includes(next); count++) {
    process.stdout.write(textOf(next));
    next = await decoder.feed(next);
  }
});
console.log('\n');
const rate = `${count} tokens at ${((1000 * count) / ms).toFixed(1)} a second`;
printLine('Squall', `${rate} on ${decoder.profile!.device}; ${inMs(first.ms)} for the first of the prompt`);

if (options.verify) {
  const plain = new Decoder(model, { ...options, context });
  const node = await timed(() => prompt.map((token) => plain.feedInNode(token)).at(-1)!);
  if (count > 0) printBeside('Node', { ms: node.ms / prompt.length }, { ms: ms / count }, 'a token');
  checkWithin(1e-3, largestDifference(logits, node.result), "the largest difference from Node's logits");
}
