/** Times other schedules for a launch, on copies of the arrays that it writes, and keeps the fastest. */
import { debuglog } from 'node:util';
import type { Command, DeviceBuffer } from '@squall/backend-sdk';
import { DeviceError } from '@squall/core';
import type { Datum, LaunchSample, Section } from '@squall/ir';
import type { Tuning } from '@squall/scheduler';
import { readTuning, tuningKeyOf, writeTuning } from '../cache/stored-tuning.js';
import type { Decision } from '../compile/program.js';
import type { Variant } from '../compile/variants.js';
import type { Allocation } from '../memory/allocation.js';
import { Launch } from './launch.js';
import type { Execution, Task } from './task.js';
import { bringTraffic } from './traffic.js';
import { waitFor, type Work } from './work.js';

const debug = debuglog('squall');

const RUNS = 5;
/** One run of a candidate is enough if it is this much slower than the best, or takes this long. */
const [HOPELESS, LONG_NS] = [1.5, 5e7];
/** A smaller gain may be noise. */
const LEAST_GAIN = { share: 0.01, ns: 1500 };

interface Trial {
  readonly variant: Variant<Decision>;
  readonly tuning: Tuning;
  readonly ns: number;
}

class Tuner {
  private readonly copies = new Map<Allocation, DeviceBuffer>();
  /** By their source, since knobs that the schedule ignores give the same code again. */
  private readonly times = new Map<string, number>();

  constructor(
    private readonly execution: Execution,
    private readonly task: Task,
    private readonly inputs: readonly Datum[],
    private readonly compile: (tuning: Tuning) => Variant<Decision>,
  ) {}

  /** It turns one knob at a time, and keeps each gain. Gives nothing if there is no memory for the copies. */
  *search(first: Variant<Decision>): Work<Trial | undefined> {
    const { execution, task } = this;
    const { traffic } = this.launchOf(first);
    yield* bringTraffic(traffic, task.device, execution);
    yield* execution.stream.flush();
    try {
      for (const { allocation, written } of traffic) {
        if (written.length > 0 && !this.copies.has(allocation))
          this.copies.set(allocation, task.device.pool.take(allocation.bufferOn(task.device).bytes));
      }
      let best = yield* this.try(first, {}, Infinity);
      const turned = new Set<string>();
      for (let knob; (knob = best.variant.product.code!.schedule.knobs.find(({ name }) => !turned.has(name)));) {
        const { name, value, options } = knob;
        turned.add(name);
        for (const option of options.filter((each) => each !== value)) {
          execution.signal?.throwIfAborted();
          const tuning = { ...best.tuning, [name]: option };
          const trial = yield* this.try(this.compile(tuning), tuning, best.ns);
          if (best.ns - trial.ns > Math.max(LEAST_GAIN.share * trial.ns, LEAST_GAIN.ns)) best = trial;
        }
      }
      return best;
    } catch (error) {
      if (error instanceof DeviceError && error.code === 'OUT_OF_MEMORY') return undefined;
      throw error;
    } finally {
      for (const copy of this.copies.values()) task.device.pool.give(copy);
    }
  }

  private launchOf({ product, values }: Variant<Decision>): Launch {
    return new Launch(this.execution, this.task, product.code!, this.inputs, values);
  }

  private *try(variant: Variant<Decision>, tuning: Tuning, bestNs: number): Work<Trial> {
    const { artifact, schedule } = variant.product.code!;
    const key = `${JSON.stringify(schedule.spread)} ${artifact.source}`;
    if (!this.times.has(key)) this.times.set(key, yield* this.time(this.launchOf(variant), bestNs));
    const ns = this.times.get(key)!;
    debug(
      'tuning %s: %d µs with %j: %s',
      this.task.program.func.name,
      Math.round(ns / 100) / 10,
      tuning,
      schedule.description,
    );
    return { variant, tuning, ns };
  }

  private *time(launch: Launch, bestNs: number): Work<number> {
    const { device } = this.task;
    const scratch: DeviceBuffer[] = [];
    try {
      const borrow = (bytes: number): DeviceBuffer => scratch[scratch.push(device.pool.take(bytes)) - 1];
      const own = yield* launch.inIsolation(this.copies, borrow);
      if (!own) return Infinity;
      const restores = [...this.copies].map(([allocation, to]): Command => {
        const from = allocation.bufferOn(device);
        return { kind: 'copy', from, to, bytes: from.bytes };
      });
      let least = Infinity;
      for (let run = 0; run < RUNS && (run < 2 || least < Math.min(HOPELESS * bestNs, LONG_NS)); run++) {
        const times = yield* waitFor(device.connection.submit([...restores, ...own], true));
        least = Math.min(
          least,
          times!.slice(restores.length).reduce((a, b) => a + b),
        );
      }
      return least;
    } finally {
      for (const buffer of scratch) device.pool.give(buffer);
    }
  }
}

/** The variant to take the place of this one. What a search finds is kept on disk. */
export function* tuneVariant(
  execution: Execution,
  task: Task,
  section: Section,
  [inputs, sample]: readonly [readonly Datum[], LaunchSample],
  variant: Variant<Decision>,
): Work<Variant<Decision>> {
  const { program, settings, device } = task;
  const compiler = program.compilerFor(settings, device);
  const compile = (tuning: Tuning): Variant<Decision> => compiler.tunedVariantFor(section, sample, tuning);
  const key = tuningKeyOf(section, variant, settings, device);
  let tuning = readTuning(key);
  if (!tuning) {
    execution.trace?.diverge();
    tuning = (yield* new Tuner(execution, task, inputs, compile).search(variant))?.tuning;
    if (tuning) writeTuning(key, tuning);
  }
  const winner = compile(tuning ?? {});
  winner.product.code!.isTuned = true;
  compiler.replace(section, variant, winner);
  return winner;
}
