/**
 * Writes a scan as three loops. The first finds the totals of each run of iterations; the second turns them into the totals
 * before each run, and is a scan again, but a far shorter one; the third does the original work, with each run starting
 * from those. Unlike a scan in one pass, this needs no group to wait for another, so it suits every device.
 */
import type { Analysis } from '../../analysis/analyze.js';
import { I32_MAX, I32_MIN, U32_MAX } from '../../analysis/intervals.js';
import { newValue, type Builder } from '../../builder.js';
import type { Uniforms } from '../../launch/uniforms.js';
import type { Func, Label, Op, Value } from '../../nodes.js';
import { rewriteFunc, type Rewriter } from '../../rewriter.js';
import { bufferType, type ElementType } from '../../types.js';
import { carriedOf } from '../../walk.js';
import { combineInOrder, identitiesOf } from '../accumulators.js';
import type { Scan } from './find-scan.js';

type Values = readonly Value[];

/** A sum of this many in f32 is within 2^-18 of the sum of magnitudes. */
const RUN = 64;

function elementFor({ kinds, ranges }: Analysis, { reductions }: Scan, carried: Value, slot: number): ElementType {
  const fold = reductions.folds.find((each) => each.slot === slot);
  if (carried.type !== 'number') return carried.type === 'bool' ? 'i32' : fold!.wrap === 'i64' ? 'i64' : 'u64';
  const range = ranges.of(carried);
  if (!kinds.isWhole(carried) || range.nan || range.negativeZero) return 'f64';
  // The total of a run is the difference between two states.
  const margin = fold?.operator === 'add' && !fold.wrap ? 2 : 1;
  const holds = (min: number, max: number): boolean => ranges.intervals.within(range, min / margin, max / margin);
  if (holds(I32_MIN + margin - 1, I32_MAX)) return 'i32';
  if (margin === 1 && holds(0, U32_MAX)) return 'u32';
  return holds(-(2 ** 62), 2 ** 62) ? 'i64' : 'f64';
}

class ScanWriter {
  private readonly build: Builder;
  private readonly carried: Values;
  private readonly initial: Values;
  private readonly elements: readonly ElementType[];
  private readonly runs: Value;
  /** An array for each carried value, with an element for each run. */
  private readonly totals: Values;

  constructor(
    private readonly analysis: Analysis,
    private readonly scan: Scan,
    private readonly uniforms: Uniforms,
    private readonly rewriter: Rewriter,
  ) {
    const { bounds } = analysis.ranges;
    const { params, initial } = carriedOf(scan.loop);
    const build = (this.build = rewriter.build);
    this.carried = params;
    this.initial = initial.map((value) => rewriter.value(value));
    this.elements = params.map((carried, slot) => elementFor(analysis, scan, carried, slot));
    this.runs = uniforms.value(build, bounds.apply('ceil', bounds.div(scan.trips, RUN)), 'runs');
    this.totals = this.elements.map((element, slot) => {
      const [array] = build.emit({ kind: 'alloc' }, [this.runs], [bufferType('global', element)]);
      return Object.assign(array, { name: `${params[slot].name ?? 'total'}ByRun` });
    });
  }

  write(): Values {
    const { build, scan, initial } = this;
    const starts = identitiesOf(build, scan.reductions, initial);
    this.forEachRun((run) => this.store(run, this.iterate(run, starts, scan.outputs)));
    const results = build.for({ start: 0, end: this.runs, name: 'run' }, initial, (run, before) => {
      const own = this.load(run);
      this.store(run, before);
      return combineInOrder(build, scan.reductions, before, own);
    });
    this.forEachRun((run) => {
      const before = this.load(run).map((value, slot) => this.narrow(value, slot));
      this.iterate(run, before, new Set());
    });
    return results;
  }

  private forEachRun(fill: (run: Value) => void): void {
    const { build } = this;
    const label: Label = {};
    const run = newValue('number', 'run');
    const limits = [0, this.runs, 1].map((limit) => build.operand('number', limit));
    const body = build.region([run], () => (fill(run), build.continue(label)));
    build.emit({ kind: 'for', label, test: 'lt', marked: true }, limits, [], [body]);
  }

  private iterate(run: Value, from: Values, dropped: ReadonlySet<Op>): Values {
    const { build, scan, uniforms } = this;
    const start = build.op('mul', run, RUN);
    const end = build.op('min', build.op('add', start, RUN), uniforms.value(build, scan.trips, 'count'));
    return build.for({ start, end }, from, (position, carried, label) => {
      const travelled = build.op('mul', position, uniforms.value(build, scan.step, 'step'));
      const counter = build.op('add', travelled, uniforms.value(build, scan.start, 'start'));
      const body = this.rewriter.fork((op) => (dropped.has(op) ? [] : undefined));
      body.bindLabel(scan.loop.label, label);
      body.bind(scan.loop.regions[0].params, [counter, ...carried]);
      body.ops(scan.loop.regions[0].ops);
    });
  }

  private store(run: Value, values: Values): void {
    const { build } = this;
    values.forEach((value, slot) => {
      const isWide = this.elements[slot] === 'i64' || this.elements[slot] === 'u64';
      build.store(this.totals[slot], run, build.convert(value, isWide ? 'bigint' : 'number'));
    });
  }

  private load(run: Value): Values {
    const { build } = this;
    return this.carried.map((carried, slot) => {
      const stored = build.load(this.totals[slot], run);
      if (carried.type === 'bool') return build.op('ne', stored, 0);
      // Rounding changes nothing, and says that it is whole.
      const isWhole = this.elements[slot] === 'f64' && this.analysis.kinds.isWhole(carried);
      return isWhole ? build.op('trunc', stored) : build.convert(stored, carried.type);
    });
  }

  /** Restates the range that a whole number had before it went through memory, which keeps its arithmetic in integers. */
  private narrow(value: Value, slot: number): Value {
    const { build, uniforms } = this;
    if (value.type !== 'number' || this.elements[slot] === 'f64') return value;
    const { ranges } = this.analysis;
    const { lo, hi } = ranges.of(this.carried[slot]);
    const least = uniforms.value(build, ranges.bounds.apply('floor', lo), 'least');
    const most = uniforms.value(build, ranges.bounds.apply('ceil', hi), 'most');
    return build.op('min', build.op('max', value, least), most);
  }
}

export function splitScan(analysis: Analysis, scan: Scan, uniforms: Uniforms): Func {
  const split = rewriteFunc(analysis.flow.func, (op, rewriter) =>
    op === scan.loop ? new ScanWriter(analysis, scan, uniforms, rewriter).write() : undefined,
  );
  return uniforms.declare(split);
}
