/**
 * Runs each iteration of a launch, a *row*, on a team. A team that has no row, or has ended it early, must still meet the
 * others at their barriers. So the row is cut into stretches between the meetings, which only teams that are alive run.
 */
import type { Target } from '@squall/core';
import {
  allOps,
  freeValues,
  someOp,
  type Builder,
  type Label,
  type Op,
  type OpOf,
  type Rewrite,
  type Rewriter,
  type Type,
  type Value,
} from '@squall/ir';
import type { Frame } from '../frame.js';
import type { Keeping } from '../lockstep.js';
import { ParallelLoop } from '../parallel-loop.js';
import type { Shares } from '../shares.js';
import { unsigned } from '../spread.js';
import { tailOf } from './plan/team-accesses.js';
import type { TeamPlan } from './plan/teams.js';
import { combineSets, identitiesFor, strideAlong } from './strided.js';
import { Team } from './team.js';
import { forEachTile, offsetOf, productOf, range, unflatten } from './tiles.js';

type Values = readonly Value[];
type Parallel = OpOf<'parallel'>;
/** Ends the row, with the launch's totals as they then are. */
type Leave = (totals?: Values) => void;

/** Enough to hide an addition's latency. More would take the registers of loads in flight. */
const MOST_ACCUMULATORS = 4;

const slotOf = (op: Op): number | undefined => (op.kind === 'load' || op.kind === 'store' ? op.kept : undefined);
const mayFault = (op: Op): boolean => someOp([op], ({ kind }) => kind === 'fault');

class RowWriter {
  private readonly build: Builder;
  private readonly keeping: Keeping;
  /** For each chunk of a member, its elements in registers. */
  private readonly kept: Map<number, Values>[];

  constructor(
    private readonly frame: Frame,
    private readonly launch: ParallelLoop,
    private readonly plan: TeamPlan,
    private readonly team: Team,
    private readonly end: Label,
    private alive: Value,
    private totals: Values,
  ) {
    this.build = frame.build;
    const stores = allOps([launch.op]).filter((op) => op.kind === 'store' && op.kept !== undefined);
    const isOverwritten = (store: Op): boolean =>
      stores.includes(store) && stores.findLast((other) => slotOf(other) === slotOf(store)) !== store;
    this.keeping = { slotOf, isOverwritten };
    this.kept = range(plan.onChip?.chunks ?? 0).map(() => new Map<number, Values>());
  }

  /** Gives the launch's totals. Only the leader's count. */
  write(counters: Values): Values {
    const { build, launch, plan, team } = this;
    const { ops } = launch.op.regions[0];
    const row = launch.enter(counters, this.totals, () => undefined);
    const tail = plan.leaderRunsTail ? tailOf(launch.op) : [];
    const shared = ops.slice(0, ops.length - tail.length);
    let start = 0;
    shared.forEach((op, at) => {
      if (op.kind !== 'parallel' && !(op.kind === 'store' && plan.fencesStores)) return;
      this.between(row, shared.slice(start, at), ops.slice(at));
      start = at + 1;
      if (op.kind === 'parallel') return row.bind(op.results, this.share(op, row));
      this.frame.barrier(true);
      this.between(row, [op], []);
      this.frame.barrier(true);
    });
    this.between(row, shared.slice(start), tail);
    this.alive = build.op('and', this.alive, team.isLeader);
    this.stretch([], (leave) => (row.fork(this.lowering(leave)).ops(tail), []));
    return this.totals;
  }

  private lowering(leave: Leave): Rewrite {
    const lower = this.frame.lowering(this.end, leave);
    return (op, rewriter) =>
      op.kind === 'continue' && op.target === this.launch.op.label
        ? (leave(rewriter.args(op)), [])
        : lower(op, rewriter);
  }

  /** Runs `fill` if the team is alive. What it gives is zeros otherwise. */
  private stretch(types: readonly Type[], fill: (leave: Leave) => Values): Values {
    const { build, alive, totals } = this;
    let mayDie = false;
    const results = build.block(['bool', ...this.launch.types, ...types], (done) => {
      const leave: Leave = (final = totals) =>
        build.exit(done, [build.constant('bool', false), ...final, ...types.map((type) => build.constant(type, 0))]);
      build.if(build.op('not', alive), [], () => leave());
      return [build.constant('bool', true), ...totals, ...fill((final) => ((mayDie = true), leave(final)))];
    });
    [this.alive, this.totals] = mayDie ? [results[0], results.slice(1, 1 + totals.length)] : [alive, totals];
    return results.slice(1 + totals.length);
  }

  /** Code that every member runs, and in which the leader writes. */
  private between(row: Rewriter, ops: readonly Op[], later: readonly Op[]): void {
    const { build, team } = this;
    const needed = new Set(freeValues(later));
    const outputs = ops.flatMap(({ results }) => results).filter((value) => needed.has(value));
    const fill = (leave: Leave): Values => {
      const lower = this.lowering(leave);
      const rewriter = row.fork((op, self) => {
        if (op.kind === 'parallel') return this.nested(op, self, leave);
        if (op.kind !== 'store' && op.kind !== 'atomic') return lower(op, self);
        build.if(team.isLeader, [], () => void self.copy(op));
        return [];
      });
      rewriter.ops(ops);
      return outputs.map((value) => rewriter.value(value));
    };
    row.bind(
      outputs,
      this.stretch(
        outputs.map(({ type }) => type),
        fill,
      ),
    );
  }

  /** A shared loop under control flow. The team is then alone at its meetings, and so can leave together. */
  private nested(op: Parallel, rewriter: Rewriter, leave: Leave): Values {
    const { build, alive, totals } = this;
    this.alive = build.constant('bool', true);
    const results = this.share(op, rewriter);
    const hasFaulted = build.op('not', this.alive);
    [this.alive, this.totals] = [alive, totals];
    if (mayFault(op)) build.if(hasFaulted, [], () => leave());
    return results;
  }

  private share(op: Parallel, rewriter: Rewriter): Values {
    const { build, frame, plan, kept, totals } = this;
    const loop = new ParallelLoop(op, rewriter);
    const accesses = op.regions[0].ops.filter((each) => slotOf(each) !== undefined);
    const slots = [...new Map(accesses.map((each) => [slotOf(each)!, (each.results[0] ?? each.args[2]).type]))];
    const types = slots.flatMap(([, type]) => range(plan.lanes).map(() => type));
    const elementsOf = (chunk: Map<number, Values>): Values => slots.flatMap(([slot]) => chunk.get(slot)!);
    const keep = (chunk: Map<number, Values>, elements: Values): void =>
      slots.forEach(([slot], at) => chunk.set(slot, elements.slice(at * plan.lanes, (at + 1) * plan.lanes)));

    if (plan.needsBarriers) frame.barrier(true);
    const results = this.stretch([...loop.types, ...kept.flatMap(() => types)], (leave) => {
      const rewrite = frame.lowering(this.end, leave);
      if (slots.length === 0) return this.inStrides(loop, rewrite);
      return [...this.onChip(loop, rewrite, { types, elementsOf, keep }), ...kept.flatMap(elementsOf)];
    });
    // A fault leaves the launch's totals as they were.
    this.totals = totals;
    const { length } = loop.types;
    kept.forEach((chunk, at) => keep(chunk, results.slice(length + at * types.length)));
    if (plan.needsBarriers) frame.barrier(true);

    const own = results.slice(0, length);
    if (!mayFault(op)) return this.team.reduce(own, (left, right) => loop.combine(left, right));
    const [alive, ...all] = this.team.reduce([this.alive, ...own], ([a, ...left], [b, ...right]) => [
      build.op('and', a, b),
      ...(length > 0 ? loop.combine(left, right) : []),
    ]);
    this.alive = alive;
    return all;
  }

  private inStrides(loop: ParallelLoop, rewrite: Rewrite): Values {
    const { build, plan, team } = this;
    const count = unsigned(build, build.op('max', loop.counts[0], 0));
    const stride = { ...plan, thread: team.member, threads: build.constant('u32', plan.size) };
    return combineSets(
      loop,
      strideAlong(
        build,
        loop,
        [[], count],
        stride,
        identitiesFor(loop, plan, Math.ceil(MOST_ACCUMULATORS / loop.types.length)),
        rewrite,
      ),
    );
  }

  /** Every chunk is written out, so that its elements can be values. */
  private onChip(
    loop: ParallelLoop,
    rewrite: Rewrite,
    registers: {
      types: readonly Type[];
      elementsOf(chunk: Map<number, Values>): Values;
      keep(chunk: Map<number, Values>, elements: Values): void;
    },
  ): Values {
    const { build, plan, team, keeping, kept } = this;
    const { lanes, unroll, size } = plan;
    const { chunks, sure } = plan.onChip!;
    const startOf = (chunk: number): Value => offsetOf(build, team.member, lanes, chunk * size * lanes);
    let sets = loop.setsOf(identitiesFor(loop, plan), lanes * unroll);
    const run = (some: readonly number[]): Values[] => {
      const starts = some.map((chunk) => [startOf(chunk)]);
      const own = { keeping, kept: some.map((chunk) => kept[chunk]) };
      return loop.iterateChunks(starts, sets.slice(0, some.length * lanes), rewrite, own);
    };
    const update = (first: readonly Values[]): void => void (sets = [...first, ...sets.slice(first.length)]);

    for (let first = 0; first < sure; first += unroll) update(run(range(sure).slice(first, first + unroll)));
    if (chunks > sure) {
      const before = sets.slice(0, lanes).flat();
      const results = build.if(
        build.op('lt', startOf(sure), build.convert(loop.counts[0], 'i32')),
        [...before.map(({ type }) => type), ...registers.types],
        () => [...run([sure]).flat(), ...registers.elementsOf(kept[sure])],
        () => [...before, ...registers.types.map((type) => build.constant(type, 0))],
      );
      update(loop.setsOf(results, lanes));
      registers.keep(kept[sure], results.slice(before.length));
    }
    return combineSets(loop, sets.slice(0, lanes * Math.max(Math.min(sure, unroll), 1)).flat());
  }
}

function describe({ size, across, lanes, onChip }: TeamPlan, { subgroupSize }: Target): string {
  const team = !across && size === subgroupSize ? 'a subgroup' : `a team of ${size} threads`;
  return [
    `${team} for each iteration, sharing its inner loops${across ? ', with neighbouring iterations on neighbouring threads' : ''}`,
    ...(lanes > 1 ? [`${lanes} at a time with vector accesses`] : []),
    ...(onChip ? ['rows kept in registers between passes'] : []),
  ].join('; ');
}

export function shareAmongTeams(frame: Frame, plan: TeamPlan, target: Target): Shares {
  const { build } = frame;
  const tile = [plan.groupSize / plan.size];
  return {
    description: describe(plan, target),
    groupSize: plan.groupSize,
    residentGroups: plan.residentGroups,
    tile,
    run(loop, { end, hasGroupsToSpare }) {
      const team = new Team(frame, plan, target.subgroupSize);
      const counts = loop.counts.map((count) => build.convert(count, 'i32'));
      const rows = productOf(build, counts);
      const grid = { counts: [rows], tile, hasGroupsToSpare };
      const totals = forEachTile(frame, grid, loop.identities, ([first], sofar) => {
        const row = build.op('add', first, team.index);
        const alive = team.count > 1 ? build.op('lt', row, rows) : build.constant('bool', true);
        return new RowWriter(frame, loop, plan, team, end, alive, sofar).write(unflatten(build, row, counts));
      });
      return totals.map((total, at) => build.select(team.isLeader, total, loop.identities[at]));
    },
  };
}
