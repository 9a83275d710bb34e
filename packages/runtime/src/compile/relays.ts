/** The sections of loops that take totals from the device, or leave their own there. */
import { internalStep, outlineAround, type Cell, type Op, type Section, type Totals } from '@squall/ir';
import { tidySection } from './pipeline.js';

/** One launch's loop, and the function's own loops that it stands for. */
export interface Run {
  readonly loop: Op;
  readonly members: readonly Op[];
}

export class Relays {
  private readonly cells = new WeakMap<Op, readonly Cell[]>();
  private readonly sections = new WeakMap<Section, { before: readonly Op[]; section: Section }[]>();

  constructor(readonly totals: Totals) {}

  cellsOf({ loop, members }: Run): readonly Cell[] {
    if (!this.cells.has(loop)) this.cells.set(loop, this.totals.cellsFor(members));
    return this.cells.get(loop)!;
  }

  /** In the place of `own`, the loop's section. It runs `before` first, and stores to the loop's cells last. */
  sectionOf(run: Run, own: Section, before: readonly Op[]): Section {
    const cells = this.cellsOf(run);
    if (before.length === 0 && cells.length === 0) return own;
    const known = this.sections.get(own) ?? this.sections.set(own, []).get(own)!;
    const isSame = (ops: readonly Op[]): boolean =>
      ops.length === before.length && ops.every((op, at) => op === before[at]);
    const found = known.find((each) => isSame(each.before));
    if (found) return found.section;

    const { loop, members } = run;
    const totals = members.flatMap(({ results }) => results);
    const ops = [...before, loop, ...cells.map(({ total, store }) => store(loop.results[totals.indexOf(total)]))];
    const outputs = cells.length > 0 ? [] : own.outputs;
    const section = internalStep('outline', own.func, () => outlineAround(own, ops, outputs, tidySection));
    known.push({ before, section });
    return section;
  }
}
