// Times the suite on Squall's devices and on their peers. See docs/performance.md.
import { writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { Command, Option } from 'commander';
import type { Benchmark, Size } from './suite/benchmark.js';
import { BENCHMARKS } from './suite/catalogue.js';
import { chart } from './suite/chart.js';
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
import { hasFailure, present } from './suite/report.js';
import { runSuite } from './suite/run-suite.js';
import { PEERS } from './suite/runners/peers.js';
import { firstCallsTable, meansTable, notes, scalingTable, targetsTable, timesTable } from './suite/tables.js';

interface Options {
  device: string[];
  peers: string[];
  only?: Benchmark[];
  size: Size;
  threads: number;
  budget: number;
  scaling?: boolean;
  firstCalls?: boolean;
  json?: string;
  svg?: string;
}

const threads = new Option('--threads <count>', 'for every contender that has threads').env('SQUALL_THREADS');
const options = new Command('suite')
  .description("Times the benchmark suite on Squall's devices and on their peers, and verifies every result")
  .option('--device <selectors>', 'none, or devices with commas between', devicesNamed, ['llvm', 'wasm'])
  .addOption(peersOption(Object.keys(PEERS)).default(['node']))
  .addOption(onlyOption)
  .addOption(sizeOption.default('cpu'))
  .addOption(threads.argParser(wholeNumber(1)).default(availableParallelism()))
  .addOption(budgetOption.default(300))
  .option('--scaling', 'also run the compute-bound benchmarks with 1, 2, 4… threads')
  .option('--first-calls', 'also time the first call of a new kernel')
  .option('--json <file>', 'write the report here', outputFile)
  .option('--svg <file>', 'write a chart here', outputFile)
  .parse()
  .opts<Options>();

process.env.SQUALL_THREADS = String(options.threads);
const { only: benchmarks = BENCHMARKS, device: devices, budget: budgetMs } = options;
const report = await withProgress(benchmarks.length, (onStep) =>
  runSuite({ ...options, benchmarks, devices, budgetMs, onStep }),
);

const parts = [timesTable, meansTable, scalingTable, firstCallsTable, targetsTable, notes];
console.log(
  parts
    .map((part) => part(report))
    .filter(Boolean)
    .join('\n\n'),
);
if (options.json) writeFileSync(options.json, `${JSON.stringify(report, null, 2)}\n`);
if (options.svg) writeFileSync(options.svg, await chart(report));
if (hasFailure(report) || present(report).length === 0) process.exitCode = 1;
