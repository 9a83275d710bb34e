/** What passes between a library's package, a task graph and a driver. All but the functions is plain data. */
import type { Target } from './target.js';
import type { TypedArray } from './typed-arrays.js';

/** A vendor's library, and the native plug-in through which a driver calls it. */
export interface Library {
  /** As profiles and errors give it. */
  readonly name: string;
  /** The devices that can call it are those of this platform, such as `cuda`. */
  readonly platform: string;
  /** The plug-in's file. */
  readonly plugin: string;
  /** The files to try, in order. */
  paths(target: Target): readonly string[];
  /** What to do when none loads, in whole sentences. */
  readonly remedy: string;
}

/** A function that Squall can compile, with its arguments. The function must be the same object at each call. */
export interface KernelCall {
  readonly kernel: (...args: never[]) => unknown;
  readonly args: readonly unknown[];
}

/** `write` promises that every element is written, and none read. */
export interface ArrayAccess {
  readonly array: TypedArray;
  readonly access: 'read' | 'write' | 'readWrite';
}

/** How a library does one call. */
export interface NativeCall {
  readonly library: Library;
  /** Which of the plug-in's routines. */
  readonly entry: string;
  /** All that the library's plan depends on. Calls that agree in these share one. */
  readonly settings: Readonly<Record<string, number | boolean | string>>;
  /** Numbers that may change without a new plan. */
  readonly scalars?: readonly number[];
  /** Runs first unless `boundsChecks` is off, and throws at data that would lead the library outside an array. */
  readonly guard?: KernelCall;
  /** Runs last, and does what the library leaves undone. */
  readonly epilogue?: KernelCall;
}

/** One call of a routine, whose arguments have been checked. */
export interface RoutineCall {
  /** Every array that it touches, in the order that the plug-in takes them. */
  readonly arrays: readonly ArrayAccess[];
  /** What it means. */
  readonly definition: KernelCall;
  /** Or, as a clause, why the library cannot do it. */
  readonly native: NativeCall | { readonly library: Library; readonly objection: string };
}

export type DescribeRoutine<Args extends unknown[] = unknown[]> = (...args: Args) => RoutineCall;

declare const isRoutine: unique symbol;

/** A function of a vendor's library, for `libraryTask`. Calling it runs its definition in Node. */
export type Routine<Args extends unknown[]> = ((...args: Args) => void) & { readonly [isRoutine]: true };
