import type { Func } from './nodes.js';

/** How a kernel uses one of its buffer parameters. */
export interface BufferUse {
  readonly read: boolean;
  readonly written: boolean;
  /**
   * Whether it may share memory with another parameter, perhaps of another element type, while either is written.
   * Accesses through shared buffers must be kept in order; the others may be declared `restrict`.
   */
  readonly shared: boolean;
}

/**
 * An entry point, lowered and scheduled: what one work-item runs.
 *
 * It has machine types only and no results. Its parameters are global buffers (each a whole allocation, aligned to 16
 * bytes) and `i32`, `u32`, `i64`, `u64`, `f32` and `f64` scalars. It has no `length`, `checkIndex`, `parallel`, `log` or
 * `fault`. Its name is an ASCII identifier that ends in `_kernel`, `_finish` or the like, and so is no reserved word.
 */
export interface Kernel {
  readonly func: Func;
  /** One entry for each parameter; `undefined` for a scalar. */
  readonly buffers: readonly (BufferUse | undefined)[];
  /** No launch has more work-items in a group. */
  readonly maxGroupSize: number;
  /** Whether every launch has exactly that many, all along x. */
  readonly hasFixedGroups?: boolean;
  /** Asks the vendor's compiler to leave registers for this many groups on a compute unit. */
  readonly residentGroups?: number;
}

/** Kernels that are compiled and loaded together. */
export interface KernelModule {
  readonly kernels: readonly Kernel[];
  /** Under `fast`, f32 division, square root and library functions may use the hardware's approximations. */
  readonly precision: 'auto' | 'exact' | 'fast';
}

/** A step of the pipeline. */
export interface Pass {
  readonly name: string;
  run(func: Func): Func;
}
