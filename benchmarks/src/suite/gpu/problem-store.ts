import { existsSync, mkdtempSync, rmSync, statfsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { nodeProgram, runProgram } from '../../run-program.js';
import type { Benchmark, Size } from '../benchmark.js';
import type { StoredProblem } from './protocol.js';

const MEMORY_FOLDER = '/dev/shm';
/** All the problems at a GPU's sizes, with room to spare. */
const NEEDED_BYTES = 20e9;

/** Files on a disk would be written back while kernels are timed. */
function bestParent(): string {
  if (!existsSync(MEMORY_FOLDER)) return tmpdir();
  const { bavail, bsize } = statfsSync(MEMORY_FOLDER);
  return bavail * bsize >= NEEDED_BYTES ? MEMORY_FOLDER : tmpdir();
}

/** The files of a run's problems. They last no longer than this process. */
export class ProblemStore {
  readonly #folder = mkdtempSync(join(bestParent(), 'squall-benchmark-'));

  constructor(private readonly size: Size) {
    process.once('exit', () => rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 }));
  }

  /** Makes them on every core, each in a process of its own. One that cannot be made gives its error. */
  async make(benchmarks: readonly Benchmark[], onMade: () => void): Promise<Map<Benchmark, StoredProblem | Error>> {
    const made = new Map<Benchmark, StoredProblem | Error>();
    await Readable.from(benchmarks).forEach(
      async (benchmark: Benchmark) => {
        made.set(benchmark, await this.#makeOne(benchmark).catch((error: Error) => error));
        onMade();
      },
      { concurrency: availableParallelism() },
    );
    return made;
  }

  remove({ name }: Benchmark): Promise<void> {
    return rm(join(this.#folder, name), { recursive: true, force: true });
  }

  async #makeOne({ name }: Benchmark): Promise<StoredProblem> {
    const script = new URL('../programs/store-problem.js', import.meta.url);
    const program = nodeProgram(script, name, this.size, join(this.#folder, name));
    return JSON.parse(await runProgram({ ...program, env: { SQUALL_BACKENDS: 'llvm,wasm' } })) as StoredProblem;
  }
}
