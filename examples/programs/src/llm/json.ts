import { readFileSync } from 'node:fs';
import { z } from 'zod';

/** A fault of the model's files, which their user can mend. */
export class ModelError extends Error {}

/** `source` names the bytes in messages. */
export function parseJson<T>(source: string, bytes: Uint8Array, schema: z.ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch (error) {
    throw new ModelError(`${source}: ${error instanceof z.ZodError ? z.prettifyError(error) : String(error)}`);
  }
}

export const readJson = <T>(file: string, schema: z.ZodType<T>): T => parseJson(file, readFileSync(file), schema);
