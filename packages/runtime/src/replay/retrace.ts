/** Walks through a task again with other scalars, to learn whether it would launch the same as it did. */
import type { Command } from '@squall/backend-sdk';
import type { Datum } from '@squall/ir';
import { layoutOf } from '../compile/variants.js';
import { Stream } from '../execute/stream.js';
import type { Step, Trace } from '../execute/task.js';
import { immediately } from '../execute/work.js';
import type { Memory } from '../memory/memory.js';
import type { PreparedTask } from '../plans/plan-task.js';
import type { Walk } from './recorder.js';

export const sameItems = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((item, at) => Object.is(item, b[at]));

export interface Retraced {
  /** They come from the last run of the recorded steps. */
  readonly results: Datum[];
  /** What is to take the place of each recorded launch. */
  readonly patches: [recorded: Command, patched: Command][];
}

const DIVERGED = new Error('The walk has diverged');

function patchesFor({ commands }: Step, { scalars }: Step): Retraced['patches'] {
  const args = commands[0].args.map((arg, at) => (typeof arg === 'object' ? arg : (scalars[at] ?? arg)));
  return commands.map((command) => [command, { ...command, args }]);
}

/** Gives nothing if it would not. Either way, it changes nothing. */
export function retrace(task: PreparedTask, { choices, steps }: Walk, memory: Memory): Retraced | undefined {
  const patches: Retraced['patches'] = [];
  let [chosen, count] = [0, 0];
  const trace: Trace = {
    diverge() {
      throw DIVERGED;
    },
    allocate() {},
    variant(section, sample) {
      const choice = choices.at(chosen++);
      if (choice?.section !== section || choice.layout !== layoutOf(sample)) throw DIVERGED;
      if (choice.variant.shortfall(sample.numbers) > choice.shortfall) throw DIVERGED;
      return choice.variant;
    },
    step(step) {
      const recorded = steps.at(count++);
      if (!recorded || !sameItems(step.signature(), recorded.signature)) throw DIVERGED;
      patches.push(...patchesFor(recorded.step, step));
      return immediately(recorded.step.results());
    },
  };
  try {
    const { done, value } = task
      .run({ memory, stream: new Stream(), written: new Set(), mayChange: () => false, trace })
      .next();
    return done && count === steps.length ? { results: value as Datum[], patches } : undefined;
  } catch {
    return undefined; // An ordinary execution will meet any error again, at its proper place.
  }
}
