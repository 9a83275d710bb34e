/** The parts of a report that only the GPU suite has, as Markdown. */
import { round } from '../../statistics.js';
import { present, timingOf, type Row, type SuiteReport, type Timing } from '../report.js';
import { missing, notes, table } from '../tables.js';

const gigabytesPerSecond = (bytesPerMs: number): string => `${round(bytesPerMs / 1e6, 4)} GB/s`;

function rateOf({ work, computeBound }: Row, { kernelMs }: Timing): string {
  if (work?.flops) return ` (${round(work.flops / kernelMs / 1e9)} TFLOP/s)`;
  return work && !computeBound ? ` (${gigabytesPerSecond(work.bytes / kernelMs)})` : '';
}

function byContender(report: SuiteReport, caption: string, cell: (row: Row, timing: Timing) => string): string {
  const names = present(report).map(({ name }) => name);
  return table(
    caption,
    ['Benchmark', 'Size', ...names],
    report.rows.map((row) => [
      row.name,
      row.extent,
      ...names.map((name) => {
        const outcome = row.outcomes[name];
        return outcome.status === 'verified' ? cell(row, outcome) : missing(outcome);
      }),
    ]),
  );
}

export const kernelsTable = (report: SuiteReport): string =>
  byContender(
    report,
    "The kernel's milliseconds. Only a result that was verified has a time.",
    (row, timing) => `${round(timing.kernelMs)}${rateOf(row, timing)}`,
  );

export const endToEndTable = (report: SuiteReport): string =>
  byContender(report, "Milliseconds from the host's arrays to the host's results.", (_, { totalMs }) =>
    String(round(totalMs)),
  );

export function librariesTable({ rows }: SuiteReport): string {
  return table(
    "Each library's kernel in milliseconds. The fastest is the peer `library`.",
    ['Benchmark', 'Fastest', 'Others'],
    rows.flatMap(({ name, outcomes }) => {
      const [fastest, ...others] = Object.entries(timingOf(outcomes.library)?.candidates ?? {})
        .sort(([, a], [, b]) => a - b)
        .map(([library, ms]) => `${library}: ${round(ms)}`);
      return fastest ? [[name, fastest, others.join('; ')]] : [];
    }),
  );
}

export function gpuNotes(report: SuiteReport): string {
  const { card, reference, copyBytesPerMs } = report.gpu!;
  const copy = copyBytesPerMs ? `, which copies at ${gigabytesPerSecond(copyBytesPerMs)}` : '';
  return `${card}${copy}. The expected results are from ${reference}. The host: ${notes(report)}`;
}
