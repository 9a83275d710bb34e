import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inspect, types } from 'node:util';
import { toPlaceholder, type TypedArray } from '@squall/core';
import type { ExportedTaskSpec, KernelManifest } from '@squall/runtime';
import type { DeviceArray } from './device-array.js';
import { Param } from './param.js';

/** A kernel that `squall compile` has exported. */
export interface ExportedKernel {
  /** The JSON file. The code is beside it. */
  readonly manifest: string | URL;
  /** By their names in the manifest: every array, and any scalar that is to differ from the export's. */
  readonly args: Readonly<Record<string, TypedArray | DeviceArray | number | Param>>;
}

const CLASSES: Readonly<Record<string, RegExp>> = { i: /^(Big)?Int/, u: /^(Big)?Uint/, f: /^Float/ };

function read(id: string, path: string): { manifest: KernelManifest; contents: Uint8Array[] } {
  const { readFileSync } = process.getBuiltinModule('node:fs');
  try {
    const manifest = JSON.parse(new TextDecoder().decode(readFileSync(path))) as KernelManifest;
    if (manifest?.format !== 'squall-kernel') throw new Error('it is no manifest from squall compile');
    if (manifest.version !== 1)
      throw new Error(`its format has version ${inspect(manifest.version)}, and this Squall reads 1`);
    return { manifest, contents: manifest.modules.map(({ file }) => readFileSync(resolve(dirname(path), file))) };
  } catch (cause) {
    throw new TypeError(`The task ${id} cannot read ${path}: ${(cause as Error).message}`, { cause });
  }
}

function checkArray(id: string, { name, type, length }: KernelManifest['arrays'][number], value: unknown): TypedArray {
  const array = toPlaceholder(value) as TypedArray;
  const [, kind, bits] = /^(\D)(\d+)/.exec(type)!;
  const hasType = types.isTypedArray(array) && CLASSES[kind].test(array[Symbol.toStringTag]);
  if (hasType && array.BYTES_PER_ELEMENT * 8 === Number(bits) && array.length === length) return array;
  const given = inspect(value, { depth: 0, maxArrayLength: 0 });
  throw new TypeError(`${id} was compiled for ${name} of ${length} ${type} elements, and was given ${given}`);
}

const overlap = (a: TypedArray, b: TypedArray): boolean =>
  a.buffer === b.buffer && a.byteOffset < b.byteOffset + b.byteLength && b.byteOffset < a.byteOffset + a.byteLength;

export function exportedSpec(id: string, { manifest: file, args = {} }: ExportedKernel): ExportedTaskSpec {
  const { manifest, contents } = read(id, file instanceof URL ? fileURLToPath(file) : file);
  const names = [...manifest.arrays, ...manifest.scalars].map(({ name }) => name);
  const unknown = Object.keys(args).find((name) => !names.includes(name));
  if (unknown) throw new TypeError(`${id} has no argument ${unknown}. It has ${names.join(', ')}`);

  const arrays = new Map<string, TypedArray>();
  for (const wanted of manifest.arrays) {
    const array = checkArray(id, wanted, args[wanted.name]);
    const [other] = [...arrays].find(([, earlier]) => overlap(earlier, array)) ?? [];
    if (other)
      throw new TypeError(`${other} and ${wanted.name} share memory, and ${id} was compiled for separate arrays`);
    arrays.set(wanted.name, array);
  }

  const scalars = new Map<string, () => number>();
  for (const { name, value, fixed } of manifest.scalars.filter(({ name }) => Object.hasOwn(args, name))) {
    const given = args[name];
    if (typeof given !== 'number' && !(given instanceof Param))
      throw new TypeError(`${name} of ${id} must be a number, not ${inspect(given, { depth: 0 })}`);
    if (fixed && !Object.is(given, Number(value)))
      throw new RangeError(`${id} was compiled for ${name} = ${value} alone. Export it again for another value`);
    scalars.set(name, () => (given instanceof Param ? given.value : given));
  }
  return {
    id,
    manifest,
    contents,
    arrays,
    scalars,
    variables: Object.values(args).filter((arg) => arg instanceof Param),
  };
}
