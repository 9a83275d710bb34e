/** The arithmetic on a report's times. */
import { timingOf, type Row, type Time } from './report.js';

export interface Ratio {
  readonly benchmark: string;
  readonly value: number;
}

export const geometricMean = (ratios: readonly Ratio[]): number =>
  Math.exp(ratios.reduce((logs, { value }) => logs + Math.log(value), 0) / ratios.length);

export const lowest = (ratios: readonly Ratio[]): Ratio => ratios.reduce((a, b) => (b.value < a.value ? b : a));

export const inMeans = (rows: readonly Row[]): Row[] => rows.filter(({ group }) => group !== 'extra');

/** How many times faster `contender` is than the fastest of `peers`, wherever both have a time. */
export function speedUps(
  rows: readonly Row[],
  contender: string,
  peers: readonly string[],
  time: Time = 'totalMs',
): Ratio[] {
  return rows.flatMap(({ name, outcomes }) => {
    const own = timingOf(outcomes[contender]);
    const theirs = peers.flatMap((peer) => timingOf(outcomes[peer])?.[time] ?? []);
    return own && theirs.length > 0 ? [{ benchmark: name, value: Math.min(...theirs) / own[time] }] : [];
  });
}

/** The kernel's bandwidth, as a share of a copy's. */
export function copyShares(rows: readonly Row[], contender: string, copyBytesPerMs: number): Ratio[] {
  return rows.flatMap(({ name, outcomes, work }) => {
    const own = timingOf(outcomes[contender]);
    return own && work ? [{ benchmark: name, value: work.bytes / own.kernelMs / copyBytesPerMs }] : [];
  });
}

/** The kernel's speed-up over one thread, as a share of `threads`. */
export function scalingShares(rows: readonly Row[], device: string, threads: number): Ratio[] {
  return rows.flatMap(({ name, scaling = [] }) => {
    const [one, many] = [1, threads].map((count) =>
      timingOf(scaling.find((point) => point.device === device && point.threads === count)?.outcome),
    );
    return one && many ? [{ benchmark: name, value: one.kernelMs / many.kernelMs / threads }] : [];
  });
}
