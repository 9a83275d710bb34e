import { accelerate, type Device } from '@squall/api';
import { BENCHMARKS, bestOf, Reference, SIZES, type Benchmark, type Size } from '@squall/benchmarks';
import { chosenDevice } from '../backends/find-device.js';
import { printJson, printTable, type JsonOption } from '../output.js';
import { choose, splitList } from '../usage-error.js';

export interface BenchOptions extends JsonOption {
  readonly size: string;
  readonly list?: boolean;
}

interface Row {
  readonly name: string;
  readonly extent: string;
  readonly nodeMs?: number;
  readonly kernelMs?: number;
  /** With copies. */
  readonly callMs?: number;
  readonly error?: string;
}

const SETTINGS = { threads: 1, budgetMs: 300 };

async function measure(benchmark: Benchmark, size: Size, device: Device): Promise<Row> {
  const problem = benchmark.problem(size);
  const { kernel, args, extent } = problem;
  const { name } = benchmark;
  try {
    const reference = new Reference(problem);
    const fast = accelerate(kernel, { device, profiler: 'silent' });
    reference.verify(fast.sync(...args));
    const onDevice = await bestOf(() => (fast.sync(...args), fast.profile!.kernelNs! / 1e6), SETTINGS);
    const inNode = await bestOf(() => void kernel(...args), SETTINGS);
    return { name, extent, nodeMs: inNode.totalMs, kernelMs: onDevice.kernelMs, callMs: onDevice.totalMs };
  } catch (error) {
    return { name, extent, error: (error as Error).message };
  }
}

export async function bench(typed: readonly string[], { json, size: typedSize, list }: BenchOptions): Promise<void> {
  const known = BENCHMARKS.map(({ name }) => name);
  if (list) return json ? printJson({ benchmarks: known }) : console.log(known.join('\n'));
  const names = typed.length > 0 ? splitList(typed.join()).map((name) => choose('benchmark', name, known)) : known;
  const [size, device] = [choose('size', typedSize, SIZES), chosenDevice()];
  const rows: Row[] = [];
  for (const name of names) {
    console.error(`${rows.length + 1}/${names.length} ${name}`);
    rows.push(await measure(BENCHMARKS[known.indexOf(name)], size, device));
  }
  const failures = rows.filter(({ error }) => error);
  if (failures.length > 0) process.exitCode = 1;
  if (json) return printJson({ device: device.id, size, benchmarks: rows });

  const figure = (value = NaN): string => (Number.isNaN(value) ? '-' : String(Number(value.toPrecision(3))));
  console.log(`\nOn ${device.id} (${device.name}); the best of several runs, each result verified against Node\n`);
  printTable(rows, {
    Benchmark: ({ name }) => name,
    Size: ({ extent }) => extent,
    'Node ms': ({ nodeMs }) => figure(nodeMs),
    'Kernel ms': ({ kernelMs }) => figure(kernelMs),
    'With copies': ({ callMs }) => figure(callMs),
    'Speed-up with copies': ({ nodeMs, callMs, error }) => (error ? 'failed' : `${figure(nodeMs! / callMs!)}×`),
  });
  for (const { name, error } of failures) console.log(`\n${name}: ${error}`);
}
