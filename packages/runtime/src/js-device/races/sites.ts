/** The places in a kernel that call its `RaceWatcher`. They are plain data, and are printed with its code. */
import type { SourceLocation } from '@squall/core';
import type { AccessKind } from '@squall/ir';

export interface LoopSite {
  readonly location: SourceLocation;
  readonly counter: string;
}

export interface BarrierSite {
  readonly location: SourceLocation;
  readonly global: boolean;
}

export interface AccessSite {
  readonly location: SourceLocation;
  readonly array: string;
  readonly isLocal: boolean;
  /** Whether it is a store that `copyAsync` makes. */
  readonly isCopy: boolean;
  /** Who may touch the same memory meanwhile: the iterations of the loop at that position, or else the work-items. */
  readonly sharers: readonly { readonly loop?: number; readonly kind: AccessKind }[];
}

export interface Sites {
  readonly loops: LoopSite[];
  readonly barriers: BarrierSite[];
  readonly accesses: AccessSite[];
}
