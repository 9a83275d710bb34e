import { timeFirstCalls, WARM_UPS } from '../first-call-programs.js';
import { withScratchFolder, type Program } from '../run-program.js';
import { median } from '../statistics.js';
import type { Benchmark, Size } from './benchmark.js';
import { describeMachine } from './machine.js';
import { Reference } from './reference.js';
import { REPORT_VERSION } from './report.js';
import type { Contender, Outcome, Row, ScalingPoint, SuiteReport, Timing } from './report.js';
import { PEERS } from './runners/peers.js';
import { Absent, Unsupported, type Runner, type Settings } from './runners/runner.js';
import { openDevice } from './runners/squall.js';

export interface SuiteOptions extends Settings {
  readonly benchmarks: readonly Benchmark[];
  readonly size: Size;
  readonly devices: readonly string[];
  readonly peers: readonly string[];
  /** Also runs the compute-bound benchmarks with 1, 2, 4… threads, up to the physical cores. */
  readonly scaling?: boolean;
  readonly firstCalls?: boolean;
  /** Called before each step, with the number of benchmarks that are finished. */
  readonly onStep?: (finished: number, step: string) => void;
}

type Runners = ReadonlyMap<string, Runner>;
type Announce = (step: string) => void;

export const threadCounts = (cores: number): number[] => [
  ...Array.from({ length: Math.ceil(Math.log2(cores)) }, (_, power) => 2 ** power),
  cores,
];

export function outcomeOf(error: unknown): Outcome {
  const reason = error instanceof Error ? error.message : String(error);
  return { status: error instanceof Unsupported ? 'unsupported' : 'failed', reason };
}

export async function attempt(measure: () => Promise<Timing>): Promise<Outcome> {
  try {
    return { status: 'verified', ...(await measure()) };
  } catch (error) {
    return outcomeOf(error);
  }
}

async function openContenders(options: SuiteOptions): Promise<{ contenders: Contender[]; runners: Runners }> {
  const contenders: Contender[] = [];
  const runners = new Map<string, Runner>();
  for (const name of [...options.devices, ...options.peers]) {
    options.onStep?.(0, `starting ${name}`);
    const kind = options.devices.includes(name) ? 'device' : 'peer';
    try {
      const runner = kind === 'device' ? openDevice(name, options) : await PEERS[name](options);
      runners.set(name, runner);
      contenders.push({ name, kind, about: runner.about, absent: false });
    } catch (error) {
      if (!(error instanceof Absent)) throw error;
      contenders.push({ name, kind, about: error.message, absent: true });
    }
  }
  return { contenders, runners };
}

async function measureEach(runners: Runners, reference: Reference, announce: Announce): Promise<Row['outcomes']> {
  const outcomes: Record<string, Outcome> = {};
  for (const [name, runner] of runners) {
    announce(`on ${name}`);
    reference.reset();
    outcomes[name] = await attempt(() => runner.measure(reference));
  }
  return outcomes;
}

async function measureScaling(
  runners: Runners,
  reference: Reference,
  cores: number,
  announce: Announce,
): Promise<ScalingPoint[]> {
  const points: ScalingPoint[] = [];
  for (const [device, { measureWithThreads }] of runners) {
    if (!measureWithThreads) continue;
    for (const threads of threadCounts(cores)) {
      announce(`on ${device}, threads: ${threads}`);
      reference.reset();
      points.push({ device, threads, outcome: await attempt(() => measureWithThreads(reference, threads)) });
    }
  }
  return points;
}

async function medianFirstCall(program: Program): Promise<Timing> {
  const calls = (await withScratchFolder((folder) => timeFirstCalls(program, folder))).slice(WARM_UPS);
  const totalMs = median(calls.map(({ total }) => total));
  return { kernelMs: totalMs, totalMs, runs: calls.length };
}

async function measureFirstCalls(runners: Runners, announce: Announce): Promise<Record<string, Outcome>> {
  const outcomes: Record<string, Outcome> = {};
  for (const [name, { firstCalls }] of runners) {
    if (!firstCalls) continue;
    announce(`first calls on ${name}`);
    outcomes[name] = await attempt(() => medianFirstCall(firstCalls));
  }
  return outcomes;
}

/** Contenders take turns on each benchmark, so that a change in the machine's load falls on all of them. */
export async function runSuite(options: SuiteOptions): Promise<SuiteReport> {
  const { benchmarks, size, threads, onStep } = options;
  const machine = await describeMachine();
  const { contenders, runners } = await openContenders(options);
  const rows: Row[] = [];
  for (const { name, group, matrixProduct, computeBound, problem } of benchmarks) {
    const announce: Announce = (step) => onStep?.(rows.length, `${name} ${step}`);
    announce('as a plain call');
    const reference = new Reference(problem(size));
    const outcomes = await measureEach(runners, reference, announce);
    const scales = options.scaling && computeBound && group !== 'extra';
    const scaling = scales ? await measureScaling(runners, reference, machine.physicalCores, announce) : undefined;
    rows.push({ name, group, matrixProduct, computeBound, extent: reference.problem.extent, outcomes, scaling });
  }
  const firstCalls = options.firstCalls
    ? await measureFirstCalls(runners, (step) => onStep?.(rows.length, step))
    : undefined;
  return { version: REPORT_VERSION, kind: 'suite', machine, size, threads, contenders, rows, firstCalls };
}
