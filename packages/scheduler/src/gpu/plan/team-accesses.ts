/**
 * Who reaches what when a team runs one iteration of a launch. Its inner `parallel` ops are shared among the members. All
 * of them run the code between those, where only the first member writes; and it alone may run the *tail*, after the last.
 */
import {
  allOps,
  describeAccess,
  elementOf,
  isAccess,
  isBuffer,
  isLoop,
  mayShare,
  someOp,
  type Access,
  type Analysis,
  type Op,
} from '@squall/ir';
import { countersOf, isStraight, type Parallel, type Planning } from './launch.js';

interface TeamAccess extends Access {
  /** The shared loop that it is in. */
  readonly loop?: Parallel;
  readonly isLeaders: boolean;
  /** Those with the same one reach each element from the same thread. */
  readonly place?: string;
}

/** Pairs of them are compared. */
const MOST_ACCESSES = 256;

export const tailOf = ({ regions: [{ ops }] }: Parallel): readonly Op[] =>
  ops.slice(ops.findLastIndex((op) => someOp([op], ({ kind }) => kind === 'parallel')) + 1);

export class TeamAccesses {
  readonly loops: readonly Parallel[];
  /** The other members' totals would be stale, so only if nothing before the tail reads those of the launch. */
  readonly leaderRunsTail: boolean;
  private readonly accesses: readonly TeamAccess[];
  private readonly between: readonly Op[];
  private readonly numbers = new Map<unknown, number>();

  constructor(
    private readonly analysis: Analysis,
    private readonly launch: Parallel,
    private readonly planning: Planning,
  ) {
    const { flow } = analysis;
    const ops = allOps(launch.regions[0].ops);
    const tail = new Set(allOps(tailOf(launch)));
    const totals = launch.regions[0].params.slice(launch.rank);
    const loopOf = (op: Op): Parallel | undefined => this.loops.find((loop) => flow.contains(loop, op));
    this.loops = ops.filter((op) => op.kind === 'parallel');
    this.leaderRunsTail = totals.every((total) => flow.uses(total).every((use) => tail.has(use)));
    const isInTail = (op: Op): boolean => this.leaderRunsTail && tail.has(op);
    this.between = ops.filter((op) => !loopOf(op) && !isInTail(op));
    this.accesses = ops.filter(isAccess).flatMap((op) => {
      const [access, loop] = [describeAccess(analysis, op), loopOf(op)];
      if (loop && access.roots.every((root) => flow.defines(loop, root))) return [];
      const isLeaders = !loop && (access.writes || isInTail(op));
      return [{ ...access, loop, isLeaders, place: loop && this.placeOf(access, loop) }];
    });
  }

  /** Whether every member can follow the code between the loops, and see the same there. */
  get isSound(): boolean {
    const { flow } = this.analysis;
    const isPersonal = ({ kind, results }: Op): boolean =>
      kind === 'log' ||
      results.some(({ type }) => isBuffer(type)) ||
      (kind === 'atomic' && flow.uses(results[0]).length > 0);
    return (
      this.accesses.length <= MOST_ACCESSES &&
      !this.between.some(isPersonal) &&
      this.disputed().every((op) => op.kind === 'store' && flow.parent(op) === this.launch)
    );
  }

  /** Whether the stores between the loops need a barrier on each side, as in `x[i] /= y`, which every member reads. */
  get fencesStores(): boolean {
    return this.disputed().length > 0;
  }

  /** Whether one thread may need what another has written. */
  get needsBarriers(): boolean {
    return this.conflicts().length > 0;
  }

  /** The accesses that can stay in registers from one pass over a row to the next, by element. Their loops have one count. */
  findKept(): Op[][] {
    const { flow, ranges } = this.analysis;
    const isSure = ({ op, loop, place }: TeamAccess): boolean =>
      place !== undefined &&
      op.kind !== 'atomic' &&
      op.args.length + op.results.length === 3 &&
      flow.parent(op) === loop &&
      flow.parent(loop!) === this.launch &&
      ranges.uniform(loop!.args[0]) !== undefined &&
      isStraight(loop!);
    const sure = this.accesses.filter(isSure);
    const groups = [...new Set(sure.map(({ place }) => place))]
      .map((place) => sure.filter((access) => access.place === place))
      .filter((group) => {
        const rivals = this.accesses.filter((other) => !group.includes(other) && this.mayMeet(group[0], other));
        const isAlone = rivals.length === 0 || ![...group, ...rivals].some(({ writes }) => writes);
        return isAlone && new Set(group.map(({ loop }) => loop)).size > 1;
      });
    const countOf = ([{ loop }]: readonly TeamAccess[]): unknown => ranges.uniform(loop!.args[0]);
    return groups.filter((group) => countOf(group) === countOf(groups[0])).map((group) => group.map(({ op }) => op));
  }

  /** The leader's writes between the loops that the others may read there. */
  private disputed(): Op[] {
    const pairs = this.conflicts().filter((pair) => pair.every(({ op }) => this.between.includes(op)));
    return pairs.map(([write]) => write.op);
  }

  private mayMeet(a: Access, b: Access): boolean {
    return mayShare(a, b, this.planning.allocationOf);
  }

  private conflicts(): TeamAccess[][] {
    const { flow } = this.analysis;
    const runsOnce = (loop: Parallel): boolean => flow.loopsAround(loop).filter(isLoop).length === 1;
    const isHarmless = (a: TeamAccess, b: TeamAccess): boolean =>
      (a.isLeaders && b.isLeaders) ||
      [a, b].every(({ op }) => op.kind === 'atomic' && flow.uses(op.results[0]).length === 0) ||
      (a.place !== undefined && a.place === b.place) ||
      (a.loop !== undefined && a.loop === b.loop && runsOnce(a.loop));
    return this.accesses
      .filter(({ writes }) => writes)
      .flatMap((a) => this.accesses.filter((b) => this.mayMeet(a, b) && !isHarmless(a, b)).map((b) => [a, b]));
  }

  private placeOf({ index, roots, op }: Access, loop: Parallel): string | undefined {
    const { flow, ranges } = this.analysis;
    const [counter] = countersOf(loop);
    const step = index?.terms.get(counter);
    const terms = [...(index?.terms ?? [])].filter(([atom]) => atom !== counter);
    const count = ranges.uniform(loop.args[0]) ?? loop.args[0];
    const isSettled = [loop.args[0], ...terms.map(([atom]) => atom)].every((value) => {
      const owner = flow.owner(value);
      return !owner || owner === this.launch || (value.op && flow.loopsAround(owner).length <= 1);
    });
    if (!step || step.operator !== 'constant' || roots.length !== 1 || !isSettled) return undefined;
    const numberOf = (thing: unknown): number =>
      this.numbers.get(thing) ?? this.numbers.set(thing, this.numbers.size).get(thing)!;
    const parts = [this.planning.allocationOf(roots[0]), count, step, index!.constant].map(numberOf);
    return [elementOf(op.args[0].type), ...parts, ...terms.map((term) => term.map(numberOf).join('*')).sort()].join();
  }
}
