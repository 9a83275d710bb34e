/** Writes several iterations of a launch side by side. They share each loop and branch that goes the same way in them all. */
import {
  carriedOffsets,
  Divergence,
  escapingJumps,
  isAccess,
  isJump,
  isLoop,
  newValue,
  someOp,
  type Builder,
  type Label,
  type Op,
  type Rewriter,
  type Value,
} from '@squall/ir';
import type { Interior } from './interior.js';
import { countersOf, type Parallel } from './launch.js';

type Control = Extract<Op, { readonly label: Label }>;

const decidersOf = (op: Control): readonly Value[] =>
  isLoop(op) ? op.args.slice(0, carriedOffsets(op).args) : op.args;

export class Jam {
  /** The control ops that are written once. */
  readonly shared = new Set<Op>();
  readonly divergence: Divergence;

  /** For the iterations of a tile, in the interior. */
  constructor(
    private readonly launch: Parallel,
    tile: readonly number[],
    private readonly interior: Interior,
  ) {
    const [body] = launch.regions;
    const seeds = countersOf(launch).filter((_, axis) => tile[axis] > 1);
    this.divergence = new Divergence(body, launch.label, seeds, (op) => typeof interior.outcomes.get(op) === 'boolean');
    // The launch's own totals pass from each copy to the next, which must therefore wait for it.
    const found = launch.results.length === 0 ? this.sharedAmong(body.ops) : undefined;
    for (const op of found ?? []) this.shared.add(op);
  }

  /** The ops of the launch's body, once for each copy. */
  write(build: Builder, copies: readonly Rewriter[]): void {
    const labels = new Map<Label, Label>();
    const gather = (values: readonly Value[]): Value[] =>
      copies.flatMap((copy) => values.map((value) => copy.value(value)));
    const shareOut = (old: readonly Value[], values: readonly Value[]): void =>
      copies.forEach((copy, index) => copy.bind(old, values.slice(index * old.length)));
    const fresh = (old: readonly Value[]): Value[] => old.map(({ type, name }) => newValue(type, name));

    const control = (op: Control): void => {
      const label: Label = { name: op.label.name };
      labels.set(op.label, label);
      const deciders = decidersOf(op);
      const args = [...deciders.map((value) => copies[0].value(value)), ...gather(op.args.slice(deciders.length))];
      const regions = op.regions.map(({ params, ops }) => {
        const [counters, carried] = op.kind === 'for' ? [params.slice(0, 1), params.slice(1)] : [[], params];
        const [once, each] = [fresh(counters), copies.flatMap(() => fresh(carried))];
        for (const copy of copies) copy.bind(counters, once);
        shareOut(carried, each);
        return build.region([...once, ...each], () => region(ops));
      });
      const types = copies.flatMap(() => op.results.map(({ type }) => type));
      shareOut(op.results, build.emit({ ...op, label }, args, types, regions));
    };
    const region = (ops: readonly Op[]): void => {
      const at = ops.findIndex((op) => this.shared.has(op) || isJump(op));
      for (const copy of copies) copy.ops(at < 0 ? ops : ops.slice(0, at));
      const op = ops[at];
      if (!op) return;
      build.origin = op.origin;
      if (isJump(op)) {
        const kind = op.target === this.launch.label ? 'exit' : op.kind;
        return void build.emit({ kind, target: labels.get(op.target)! }, gather(op.args));
      }
      control(op as Control);
      region(ops.slice(at + 1));
    };
    build.block([], (done) => (labels.set(this.launch.label, done), region(this.launch.regions[0].ops)));
  }

  /** Absent if the copies might part ways there, by a jump out of an op that each has its own of. */
  private sharedAmong(ops: readonly Op[]): Op[] | undefined {
    const found: Op[] = [];
    for (const op of ops) {
      if (!('label' in op)) continue;
      const inside = this.goesAlike(op) ? op.regions.map((region) => this.sharedAmong(region.ops)) : [undefined];
      const leaves = escapingJumps([op]).length > 0;
      if (!inside.every((each) => each !== undefined)) {
        if (leaves) return undefined;
      } else if (leaves || this.gains(op) || inside.flat().length > 0) found.push(op, ...inside.flat());
    }
    return found;
  }

  private goesAlike(op: Control): boolean {
    const { divergence } = this;
    const mayAbort = op.regions.some((region) => divergence.abortsFrom(region) < region.ops.length);
    return !mayAbort && !divergence.isMasked(op.label) && !decidersOf(op).some((value) => divergence.varies(value));
  }

  private gains(op: Control): boolean {
    return isLoop(op) || (op.kind === 'if' && !this.interior.isSure(op.args[0]) && someOp([op], isAccess));
  }
}
