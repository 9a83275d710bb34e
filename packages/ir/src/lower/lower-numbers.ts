/** Replaces `number` with machine types, and index checks with nothing wherever the ranges allow. */
import { analyze, type Analysis } from '../analysis/analyze.js';
import { Bounds } from '../analysis/bounds.js';
import { Kind } from '../analysis/kinds.js';
import { countsUp, makesProgress } from '../analysis/loop-ranges.js';
import { Builder, newValue } from '../builder.js';
import type { AccessMarks, Func, Label, Op, OpOf, Region, Value } from '../nodes.js';
import { isJump, isLoop, isPure } from '../ops.js';
import { recognizeCountedLoops } from '../phases/recognize-counted-loops.js';
import { simplify } from '../phases/simplify.js';
import { Rewriter } from '../rewriter.js';
import { isBuffer, type FloatType, type Type } from '../types.js';
import { carriedOf } from '../walk.js';
import { expandBigints } from './expand-bigints.js';
import { ArithmeticLowering } from './lower-arithmetic.js';
import { MemoryLowering } from './lower-memory.js';
import type { Reciprocal } from './reciprocals.js';
import { Representation } from './representation.js';

export interface LoweringOptions {
  readonly boundsChecks: boolean;
  readonly fastFma: boolean;
  readonly fastI64: boolean;
  /** The type of `number` results. Otherwise they keep the one that they have. */
  readonly resultType?: FloatType;
  readonly marks?: ReadonlyMap<Op, AccessMarks>;
  /** By divisor. */
  readonly reciprocals?: ReadonlyMap<Value, Reciprocal>;
}

export interface Lowered {
  /** Its parameters match the old ones by position. */
  readonly func: Func;
  readonly remainingChecks: number;
  readonly localBytes: number;
}

class NumberLowering {
  private readonly build = new Builder();
  private readonly rewriter = new Rewriter(this.build, (op) => this.lower(op));
  private readonly types: Representation;
  private readonly arithmetic: ArithmeticLowering;
  private readonly memory: MemoryLowering;
  /** The types that each kind of jump to a label must pass. */
  private readonly jumpTypes = { exit: new Map<Label, readonly Type[]>(), continue: new Map<Label, readonly Type[]>() };

  constructor(
    private readonly analysis: Analysis,
    private readonly options: LoweringOptions,
  ) {
    this.types = new Representation(analysis, options.fastI64);
    this.arithmetic = new ArithmeticLowering(this.rewriter, analysis, this.types, options.fastFma, options.reciprocals);
    this.memory = new MemoryLowering(this.rewriter, analysis, this.types, this.arithmetic, options.boundsChecks);
  }

  run(): Lowered {
    const { func, returned } = this.analysis.flow;
    const results = func.results.map((type, index) => {
      if (type !== 'number') return type;
      const hasOneExit = returned.length === func.results.length && returned[index].op?.kind !== 'const';
      return this.options.resultType ?? (hasOneExit ? this.types.of(returned[index]) : 'f64');
    });
    this.jumpTypes.exit.set(func.label, results);
    const body = this.region(func.body);
    return {
      func: { ...func, results, body },
      remainingChecks: this.memory.remainingChecks,
      localBytes: this.memory.localBytes,
    };
  }

  private typeOf(value: Value): Type {
    if (isBuffer(value.type)) return this.memory.bufferTypeOf(value);
    return value.type === 'number' ? this.types.of(value) : value.type;
  }

  /** `counterType` is the type that the loop counts in, which may be wider than the counter's own. */
  private region(old: Region, counters = 0, counterType?: Type): Region {
    const params = old.params.map((param, index) =>
      newValue(index < counters ? counterType! : this.typeOf(param), param.name),
    );
    return this.build.region(params, () => {
      this.rewriter.bind(
        old.params,
        params.map((param, index) => this.build.convert(param, this.typeOf(old.params[index]))),
      );
      this.rewriter.ops(old.ops);
    });
  }

  private lower(op: Op): readonly Value[] | undefined {
    const { build, arithmetic, rewriter } = this;
    if (isJump(op)) {
      const types = this.jumpTypes[op.kind].get(op.target)!;
      return rewriter.copy(
        op,
        op.args.map((arg, index) => arithmetic.as(arg, types[index])),
      );
    }
    if ('label' in op) return this.control(op);
    if (isPure(op)) {
      if ([...op.args, ...op.results].some(({ type }) => type === 'number')) return [arithmetic.lower(op)];
      return rewriter.copy(op, rewriter.args(op), [this.typeOf(op.results[0])]);
    }
    switch (op.kind) {
      case 'const':
        // Each use makes its own copy of a `number`, in the type that it needs.
        return op.results[0].type === 'number' ? [] : undefined;
      case 'checkIndex':
        return [this.memory.checkIndex(op)];
      case 'load':
      case 'store':
      case 'atomic':
        return this.memory.access(op, this.options.marks?.get(op));
      case 'loadMatrix':
      case 'copyAsync':
        return rewriter.copy(
          op,
          op.args.map((arg) => (arg.type === 'number' ? this.memory.position(op, arg) : rewriter.value(arg))),
        );
      case 'subgroup':
        return [this.subgroup(op)];
      case 'alloc':
        return [this.memory.alloc(op)];
      case 'threadId':
        return [build.convert(build.emit(op, [], ['u32'])[0], this.typeOf(op.results[0]))];
      default:
        return rewriter.copy(
          op,
          op.args.map((arg) => (arg.type === 'number' ? arithmetic.exactly(arg) : rewriter.value(arg))),
        );
    }
  }

  private subgroup(op: OpOf<'subgroup'>): Value {
    const { build, arithmetic } = this;
    const type = this.typeOf(op.results[0]);
    if (op.operator === 'ballot') return build.convert(build.emit(op, this.rewriter.args(op), ['u32'])[0], type);
    return build.emit(
      op,
      op.args.map((arg, at) => arithmetic.as(arg, at === 0 ? type : 'u32')),
      [type],
    )[0];
  }

  private control(op: Op & { label: Label }): readonly Value[] {
    const resultTypes = op.results.map((result) => this.typeOf(result));
    this.jumpTypes.exit.set(op.label, resultTypes);
    if (!isLoop(op)) return this.rewriter.copy(op, this.rewriter.args(op), resultTypes);

    const { params, initial } = carriedOf(op);
    const carriedTypes = params.map((param) => this.typeOf(param));
    this.jumpTypes.continue.set(op.label, carriedTypes);
    const limits = op.kind === 'for' ? this.forLimits(op) : op.kind === 'parallel' ? this.counts(op) : [];
    const args = [...limits, ...initial.map((value, index) => this.arithmetic.as(value, carriedTypes[index]))];
    const attributes = this.rewriter.attributes(op);
    const counters = op.regions[0].params.length - params.length;
    const regions = op.regions.map((region, index) => this.region(region, index === 0 ? counters : 0, limits[0]?.type));
    return this.build.emit(attributes, args, resultTypes, regions);
  }

  private counts(op: OpOf<'parallel'>): Value[] {
    const counts = op.args.slice(0, op.rank);
    const fits = this.types.holding(counts.map((count) => this.analysis.ranges.at(op, count))) === 'i32';
    return counts.map((count) => this.arithmetic.as(count, fits ? 'i32' : 'i64'));
  }

  private forLimits(op: OpOf<'for'>): Value[] {
    const { arithmetic, build } = this;
    const { ranges, kinds } = this.analysis;
    const { intervals } = ranges;
    const limits = op.args.slice(0, 3);
    if (limits[0].type !== 'number') return limits.map((limit) => this.rewriter.value(limit));
    const [start, end, step] = limits.map((limit) => ranges.at(op, limit));
    const counter = ranges.of(op.regions[0].params[0]);
    const rounding = countsUp(op) === (op.test === 'lt' || op.test === 'gt') ? 'ceil' : 'floor';
    const wholeEnd = intervals.transfer(rounding, [end], false, false);
    const pastEnd = intervals.transfer('add', [counter, step], true, false);
    const type =
      makesProgress(ranges, op) && !counter.negativeZero && this.types.holding([start, wholeEnd, step, pastEnd]);
    if (!type) return limits.map((limit) => arithmetic.as(limit, 'f64'));
    return limits.map((limit) =>
      kinds.isWhole(limit)
        ? arithmetic.as(limit, type)
        : build.convert(build.op(rounding, arithmetic.exactly(limit)), type),
    );
  }
}

/** The function must have no `bigint` or `length`. */
export const lowerNumbers = (analysis: Analysis, options: LoweringOptions): Lowered =>
  new NumberLowering(analysis, options).run();

/** Lowers a function of scalars by itself. Its `number` parameters and results are float data, and nothing is fused. */
export function lowerFunction(func: Func, { fractions }: { fractions: FloatType }): Func {
  const prepared = simplify(expandBigints(simplify(recognizeCountedLoops(simplify(func)))));
  const analysis = analyze(prepared, {
    arithmetic: { fractions, exact: false },
    bounds: new Bounds(),
    params: new Map(),
    kinds: new Map(prepared.body.params.map((param) => [param, Kind.Data])),
    perWorkItem: true,
  });
  return simplify(
    lowerNumbers(analysis, { boundsChecks: false, fastFma: false, fastI64: true, resultType: fractions }).func,
  );
}
