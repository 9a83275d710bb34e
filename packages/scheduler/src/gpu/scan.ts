/**
 * A scan in one pass. A subgroup takes a run of a tile, in chunks that each give a few neighbouring iterations to every
 * lane. It finds their totals, learns what comes before, and runs them again with their loads still in registers.
 */
import type { Target } from '@squall/core';
import { type Builder, type Label, type Op, type OpOf, type Rewrite, type Rewriter, type Value } from '@squall/ir';
import type { Frame } from '../frame.js';
import type { Keeping } from '../lockstep.js';
import { endsOnlyAtItsEnd, ParallelLoop } from '../parallel-loop.js';
import { localColumns, shuffle } from '../reduce-group.js';
import type { Plan } from '../schedule.js';
import { wordsOf } from '../value-sizes.js';
import { choose, Postings, scanLanes, type Combine } from './look-back.js';
import { opsWithPrefix, type ScanPlan } from './plan/scan.js';
import { divide, localIdOf, offsetOf, range } from './tiles.js';

type Values = readonly Value[];

class ScanWriter {
  private readonly build: Builder;
  /** The body for its totals alone, and with its work. */
  private readonly loop: ParallelLoop;
  private readonly working: ParallelLoop;
  private readonly combine: Combine;
  private readonly loads: readonly Op[];
  private readonly keeping: Keeping;
  private readonly count: Value;
  private readonly subgroup: Value;
  private readonly lane: Value;

  constructor(
    private readonly frame: Frame,
    parallel: OpOf<'parallel'>,
    rewriter: Rewriter,
    private readonly plan: ScanPlan,
    private readonly width: number,
    private readonly end: Label,
  ) {
    const build = (this.build = frame.build);
    const [body, combiner] = parallel.regions;
    this.loop = new ParallelLoop(parallel, rewriter);
    this.working = new ParallelLoop(
      { ...parallel, regions: [{ ...body, ops: opsWithPrefix(parallel) }, combiner] },
      rewriter,
    );
    this.combine = (earlier, later) => this.loop.combine(earlier, later);
    const loads = (this.loads = body.ops.filter(({ kind }) => kind === 'load' && endsOnlyAtItsEnd(parallel)));
    this.keeping = { slotOf: (op) => (loads.includes(op) ? loads.indexOf(op) : undefined) };
    this.count = build.convert(this.loop.counts[0], 'i32');
    [this.subgroup, this.lane] = divide(build, localIdOf(frame), width);
  }

  /** `finish` gets the totals of the whole loop, on one thread. */
  write(board: Value, finish: (totals: Values) => void): void {
    const { build, frame, loop, plan, width, lane, subgroup, combine } = this;
    const { groupSize, lanes, chunks } = plan;
    const postings = new Postings(build, board, loop.identities, combine);
    const ticket = localColumns(frame, ['i32'], 1);
    const zero = build.constant('i32', 0);
    build.if(build.op('eq', localIdOf(frame), 0), [], () => ticket.store(zero, [postings.takeTile()]));
    frame.barrier();
    const [tile] = ticket.load(zero);
    const first = build.op('mul', tile, groupSize * lanes * chunks);
    const left = build.op('sub', this.count, first);
    const own = build.op('mul', offsetOf(build, subgroup, width * chunks, lane), lanes);
    const starts = range(chunks).map((chunk) => build.op('add', build.op('add', first, own), chunk * width * lanes));
    const isFull = build.op('le', groupSize * lanes * chunks, left);

    const { totals, kept } = this.findTotals(starts, isFull);
    let running = loop.identities;
    const prefixes = totals.map((chunk) => {
      const { before, all } = this.scanSubgroup(chunk, width);
      const prefix = combine(running, before);
      running = combine(running, all);
      return prefix;
    });

    const subgroups = groupSize / width;
    const parts = localColumns(frame, loop.types, subgroups);
    build.if(build.op('eq', lane, 0), [], () => parts.store(subgroup, running));
    frame.barrier();
    build.if(build.op('eq', subgroup, 0), [], () => {
      const hasPart = build.op('lt', lane, subgroups);
      const part = build.if(
        hasPart,
        loop.types,
        () => parts.load(lane),
        () => loop.identities,
      );
      const { before, all } = this.scanSubgroup(part, subgroups);
      const earlier = postings.exchange(tile, all, lane, width);
      build.if(hasPart, [], () => parts.store(lane, combine(earlier, before)));
      const isLast = build.op('and', build.op('le', left, groupSize * lanes * chunks), build.op('eq', lane, 0));
      build.if(isLast, [], () => finish(combine(earlier, all)));
    });
    frame.barrier();
    const earlier = parts.load(subgroup);
    this.work(
      starts,
      prefixes.map((prefix) => combine(earlier, prefix)),
      kept,
      isFull,
    );
  }

  private rewrite(knowsPrefix: boolean, leave: () => void): Rewrite {
    const lower = this.frame.lowering(this.end, leave);
    return (op, self) => (op.kind === 'knowsPrefix' ? [this.build.constant('bool', knowsPrefix)] : lower(op, self));
  }

  private scanSubgroup(values: Values, lanes: number): { before: Values; all: Values } {
    const { build, lane } = this;
    const through = scanLanes(build, values, lane, lanes, this.combine);
    const below = shuffle(build, through, build.op('max', build.op('sub', lane, 1), 0));
    return {
      before: choose(build, build.op('eq', lane, 0), this.loop.identities, below),
      all: shuffle(build, through, build.constant('u32', lanes - 1)),
    };
  }

  /** A chunk of the last tile, which may be cut short. */
  private oneByOne(start: Value, from: Values, rewrite: Rewrite): Values {
    const { build, loop } = this;
    const end = build.op('min', build.op('add', start, this.plan.lanes), this.count);
    return build.for({ start, end, name: loop.nameOf(0) }, from, (at, sofar) => loop.iterate([at], sofar, rewrite));
  }

  /** A thread that faults goes on as if it had no iterations, since others wait for it. */
  private findTotals(starts: Values, isFull: Value): { totals: Values[]; kept: Map<number, Values>[] } {
    const { build, loop, loads, keeping } = this;
    const { lanes, chunks } = this.plan;
    const elementTypes = starts.flatMap(() => loads.flatMap(({ results }) => range(lanes).map(() => results[0].type)));
    const blanks = (): Values => elementTypes.map((type) => build.constant(type, 0));
    const none = starts.flatMap(() => loop.identities);
    const types = [...none.map(({ type }) => type), ...elementTypes];
    const results = build.block(types, (done) => {
      const rewrite = this.rewrite(false, () => build.exit(done, [...none, ...blanks()]));
      const full = (): Values => {
        const kept = starts.map(() => new Map<number, Values>());
        const sets = range(chunks * lanes).map(() => loop.identities);
        const each = loop.iterateChunks(
          starts.map((start) => [start]),
          sets,
          rewrite,
          { keeping, kept },
        );
        const totals = range(chunks).flatMap((chunk) =>
          each.slice(chunk * lanes, (chunk + 1) * lanes).reduce(this.combine),
        );
        return [...totals, ...kept.flatMap((chunk) => loads.flatMap((_, slot) => chunk.get(slot)!))];
      };
      const partial = (): Values => [
        ...starts.flatMap((start) => this.oneByOne(start, loop.identities, rewrite)),
        ...blanks(),
      ];
      return build.if(isFull, types, full, partial);
    });
    const elements = results.slice(none.length);
    const kept = starts.map(() => new Map(loads.map((_, slot) => [slot, elements.splice(0, lanes)])));
    return { totals: loop.setsOf(results, chunks), kept };
  }

  private work(starts: Values, prefixes: readonly Values[], kept: Map<number, Values>[], isFull: Value): void {
    const { build, loop, keeping, end } = this;
    const rewrite = this.rewrite(true, () => build.exit(end));
    const full = (): void =>
      starts.forEach((start, chunk) => {
        const registers = { keeping, kept: [kept[chunk]] };
        const sets = range(this.plan.lanes).map(() => loop.identities);
        const each = loop.iterateChunks(
          [[start]],
          sets,
          this.rewrite(false, () => build.exit(end)),
          registers,
        );
        const from = [prefixes[chunk]];
        for (const own of each.slice(0, -1)) from.push(this.combine(from.at(-1)!, own));
        this.working.iterateChunks([[start]], from, rewrite, registers);
      });
    build.if(isFull, [], full, () => starts.forEach((start, chunk) => this.oneByOne(start, prefixes[chunk], rewrite)));
  }
}

export function scheduleScan(frame: Frame, parallel: OpOf<'parallel'>, plan: ScanPlan, { subgroupSize }: Target): Plan {
  const { ops } = frame.section.func.body;
  const at = ops.indexOf(parallel);
  const { groupSize, lanes, chunks } = plan;
  const bytes = 8 * Math.max(wordsOf(parallel.results.map(({ type }) => type)), 1);
  const board = frame.add({ kind: 'partials', bytes, cleared: true }, 'global<u64>', 'postings');
  const kernel = frame.kernel('kernel', groupSize, (rewriter, end) => {
    rewriter.ops(ops.slice(0, at));
    new ScanWriter(frame, parallel, rewriter, plan, subgroupSize, end).write(board, (totals) => {
      // The thread has its own iterations still to run.
      frame.build.block([], (done) => {
        const epilogue = rewriter.fork(frame.lowering(done, () => frame.build.exit(done)));
        epilogue.bind(parallel.results, totals);
        epilogue.ops(ops.slice(at + 1));
      });
    });
  });
  const tile = [groupSize * lanes * chunks];
  return {
    kernels: [{ ...kernel, hasFixedGroups: true }],
    spread: { style: 'strided', tile, lanes, reduces: false, bins: 0, reuses: false, maxGroupSize: groupSize },
    description: `a scan in one pass, where each tile of ${tile[0]} iterations looks back at the totals of those before it`,
  };
}
