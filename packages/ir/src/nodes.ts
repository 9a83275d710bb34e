/**
 * The IR: structured, typed SSA. Its invariants, which `verify` checks:
 *
 * - A value is defined once, as an op's result or a region's parameter, and is visible to the later ops of that region
 *   and to everything nested in them.
 * - A region ends in exactly one terminator (`exit`, `continue` or `fault`), which may aim at any enclosing label.
 * - Values passed by a terminator are copied in parallel.
 * - Phases never change a function: they build a new one.
 */
import type { KernelErrorCode, MatrixShape, SourceLocation } from '@squall/core';
import type { PureKind } from './ops.js';
import type { Scalar, Type } from './types.js';

/** Where an op came from. Finding the file is slow, so it is put off until a message needs it. */
export interface Origin {
  locate(): SourceLocation;
}

export interface Value {
  readonly type: Type;
  /** The user's name for it, if any. Not unique, and not necessarily an identifier in any target language. */
  name?: string;
  /** The op that has it as a result. Absent for a region's parameter. */
  op?: Op;
}

/** Names a control op or a function, for terminators. Compared by identity. */
export interface Label {
  readonly name?: string;
}

export interface Region {
  readonly params: readonly Value[];
  readonly ops: readonly Op[];
}

export type LoopTest = 'lt' | 'le' | 'gt' | 'ge';
export type Axis = 0 | 1 | 2;

/** `global` and `globalSize` are the frontend's; they are rewritten in terms of the others before a backend sees them. */
export type ThreadQuery = 'local' | 'group' | 'groupSize' | 'groupCount' | 'global' | 'globalSize';

export type AtomicOperator =
  'load' | 'add' | 'mul' | 'and' | 'or' | 'xor' | 'min' | 'max' | 'exchange' | 'compareExchange';

export type SubgroupOperator = 'add' | 'min' | 'max' | 'scan' | 'exclusiveScan' | 'shuffle' | 'ballot' | 'uniform';

/** What the scheduler has learnt of an access while the launch's numbers were at hand. Backends ignore it. */
export interface AccessMarks {
  /** Neighbouring iterations reach neighbouring elements, from an aligned one, so that they can share a vector access. */
  readonly contiguous?: boolean;
  /** Those with the same number reach the same element in the same iteration of their loops, which can stay in a register. */
  readonly kept?: number;
}

/** A matrix in local memory: an element's distance from the one above it, and from the one to its left. One of them is 1. */
export interface MatrixLayout {
  readonly shape: MatrixShape;
  readonly strides: readonly [row: number, column: number];
}

/** What tells ops apart, beyond their operands. Each comment gives `(args) → results` and the regions. */
export type Attributes =
  /** Arithmetic and logic, described by the table in `ops.ts`. */
  | { readonly kind: PureKind }
  | { readonly kind: 'const'; readonly value: Scalar }
  /** `(buffer) → number`, for an array parameter of the function. */
  | { readonly kind: 'length' }
  /**
   * `(index, length) → number`. Faults unless the index is whole and in `[0, length)`; otherwise gives it back.
   * `array` is the user's name for the array, and `hint` says what may have gone wrong.
   */
  | { readonly kind: 'checkIndex'; readonly array: string; readonly hint?: string }
  /**
   * `(buffer, index) → elements…`. Unchecked. Once lowered, the index is an `i32` or `i64` and each result has the
   * element's register type. Several results are one vector access (2 to 16 lanes, at most 16 bytes, not in private
   * memory) whose index is a multiple of their number.
   */
  | ({ readonly kind: 'load' } & AccessMarks)
  /** `(buffer, index, elements…)`. As `load`. A `number` converts as in JavaScript; an `i32` keeps its low bits. */
  | ({ readonly kind: 'store' } & AccessMarks)
  /**
   * `(buffer, index, operand) → the old element`, relaxed. `load` has no operand; `compareExchange` has two, the
   * expected element and its replacement. The result is typed as a `load`'s and operands convert as a `store`'s.
   */
  | { readonly kind: 'atomic'; readonly operator: AtomicOperator }
  /**
   * `(length) → buffer`. The frontend's `global` arrays start as zeros; lowering makes those inside a launch `private`
   * and clears them itself. A backend gets only `local` and `private` ones, with a constant length and any contents.
   */
  | { readonly kind: 'alloc' }
  /** `(buffer) → buffer`: the same memory, seen as other elements. Only a backend's passes make one. */
  | { readonly kind: 'reinterpret' }
  /** Waits for the group. Orders local memory, and with `global` also global memory within the group. */
  | { readonly kind: 'barrier'; readonly global: boolean }
  /** `() → number`, or `u32` once lowered. Until then it may have one argument, which it is known to be less than. */
  | { readonly kind: 'threadId'; readonly query: ThreadQuery; readonly axis: Axis }
  /**
   * `(value, lane: u32) → value`: that of another lane in this subgroup, for any integer or float type. Every lane takes
   * part. Subgroups are runs of consecutive work-items, counted with x fastest.
   */
  | { readonly kind: 'shuffle' }
  /**
   * `(value) → value`: what the `KernelContext` method of that name gives, among those of 32 lanes that are active.
   * `shuffle` also takes a lane, and `ballot` turns a `bool` into a `number` or `u32`. `uniform` gives its operand back, and
   * vouches that all the lanes have the same. A backend gets only those of `subgroupReductions`, with every lane active.
   */
  | { readonly kind: 'subgroup'; readonly operator: SubgroupOperator }
  /**
   * `(buffer, index) → registers…`: this lane's part of an operand, whose first element and rows are aligned to 16 bytes.
   * `matrix-lanes.ts` says which elements a lane has. In this and the next two, every lane takes part, with one index.
   * Until it is lowered, the index of this and of `copyAsync` is a `number`, and need not be aligned.
   */
  | ({ readonly kind: 'loadMatrix'; readonly side: 'left' | 'right' } & MatrixLayout)
  /** `(left…, right…, totals…) → totals…`, summed in any order. */
  | { readonly kind: 'multiplyMatrices'; readonly shape: MatrixShape }
  /** `(buffer, index, totals…)`. The buffer's elements have the totals' type. */
  | ({ readonly kind: 'storeMatrix' } & MatrixLayout)
  /** `(local, index, global, index, present: bool)`. Starts to copy 16 aligned bytes, or to clear them if not `present`. */
  | { readonly kind: 'copyAsync' }
  /** Ends a batch of this work-item's copies, and waits until only the last `pending` batches may be under way. */
  | { readonly kind: 'awaitCopies'; readonly pending: number }
  /**
   * `(operands…) → results…`: an instruction in the target's assembly language, where `%0` and so on are the results and
   * then the operands. It may do anything to memory. Only a backend's passes make one.
   */
  | { readonly kind: 'assembly'; readonly text: string }
  /** `(buffer, index) → u32` in local memory, or `u64`: an element's address, for `assembly`. */
  | { readonly kind: 'address' }
  /** `() → bool`, in a scan's `parallel` op: whether the accumulators hold the totals of all earlier iterations. */
  | { readonly kind: 'knowsPrefix' }
  /** `(scalar) → vector`, with it in every lane. Only the vectoriser makes this and the ops down to `storeLanes`. */
  | { readonly kind: 'splat' }
  /** `() → integer vector`: 0, 1, 2 and so on. */
  | { readonly kind: 'laneIds' }
  /** `(vector, lane: i32) → scalar`. The lane need not be a constant. */
  | { readonly kind: 'extract' }
  /** `(vector, lane: i32, scalar) → vector` */
  | { readonly kind: 'insert' }
  /** `(first, second) → vector`, all of one type: for each lane, the one that it picks among the lanes of both. */
  | { readonly kind: 'permute'; readonly picks: readonly number[] }
  /** `(mask) → bool` */
  | { readonly kind: 'anyLane' }
  /**
   * `(buffer, index, mask?) → vector` of the element's register type. A scalar index is the first of consecutive ones, at
   * any alignment, and a vector has one for each lane. A lane that is masked off touches no memory, and gets any value.
   */
  | { readonly kind: 'loadLanes' }
  /** `(buffer, index, vector, mask?)`. As `loadLanes`. Of lanes with the same index, the last is stored. */
  | { readonly kind: 'storeLanes' }
  /** `(values…)`. Prints the values between the strings of `text`, of which there is one more than values. */
  | { readonly kind: 'log'; readonly text: readonly string[] }
  /** `(arguments…) → results…` */
  | { readonly kind: 'call'; readonly callee: Func }
  /** `() → results… { body }`. Its results are what an `exit` to its label passes, as for `if` and `loop`. */
  | { readonly kind: 'block'; readonly label: Label }
  /** `(condition) → results… { then } { else }` */
  | { readonly kind: 'if'; readonly label: Label }
  /** `(initial…) → results… { carried… }`. Repeats on `continue`. */
  | { readonly kind: 'loop'; readonly label: Label }
  /**
   * `(start, end, step, initial…) → carried… { counter, carried… }`, as `for (i = start; i <test> end; i += step)`.
   * Its label takes only `continue`; to break, exit an enclosing block. `marked` is the user's `parallel()`.
   */
  | { readonly kind: 'for'; readonly label: Label; readonly test: LoopTest; readonly marked: boolean }
  /**
   * `(counts…, identities…) → totals… { counters…, accumulators… } { left…, right… }`: independent iterations over `rank`
   * dimensions, the last of them best taken by neighbouring threads. Any set of iterations may be run in order from the
   * identities, each ending in `continue`; the second region merges two such sets, and gives its result by `exit`.
   * An `exit` from the body to a label outside abandons the other iterations. `lanes` asks the vectoriser to run that many
   * at once, of an op with one dimension. `long` says of an inner one that its sums must not drift.
   */
  | {
      readonly kind: 'parallel';
      readonly label: Label;
      readonly rank: number;
      readonly lanes?: number;
      readonly long?: boolean;
    }
  /** `(results…)`. Leaves the labelled op or function. */
  | { readonly kind: 'exit'; readonly target: Label }
  /** `(carried…)`. Starts the labelled loop's next iteration. */
  | { readonly kind: 'continue'; readonly target: Label }
  /** `(values…)`. Ends the work-item with a `KernelError`, whose message is put together as a `log`'s. */
  | {
      readonly kind: 'fault';
      readonly code: KernelErrorCode;
      readonly text: readonly string[];
      readonly hint?: string;
    };

export interface Operands {
  readonly args: readonly Value[];
  readonly results: readonly Value[];
  readonly regions: readonly Region[];
  readonly origin?: Origin;
}

export type Op = Attributes & Operands;
export type OpKind = Op['kind'];
export type OpOf<Kind extends OpKind> = Op & { readonly kind: Kind };

/** The body's parameters are the function's. It returns by an `exit` to its label. */
export interface Func {
  readonly name: string;
  readonly label: Label;
  readonly body: Region;
  readonly results: readonly Type[];
}
