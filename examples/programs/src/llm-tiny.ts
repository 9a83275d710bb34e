// Writes a small, untrained model for llm.ts, which continues a text with nonsense.
import { writeTinyModel } from './llm/tiny-model.js';
import { printLine } from './support/measure.js';
import { readOptions } from './support/options.js';

const { out } = readOptions({ out: 'tiny-llama' });
writeTinyModel(out, 'BF16');
printLine('Wrote', out);
