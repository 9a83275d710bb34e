/** The measured parts of docs/performance.md. */
import { endToEndTable, gpuNotes, kernelsTable, librariesTable } from './gpu/tables.js';
import type { SuiteReport } from './report.js';
import { firstCallsTable, meansTable, notes, scalingTable, targetsTable, timesTable } from './tables.js';

type Part = 'cpu' | 'gpu';

const docs = (path: string): URL => new URL(`../../../docs/${path}`, import.meta.url);
const chartPath = (part: Part): string => `performance/${part}.svg`;

export const PAGE = docs('performance.md');

export const partOf = ({ gpu }: SuiteReport): Part => (gpu ? 'gpu' : 'cpu');

export const filesOf = (part: Part): { report: URL; chart: URL } => ({
  report: docs(`performance/${part}.json`),
  chart: docs(chartPath(part)),
});

function sectionsOf(report: SuiteReport): Record<string, string[]> {
  const chart = `![The times below, as speed-ups](${chartPath(partOf(report))})`;
  if (report.gpu)
    return {
      Targets: [targetsTable(report)],
      Kernels: [chart, kernelsTable(report), meansTable(report)],
      Libraries: [librariesTable(report)],
      'From end to end': [endToEndTable(report)],
      'What ran': [gpuNotes(report)],
    };
  return {
    Targets: [targetsTable(report)],
    Times: [chart, timesTable(report), meansTable(report)],
    Threads: [scalingTable(report)],
    'First calls': [firstCallsTable(report)],
    'What ran': [notes(report)],
  };
}

export function withResults(page: string, report: SuiteReport): string {
  const [open, close] = [`<!-- ${partOf(report)} -->`, `<!-- /${partOf(report)} -->`];
  const [start, end] = [page.indexOf(open), page.indexOf(close)];
  if (start < 0 || end < start) throw new Error(`The page lacks ${open} or ${close}`);
  const parts = Object.entries(sectionsOf(report)).flatMap(([title, texts]) =>
    texts.some(Boolean) ? [`### ${title}`, ...texts] : [],
  );
  return [page.slice(0, start) + open, ...parts.filter(Boolean), page.slice(end)].join('\n\n');
}
