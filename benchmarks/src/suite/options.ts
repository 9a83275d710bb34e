/** The parts of the suite's command line. */
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { Presets, SingleBar } from 'cli-progress';
import { InvalidArgumentError, Option } from 'commander';
import { SIZES, type Benchmark } from './benchmark.js';
import { BENCHMARKS } from './catalogue.js';

const list = (text: string): string[] => [...new Set(text.split(',').map((item) => item.trim()))].filter(Boolean);

export const devicesNamed = (text: string): string[] => (text === 'none' ? [] : list(text.toLowerCase()));

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) < least)
      throw new InvalidArgumentError(`Give a whole number from ${least}.`);
    return Number(text);
  };
}

function unknownName(name: string, known: readonly string[]): never {
  throw new InvalidArgumentError(`${name} is none of ${known.join(', ')}.`);
}

export function peersOption(known: readonly string[]): Option {
  return new Option('--peers <names>', `all, none, or some of ${known.join(',')}`).argParser((text) => {
    if (text === 'none') return [];
    if (text === 'all') return known;
    return list(text).map((name) => (known.includes(name) ? name : unknownName(name, known)));
  });
}

/** Checked now, so that a long run is not lost at its end. */
export function outputFile(file: string): string {
  if (!existsSync(dirname(file))) throw new InvalidArgumentError(`There is no folder ${dirname(file)}.`);
  return file;
}

function benchmarksNamed(text: string): Benchmark[] {
  const names = BENCHMARKS.map(({ name }) => name);
  if (list(text).length === 0) throw new InvalidArgumentError('Name at least one benchmark.');
  return list(text).map(
    (wanted) =>
      BENCHMARKS.find(({ name }) => name.toLowerCase() === wanted.toLowerCase()) ?? unknownName(wanted, names),
  );
}

export const onlyOption = new Option('--only <benchmarks>', 'these alone, with commas between').argParser(
  benchmarksNamed,
);
export const sizeOption = new Option('--size <size>', 'the sizes of the problems').choices(SIZES);
export const budgetOption = new Option('--budget <ms>', 'how long each kernel is repeated for').argParser(
  wholeNumber(0),
);

/** Shows a bar on stderr while `work` runs, or lines if that is no terminal. */
export async function withProgress<Result>(
  total: number,
  work: (onStep: (finished: number, step: string) => void) => Promise<Result>,
): Promise<Result> {
  const format = '{bar} {value}/{total} {duration_formatted} {step}';
  const bar = new SingleBar({ format, barsize: 20, clearOnComplete: true, noTTYOutput: true }, Presets.shades_classic);
  bar.start(total, 0, { step: '' });
  try {
    return await work((finished, step) => bar.update(finished, { step }));
  } finally {
    bar.stop();
  }
}
