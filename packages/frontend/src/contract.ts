import type { TypedArray } from '@squall/core';
import type { Func, Origin, Scalar } from '@squall/ir';

export type UserFunction = (...args: never[]) => unknown;

/** What a parameter or result of the IR function holds at run time. */
export type Datum = Scalar | TypedArray;

export interface TranslatorOptions {
  /** Values for free variables. They take precedence over the kernel's own closure, but not over a helper's. */
  readonly uses?: Readonly<Record<string, unknown>>;
  /** Read captured variables at the first call only, as a plan does. */
  readonly freezeCaptures?: boolean;
}

/** A function in IR, for one shape of arguments. It holds no array of the call that it was made for. */
export interface Translation {
  /**
   * Parameters are `number`, `bigint`, `bool` and `global` buffers, with one buffer for each place that an array was
   * found, even if two places hold the same array. Results are those scalars and buffers.
   */
  readonly func: Func;
  /** The `origin` of each loop op that the user wrote (`map`, `forEach` and `reduce` too), in source order. */
  readonly loops: readonly Origin[];
  /** Whether a `KernelContext` is an argument, so that `func` is the body of one work-item. */
  readonly perWorkItem: boolean;
  /** Whether the arguments include an array of floats of 32 bits or fewer. */
  readonly hasNarrowFloats: boolean;
  /** Whether a `Float64Array` is an argument or is captured. */
  readonly hasFloat64Array: boolean;
  /** Whether the arguments include plain arrays of numbers or of records. */
  readonly hasPlainArrays: boolean;
  /** For tasks that a plan has joined: the positions of the arrays that nothing else ever reads. */
  readonly scratch?: readonly number[];
}

export interface TypedRow {
  readonly array: TypedArray;
  /** Whether the kernel may write it. */
  readonly written: boolean;
}

/** A translation and one call's values. Scalars and captures were read when it was bound. */
export interface Call {
  readonly translation: Translation;
  /** The `ArrayBuffer`s and plain arrays that it may touch, for ordering it among other calls. */
  readonly memory: readonly object[];
  /** For each parameter, whether the kernel may write it. */
  readonly written: readonly boolean[];
  readonly usesSeed: boolean;
  /** The typed arrays that it copies, as the rows of a plain array. */
  typedRows(): TypedRow[];
  /** A value for each parameter. Plain arrays are copied into typed ones now. `seed` is for `Math.random()`. */
  inputs(seed: number): Datum[];
  /** Copies the `written` inputs back to the plain arrays that they stand for, and builds the return value. */
  finish(results: readonly Datum[], written: ReadonlySet<TypedArray>): unknown;
}
