import type { Cell, Op, Section, Value } from '@squall/ir';
import type { Relays, Run } from '../compile/relays.js';

const NONE: readonly Op[] = [];

/** The values that the host has not worked out, because they come from a total that is still on the device. */
export class WaitingValues {
  /** With the op that would give each. */
  private readonly ops = new Map<Value, Op>();

  /** Without `relays`, every total goes to the host. */
  constructor(private readonly relays?: Relays) {}

  get isEmpty(): boolean {
    return this.ops.size === 0;
  }

  /** Tells whether the op can be put off, and if so does that. */
  defers(op: Op): boolean {
    const waits = op.args.some((arg) => this.ops.has(arg)) && this.relays!.totals.canWait(op);
    for (const result of op.results) this.ops.delete(result);
    if (waits) this.ops.set(op.results[0], op);
    return waits;
  }

  /** The ops that the host must now run, to have these values. */
  claim(values: readonly Value[]): readonly Op[] {
    const ops = this.opsFor(values);
    for (const { results } of ops) this.ops.delete(results[0]);
    return ops;
  }

  /** What to launch for a loop, once its prelude has been run or put off, and the ops that the host must run first. */
  relay(run: Run, own: Section): { section: Section; first: readonly Op[]; cells: readonly Cell[] } {
    const { relays } = this;
    if (!relays) return { section: own, first: NONE, cells: [] };
    const needed = this.opsFor(own.inputs);
    const hasLoads = needed.some(({ kind }) => kind === 'load');
    const before = hasLoads ? needed.filter((op) => !own.prelude.includes(op)) : NONE;
    const first = hasLoads ? NONE : this.claim(own.inputs);
    return { section: relays.sectionOf(run, own, before), first, cells: relays.cellsOf(run) };
  }

  /** For once a launch has run. */
  ran({ members }: Run, cells: readonly Cell[]): void {
    for (const { results } of members) for (const result of results) this.ops.delete(result);
    for (const { total, load } of cells) this.ops.set(total, load);
  }

  private opsFor(values: readonly Value[]): readonly Op[] {
    if (this.isEmpty) return NONE;
    const found = new Set<Op>();
    const visit = (value: Value): void => {
      const op = this.ops.get(value);
      if (!op || found.has(op)) return;
      op.args.forEach(visit);
      found.add(op);
    };
    values.forEach(visit);
    return [...found];
  }
}
