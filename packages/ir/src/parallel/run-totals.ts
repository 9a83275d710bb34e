/** Arrays that hold what a loop carries, with an element for each run of its iterations. */
import type { Analysis } from '../analysis/analyze.js';
import { I32_MAX, I32_MIN, U32_MAX } from '../analysis/intervals.js';
import { newValue, type Builder } from '../builder.js';
import type { Uniforms } from '../launch/uniforms.js';
import type { Label, Value } from '../nodes.js';
import { bufferType, type ElementType } from '../types.js';
import { carriedOf } from '../walk.js';
import type { ForOp } from './counting.js';
import type { Reductions } from './reductions.js';

type Values = readonly Value[];

function elementFor({ kinds, ranges }: Analysis, reductions: Reductions, carried: Value, slot: number): ElementType {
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

/** Writes a loop from zero that is marked parallel. */
export function forEachIndependent(
  build: Builder,
  count: Value,
  name: string | undefined,
  fill: (at: Value) => void,
): void {
  const label: Label = {};
  const counter = newValue('number', name);
  const limits = [0, count, 1].map((limit) => build.operand('number', limit));
  const body = build.region([counter], () => (fill(counter), build.continue(label)));
  build.emit({ kind: 'for', label, test: 'lt', marked: true }, limits, [], [body]);
}

export class RunTotals {
  private readonly carried: Values;
  private readonly elements: readonly ElementType[];
  private readonly arrays: Values;

  constructor(
    private readonly build: Builder,
    private readonly analysis: Analysis,
    private readonly uniforms: Uniforms,
    { loop, reductions }: { readonly loop: ForOp; readonly reductions: Reductions },
    runs: Value,
  ) {
    const { params } = carriedOf(loop);
    this.carried = params;
    this.elements = params.map((carried, slot) => elementFor(analysis, reductions, carried, slot));
    this.arrays = this.elements.map((element, slot) => {
      const [array] = build.emit({ kind: 'alloc' }, [runs], [bufferType('global', element)]);
      return Object.assign(array, { name: `${params[slot].name ?? 'total'}ByRun` });
    });
  }

  store(run: Value, values: Values): void {
    const { build } = this;
    values.forEach((value, slot) => {
      const isWide = this.elements[slot] === 'i64' || this.elements[slot] === 'u64';
      build.store(this.arrays[slot], run, build.convert(value, isWide ? 'bigint' : 'number'));
    });
  }

  load(run: Value): Values {
    const { build } = this;
    return this.carried.map((carried, slot) => {
      const stored = build.load(this.arrays[slot], run);
      if (carried.type === 'bool') return build.op('ne', stored, 0);
      // Rounding changes nothing, and says that it is whole.
      const isWhole = this.elements[slot] === 'f64' && this.analysis.kinds.isWhole(carried);
      return isWhole ? build.op('trunc', stored) : build.convert(stored, carried.type);
    });
  }

  /** Restates the range that a whole number had before it went through memory, which keeps its arithmetic in integers. */
  narrow(values: Values): Values {
    return values.map((value, slot) => this.narrowOne(value, slot));
  }

  private narrowOne(value: Value, slot: number): Value {
    const { build, uniforms } = this;
    if (value.type !== 'number' || this.elements[slot] === 'f64') return value;
    const { ranges } = this.analysis;
    const { lo, hi } = ranges.of(this.carried[slot]);
    const least = uniforms.value(build, ranges.bounds.apply('floor', lo), 'least');
    const most = uniforms.value(build, ranges.bounds.apply('ceil', hi), 'most');
    return build.op('min', build.op('max', value, least), most);
  }
}
