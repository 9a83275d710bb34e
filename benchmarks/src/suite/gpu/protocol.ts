/**
 * How the GPU suite talks to a contender, which is a process that lasts for the whole run. It reads one `Request` a line
 * from its standard input, and writes one `Reply` a line to file descriptor 3, where no library's printing can disturb it.
 * `programs/gpu-device.ts` is that side in TypeScript, and `peers/gpu/serve.py` in Python.
 */
import type { Tolerance, Work } from '../benchmark.js';
import type { ArrayDescription } from '../job.js';
import type { Timing } from '../report.js';

export const REPLY_DESCRIPTOR = 3;

export interface StoredOutput {
  /** Among the arguments. */
  readonly position: number;
  /** It holds what one call must leave. */
  readonly file: string;
  /** An element may be off by this, plus the relative tolerance's share of its magnitude. */
  readonly floor: number;
}

/** A benchmark's data and expected results, in files that every contender reads and none writes. */
export interface StoredProblem {
  readonly kernel: string;
  readonly extent: string;
  readonly args: readonly (number | ArrayDescription)[];
  readonly outputs: readonly StoredOutput[];
  /** The positions of the outputs whose earlier contents matter. */
  readonly updated: readonly number[];
  /** What the call returns. */
  readonly value: { readonly expected: number; readonly floor: number } | null;
  readonly tolerance: Tolerance;
  readonly work: Work;
  /** What computed the expected results. */
  readonly reference: string;
}

export interface Exchanges {
  about: { request: object; result: { readonly about: string; readonly card: string } };
  /** Load, compile, run and verify. Every contender does this at once. */
  check: { request: { readonly problem: StoredProblem }; result: null };
  /** Time what was last checked, while every other contender waits. */
  time: { request: { readonly budgetMs: number; readonly mostRuns: number }; result: Timing };
  /** Of peers alone: the bytes that a copy within the card reads and writes in a millisecond. */
  copy: { request: object; result: number };
}

export type Ask = keyof Exchanges;
export type Request = { [Each in Ask]: { readonly ask: Each } & Exchanges[Each]['request'] }[Ask];

export type Reply<Result> =
  | { readonly result: Result }
  | { readonly unsupported: string }
  /** A fault ruins a CUDA context for good, so a process that is `spoilt` is replaced. */
  | { readonly failed: string; readonly spoilt: boolean };
