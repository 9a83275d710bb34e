/** What one task did. The optional fields are there only with a profiler on. */
export interface TaskProfile {
  /** The device's id. */
  readonly device: string;
  /** Kernels run. A reduction takes two on most devices. */
  readonly launches: number;
  /** Programs that were built for this execution, rather than found in a cache. */
  readonly compilations: number;
  readonly bytesIn: number;
  readonly bytesOut: number;
  /** Squall's time and the driver's, for the programs that were not ready. */
  readonly compileNs?: number;
  /** The driver's part of that. */
  readonly driverCompileNs?: number;
  /** These three are from the device's timers. */
  readonly kernelNs?: number;
  readonly copyInNs?: number;
  readonly copyOutNs?: number;
  /** The bytes within the kernels' reach, counted once for reading and once for writing in each launch. */
  readonly kernelBytes?: number;
  /** `kernelBytes` over `kernelNs`. */
  readonly gigabytesPerSecond?: number;
  /** What the device drew when the work ended, where its driver tells. */
  readonly powerWatts?: number;
  /** The id of the earlier task whose figures include this one's. */
  readonly fusedInto?: string;
}

/** One step of an execution. */
export interface ProfileEvent {
  readonly kind: 'compile' | 'upload' | 'launch' | 'download';
  /** Absent for a transfer that belongs to no one task. */
  readonly task?: string;
  readonly device: string;
  /** On the clock of `performance.now()`. Commands that ran as one list are laid end to end, up to the list's end. */
  readonly startNs: number;
  readonly durationNs: number;
  /** Of a transfer. */
  readonly bytes?: number;
}

/** What one call or execution did. It is plain data, which `JSON.stringify` keeps whole. */
export interface Profile extends TaskProfile {
  /** By the clock, from the start of its work to its end. */
  readonly totalNs: number;
  /** For each library task, by id, what ran: a library's name, or `'definition'`. Absent if there are none. */
  readonly libraries?: Readonly<Record<string, string>>;
  /** With a profiler on: the version of this format. */
  readonly version?: 1;
  /** With a profiler on: by task id, or by the function's name for an accelerated call. */
  readonly tasks?: Readonly<Record<string, TaskProfile>>;
  /** With a profiler on: the first 100,000. */
  readonly events?: readonly ProfileEvent[];
}

const AMOUNTS = [
  ...['launches', 'compilations', 'bytesIn', 'bytesOut', 'kernelBytes'],
  ...['compileNs', 'driverCompileNs', 'kernelNs', 'copyInNs', 'copyOutNs'],
] as const;

export type Counters = Record<(typeof AMOUNTS)[number], number> & { device: string };

export const newCounters = (device = ''): Counters => ({
  device,
  launches: 0,
  compilations: 0,
  bytesIn: 0,
  bytesOut: 0,
  kernelBytes: 0,
  compileNs: 0,
  driverCompileNs: 0,
  kernelNs: 0,
  copyInNs: 0,
  copyOutNs: 0,
});

export const nanosecondsSince = (start: number): number => Math.max(1, Math.round((performance.now() - start) * 1e6));

export function addUp(all: readonly Counters[]): Counters {
  const totals = newCounters();
  for (const counters of all) {
    totals.device ||= counters.device;
    for (const key of AMOUNTS) totals[key] += counters[key];
  }
  return totals;
}
