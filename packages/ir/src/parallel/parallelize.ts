/** Replaces a nest of loops by a `parallel` op, and the code that makes the loop's results from its totals. */
import type { Analysis } from '../analysis/analyze.js';
import type { Bound } from '../analysis/bounds.js';
import { countsUp } from '../analysis/loop-ranges.js';
import { newValue, type Builder } from '../builder.js';
import type { Uniforms } from '../launch/uniforms.js';
import type { Func, Label, Op, Value } from '../nodes.js';
import { rewriteFunc, type Rewriter } from '../rewriter.js';
import { carriedOf, constantOf } from '../walk.js';
import { CellArithmetic, combineFolds, identitiesOf, prefersRight, startsFromInitial } from './accumulators.js';
import type { CellUpdate } from './cell-updates.js';
import { counterOf, countingOf, type Counting, type ForOp } from './counting.js';
import type { Nest } from './nests.js';
import type { Reductions } from './reductions.js';
import type { Scratch } from './scratch.js';
import { writeIteration, type IterationState } from './write-iteration.js';

export interface ParallelizeOptions {
  readonly exact: boolean;
  /** Whether several threads will run it. One thread needs no atomics, and no copies of scratch arrays. */
  readonly concurrent: boolean;
}

/** A dimension's iterations, as values. */
interface Axis {
  readonly loop: ForOp;
  readonly count: Value;
  readonly start: Value;
  readonly step: Value;
}

interface Cell {
  readonly update: CellUpdate;
  readonly index: Bound;
  readonly arithmetic: CellArithmetic;
}

const flatten = ({ carried, stamps, cells }: IterationState): Value[] => [...carried, ...stamps.values(), ...cells];

class Parallelizer {
  private readonly build: Builder;
  private readonly cells: Cell[] = [];
  private readonly cellOf = new Map<CellUpdate, number>();
  private readonly stampedSlots: number[];

  constructor(
    private readonly rewriter: Rewriter,
    private readonly nest: Omit<Nest, 'dimensions'>,
    private readonly axes: readonly Axis[],
    private readonly uniforms: Uniforms,
    private readonly options: ParallelizeOptions,
  ) {
    this.build = rewriter.build;
    for (const [update, index] of nest.cells) {
      const isSame = (cell: Cell): boolean =>
        cell.index === index &&
        cell.update.operator === update.operator &&
        cell.update.write.args[0] === update.write.args[0];
      if (!this.cells.some(isSame))
        this.cells.push({ update, index, arithmetic: new CellArithmetic(this.build, update) });
      this.cellOf.set(update, this.cells.findIndex(isSame));
    }
    // Equal keys are interchangeable, unless they have companions or are zeros whose signs matter.
    const stamped = nest.reductions.selections.filter(
      ({ contest, slots }) => !contest || slots.length > 1 || options.exact,
    );
    this.stampedSlots = stamped.map(({ slots }) => slots[0]);
  }

  run(long?: boolean): readonly Value[] {
    const { build, nest, axes } = this;
    const initial = carriedOf(nest.root).initial.map((value) => this.rewriter.value(value));
    const identities = flatten(this.identities(initial));
    const counts = axes.map(({ count }) => count);
    const fresh = (): Value[] =>
      identities.map(({ type }, slot) => newValue(type, carriedOf(nest.root).params[slot]?.name));
    const label: Label = {};

    const positions = axes.map(({ loop }) => newValue('number', counterOf(loop).name));
    const [accumulators, left, right] = [fresh(), fresh(), fresh()];
    const body = build.region([...positions, ...accumulators], () =>
      build.continue(label, flatten(this.iterate(positions, this.split(accumulators)))),
    );
    const combiner = build.region([...left, ...right], () =>
      build.exit(label, flatten(this.combine(this.split(left), this.split(right)))),
    );
    const types = identities.map(({ type }) => type);
    const attributes = { kind: 'parallel', label, rank: counts.length, ...(long && { long }) } as const;
    const totals = build.emit(attributes, [...counts, ...identities], types, [body, combiner]);
    return this.finish(initial, this.split(totals));
  }

  private split(values: readonly Value[]): IterationState {
    const count = this.nest.root.results.length;
    return {
      carried: values.slice(0, count),
      stamps: new Map(this.stampedSlots.map((slot, at) => [slot, values[count + at]])),
      cells: values.slice(count + this.stampedSlots.length),
    };
  }

  private identities(initial: readonly Value[]): IterationState {
    const { build } = this;
    const carried = identitiesOf(build, this.nest.reductions, initial);
    const stamps = new Map(this.stampedSlots.map((slot) => [slot, build.constant('number', -1)]));
    return { carried, stamps, cells: this.cells.map(({ arithmetic }) => arithmetic.identity(this.options.exact)) };
  }

  private iterate(positions: readonly Value[], start: IterationState): IterationState {
    const { build, nest, uniforms, cellOf } = this;
    const counters = new Map(
      this.axes.map(({ loop, start: first, step }, axis) => [
        loop,
        build.op('add', build.op('mul', positions[axis], step), first),
      ]),
    );
    const selections = nest.reductions.selections.filter(({ slots }) => start.stamps.has(slots[0]));
    const stamped = new Set(selections.flatMap(({ states }) => [...states]));
    const atomics = this.options.concurrent ? nest.atomics : [];
    const scratch = this.options.concurrent ? nest.scratch : [];
    const copies = new Map(
      scratch.map(({ buffer, start: first, length }) => {
        const [copy] = build.emit({ kind: 'alloc' }, [uniforms.value(build, length, 'used')], [buffer.type]);
        return [
          buffer,
          { copy: Object.assign(copy, { name: buffer.name }), start: uniforms.value(build, first, 'start') },
        ];
      }),
    );
    const iteration = { nest, counters, ordinal: positions[0], stamped, cellOf, atomics, copies };
    const end = writeIteration(build, iteration, start, this.rewriter);
    for (const kept of scratch.filter(({ isKept }) => isKept))
      this.keep(kept, copies.get(kept.buffer)!.copy, positions);
    return end;
  }

  /** The last iteration leaves its scratch array as Node would. */
  private keep({ buffer, start, length }: Scratch, copy: Value, positions: readonly Value[]): void {
    const { build, uniforms } = this;
    const atEnds = this.axes.map(({ count }, axis) => build.op('eq', build.op('add', positions[axis], 1), count));
    build.if(
      atEnds.reduce((a, b) => build.op('and', a, b)),
      [],
      () =>
        build.for({ start: 0, end: uniforms.value(build, length, 'used') }, [], (at) =>
          build.store(buffer, build.op('add', at, uniforms.value(build, start, 'start')), build.load(copy, at)),
        ),
    );
  }

  private combine(left: IterationState, right: IterationState): IterationState {
    const { build } = this;
    const { folds, selections } = this.nest.reductions;
    const [carried, stamps] = [[...left.carried], new Map(left.stamps)];
    for (const fold of folds)
      carried[fold.slot] = combineFolds(build, fold, left.carried[fold.slot], right.carried[fold.slot]);
    for (const selection of selections) {
      const [key] = selection.slots;
      const both = stamps.has(key) ? [left.stamps.get(key)!, right.stamps.get(key)!] : undefined;
      const takesRight = prefersRight(build, selection, [left.carried[key], right.carried[key]], both);
      for (const slot of selection.slots)
        carried[slot] = build.select(takesRight, right.carried[slot], left.carried[slot]);
      if (both) stamps.set(key, build.select(takesRight, both[1], both[0]));
    }
    return {
      carried,
      stamps,
      cells: this.cells.map(({ arithmetic }, at) => arithmetic.combine(left.cells[at], right.cells[at])),
    };
  }

  private finish(initial: readonly Value[], totals: IterationState): readonly Value[] {
    const { build, nest, rewriter } = this;
    this.cells.forEach(({ update, index, arithmetic }, at) => {
      const [buffer, position] = [update.write.args[0], this.uniforms.value(build, index, 'cell')];
      build.store(buffer, position, arithmetic.combine(build.load(buffer, position), totals.cells[at]));
    });
    const results = [...totals.carried];
    let isSure = build.constant('bool', true);
    for (const fold of nest.reductions.folds) {
      if (!startsFromInitial(fold))
        results[fold.slot] = combineFolds(build, fold, initial[fold.slot], results[fold.slot]);
      if (!fold.doubtful) continue;
      // A product that is neither zero nor large had no partial product that rounded.
      const size = build.op('abs', results[fold.slot]);
      const holds =
        fold.doubtful === 'nan'
          ? build.op('eq', size, size)
          : build.op('and', build.op('lt', 0, size), build.op('lt', size, 2 ** 53));
      isSure = build.op('and', isSure, holds);
    }
    const types = results.map(({ type }) => type);
    return build.if(
      isSure,
      types,
      () => results,
      () => rewriter.copy(nest.root),
    );
  }
}

function axisOf(build: Builder, uniforms: Uniforms, loop: ForOp, { trips, start, step }: Counting): Axis {
  const count = uniforms.value(build, trips, `${counterOf(loop).name ?? 'i'}Count`);
  return { loop, count, step: uniforms.value(build, step, 'step'), start: uniforms.value(build, start, 'start') };
}

/** For whole limits that are not known at launch, and a constant step. The count may be negative. */
function computedAxisOf(rewriter: Rewriter, loop: ForOp): Axis {
  const { build } = rewriter;
  const [start, end, step] = rewriter.args(loop);
  const distance = countsUp(loop) ? build.op('sub', end, start) : build.op('sub', start, end);
  const stride = Math.abs(Number(constantOf(step)));
  const spare = loop.test === 'lt' || loop.test === 'gt' ? stride - 1 : stride;
  const reach = spare === 0 ? distance : build.op('add', distance, spare);
  return { loop, start, step, count: stride === 1 ? reach : build.op('floor', build.op('div', reach, stride)) };
}

export function parallelize(func: Func, nest: Nest, uniforms: Uniforms, options: ParallelizeOptions): Func {
  const parallel = rewriteFunc(func, (op, rewriter) => {
    if (op !== nest.root) return undefined;
    const axes = nest.dimensions.map((dimension) => axisOf(rewriter.build, uniforms, dimension.loop, dimension));
    return new Parallelizer(rewriter, nest, axes, uniforms, options).run();
  });
  return uniforms.declare(parallel);
}

/** Makes a `parallel` op of each of these inner loops, whose iterations share nothing but their reductions. */
export function parallelizeInner(analysis: Analysis, loops: ReadonlyMap<Op, Reductions>, uniforms: Uniforms): Func {
  const options = { exact: analysis.premises.arithmetic.exact, concurrent: true };
  const parallel = rewriteFunc(analysis.flow.func, (root, rewriter) => {
    const reductions = loops.get(root);
    if (!reductions || root.kind !== 'for') return undefined;
    const counting = countingOf(analysis.ranges, root);
    const axis = counting ? axisOf(rewriter.build, uniforms, root, counting) : computedAxisOf(rewriter, root);
    const nest = { root, reductions, cells: new Map(), atomics: [], scratch: [] };
    const long = carriedOf(root).params.some(analysis.isLongAccumulator);
    return new Parallelizer(rewriter, nest, [axis], uniforms, options).run(long);
  });
  return uniforms.declare(parallel);
}
