/** A report as Markdown. A part for which nothing was measured is empty. */
import { markdownTable } from 'markdown-table';
import { round } from '../statistics.js';
import { geometricMean, inMeans, scalingShares, speedUps } from './comparisons.js';
import { gpuStandings } from './gpu/targets.js';
import { comparedTime, present, type Contender, type Outcome, type SuiteReport } from './report.js';
import { shown } from './standings.js';
import { standings } from './targets.js';

const NOTHING = '–';

export function table(caption: string, heading: readonly string[], rows: readonly string[][]): string {
  if (rows.length === 0 || heading.length < 2) return '';
  return `${caption}\n\n${markdownTable([heading, ...rows], { align: heading.map((_, at) => (at === 0 ? 'l' : 'r')) })}`;
}

export const missing = ({ status }: Outcome): string => (status === 'failed' ? '**failed**' : NOTHING);

function cell(outcome: Outcome, { kind }: Contender): string {
  if (outcome.status !== 'verified') return missing(outcome);
  const [kernel, total] = [round(outcome.kernelMs), round(outcome.totalMs)];
  return kind === 'device' || outcome.kernelMs !== outcome.totalMs ? `${total} (${kernel})` : String(total);
}

export function timesTable(report: SuiteReport): string {
  const contenders = present(report);
  return table(
    'Milliseconds from end to end, and in brackets those of the kernel alone.',
    ['Benchmark', 'Size', ...contenders.map(({ name }) => name)],
    report.rows.map(({ name, extent, outcomes }) => [
      name,
      extent,
      ...contenders.map((contender) => cell(outcomes[contender.name], contender)),
    ]),
  );
}

export function meansTable(report: SuiteReport): string {
  const named = (wanted: Contender['kind']): string[] =>
    present(report).flatMap(({ name, kind }) => (kind === wanted ? [name] : []));
  const mean = (device: string, peer: string): string => {
    const ratios = speedUps(inMeans(report.rows), device, [peer], comparedTime(report));
    return ratios.length > 0 ? `${shown(geometricMean(ratios), '×')} (${ratios.length})` : NOTHING;
  };
  return table(
    'Geometric means of the speed-up over each peer, and in brackets the number of benchmarks that both ran.',
    ['Device', ...named('peer')],
    named('device').map((device) => [device, ...named('peer').map((peer) => mean(device, peer))]),
  );
}

export function scalingTable({ rows }: SuiteReport): string {
  const scaled = rows.filter(({ scaling }) => scaling);
  return table(
    "The kernel's milliseconds by number of threads, and in brackets the share of the ideal speed-up.",
    ['Benchmark', ...(scaled[0]?.scaling ?? []).map(({ device, threads }) => `${device}, ${threads}`)],
    scaled.map((row) => [
      row.name,
      ...row.scaling!.map(({ device, threads, outcome }) => {
        if (outcome.status !== 'verified') return missing(outcome);
        const [share] = threads > 1 ? scalingShares([row], device, threads) : [];
        return `${round(outcome.kernelMs)}${share ? ` (${shown(share.value, '%')})` : ''}`;
      }),
    ]),
  );
}

export function firstCallsTable({ firstCalls = {} }: SuiteReport): string {
  return table(
    'The first call of a new kernel.',
    ['Contender', 'ms'],
    Object.entries(firstCalls).map(([name, outcome]) => [
      name,
      outcome.status === 'verified' ? String(round(outcome.totalMs)) : missing(outcome),
    ]),
  );
}

export function targetsTable(report: SuiteReport): string {
  const all = report.gpu ? gpuStandings(report) : standings(report);
  const measured = all.filter(({ verdict }) => verdict !== 'not measured');
  if (measured.length === 0) return '';
  // Nearly all of a GPU's targets need a peer, so a run with none would print a page of gaps.
  const isBrief = report.gpu && report.contenders.every(({ kind }) => kind === 'device');
  const rows = (isBrief ? measured : all).map(({ measure, target, result, verdict }) => [
    measure,
    target,
    result,
    verdict,
  ]);
  return markdownTable([['Measure', 'Target', 'Result', 'Verdict'], ...rows]);
}

/** A contender's outcomes, each with what it is of. */
function outcomesOf({ rows, firstCalls }: SuiteReport, contender: string): [string, Outcome | undefined][] {
  const ofRows = rows.flatMap(({ name, outcomes, scaling = [] }): [string, Outcome | undefined][] => [
    [name, outcomes[contender]],
    ...scaling
      .filter(({ device, outcome }) => device === contender && outcome.status !== 'verified')
      .map(({ threads, outcome }): [string, Outcome] => [`${name} (threads: ${threads})`, outcome]),
  ]);
  return [...ofRows, ['first calls', firstCalls?.[contender]]];
}

/** More benchmarks than this with one remark are counted and not listed. */
const MOST_LISTED = 8;

/** What ran, and why a cell holds no time. */
export function notes(report: SuiteReport): string {
  const { machine, threads, contenders } = report;
  const lines = contenders.map(({ name, about, absent }) => {
    const remarks = new Map<string, string[]>();
    for (const [benchmark, outcome] of outcomesOf(report, name)) {
      const remark =
        outcome &&
        (outcome.status === 'verified' ? outcome.note : `${outcome.status}: ${outcome.reason.split('\n')[0]}`);
      if (remark) remarks.set(remark, [...(remarks.get(remark) ?? []), benchmark]);
    }
    const details = [...remarks].map(
      ([remark, names]) =>
        `\n  - ${names.length > MOST_LISTED ? `${names.length} benchmarks` : names.join(', ')}: ${remark}`,
    );
    return `- \`${name}\`${absent ? ' is absent' : ''}: ${about}${details.join('')}`;
  });
  const summary = `${machine.cpu}; physical cores: ${machine.physicalCores}; threads: ${threads}; load average at the start: ${round(machine.load, 2)}.`;
  return `${summary}\n\n${lines.join('\n')}`;
}
