/** The suite's JSON. Times are in milliseconds. Each is the best of its runs, but a kernel's on a GPU is the median. */
import { readFileSync } from 'node:fs';
import type { Size, Traits, Work } from './benchmark.js';

export const REPORT_VERSION = 1;

export interface Timing {
  readonly kernelMs: number;
  /** By the clock, copies included. */
  readonly totalMs: number;
  readonly runs: number;
  /** What a reader should know, such as that no loop ran in parallel. */
  readonly note?: string;
  /** Of a device in the GPU suite: its launches, and the bytes within their reach. */
  readonly launches?: number;
  readonly kernelBytes?: number;
  /** Of a peer that has several ways: the kernel's time by each. The other figures are those of the fastest. */
  readonly candidates?: Readonly<Record<string, number>>;
}

export type Outcome =
  | ({ readonly status: 'verified' } & Timing)
  /** It cannot express the kernel. */
  | { readonly status: 'unsupported'; readonly reason: string }
  /** It threw, or its result was wrong. */
  | { readonly status: 'failed'; readonly reason: string };

export interface Contender {
  /** A device's selector, or a peer's name. */
  readonly name: string;
  readonly kind: 'device' | 'peer';
  /** Its version or hardware; if it is absent, why. */
  readonly about: string;
  readonly absent: boolean;
}

/** A device's outcome with so many threads, in a process of its own. */
export interface ScalingPoint {
  readonly device: string;
  readonly threads: number;
  readonly outcome: Outcome;
}

export interface Row extends Traits {
  readonly name: string;
  readonly extent: string;
  /** By the name of each contender that is present. */
  readonly outcomes: Readonly<Record<string, Outcome>>;
  readonly scaling?: readonly ScalingPoint[];
  readonly work?: Work;
}

export interface Machine {
  readonly cpu: string;
  readonly physicalCores: number;
  readonly logicalCores: number;
  readonly node: string;
  /** Over the minute before the run. Other work spoils the times. */
  readonly load: number;
}

/** What only the GPU suite reports. */
export interface GpuRun {
  /** The name of the first device. */
  readonly card: string;
  /** What computed the expected results. */
  readonly reference: string;
  /** Read and written, by a copy within the card. It is measured with the peers. */
  readonly copyBytesPerMs?: number;
}

export interface SuiteReport {
  readonly version: typeof REPORT_VERSION;
  readonly kind: 'suite';
  readonly machine: Machine;
  readonly size: Size;
  readonly threads: number;
  readonly contenders: readonly Contender[];
  readonly rows: readonly Row[];
  /** By contender: the median time to the first result of a new kernel. */
  readonly firstCalls?: Readonly<Record<string, Outcome>>;
  readonly gpu?: GpuRun;
}

export type Time = 'kernelMs' | 'totalMs';

/** The time that a report's ratios are of. On a GPU, the copies would hide the kernels. */
export const comparedTime = ({ gpu }: SuiteReport): Time => (gpu ? 'kernelMs' : 'totalMs');

export const timingOf = (outcome: Outcome | undefined): Timing | undefined =>
  outcome?.status === 'verified' ? outcome : undefined;

export const present = (report: SuiteReport): Contender[] => report.contenders.filter(({ absent }) => !absent);

export function hasFailure({ rows, firstCalls = {} }: SuiteReport): boolean {
  const outcomes = rows.flatMap((row) => [
    ...Object.values(row.outcomes),
    ...(row.scaling ?? []).map(({ outcome }) => outcome),
  ]);
  return [...outcomes, ...Object.values(firstCalls)].some(({ status }) => status === 'failed');
}

export function readReport(file: string | URL): SuiteReport {
  const report = JSON.parse(readFileSync(file, 'utf8')) as Partial<SuiteReport> | null;
  if (report?.kind !== 'suite' || report.version !== REPORT_VERSION)
    throw new Error(`${String(file)} is no report of the suite in version ${REPORT_VERSION}`);
  return report as SuiteReport;
}
