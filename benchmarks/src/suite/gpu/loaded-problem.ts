import { open } from 'node:fs/promises';
import { HalfArray } from '@squall/api';
import { bytesOf, elementsOf, type Argument, type ArrayArgument, type Elements } from '../benchmark.js';
import { allocate, type ArrayDescription } from '../job.js';
import { findStrays } from '../reference.js';
import type { StoredOutput, StoredProblem } from './protocol.js';

/** Several are read at once, because one thread is slow to touch new memory. */
const PIECE_BYTES = 2 ** 25;
/** Two such stretches of f64 stay in a core's cache. */
const STRETCH = 2 ** 14;

export class WrongResult extends Error {}

async function readInto(array: Elements, file: string): Promise<void> {
  const [bytes, handle] = [bytesOf(array), await open(file)];
  try {
    const starts = Array.from({ length: Math.ceil(bytes.length / PIECE_BYTES) }, (_, piece) => piece * PIECE_BYTES);
    const reads = starts.map((start) => handle.read(bytes.subarray(start, start + PIECE_BYTES), { position: start }));
    const count = (await Promise.all(reads)).reduce((total, { bytesRead }) => total + bytesRead, 0);
    if (count !== bytes.length) throw new Error(`An array's file has ${count} bytes, not ${bytes.length}`);
  } finally {
    await handle.close();
  }
}

async function load(description: ArrayDescription): Promise<ArrayArgument> {
  const array = allocate(description);
  await readInto(elementsOf(array), description.file);
  return array;
}

const stretchOf = (array: Elements, start: number): Elements =>
  array instanceof HalfArray
    ? new HalfArray(array.bits.subarray(start, start + STRETCH))
    : array.subarray(start, start + STRETCH);

/** V8 runs the comparison several times faster when it meets only one type of array. */
function widen(stretch: Elements, into: Float64Array): Float64Array {
  if (stretch instanceof BigInt64Array) into.set(Array.from(stretch, Number));
  else into.set(stretch instanceof HalfArray ? stretch.toFloat32Array() : stretch);
  return into.subarray(0, stretch.length);
}

/** A stored problem in this process's memory. */
export class LoadedProblem {
  private constructor(
    private readonly stored: StoredProblem,
    readonly args: readonly Argument[],
    private readonly expected: readonly Elements[],
  ) {}

  static async from(stored: StoredProblem): Promise<LoadedProblem> {
    const args = stored.args.map((arg) => (typeof arg === 'number' ? arg : load(arg)));
    const expected = stored.outputs.map(({ position, file }) =>
      load({ ...(stored.args[position] as ArrayDescription), file }).then(elementsOf),
    );
    return new LoadedProblem(stored, ...(await Promise.all([Promise.all(args), Promise.all(expected)])));
  }

  get outputs(): Elements[] {
    return this.stored.outputs.map(({ position }) => elementsOf(this.args[position] as ArrayArgument));
  }

  /** Gives the outputs their contents from before any call. */
  async reset(): Promise<void> {
    const files = this.stored.outputs.map(({ position }) => (this.stored.args[position] as ArrayDescription).file);
    await Promise.all(this.outputs.map((array, at) => readInto(array, files[at])));
  }

  /** Throws unless the outputs, and the value returned, are what one call should leave. */
  verify(returned: number | void): void {
    const { value, outputs, tolerance } = this.stored;
    if (value && findStrays([returned ?? NaN], [value.expected], value.floor, tolerance.relative).count > 0)
      throw new WrongResult(`Wrong return value: ${returned} for ${value.expected}`);
    this.outputs.forEach((actual, at) => this.#compare(actual, this.expected[at], outputs[at]));
  }

  #compare(actual: Elements, expected: Elements, { position, floor }: StoredOutput): void {
    const { relative, strays = 0 } = this.stored.tolerance;
    const room = [new Float64Array(STRETCH), new Float64Array(STRETCH)];
    let [total, example] = [0, ''];
    for (let start = 0; start < expected.length; start += STRETCH) {
      const stretches = [stretchOf(actual, start), stretchOf(expected, start)];
      if (bytesOf(stretches[0]).equals(bytesOf(stretches[1]))) continue;
      const [got, wanted] = stretches.map((stretch, at) => widen(stretch, room[at]));
      const { count, first } = findStrays(got, wanted, floor, relative);
      if (count > 0) example ||= `${start + first}: ${got[first]} for ${wanted[first]}`;
      total += count;
    }
    if (total > strays * expected.length)
      throw new WrongResult(`Wrong argument ${position}: ${total} of ${expected.length} differ, as at ${example}`);
  }
}
