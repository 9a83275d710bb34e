/** How a report stands against a table of targets. */
import { round } from '../statistics.js';
import type { Size, Traits } from './benchmark.js';
import { BENCHMARKS } from './catalogue.js';
import { geometricMean, lowest, speedUps, type Ratio } from './comparisons.js';
import { comparedTime, type Row, type SuiteReport } from './report.js';

export interface Standing {
  readonly measure: string;
  readonly target: string;
  readonly result: string;
  /** `met` and `missed` are said only of a run like the one that the target is for. */
  readonly verdict: string;
}

export interface Figure {
  readonly value: number;
  /** Such as the benchmark that gave it. */
  readonly detail?: string;
}

type Named = Traits & { readonly name: string };

export interface Target {
  readonly measure: string;
  readonly device: string;
  readonly bound: readonly ['≥' | '>' | '≤', number, '×' | '%'];
  /** The benchmarks that it is about. */
  readonly covers: (benchmark: Named) => boolean;
  /** Whether `covers` may choose an extra. */
  readonly withExtras?: boolean;
  readonly peers: readonly string[];
  readonly figure: (rows: readonly Row[], report: SuiteReport) => Figure | undefined;
  /** Why this run cannot settle it. */
  readonly caveat?: (report: SuiteReport) => string | false;
}

export const meanOf = (ratios: readonly Ratio[]): Figure => ({
  value: geometricMean(ratios),
  detail: `of ${ratios.length}`,
});
export const leastOf = (ratios: readonly Ratio[]): Figure => {
  const { value, benchmark } = lowest(ratios);
  return { value, detail: ratios.length > 1 ? benchmark : undefined };
};

export function against(
  device: string,
  peers: string[],
  summary: (ratios: Ratio[]) => Figure,
): Pick<Target, 'device' | 'peers' | 'figure'> {
  return {
    device,
    peers,
    figure(rows, report) {
      const ratios = speedUps(rows, device, peers, comparedTime(report));
      return ratios.length > 0 ? summary(ratios) : undefined;
    },
  };
}

export const shown = (value: number, unit: '×' | '%'): string => `${round(unit === '%' ? 100 * value : value)}${unit}`;

function failsOn({ outcomes, scaling = [] }: Row, contender: string): boolean {
  const own = [
    outcomes[contender],
    ...scaling.filter(({ device }) => device === contender).map(({ outcome }) => outcome),
  ];
  return own.some((outcome) => outcome?.status === 'failed');
}

const coveredBy = <Each extends Named>({ covers, withExtras }: Target, all: readonly Each[]): Each[] =>
  all.filter((each) => (withExtras || each.group !== 'extra') && covers(each));

function verdictOn(
  target: Target,
  rows: readonly Row[],
  figure: Figure | undefined,
  report: SuiteReport,
  size: Size,
): string {
  const { device, peers, caveat } = target;
  const failed = rows.find((row) => failsOn(row, device));
  if (failed) return `**missed**: ${failed.name} failed`;
  if (!figure) return 'not measured';
  if (report.size !== size) return `needs \`--size ${size}\``;
  const complete = rows.filter((row) => peers.every((peer) => peer in row.outcomes && !failsOn(row, peer)));
  if (complete.length < coveredBy(target, BENCHMARKS).length) return 'partly measured';
  const [relation, bound] = target.bound;
  const met = { '≥': figure.value >= bound, '>': figure.value > bound, '≤': figure.value <= bound }[relation];
  return caveat?.(report) || (met ? 'met' : '**missed**');
}

/** Only a run at `size` settles a target. */
export function judge(targets: readonly Target[], report: SuiteReport, size: Size): Standing[] {
  return targets.map((target) => {
    const [relation, bound, unit] = target.bound;
    const rows = coveredBy(target, report.rows);
    const figure = target.figure(rows, report);
    return {
      measure: `\`${target.device}\` ${target.measure}`,
      target: `${relation} ${shown(bound, unit)}`,
      result: figure ? `${shown(figure.value, unit)}${figure.detail ? ` (${figure.detail})` : ''}` : '–',
      verdict: verdictOn(target, rows, figure, report, size),
    };
  });
}
