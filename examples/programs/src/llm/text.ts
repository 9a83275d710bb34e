import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { z } from 'zod';
import { readJson } from './json.js';

/** The library's own types do not resolve in an ES module. */
export interface TextCodec {
  encode(text: string): { ids: number[] };
  decode(ids: number[], options: { skip_special_tokens: boolean; clean_up_tokenization_spaces: boolean }): string;
}

export function loadTokenizer(folder: string): TextCodec {
  const read = (file: string) => readJson(join(folder, file), z.looseObject({}));
  return new Tokenizer(read('tokenizer.json'), read('tokenizer_config.json'));
}

/** Gives the text that each further token completes. A character may span tokens, and a space may depend on the last. */
export function textStream(tokenizer: TextCodec, prompt: readonly number[]): (token: number) => string {
  const decode = (ids: number[]) =>
    tokenizer.decode(ids, { skip_special_tokens: true, clean_up_tokenization_spaces: false });
  let [shown, pending]: number[][] = [prompt.slice(-8), []];
  return (token) => {
    pending.push(token);
    const text = decode([...shown, ...pending]).slice(decode(shown).length);
    // No character is longer than four bytes.
    if (text === '' || (text.endsWith('\uFFFD') && pending.length < 4)) return '';
    [shown, pending] = [pending, []];
    return text;
  };
}
