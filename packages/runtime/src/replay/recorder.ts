/** Watches one execution of a plan, and keeps its lists of commands if a later one could run the same again. */
import type { Scalar, Section } from '@squall/ir';
import type { Decision } from '../compile/program.js';
import { layoutOf, type Variant } from '../compile/variants.js';
import type { CommandList, Loan } from '../execute/stream.js';
import type { Step, Trace } from '../execute/task.js';
import type { Work } from '../execute/work.js';
import type { Allocation, Whereabouts } from '../memory/allocation.js';
import type { PreparedTask } from '../plans/plan-task.js';

/** Past these, the host's share of the time is small or the scratch memory is not. */
const MAX_COMMANDS = 8192;
const MAX_SCRATCH_BYTES = 2 ** 26;

/** For each allocation that is watched. */
export type State = readonly Whereabouts[];

interface RecordedStep {
  readonly step: Step;
  readonly signature: readonly unknown[];
}

interface RecordedChoice {
  readonly section: Section;
  readonly layout: string;
  readonly variant: Variant<Decision>;
  readonly shortfall: number;
}

/** The host's way through one task. Several variants may suit a launch, so the ones that it took are part of it. */
export interface Walk {
  readonly choices: RecordedChoice[];
  readonly steps: RecordedStep[];
}

export interface Tape {
  readonly allocations: readonly Allocation[];
  readonly before: State;
  readonly after: State;
  /** Each with the state that it leaves, if a fault ends the execution there. */
  readonly lists: readonly (CommandList & { readonly state: State })[];
  readonly walks: ReadonlyMap<PreparedTask, Walk>;
  /** Buffers that the lists use, and that are out of their pools for as long as the tape is kept. */
  readonly scratch: readonly Loan[];
}

export function returnScratch(scratch: readonly Loan[]): void {
  for (const [owner, buffer] of scratch) owner.pool.give(buffer);
}

const sameBuffers = (a: Whereabouts, b: Whereabouts): boolean =>
  a.copies.length === b.copies.length && a.copies.every(({ buffer }, at) => buffer === b.copies[at].buffer);

const joined = (a: CommandList, b: CommandList): CommandList => ({
  ...b,
  commands: [...a.commands, ...b.commands],
  retractions: [...a.retractions, ...b.retractions],
});

export class Recorder {
  private readonly before: State;
  private readonly lists: Tape['lists'][number][] = [];
  private readonly walks = new Map<PreparedTask, Walk>();
  private readonly scratch: Loan[] = [];
  private commandCount = 0;
  private scratchBytes = 0;
  private isSpoilt = false;

  constructor(private readonly allocations: readonly Allocation[]) {
    this.before = this.state();
  }

  traceOf(task: PreparedTask): Trace {
    const walk: Walk = { choices: [], steps: [] };
    const { choices, steps } = walk;
    this.walks.set(task, walk);
    return {
      diverge: () => this.spoil(),
      allocate() {},
      variant: (section, sample, select) => {
        const variant = select();
        if (!this.isSpoilt)
          choices.push({ section, layout: layoutOf(sample), variant, shortfall: variant.shortfall(sample.numbers) });
        return variant;
      },
      step: (step): Work<Scalar[]> => {
        if (!this.isSpoilt) steps.push({ step, signature: step.signature() });
        return step.run();
      },
    };
  }

  listRan(list: CommandList, retired: Loan[]): void {
    this.commandCount += list.commands.length;
    if (this.commandCount > MAX_COMMANDS) this.spoil();
    if (this.isSpoilt) return;
    // The host has nothing to do between two lists for one device, unless the first can fault.
    const last = this.lists.at(-1);
    const joins = last?.device === list.device && !last.reports.some(({ layout }) => layout.mayFault);
    this.lists.push({ ...(joins ? joined(this.lists.pop()!, list) : list), state: this.state() });
    this.keep(retired);
  }

  keep(retired: Loan[]): void {
    if (this.lists.length === 0) return;
    for (const [, { bytes }] of retired) this.scratchBytes += bytes;
    if (this.scratchBytes > MAX_SCRATCH_BYTES) this.spoil();
    if (!this.isSpoilt) this.scratch.push(...retired.splice(0));
  }

  /** For an execution that ended well. One that made or freed an array's buffer cannot be repeated. */
  finish(): Tape | undefined {
    const { allocations, before, lists, walks, scratch } = this;
    const after = this.state();
    if (!after.every((whereabouts, at) => sameBuffers(whereabouts, before[at]))) this.spoil();
    if (this.isSpoilt) return undefined;
    const isSteady = allocations.every((allocation, at) => allocation.isAt(before[at]));
    return { allocations, before: isSteady ? after : before, after, lists, walks, scratch };
  }

  spoil(): void {
    this.isSpoilt = true;
    returnScratch(this.scratch.splice(0));
  }

  private state(): State {
    return this.allocations.map((allocation) => allocation.whereabouts());
  }
}
