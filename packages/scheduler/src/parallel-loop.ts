/** Makes copies of a `parallel` op's body and combiner. */
import {
  escapingJumps,
  freeValues,
  isPure,
  terminatorOf,
  type Op,
  type Builder,
  type OpOf,
  type Rewrite,
  type Rewriter,
  type Type,
  type Value,
} from '@squall/ir';
import { inLockstep, type Keeping } from './lockstep.js';

type Values = readonly Value[];

export const endsOnlyAtItsEnd = ({ regions: [body] }: Op): boolean =>
  terminatorOf(body).kind === 'continue' && escapingJumps(body.ops).length === 1;

function updatesOf(op: OpOf<'parallel'>): Op[] | undefined {
  const { params, ops } = op.regions[0];
  const dependent = new Set(params.slice(op.rank));
  const updates = ops
    .slice(0, -1)
    .filter(
      (each) =>
        freeValues([each]).some((value) => dependent.has(value)) &&
        each.results.every((result) => dependent.add(result)),
    );
  return endsOnlyAtItsEnd(op) && updates.every(isPure) ? updates : undefined;
}

export class ParallelLoop {
  readonly counts: Values;
  readonly identities: Values;
  readonly types: readonly Type[];
  /** The ops that depend on the accumulators, if they can wait until the rest of an iteration has run. */
  readonly updates?: readonly Op[];
  private readonly build: Builder;

  constructor(
    readonly op: OpOf<'parallel'>,
    private readonly outer: Rewriter,
  ) {
    this.build = outer.build;
    const args = outer.args(op);
    this.counts = args.slice(0, op.rank);
    this.identities = args.slice(op.rank);
    this.types = op.results.map(({ type }) => type);
    this.updates = updatesOf(op);
  }

  nameOf(dimension: number): string | undefined {
    return this.op.regions[0].params[dimension].name;
  }

  /** One iteration. Gives the accumulators after it. */
  iterate(counters: Values, accumulators: Values, rewrite: Rewrite): Values {
    const { build, op } = this;
    return build.block(this.types, (label) => {
      const rewriter = this.enter(counters, accumulators, (nested, self) => {
        if (nested.kind !== 'continue' || nested.target !== op.label) return rewrite(nested, self);
        build.exit(label, self.args(nested));
        return [];
      });
      rewriter.ops(op.regions[0].ops);
    });
  }

  /** A rewriter for each of `lanes` iterations, from these counters on along one axis. */
  enterLanes(counters: Values, accumulators: readonly Values[], rewrite: Rewrite, axis = -1): Rewriter[] {
    const at = (lane: number): Values => counters.with(axis, this.build.op('add', counters.at(axis)!, lane));
    return accumulators.map((own, lane) => this.enter(at(lane), own, rewrite));
  }

  /**
   * A chunk of neighbouring iterations from each of `starts`, and a set of accumulators for each iteration. They go in
   * lockstep if the body allows it.
   */
  iterateChunks(
    starts: readonly Values[],
    accumulators: readonly Values[],
    rewrite: Rewrite,
    registers?: { readonly keeping: Keeping; readonly kept: readonly Map<number, Values>[] },
  ): Values[] {
    const { ops } = this.op.regions[0];
    const lanes = accumulators.length / starts.length;
    if (!endsOnlyAtItsEnd(this.op)) {
      return accumulators.map((own, at) => {
        const counters = starts[Math.floor(at / lanes)];
        return this.iterate(counters.with(-1, this.build.op('add', counters.at(-1)!, at % lanes)), own, rewrite);
      });
    }
    const chunks = starts.map((counters, at) => ({
      lanes: this.enterLanes(counters, accumulators.slice(at * lanes, (at + 1) * lanes), rewrite),
      kept: registers?.kept[at],
    }));
    inLockstep(chunks, ops.slice(0, -1), registers?.keeping);
    return chunks.flatMap((chunk) => chunk.lanes.map((lane) => lane.args(ops.at(-1)!)));
  }

  /** As `iterateChunks`, with only a few sets of accumulators, which the iterations take turns to update. */
  iterateInTurns(
    starts: readonly Values[],
    lanes: number,
    accumulators: readonly Values[],
    rewrite: Rewrite,
  ): Values[] {
    const { ops, params } = this.op.regions[0];
    const updates = this.updates!;
    const unbound = Array.from({ length: lanes }, () => this.identities);
    const chunks = starts.map((counters) => ({ lanes: this.enterLanes(counters, unbound, rewrite) }));
    inLockstep(
      chunks,
      ops.slice(0, -1).filter((op) => !updates.includes(op)),
    );
    const sets = [...accumulators];
    for (const [at, lane] of chunks.flatMap((chunk) => chunk.lanes).entries()) {
      lane.bind(params.slice(this.op.rank), sets[at % sets.length]);
      lane.ops(updates);
      sets[at % sets.length] = lane.args(ops.at(-1)!);
    }
    return sets;
  }

  /** `count` sets of accumulators from one list of them all. */
  setsOf(all: Values, count: number): Values[] {
    const { length } = this.identities;
    return Array.from({ length: count }, (_, set) => all.slice(set * length, (set + 1) * length));
  }

  combine(left: Values, right: Values): Values {
    const { build, op } = this;
    return build.block(this.types, (label) => {
      // A comparison of bigints faults here only if it has already done so in the body.
      const rewriter = this.outer.fork((nested) =>
        nested.kind === 'fault' ? (build.exit(label, left), []) : undefined,
      );
      rewriter.bindLabel(op.label, label);
      rewriter.bind(op.regions[1].params, [...left, ...right]);
      rewriter.ops(op.regions[1].ops);
    });
  }

  enter(counters: Values, accumulators: Values, rewrite: Rewrite): Rewriter {
    const { params } = this.op.regions[0];
    const rewriter = this.outer.fork(rewrite);
    rewriter.bind(params, [
      ...counters.map((counter, at) => this.build.convert(counter, params[at].type)),
      ...accumulators,
    ]);
    return rewriter;
  }
}
