// Times the suite on Squall's GPU devices and on their peers. See docs/performance.md.
import { writeFileSync } from 'node:fs';
import { Command } from 'commander';
import type { Benchmark, Size } from './suite/benchmark.js';
import { BENCHMARKS } from './suite/catalogue.js';
import { chart } from './suite/chart.js';
import { deviceEntrant, GPU_PEERS, peerEntrant } from './suite/gpu/entrants.js';
import { runGpuSuite } from './suite/gpu/run-gpu-suite.js';
import { endToEndTable, gpuNotes, kernelsTable, librariesTable } from './suite/gpu/tables.js';
import {
  budgetOption,
  devicesNamed,
  onlyOption,
  outputFile,
  peersOption,
  sizeOption,
  wholeNumber,
  withProgress,
} from './suite/options.js';
import { hasFailure, present, type SuiteReport } from './suite/report.js';
import { meansTable, targetsTable } from './suite/tables.js';

interface Options {
  device: string[];
  peers: string[];
  only?: Benchmark[];
  size: Size;
  budget: number;
  limit: number;
  json?: string;
  svg?: string;
}

const GPU_DEVICES = ['ptx', 'cuda', 'opencl', 'spirv'];

const options = new Command('gpu-suite')
  .description("Times the benchmark suite on Squall's GPU devices and on their peers, and verifies every result")
  .option('--device <selectors>', 'none, or devices with commas between', devicesNamed, GPU_DEVICES)
  .addOption(peersOption(Object.keys(GPU_PEERS)).default([], 'none'))
  .addOption(onlyOption)
  .addOption(sizeOption.default('gpu'))
  .addOption(budgetOption.default(100))
  .option('--limit <seconds>', 'how long a contender may take over one step', wholeNumber(1), 60)
  .option('--json <file>', 'write the report here, anew after each benchmark', outputFile)
  .option('--svg <file>', 'write a chart here', outputFile)
  .parse()
  .opts<Options>();

function save(report: SuiteReport): void {
  if (options.json) writeFileSync(options.json, `${JSON.stringify(report, null, 2)}\n`);
}

// Without a handler, a signal would skip the removal of the problems' files.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const { only: benchmarks = BENCHMARKS, size, budget: budgetMs } = options;
const entrants = [...options.device.map(deviceEntrant), ...options.peers.map(peerEntrant)];
const report = await withProgress(benchmarks.length, (onStep) =>
  runGpuSuite({ benchmarks, size, entrants, budgetMs, limitMs: 1000 * options.limit, onStep, onRow: save }),
);
save(report);

// The most wanted come last, where a terminal leaves them in view.
const parts = [...(options.peers.length > 0 ? [endToEndTable, librariesTable, meansTable] : []), kernelsTable];
console.log(
  [...parts, targetsTable, gpuNotes]
    .map((part) => part(report))
    .filter(Boolean)
    .join('\n\n'),
);
if (options.svg) writeFileSync(options.svg, await chart(report));
if (hasFailure(report) || present(report).length === 0) process.exitCode = 1;
