/** Chooses how many iterations along each dimension one thread takes, by how many loads they would share. */
import {
  allOps,
  appendTo,
  costOfOp,
  describeAccess,
  isAccess,
  isLoop,
  maxTrips,
  sizeOfCode,
  someOp,
  type Analysis,
  type Linear,
  type Op,
} from '@squall/ir';
import { cheapest } from './choices.js';
import { positionsIn } from './coarsen.js';
import { Interior } from './interior.js';
import { Jam } from './jam.js';
import { countersOf, countsOf, iterationsOf, type Parallel, type Planning } from './launch.js';

/** In simple ops: an access with its address, and a thread's start. */
const [ACCESS, THREAD] = [8, 24];
/** A larger tile must gain this much, since it also takes more registers. */
const LEAST_GAIN = 0.06;
const [MOST_ITERATIONS, LONGEST_SIDE, MOST_OPS] = [16, 8, 6000];
/** For each compute unit. Fewer could not hide the wait for memory. */
const FEWEST_THREADS = 1024;
const TYPICAL_TRIPS = 64;

/** Accesses of one array whose indices differ by what the launch fixes. */
interface Family {
  readonly weight: number;
  readonly bytes: number;
  readonly writes: boolean;
  /** The step of the index along each dimension. */
  readonly steps: readonly number[];
  readonly offsets: readonly number[];
}

class TileCosts {
  readonly families: readonly Family[];
  /** The cost of an iteration's arithmetic, and of the accesses that it cannot share. */
  private readonly own: number;

  constructor(
    private readonly analysis: Analysis,
    private readonly launch: Parallel,
    interior: Interior,
    jam: Jam,
    private readonly vectorBytes: number,
  ) {
    const { flow } = analysis;
    const counters = countersOf(launch);
    const loops = [...jam.shared].filter(({ kind }) => kind === 'for');
    const shared = [...counters, ...loops.map(({ regions }) => regions[0].params[0])];
    const isReached = (op: Op): boolean => {
      const parent = flow.parent(op)!;
      const isSure = jam.shared.has(parent) || (parent.kind === 'if' && interior.isSure(parent.args[0]));
      return parent === launch || (isSure && isReached(parent));
    };

    const members = new Map<string, { op: Op; form: Linear }[]>();
    let own = 0;
    for (const op of allOps(launch.regions[0].ops)) {
      const form = isAccess(op) && op.kind !== 'atomic' && isReached(op) ? interior.formOf(op.args[1]) : undefined;
      if (form && [...form.terms.keys()].every((atom) => shared.includes(atom) || !jam.divergence.varies(atom))) {
        for (const atom of form.terms.keys()) if (!shared.includes(atom)) shared.push(atom);
        const steps = [...form.terms].map(([atom, { sample }]) => `${shared.indexOf(atom)}: ${sample}`).sort();
        appendTo(members, [op.kind, flow.func.body.params.indexOf(op.args[0]), ...steps].join(), { op, form });
      } else if (isAccess(op)) own += ACCESS * this.weightOf(op);
      else if (!op.results.some((result) => analysis.kinds.isWhole(result))) own += costOfOp(op) * this.weightOf(op);
    }
    this.own = own;
    this.families = [...members.values()].map((all) => {
      const { op, form } = all[0];
      const { bytes, writes } = describeAccess(analysis, op as Op & { kind: 'load' });
      const steps = counters.map((counter) => form.terms.get(counter)?.sample ?? 0);
      return { weight: this.weightOf(op), bytes, writes, steps, offsets: all.map((each) => each.form.constant.sample) };
    });
  }

  /** For each iteration. */
  of(tile: readonly number[]): number {
    const positions = positionsIn(tile);
    const accesses = this.families.map((family) => family.weight * this.accessesOf(family, tile, positions));
    return this.own + (THREAD + ACCESS * accesses.reduce((a, b) => a + b, 0)) / positions.length;
  }

  /** Each counts once, and more if neighbouring threads leave gaps between their elements. */
  private accessesOf(
    { steps, offsets, bytes, writes }: Family,
    tile: readonly number[],
    positions: number[][],
  ): number {
    const reach = (position: readonly number[]): number =>
      position.reduce((all, at, axis) => all + at * steps[axis], 0);
    const elements = new Set(positions.flatMap((position) => offsets.map((offset) => offset + reach(position))));
    const stride = Math.abs(steps.at(-1)! * tile.at(-1)!);
    let count = 0;
    for (let lanes = Math.max(this.vectorBytes / bytes, 1); lanes >= 1; lanes /= 2) {
      if (steps.some((step, axis) => (step * tile[axis]) % lanes !== 0)) continue;
      const lanesFrom = (first: number): number[] => Array.from({ length: lanes }, (_, lane) => first + lane);
      for (const first of elements) {
        if (first % lanes !== 0 || !lanesFrom(first).every((element) => elements.has(element))) continue;
        for (const element of lanesFrom(first)) elements.delete(element);
        const lines = Math.min((stride * bytes) / 4, 32);
        count += 1 + (writes ? 1 : 0.5) * Math.max(lines - (lanes * bytes) / 4, 0) + lines / 8;
      }
    }
    return count;
  }

  private weightOf(op: Op): number {
    const { flow, ranges } = this.analysis;
    const loops = flow.loopsAround(op).filter((loop) => loop !== this.launch);
    return loops.reduce((all, loop) => all * Math.min(maxTrips(ranges, loop).sample, TYPICAL_TRIPS), 1);
  }
}

export interface Tiling {
  /** A tile of one iteration is no tile. */
  readonly tile: readonly number[];
  readonly interior: Interior;
}

class TileChooser {
  private readonly one: readonly number[];
  private readonly largest: number;
  private readonly costs = new Map<string, TileCosts | undefined>();

  constructor(
    private readonly analysis: Analysis,
    private readonly launch: Parallel,
    readonly interior: Interior,
    private readonly planning: Planning,
  ) {
    this.one = countersOf(launch).map(() => 1);
    this.largest = Math.min(MOST_ITERATIONS, MOST_OPS / sizeOfCode(launch.regions[0].ops));
  }

  /** For each iteration in the interior. It is infinite unless a tile with the sides of `shape` can share all its loops. */
  costOf(tile = this.one, shape = tile): number {
    const { analysis, launch, interior, costs } = this;
    const key = shape.map((side) => side > 1).join();
    if (!costs.has(key)) {
      const jam = new Jam(launch, shape, interior);
      const isOpaque = (op: Op): boolean =>
        op.kind === 'alloc' || op.kind === 'log' || (isLoop(op) && !jam.shared.has(op));
      const isPossible = !someOp(launch.regions[0].ops, isOpaque);
      costs.set(
        key,
        isPossible ? new TileCosts(analysis, launch, interior, jam, this.planning.target.vectorBytes) : undefined,
      );
    }
    return costs.get(key)?.of(tile) ?? Infinity;
  }

  /** It doubles a side at a time, while that pays. */
  best(): readonly number[] {
    const { target, sizes } = this.planning;
    if (this.costOf() === Infinity) return this.one;
    const spare = sizes.of(iterationsOf(this.analysis, this.launch)) / (FEWEST_THREADS * target.computeUnits);
    for (let tile = this.one; ;) {
      const current = tile;
      const larger = [2, 4].flatMap((factor) => current.map((side, axis) => current.with(axis, side * factor)));
      const gainOf = (sides: readonly number[]): number =>
        Math.log(this.costOf(current, sides) / this.costOf(sides)) /
        Math.log2(positionsIn(sides).length / positionsIn(current).length);
      const next = cheapest(
        larger.filter((sides) => this.fits(sides, Math.min(this.largest, spare))),
        (sides) => -gainOf(sides),
      );
      if (!next || gainOf(next) < LEAST_GAIN) return tile;
      tile = next;
    }
  }

  /** With the sides that tuning asks for. */
  tuned(preferred: readonly number[]): number[] {
    const tile = [...preferred];
    tile.forEach((side, axis) => {
      const options = [1, 2, 4, 8].filter(
        (other) => other === 1 || this.fits(tile.with(axis, other), 2 * this.largest),
      );
      tile[axis] = this.planning.choices.pick(`tile${axis}`, options.includes(side) ? side : 1, options);
    });
    return tile;
  }

  private fits(sides: readonly number[], most: number): boolean {
    const counts = countsOf(this.analysis, this.launch);
    return (
      sides.reduce((a, b) => a * b) <= most &&
      sides.every((side, axis) => side === 1 || (side <= LONGEST_SIDE && 4 * side <= counts[axis].sample)) &&
      this.costOf(sides) < Infinity
    );
  }
}

/** Narrow rows have a border in most subgroups. They may do better to keep their tests, and be tiled across them. */
export function chooseTile(analysis: Analysis, launch: Parallel, planning: Planning): Tiling {
  const chooserFor = (hasBorder: boolean): TileChooser =>
    new TileChooser(analysis, launch, new Interior(analysis, launch, hasBorder), planning);
  const split = chooserFor(true);
  const { interior } = split;
  const tile = split.best();
  if (interior.outcomes.size === 0) return { tile: split.tuned(tile), interior };

  const whole = chooserFor(false);
  const across = whole.best();
  const atBorder = interior.shareAtBorder(tile, planning.target.subgroupSize || 32) * whole.costOf();
  const isBetterWhole = whole.costOf(across) < split.costOf(tile) + atBorder;
  const [chooser, preferred] = planning.choices.pick('border', Number(!isBetterWhole), [0, 1])
    ? [split, tile]
    : [whole, across];
  return { tile: chooser.tuned(preferred), interior: chooser.interior };
}
