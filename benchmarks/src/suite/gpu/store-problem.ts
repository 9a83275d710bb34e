import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { accelerate, devices } from '@squall/api';
import { bytesOf, elementsOf, type Benchmark, type Problem, type Size } from '../benchmark.js';
import { describeArray } from '../job.js';
import { floorOf, numbersOf } from '../reference.js';
import type { StoredProblem } from './protocol.js';

/**
 * At a GPU's sizes, the plain calls would take most of an hour. In `'exact'` precision a CPU device gives their results in
 * seconds, and the peers, which share no code with it, are checked against those too.
 */
function computeExpected({ kernel, args }: Problem, size: Size): { value: number | void; reference: string } {
  const device = size === 'tiny' ? undefined : devices().find(({ backend }) => ['llvm', 'wasm'].includes(backend));
  if (!device) return { value: kernel(...args), reference: 'the plain call in Node' };
  const value = accelerate(kernel, { device, precision: 'exact' }).sync(...args);
  return { value, reference: `\`${device.backend}\` in \`'exact'\` precision` };
}

export function storeProblem(benchmark: Benchmark, size: Size, folder: string): StoredProblem {
  const problem = benchmark.problem(size);
  const { extent, tolerance } = problem;
  const fileOf = (kind: string, position: number): string => join(folder, `${kind}-${position}`);
  mkdirSync(folder, { recursive: true });

  const arrays = problem.args.flatMap((arg, position) => {
    if (typeof arg === 'number') return [];
    const array = elementsOf(arg);
    writeFileSync(fileOf('argument', position), bytesOf(array));
    return [{ position, array, checksum: crc32(bytesOf(array)) }];
  });
  const { value, reference } = computeExpected(problem, size);
  const outputs = arrays
    .filter(({ array, checksum }) => crc32(bytesOf(array)) !== checksum)
    .map(({ position, array }) => {
      writeFileSync(fileOf('expected', position), bytesOf(array));
      return { position, file: fileOf('expected', position), floor: floorOf(numbersOf(array), tolerance) };
    });
  if (outputs.length === 0 && value === undefined) throw new Error('The call has no result');

  return {
    kernel: problem.kernel.name,
    extent,
    args: problem.args.map((arg, at) => (typeof arg === 'number' ? arg : describeArray(arg, fileOf('argument', at)))),
    outputs,
    updated: benchmark.updated,
    value: value === undefined ? null : { expected: value, floor: floorOf([value], tolerance) },
    tolerance,
    work: benchmark.work(size, problem),
    reference,
  };
}
