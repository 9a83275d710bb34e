/** What `explain` and `compile` ask of the program that they start, and what it answers. */
import type { Target } from '@squall/api';

export const JOB_VARIABLE = 'SQUALL_INTERNAL_JOB';

export interface Job {
  /** Gets a line of JSON for each `Answer`. */
  readonly answers: string;
  /** Only the kernels with this name or id. */
  readonly kernel?: string;
  /** Hardware that need not be there. Without it, the device that the call would use. */
  readonly offline?: { readonly backend: string; readonly target: Target };
  /** Sends what the program prints to stderr, to leave stdout to the command. */
  readonly keepStdout?: boolean;
  /** Exports each kernel to this folder, where it would otherwise be explained. */
  readonly folder?: string;
}

export interface Answer {
  readonly id: string;
  readonly name: string;
  /** Absent for a kernel that was not asked for. */
  readonly outcome?:
    | { readonly report: { readonly source: string }; readonly text: string }
    | { readonly manifest: string; readonly files: readonly string[]; readonly launches: number }
    | { readonly error: string };
}
