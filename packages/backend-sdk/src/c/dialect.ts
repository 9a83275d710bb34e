import type {
  AddressSpace,
  AtomicOperator,
  Axis,
  ElementType,
  FloatType,
  IntegerType,
  Kernel,
  MachineType,
  OpOf,
  PureKind,
  ThreadQuery,
} from '@squall/ir';

interface CEntry {
  /** The lines before the kernel. */
  readonly definitions: readonly string[];
  readonly params: readonly string[];
  /** The kernel's first statements, which declare the arguments that `params` does not. */
  readonly prologue: readonly string[];
}

/** All that tells one C-like language from another. Where a member gives a function, it gives its name. */
export interface CDialect {
  readonly types: Readonly<Record<MachineType | ElementType, string>>;
  /** Ends an `i64` literal, after `u` for a `u64`. */
  readonly longSuffix: string;
  /** Of type `f32`. */
  readonly nan: string;
  readonly infinity: string;
  /** Qualifies what a pointer points to. May be empty. */
  readonly pointerSpaces: Readonly<Record<AddressSpace, string>>;
  /** May be empty. */
  readonly restrict: string;
  /** The names that a variable must not have, besides C's and C++'s keywords and those that look like macros. */
  readonly reserved: RegExp;
  /** Whether far exits must be printed as flags and `break`s. */
  readonly lacksGoto?: boolean;
  /** The lines before the first kernel. They must turn contraction off, unless the compiler's options do. */
  readonly prelude: readonly string[];
  /** Definitions of what the language lacks, by name. Those that the kernels use follow the prelude. */
  readonly helpers?: Readonly<Record<string, string>>;

  /** What stands before a kernel's name. */
  kernelHead(kernel: Kernel): string;
  /** For a language in which a kernel's arguments are not simply its parameters. */
  entry?(kernel: Kernel, params: readonly { readonly name: string; readonly declaration: string }[]): CEntry;
  /** Completes `float tile[64]` into a statement. A `local` array must be aligned to `BUFFER_ALIGNMENT`. */
  array(space: AddressSpace, declaration: string): string;
  /** Reaches a `local` array that is one of several to choose from through a `volatile` pointer. */
  readonly hidesChosenArrays?: boolean;
  /** For a language in which `local` arrays that take more than `limit` bytes together must be parts of one pool. */
  readonly localPool?: { readonly limit: number; readonly name: string; readonly declaration: string };
  /** The function for an op. It takes the place of C's operator, if there is one. */
  builtin(kind: PureKind, type: MachineType): string | undefined;
  /** The function that truncates a float. When the result does not fit, it may give any value but must not trap. */
  truncate(to: IntegerType, from: FloatType): string;
  bitcast(to: MachineType, from: MachineType): string;
  /** The function that takes an element's address, and then the operands. */
  atomic(operator: Exclude<AtomicOperator, 'load'>, element: ElementType): string;
  /** The function that takes an element's address and loads it atomically, if a volatile read will not do. */
  readonly atomicLoad?: string;
  /** The type that this address must point to, if the function does not take a pointer to a volatile element. */
  atomicPointee?(operator: AtomicOperator, element: ElementType): string;
  /** An expression that binds as tightly as a call, of any unsigned type. */
  threadId(query: ThreadQuery, axis: Axis): string;
  /** A statement. */
  barrier(global: boolean): string;
  /** A call. Needed only for targets that have subgroups. */
  shuffle?(value: string, lane: string, type: MachineType): string;
  /** Needed only if a pass makes `assembly` ops. */
  readonly assembly?: {
    statement(op: OpOf<'assembly'>, results: readonly string[], operands: readonly string[]): string;
    /** The function that turns a pointer into an `address`, if a pass makes those. */
    address?(space: AddressSpace): string;
  };
  /** Needed only for targets whose `vectorBytes` is not 0. */
  readonly vector?: {
    type(element: ElementType, lanes: number): string;
    /** What follows a vector to pick one lane. */
    lane(index: number): string;
    /** What stands before the lanes, in parentheses, to make a vector of this type. */
    make(type: string): string;
  };
}
