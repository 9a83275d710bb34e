/** Reads tensors from a folder's safetensors files: a length, a JSON header, and then the elements. */
import { closeSync, existsSync, openSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { BFloat16Array, HalfArray } from '@squall/api';
import { z } from 'zod';
import { ModelError, parseJson, readJson } from './json.js';

export type Floats = Float32Array | HalfArray | BFloat16Array;

const FORMATS: Record<string, { bytes: number; view(buffer: ArrayBuffer): Floats } | undefined> = {
  F32: { bytes: 4, view: (buffer) => new Float32Array(buffer) },
  F16: { bytes: 2, view: (buffer) => new HalfArray(new Uint16Array(buffer)) },
  BF16: { bytes: 2, view: (buffer) => new BFloat16Array(new Uint16Array(buffer)) },
};

const size = z.int().nonnegative();
const entry = z.object({ dtype: z.string(), shape: z.array(size), data_offsets: z.tuple([size, size]) });
const header = z.object({ __metadata__: z.unknown().optional() }).catchall(entry);

type Stored = z.infer<typeof entry> & { file: string; base: number };

function readInto(bytes: Uint8Array, file: string, position: number): Uint8Array {
  const descriptor = openSync(file, 'r');
  try {
    for (let done = 0, count; done < bytes.length; done += count) {
      count = readSync(descriptor, bytes, done, Math.min(bytes.length - done, 2 ** 30), position + done);
      if (count === 0) throw new ModelError(`${file} is cut short: was it downloaded in full?`);
    }
    return bytes;
  } finally {
    closeSync(descriptor);
  }
}

function tensorsIn(file: string): [string, Stored][] {
  const length = Number(new DataView(readInto(new Uint8Array(8), file, 0).buffer).getBigUint64(0, true));
  if (length > statSync(file).size) throw new ModelError(`${file} is no safetensors file: is it a Git LFS pointer?`);
  const { __metadata__, ...entries } = parseJson(file, readInto(new Uint8Array(length), file, 8), header);
  return Object.entries(entries).map(([name, stored]) => [name, { ...stored, file, base: 8 + length }]);
}

export class Safetensors {
  private readonly tensors: Map<string, Stored>;

  constructor(private readonly folder: string) {
    const index = join(folder, 'model.safetensors.index.json');
    const files = existsSync(index)
      ? new Set(Object.values(readJson(index, z.object({ weight_map: z.record(z.string(), z.string()) })).weight_map))
      : ['model.safetensors'];
    this.tensors = new Map([...files].flatMap((file) => tensorsIn(join(folder, file))));
  }

  /** The tensors with these names and shapes, one after another in one array. */
  read(shapes: Record<string, readonly number[]>): Floats {
    const parts = Object.entries(shapes).map(([name, shape]) => this.find(name, shape));
    if (parts.some(({ dtype }) => dtype !== parts[0].dtype))
      throw new ModelError(`${Object.keys(shapes).join(', ')} must be of one type`);
    const bytes = new Uint8Array(parts.reduce((sum, { data_offsets: [start, end] }) => sum + end - start, 0));
    let at = 0;
    for (const {
      file,
      base,
      data_offsets: [start, end],
    } of parts)
      readInto(bytes.subarray(at, (at += end - start)), file, base + start);
    return FORMATS[parts[0].dtype]!.view(bytes.buffer);
  }

  private find(name: string, shape: readonly number[]): Stored {
    const stored = this.tensors.get(name);
    if (!stored) throw new ModelError(`The model in ${this.folder} has no ${name}`);
    const [format, [start, end]] = [FORMATS[stored.dtype], stored.data_offsets];
    if (!format) throw new ModelError(`${name} is ${stored.dtype}, and not ${Object.keys(FORMATS).join(' or ')}`);
    if (String(stored.shape) !== String(shape))
      throw new ModelError(`${name} has the shape [${stored.shape}], but config.json calls for [${shape}]`);
    if (end - start !== shape.reduce((all, each) => all * each, format.bytes))
      throw new ModelError(`${name} has ${end - start} bytes in ${stored.file}, which does not suit its shape`);
    return stored;
  }
}
