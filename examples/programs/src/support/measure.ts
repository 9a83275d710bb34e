import { accelerate, type AccelerateOptions } from '@squall/api';

export async function timed<Result>(work: () => Result): Promise<{ result: Awaited<Result>; ms: number }> {
  const start = performance.now();
  const result = await work();
  return { result, ms: performance.now() - start };
}

export const inMs = (ms: number): string => `${ms.toFixed(ms < 100 ? 1 : 0)} ms`;

export const printLine = (label: string, text: string): void => console.log(`${label.padEnd(10)}${text}`);

export interface Run<Args, Result> {
  readonly args: Args;
  readonly result: Result;
  readonly ms: number;
}

/** The best of three runs, each on fresh arguments, or one run if that takes seconds. */
export async function bestRun<Args extends unknown[], Result>(
  fn: (...args: Args) => Result,
  makeArgs: () => Args,
): Promise<Run<Args, Awaited<Result>>> {
  const runs: Run<Args, Awaited<Result>>[] = [];
  while (runs.length < 3 && !(runs[0]?.ms > 2000)) {
    const args = makeArgs();
    runs.push({ args, ...(await timed(() => fn(...args))) });
  }
  return runs.reduce((best, run) => (run.ms < best.ms ? run : best));
}

export function printBeside(label: string, other: { ms: number }, squall: { ms: number }, note: string): void {
  printLine(label, `${inMs(other.ms)} ${note}: Squall has ${(other.ms / squall.ms).toFixed(2)}× the speed`);
}

/** Runs a function through Squall, copies included, and as it is in Node. Prints both times. */
export async function runBothWays<Args extends unknown[], Result>(
  fn: (...args: Args) => Result,
  makeArgs: () => Args,
  options: AccelerateOptions<Args> = {},
): Promise<Record<'squall' | 'node', Run<Args, Awaited<Result>>>> {
  const fast = accelerate(fn, { requireParallel: true, ...options });
  const call = (...args: Args) => fast(...args);
  const args = makeArgs();
  const first = await timed(() => call(...args));
  const squall = await bestRun(call, makeArgs);
  const { device, launches } = fast.profile!;
  printLine('Squall', `${inMs(squall.ms)} on ${device}, in ${launches} launches; ${inMs(first.ms)} at the first call`);
  const node = await bestRun(fn, makeArgs);
  printBeside('Node', node, squall, 'for the same function');
  return { squall, node };
}
