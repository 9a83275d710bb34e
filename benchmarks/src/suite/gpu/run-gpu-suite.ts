import type { Benchmark, Size } from '../benchmark.js';
import { describeMachine } from '../machine.js';
import { REPORT_VERSION, type Contender, type Outcome, type Row, type SuiteReport } from '../report.js';
import { attempt, outcomeOf } from '../run-suite.js';
import { ContenderProcess } from './contender-process.js';
import type { Entrant } from './entrants.js';
import { ProblemStore } from './problem-store.js';
import type { StoredProblem } from './protocol.js';

const MOST_RUNS = 21;

export interface GpuSuiteOptions {
  readonly benchmarks: readonly Benchmark[];
  readonly size: Size;
  readonly entrants: readonly Entrant[];
  /** For how long a contender repeats a kernel, and again for how long a whole call. */
  readonly budgetMs: number;
  /** A contender that takes longer over one step is stopped, and fails that benchmark. */
  readonly limitMs: number;
  /** Called before each step, with the number of benchmarks that are finished. */
  readonly onStep?: (finished: number, step: string) => void;
  /** Called after each benchmark, with the report so far. */
  readonly onRow?: (report: SuiteReport) => void;
}

interface Started {
  readonly contender: Contender;
  readonly worker: ContenderProcess;
  readonly card?: string;
}

async function start({ name, kind, program }: Entrant, limitMs: number): Promise<Started> {
  const worker = new ContenderProcess(program, limitMs);
  try {
    const { about, card } = await worker.ask('about', {});
    return { contender: { name, kind, about, absent: false }, worker, card };
  } catch (error) {
    await worker.stop();
    return { contender: { name, kind, about: (error as Error).message.split('\n')[0], absent: true }, worker };
  }
}

async function measureCopy(field: readonly Started[]): Promise<number | undefined> {
  for (const { worker } of field.filter(({ contender }) => contender.kind === 'peer')) {
    // Without it the targets that need it are not measured, which is no reason to lose the rest.
    const rate = await worker.ask('copy', {}).catch(() => undefined);
    if (rate) return rate;
  }
}

async function measureEach(
  field: readonly Started[],
  problem: StoredProblem | Error,
  budgetMs: number,
  announce: (step: string) => void,
): Promise<Row['outcomes']> {
  announce('is checked');
  const refusals = await Promise.all(
    field.map(({ worker }) =>
      problem instanceof Error ? outcomeOf(problem) : worker.ask('check', { problem }).catch(outcomeOf),
    ),
  );
  const outcomes: Record<string, Outcome> = {};
  for (const [at, { contender, worker }] of field.entries()) {
    announce(`on ${contender.name}`);
    outcomes[contender.name] =
      refusals[at] ?? (await attempt(() => worker.ask('time', { budgetMs, mostRuns: MOST_RUNS })));
  }
  return outcomes;
}

/** Whatever is not timed happens on every core at once. While one contender is timed, nothing else runs. */
export async function runGpuSuite(options: GpuSuiteOptions): Promise<SuiteReport> {
  const { benchmarks, size, entrants, budgetMs, limitMs, onStep, onRow } = options;
  const store = new ProblemStore(size);
  let made = 0;
  const [machine, started, problems] = await Promise.all([
    describeMachine(),
    Promise.all(entrants.map((entrant) => start(entrant, limitMs))),
    store.make(benchmarks, () => onStep?.(0, `problems made: ${++made}`)),
  ]);
  const field = started.filter(({ contender }) => !contender.absent);
  try {
    const references = [...problems.values()].flatMap((problem) => (problem instanceof Error ? [] : problem.reference));
    const rows: Row[] = [];
    const report: SuiteReport = {
      version: REPORT_VERSION,
      kind: 'suite',
      machine,
      size,
      threads: machine.logicalCores,
      contenders: started.map(({ contender }) => contender),
      gpu: {
        card: field[0]?.card ?? 'No device',
        reference: [...new Set(references)].join(' and '),
        copyBytesPerMs: await measureCopy(field),
      },
      rows,
    };
    for (const benchmark of benchmarks) {
      const { name, group, matrixProduct, computeBound } = benchmark;
      const problem = problems.get(benchmark)!;
      const outcomes = await measureEach(field, problem, budgetMs, (step) => onStep?.(rows.length, `${name} ${step}`));
      const { extent, work } = problem instanceof Error ? { extent: '', work: undefined } : problem;
      rows.push({ name, group, matrixProduct, computeBound, extent, work, outcomes });
      onRow?.(report);
      await store.remove(benchmark);
    }
    return report;
  } finally {
    await Promise.all(field.map(({ worker }) => worker.stop()));
  }
}
