// Rewrites the tables and the chart of docs/performance.md from a report of the suite.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { format, resolveConfig } from 'prettier';
import { chart } from './suite/chart.js';
import { filesOf, PAGE, partOf, withResults } from './suite/page.js';
import { readReport } from './suite/report.js';

async function writeFormatted(file: URL, text: string): Promise<void> {
  const filepath = fileURLToPath(file);
  writeFileSync(file, await format(text, { ...(await resolveConfig(filepath)), filepath }));
}

const command = new Command('publish')
  .description('Rewrites the tables and the chart of docs/performance.md')
  .argument('[report]', 'a report to store in docs/performance, as cpu.json or gpu.json by the suite that made it')
  .parse();

try {
  const report = readReport(command.args[0] ?? filesOf('cpu').report);
  const files = filesOf(partOf(report));
  mkdirSync(new URL('.', files.report), { recursive: true });
  await writeFormatted(PAGE, withResults(readFileSync(PAGE, 'utf8'), report));
  await writeFormatted(files.report, JSON.stringify(report, null, 2));
  writeFileSync(files.chart, await chart(report));
} catch (error) {
  command.error((error as Error).message);
}
