import { HalfArray } from '@squall/api';
import { bytesOf, elementsOf, type Elements, type Problem, type Tolerance } from './benchmark.js';

export type Numbers = ArrayLike<number | bigint>;

export const numbersOf = (array: Elements): Numbers => (array instanceof HalfArray ? array.toFloat32Array() : array);

function rootMeanSquare(values: Numbers): number {
  let squares = 0;
  for (let i = 0; i < values.length; i++) squares += Number(values[i]) ** 2;
  return Math.sqrt(squares / values.length);
}

/** How far any element may be from `expected`, before the share of its own magnitude is added. */
export const floorOf = (expected: Numbers, { relative = 0, absolute = 0 }: Tolerance): number =>
  absolute + (relative && relative * rootMeanSquare(expected));

/** Counts the elements that are too far off, and finds the first. */
export function findStrays(
  actual: Numbers,
  expected: Numbers,
  floor: number,
  relative = 0,
): { count: number; first: number } {
  let [count, first] = [0, 0];
  for (let i = 0; i < expected.length; i++) {
    const wanted = Number(expected[i]);
    if (!(Math.abs(Number(actual[i]) - wanted) <= floor + relative * Math.abs(wanted)) && count++ === 0) first = i;
  }
  return { count, first };
}

/** Says how `actual` is wrong, if it is. */
export function difference(actual: Numbers, expected: Numbers, tolerance: Tolerance): string | undefined {
  const { relative, strays = 0 } = tolerance;
  const { count, first } = findStrays(actual, expected, floorOf(expected, tolerance), relative);
  if (count <= strays * expected.length) return undefined;
  return `${count} of ${expected.length} differ, as at ${first}: ${actual[first]} for ${expected[first]}`;
}

interface Output {
  /** Among the arguments. */
  readonly position: number;
  readonly array: Elements;
  readonly initial: Buffer;
  readonly final: Buffer;
  readonly expected: Numbers;
}

/** What the plain call does to a problem's arrays, against which every other run on the same arrays is checked. */
export class Reference {
  /** The arrays that the plain call changes. */
  readonly outputs: Output[] = [];
  readonly #inputs: { position: number; bytes: Buffer; initial: Buffer }[] = [];
  readonly #value: number | void;

  constructor(readonly problem: Problem) {
    const arrays = problem.args.flatMap((arg, position) => {
      if (typeof arg === 'number') return [];
      const array = elementsOf(arg);
      return [{ position, array, initial: Buffer.from(bytesOf(array)) }];
    });
    this.#value = problem.kernel(...problem.args);
    for (const { position, array, initial } of arrays) {
      const bytes = bytesOf(array);
      if (bytes.equals(initial)) this.#inputs.push({ position, bytes, initial });
      else {
        const expected = array instanceof HalfArray ? array.toFloat32Array() : array.slice();
        this.outputs.push({ position, array, initial, final: Buffer.from(bytes), expected });
      }
    }
    if (this.outputs.length === 0 && this.#value === undefined) throw new Error('The plain call has no result');
    this.reset();
  }

  /** Gives the arrays their contents from before any call. */
  reset(): void {
    for (const { array, initial } of this.outputs) initial.copy(bytesOf(array));
    for (const { bytes, initial } of this.#inputs) initial.copy(bytes);
  }

  /** Throws unless the arrays, and the value returned, are what one call since `reset` should leave. */
  verify(value: number | void): void {
    const { tolerance } = this.problem;
    const fail = (what: string, how: string | undefined): void => {
      if (how) throw new Error(`Wrong ${what}: ${how}`);
    };
    if (this.#value !== undefined) fail('return value', difference([value ?? NaN], [this.#value], tolerance));
    for (const { position, array, final, expected } of this.outputs) {
      if (!bytesOf(array).equals(final))
        fail(`argument ${position}`, difference(numbersOf(array), expected, tolerance));
    }
    for (const { position, bytes, initial } of this.#inputs) {
      if (!bytes.equals(initial)) fail(`argument ${position}`, 'an input has changed');
    }
  }
}
