/**
 * A section, compiled for launches that are like one sample. Whatever is assumed from the sample's numbers becomes a
 * guard in `bounds`.
 */
import type { Simd, Target } from '@squall/core';
import { analyze, classifyParameters, type Analysis, type Arithmetic, type Premises } from '../analysis/analyze.js';
import { Bounds, type Bound } from '../analysis/bounds.js';
import type { LoopOp } from '../analysis/flow.js';
import { newValue } from '../builder.js';
import { spreadRows } from '../few-rows/spread-rows.js';
import type { BufferUse } from '../kernel.js';
import { arrangeLanes, type Arranged, type LanePlan } from '../lanes/arrange-lanes.js';
import { applyOffsets } from '../lower/apply-offsets.js';
import { expandBigints } from '../lower/expand-bigints.js';
import { lowerNumbers, type Lowered } from '../lower/lower-numbers.js';
import type { Func, Origin, Value } from '../nodes.js';
import { isLoop } from '../ops.js';
import { countAffineLoops } from '../parallel/affine-limits.js';
import { carryBestElement } from '../parallel/carry-best-element.js';
import { closeInductions } from '../parallel/close-inductions.js';
import { divideExactly } from '../parallel/divide-exactly.js';
import { chooseNest, type Nest } from '../parallel/nests.js';
import { parallelize } from '../parallel/parallelize.js';
import type { Scan } from '../parallel/scans/find-scan.js';
import { parallelizeScan } from '../parallel/scans/parallelize-scan.js';
import { splitScan } from '../parallel/scans/split-scan.js';
import { judgeLoop, type Verdict } from '../parallel/verdicts.js';
import { hoistLoopHeads } from '../phases/hoist-loop-heads.js';
import { recognizeCountedLoops } from '../phases/recognize-counted-loops.js';
import { simplify } from '../phases/simplify.js';
import { runPasses, type RunPassesOptions } from '../run-passes.js';
import { isBuffer } from '../types.js';
import { findBins, type Bins } from './bins.js';
import { shouldDescend } from './descent.js';
import { findFootprints, type Footprint } from './footprints.js';
import { bindGrid, groupingOf, limitGroups, maskGrid, unrollWorkItem, type GridBounds } from './grid.js';
import type { Mapper, Mapping, MappingContext } from './mapping.js';
import { mergeAccesses } from './merge-accesses.js';
import { fuse, longScanOf, reshape, SCAN_VERDICT, separate, split, type Context } from './restructure.js';
import type { Section } from './section.js';
import { expandTransfers } from './transfers.js';
import { Uniforms } from './uniforms.js';
import { watchAccesses } from './watch.js';

export interface LaunchSample {
  /**
   * For each input: a number's value, or the index in its allocation at which a buffer starts. A work-item's section has
   * twelve more: the size of the grid, of a group, the count of groups and the grid's offset, along each axis.
   */
  readonly numbers: readonly number[];
  /** For each buffer input: the position of the first input that lies in the same allocation. Otherwise -1. */
  readonly allocations: readonly number[];
}

export interface SpecializationOptions extends RunPassesOptions {
  readonly arithmetic: Arithmetic;
  /** The inputs that were made from the elements of float arrays. */
  readonly fractions: ReadonlySet<Value>;

  /** Guards less, for a section that has needed several variants already. */
  readonly lenient: boolean;
  /** Whether loops may be interchanged. */
  readonly reorder: boolean;
  /** The fewest iterations for which a scan is worth running in parallel. By default, none is. */
  readonly shortestScan?: number;
  /** Whether a scan may be one launch, in which each group waits for those before it. */
  readonly scansInOnePass?: boolean;
  /** Whether several threads can share an iteration's inner loops. */
  readonly hasTeams?: boolean;
  /** Keeps every loop as it was written and in order, and marks what might race. */
  readonly raceChecks?: boolean;
}

/** Where the host finds a parameter's value. A bigint is passed in two halves. */
export type ArgumentSource = { readonly bound: Bound } | { readonly input: number; readonly half?: 0 | 1 };

/** A section's loop as several. The function takes whole allocations, where the section takes views into them. */
export interface Pieces {
  readonly func: Func;
  readonly sources: readonly ArgumentSource[];
}

export interface LoweredSection extends Lowered {
  /** These two have an entry for each parameter. */
  readonly sources: readonly ArgumentSource[];
  readonly buffers: readonly (BufferUse | undefined)[];
  /** The size of each dimension of the `parallel` op. */
  readonly counts: readonly Bound[];
  /** For a target with a vector unit, unless the user gives the grid. */
  readonly lanePlan?: LanePlan;
  /** For a work-item's section that can see its group: no launch has more in one. */
  readonly groupLimit?: number;
  /** The arrays of which each group may have its own copy. */
  readonly bins: readonly Bins[];
  /** By position among the inputs. */
  readonly footprints: ReadonlyMap<number, Footprint>;
}

/** Each round counts loops, closes the inductions of one more level of a nest, or makes divisions linear. */
const INDUCTION_ROUNDS = 6;
/** Leaves a tile's room below 2^31. */
const LONGEST_SINGLE_PASS = 2 ** 31 - 2 ** 20;

export class Specialization {
  readonly bounds: Bounds;
  /** Whether the host is to run the loop, and launch those inside it; or the loops that a fused one stands for. */
  readonly descends: boolean = false;
  /** What the host is to run in the loop's place. */
  readonly pieces?: Pieces;
  private readonly premises: Premises;
  private readonly uniforms: Uniforms;
  private readonly grid: GridBounds;
  private readonly analysis: Analysis;
  private readonly nest?: Nest;
  private readonly scan?: Scan;
  private readonly verdicts = new Map<LoopOp, Verdict>();

  constructor(
    readonly section: Section,
    private readonly sample: LaunchSample,
    private readonly options: SpecializationOptions,
  ) {
    const bounds = (this.bounds = new Bounds(sample.numbers));
    const { arithmetic } = options;
    this.premises = {
      arithmetic,
      bounds,
      params: new Map(),
      kinds: new Map(),
      perWorkItem: section.perWorkItem,
      transient: this.paramsAmong(new Set(section.transient)),
    };
    this.uniforms = new Uniforms(this.premises);
    const triple = (first: number, least = 1): Bound[] =>
      [0, 1, 2].map((axis) => bounds.input(section.inputs.length + first + axis, least, 2 ** 32 - 1));
    this.grid = { globalSize: triple(0), groupSize: triple(3), groupCount: triple(6), offset: triple(9, 0) };
    this.analysis = this.prepare();

    if (section.perWorkItem) return;
    const verdictOf = (loop: LoopOp): Verdict => this.verdictOf(loop);
    const { allocationOf, uniforms } = this;
    const context: Context = { allocationOf, verdictOf, tidy: (phase, func) => this.tidy(phase, func) };
    if (section.fusedLevels) {
      const fused = options.raceChecks ? undefined : fuse(this.analysis, section.fusedLevels, options.reorder, context);
      [this.analysis, this.nest, this.descends] = [fused?.analysis ?? this.analysis, fused?.nest, !fused];
      return;
    }
    const [first, ...others] = this.analysis.flow.func.body.ops.filter(isLoop);
    if (first?.kind === 'for' && others.length === 0 && !options.raceChecks)
      this.analysis = reshape(this.analysis, first, uniforms, context) ?? this.analysis;
    // A loop that turns out to run once leaves those inside it side by side.
    const { flow } = this.analysis;
    const [root, ...siblings] = flow.ops.filter(isLoop).filter((loop) => flow.loopsAround(loop).length === 0);
    if (root?.kind === 'for' && !flow.parent(root) && siblings.length === 0) {
      if (options.raceChecks && root.marked && verdictOf(root).parallel) return;
      const scan = longScanOf(this.analysis, root, options.shortestScan, context);
      if (scan && options.scansInOnePass && !scan.sharesUpdates && bounds.assume(scan.trips, LONGEST_SINGLE_PASS)) {
        this.verdicts.set(root, SCAN_VERDICT);
        this.scan = scan;
        return;
      }
      let parts = scan
        ? { func: this.tidy('scan', splitScan(this.analysis, scan, uniforms)), verdict: SCAN_VERDICT }
        : split(this.analysis, root, context);
      const nest = parts ? undefined : chooseNest(this.analysis, root, verdictOf, allocationOf, options.reorder);
      if (nest && options.reorder && !options.raceChecks) parts = separate(this.analysis, nest, context);
      const spread =
        nest && !parts && options.hasTeams && !options.raceChecks && spreadRows(this.analysis, nest, uniforms, context);
      if (spread) parts = { func: spread, verdict: verdictOf(root) };
      if (parts) {
        this.verdicts.set(root, parts.verdict);
        this.pieces = { func: parts.func, sources: parts.func.body.params.map((param) => this.sourceOf(param)) };
        return;
      }
      this.nest = nest;
    }
    const isHidden = root && flow.parent(root) && verdictOf(root).parallel;
    this.descends =
      siblings.length > 0 ||
      isHidden === true ||
      (root !== undefined && shouldDescend(this.analysis, root, verdictOf, this.nest, options.hasTeams));
    if (options.raceChecks) this.nest = undefined;
  }

  verdictsByOrigin(): Map<Origin, Verdict> {
    const perWorkItem: Verdict = { parallel: false, reason: () => 'each work-item of the grid runs all of it' };
    const loops = this.analysis.flow.ops.filter(isLoop).filter(({ origin }) => origin);
    return new Map(loops.map((loop) => [loop.origin!, this.section.perWorkItem ? perWorkItem : this.verdictOf(loop)]));
  }

  /** Gives machine types throughout, and a `parallel` op if the loop can be one. It adds guards. */
  lower(target: Target, boundsChecks: boolean, mapper?: Mapper): LoweredSection {
    const { premises, uniforms, nest, scan, section } = this;
    const grouping = section.perWorkItem ? groupingOf(section.func) : 'none';
    const analysis = section.perWorkItem ? this.workItemFor(target) : this.analysis;
    const { params } = section.func.body;
    const halvesOfBigints = new Map<Value, ArgumentSource>();
    const footprints = findFootprints(analysis);
    const concurrent = target.kind === 'gpu' || target.computeUnits > 1 || target.simd !== undefined;
    const splitParam = (param: Value, halves: readonly Value[]): void =>
      halves.forEach((part, half) => halvesOfBigints.set(part, { input: params.indexOf(param), half: half as 0 | 1 }));

    let lowered!: Lowered;
    let mapping: Mapping | undefined;
    let arranged: Arranged | undefined;
    const arrange = (func: Func, simd: Simd): Func => {
      const context = { premises, uniforms, allocationOf: this.allocationOf, lenient: this.options.lenient };
      return (arranged = arrangeLanes(func, simd, context)).func;
    };
    let numbered: readonly Value[] = [];
    let bins: readonly Bins[] = [];
    const lower = (func: Func): Func => {
      const plain = analyze(func, premises);
      mapping = nest || scan ? mapper?.map(plain, this.mappingContext()) : undefined;
      const final = mapping?.analysis ?? plain;
      if (nest && concurrent) bins = findBins(final, target, this.mayAlias, this.options.lenient);
      lowered = lowerNumbers(final, {
        boundsChecks,
        fastFma: target.fastFma,
        fastI64: target.fastI64,
        marks: mapping?.marks,
        reciprocals: mapping?.reciprocals,
      });
      numbered = final.flow.func.body.params;
      return lowered.func;
    };
    const verdictOf = section.perWorkItem ? undefined : (loop: LoopOp): Verdict => this.verdictOf(loop);
    const source = this.options.raceChecks ? watchAccesses(analysis.flow, verdictOf) : analysis.flow.func;
    const func = this.run(source, {
      parallelize: (input) =>
        nest ? parallelize(input, nest, uniforms, { exact: premises.arithmetic.exact, concurrent }) : input,
      parallelizeScan: (input) => (scan ? parallelizeScan(input, scan, uniforms) : input),
      arrangeLanes: (input) => (target.simd && !section.perWorkItem ? arrange(input, target.simd) : input),
      maskGrid: (input) => (section.perWorkItem && grouping === 'none' ? maskGrid(input, this.grid, uniforms) : input),
      expandBigints: (input) => expandBigints(input, splitParam),
      simplify: (input) => simplify(input, this.mayAlias),
      mergeAccesses: (input) =>
        section.perWorkItem && target.vectorBytes > 0 && !this.options.lenient
          ? mergeAccesses(analyze(input, premises), { ...target, boundsChecks, allocationOf: this.allocationOf })
          : input,
      lowerNumbers: lower,
    });

    const isWritten = (param: Value): boolean => footprints.get(param)?.written !== undefined;
    const useOf = (param: Value): BufferUse => ({
      read: !isWritten(param) || analysis.flow.ops.some((op) => op.kind !== 'store' && op.args.includes(param)),
      written: isWritten(param),
      shared: params.some(
        (other) =>
          other !== param &&
          isBuffer(other.type) &&
          this.mayAlias(param, other) &&
          (isWritten(param) || isWritten(other)),
      ),
    });
    return {
      ...lowered,
      func,
      lanePlan: arranged?.plan,
      groupLimit: grouping === 'none' ? undefined : limitGroups(this.bounds, this.grid, grouping),
      counts: (arranged ?? mapping)?.counts ?? nest?.dimensions.map(({ trips }) => trips) ?? [],
      bins,
      sources: numbered.map((param) => halvesOfBigints.get(param) ?? this.sourceOf(param)),
      buffers: numbered.map((param) => (isBuffer(param.type) ? useOf(param) : undefined)),
      footprints: new Map(
        params.flatMap((param, input) => (footprints.has(param) ? [[input, footprints.get(param)!]] : [])),
      ),
    };
  }

  private readonly allocationOf = (root: Value): unknown =>
    this.sample.allocations[this.section.func.body.params.indexOf(root)] ?? root;

  private readonly mayAlias = (a: Value, b: Value): boolean => this.allocationOf(a) === this.allocationOf(b);

  private workItemFor(target: Target): Analysis {
    const { premises } = this;
    let { func } = this.analysis.flow;
    for (let next; target.kind === 'gpu' && (next = unrollWorkItem(func, target));) func = this.tidy('unroll', next);
    const analysis = func === this.analysis.flow.func ? this.analysis : analyze(func, premises);
    const expanded = expandTransfers(analysis, target);
    if (!expanded) return analysis;
    return analyze(this.tidy('expandTransfers', bindGrid(expanded, this.grid, this.bounds, this.uniforms)), premises);
  }

  private mappingContext(): MappingContext {
    const { premises, uniforms, allocationOf } = this;
    const advance = (phase: string, func: Func): Analysis =>
      analyze(this.tidy(phase, uniforms.declare(func)), premises);
    const declare = ({ flow }: Analysis): Analysis => analyze(uniforms.declare(flow.func), premises);
    return { uniforms, allocationOf, advance, declare, lenient: this.options.lenient };
  }

  private paramsAmong(inputs: ReadonlySet<Value>): Set<Value> {
    return new Set(this.section.func.body.params.filter((_, at) => inputs.has(this.section.inputs[at])));
  }

  private sourceOf(param: Value): ArgumentSource {
    const bound = this.premises.params.get(param);
    return bound ? { bound } : { input: this.section.func.body.params.indexOf(param) };
  }

  private verdictOf(loop: LoopOp): Verdict {
    if (!this.verdicts.has(loop)) this.verdicts.set(loop, judgeLoop(this.analysis, loop, this.allocationOf));
    return this.verdicts.get(loop)!;
  }

  private run(func: Func, phases: Record<string, (func: Func) => Func>): Func {
    return runPasses(
      func,
      Object.entries(phases).map(([name, run]) => ({ name, run })),
      this.options,
    );
  }

  /** Takes what a phase has made. */
  private tidy(phase: string, func: Func): Func {
    return this.run(func, { [phase]: (input) => simplify(input, this.mayAlias) });
  }

  private prepare(): Analysis {
    const { section, premises, uniforms, bounds, options } = this;
    const { params } = section.func.body;
    const offsets = new Map<Value, Value>();
    section.inputs.forEach((input, at) => {
      // A buffer starts before its allocation if that is a window on it.
      const least = isBuffer(input.type) ? -(2 ** 40) : input.op?.kind === 'length' ? 0 : undefined;
      const bound = least === undefined ? bounds.input(at) : bounds.input(at, least, 2 ** 40);
      if (input.type === 'number') premises.params.set(params[at], bound);
      if (!isBuffer(input.type) || this.sample.numbers[at] === 0) return;
      offsets.set(params[at], newValue('number', `${input.name ?? 'array'}Start`));
      premises.params.set(offsets.get(params[at])!, bound);
    });

    let func = this.run(section.func, {
      carryBestElement: (input) => (section.perWorkItem ? input : carryBestElement(input)),
      applyOffsets: (input) => applyOffsets(input, offsets),
      bindGrid: (input) => (section.perWorkItem ? bindGrid(input, this.grid, bounds, uniforms) : input),
      simplify: (input) => simplify(input, this.mayAlias),
    });
    const hoisted = section.perWorkItem ? undefined : hoistLoopHeads(func, this.mayAlias);
    if (hoisted) func = this.tidy('hoistLoopHeads', recognizeCountedLoops(hoisted));
    classifyParameters(func, premises, this.paramsAmong(options.fractions), options.lenient);
    let analysis = analyze(func, premises);
    for (let round = 0; round < INDUCTION_ROUNDS && !section.perWorkItem; round++) {
      const closed =
        countAffineLoops(analysis, uniforms) ??
        closeInductions(analysis, uniforms) ??
        divideExactly(analysis, uniforms);
      if (!closed) break;
      func = this.tidy('closeInductions', closed);
      analysis = analyze(func, premises);
    }
    return analysis;
  }
}
