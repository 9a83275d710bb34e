/** What `squall compile` writes beside a kernel's code. docs/export.md describes it. */
import type { EntryPoint } from '@squall/backend-sdk';
import type { KernelErrorCode, Target, Triple } from '@squall/core';
import type { ElementType, Type } from '@squall/ir';
import type { Access, ScalarKind } from './plan-request.js';

/** A number that JSON cannot hold is a string. */
export type ManifestArgument =
  | { readonly buffer: string }
  | { readonly type: ScalarKind; readonly value: number | string; readonly scalar?: string };

export interface KernelManifest {
  readonly format: 'squall-kernel';
  readonly version: 1;
  readonly name: string;
  readonly backend: string;
  readonly target: Target;
  readonly compilerFlags: readonly string[];
  readonly modules: readonly {
    readonly file: string;
    readonly binary: boolean;
    readonly entries: readonly EntryPoint[];
  }[];
  readonly arrays: readonly {
    readonly name: string;
    readonly type: ElementType;
    readonly length: number;
    readonly access: Access;
  }[];
  readonly scalars: readonly { readonly name: string; readonly value: number | string; readonly fixed: boolean }[];
  readonly scratch: readonly { readonly name: string; readonly bytes: number }[];
  readonly launches: readonly {
    readonly module: number;
    readonly entry: string;
    readonly groupCount: Triple;
    readonly groupSize: Triple;
    readonly args: readonly ManifestArgument[];
  }[];
  readonly reports: readonly {
    readonly buffer: string;
    readonly results: readonly Type[];
    readonly faults: readonly {
      readonly code: KernelErrorCode;
      readonly text: readonly string[];
      readonly types: readonly Type[];
      readonly file?: string;
      readonly line?: number;
      readonly column?: number;
    }[];
  }[];
  /** Positions among the last report's results. */
  readonly returns: readonly number[];
}
