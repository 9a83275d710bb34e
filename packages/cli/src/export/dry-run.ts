/** Walks through a call on a device that runs nothing, to learn its launches. */
import type { Command, Target } from '@squall/backend-sdk';
import { elementOf, ELEMENTS, type Datum, type Section } from '@squall/ir';
import type { ObservedTask, Trace } from '@squall/runtime';
import { DryDriver } from './dry-driver.js';

type Variant = ReturnType<Trace['variant']>;
export type Code = NonNullable<Variant['product']['code']>;

export interface Decided {
  readonly section: Section;
  readonly variant: Variant;
}

/** One loop's run: a launch, or two for a reduction. */
export interface Step extends Decided {
  readonly code: Code;
  readonly commands: readonly (Command & { readonly kind: 'launch' })[];
}

export interface DryRun {
  /** The call's, with a blank array for each of its own. */
  readonly inputs: readonly Datum[];
  readonly decisions: readonly Decided[];
  readonly steps: readonly Step[];
  readonly commands: readonly Command[];
}

/** A time-step loop would otherwise give a manifest of any length. */
const MOST_STEPS = 256;

function refuse(): never {
  throw new Error(
    'It is no fixed list of launches: outside its loops it prints, makes an array or touches an element, ' +
      "or it uses one loop's total in another. Export its loops as functions of their own.",
  );
}

export function dryRun(observed: ObservedTask, backend: string, target: Target): DryRun {
  const { params } = observed.task.program.func.body;
  const inputs = observed.task.inputs.map((input, at) =>
    typeof input === 'object' ? new ELEMENTS[elementOf(params[at].type)].array(input.length) : input,
  );
  const driver = new DryDriver(target);
  const [decisions, steps]: [Decided[], Step[]] = [[], []];
  observed.movedTo(backend, driver).run(inputs, {
    diverge: refuse,
    allocate: refuse,
    variant(section, _, select) {
      decisions.push({ section, variant: select() });
      return decisions.at(-1)!.variant;
    },
    *step(step) {
      if (steps.length === MOST_STEPS)
        throw new Error(`It runs more than ${MOST_STEPS} loops. Export one step, and repeat that.`);
      const decided = decisions.at(-1)!;
      const results = yield* step.run();
      steps.push({ ...decided, code: decided.variant.product.code!, commands: step.commands });
      return results;
    },
  });
  return { inputs, decisions, steps, commands: driver.commands };
}
