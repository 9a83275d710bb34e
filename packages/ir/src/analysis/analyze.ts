import type { Func, Op, Value } from '../nodes.js';
import { isLoop } from '../ops.js';
import { elementOf } from '../types.js';
import { carriedOf } from '../walk.js';
import type { Bound, Bounds } from './bounds.js';
import { findChain } from './chains.js';
import { Flow } from './flow.js';
import { Kind, Kinds } from './kinds.js';
import { Ranges } from './ranges.js';

/** How fractions are computed. */
export interface Arithmetic {
  readonly fractions: 'f32' | 'f64';
  /** Bit for bit as Node: no fusing, no reordering, and -0 kept. */
  readonly exact: boolean;
  /** Whether f32 data has left f64 arrays to be only temporaries, through which a value may yet end as a whole number. */
  readonly wideTemporaries?: boolean;
}

/** What is known of a function's parameters. It outlives the phases, which keep the parameters. */
export interface Premises {
  readonly arithmetic: Arithmetic;
  readonly bounds: Bounds;
  readonly params: Map<Value, Bound>;
  readonly kinds: Map<Value, Kind>;
  /** Whether the function is one work-item's body, rather than a whole launch. */
  readonly perWorkItem: boolean;
  /** The buffers whose contents nothing needs after the launch. */
  readonly transient?: ReadonlySet<Value>;
}

export interface Analysis {
  readonly premises: Premises;
  readonly flow: Flow;
  readonly kinds: Kinds;
  readonly ranges: Ranges;
  /** Whether a fraction is computed exactly as Node does. */
  isPrecise(fraction: Value): boolean;
  /** Whether a fraction accumulates over so many terms that f32 would drift. */
  isLongAccumulator(fraction: Value): boolean;
}

const inferKinds = (flow: Flow, { kinds, arithmetic }: Premises): Kinds =>
  new Kinds(flow, kinds, arithmetic.fractions === 'f64', arithmetic.wideTemporaries);

/** Whether it adds to an f64 element, as `totals[k] += x` does. */
const extendsWideSum = ({ kind, args }: Op): boolean =>
  (kind === 'add' || kind === 'sub') &&
  args.some(({ op }) => op?.kind === 'load' && elementOf(op.args[0].type) === 'f64');

function longAccumulators(flow: Flow, { perWorkItem, arithmetic }: Premises): Set<Value> {
  const wideSums = arithmetic.wideTemporaries ? flow.ops.filter(extendsWideSum) : [];
  const found = new Set(wideSums.map(({ results }) => results[0]));
  for (const loop of flow.ops.filter(isLoop)) {
    const isOutermost = !perWorkItem && flow.loopsAround(loop).length === 0;
    if (!isOutermost && !(loop.kind === 'for' && loop.marked) && !(loop.kind === 'parallel' && loop.long)) continue;
    const { params } = carriedOf(loop);
    params.forEach((carried, index) => {
      const chain = findChain(flow, loop, carried, 'add') ?? findChain(flow, loop, carried, 'mul');
      if (!chain) return;
      for (const member of chain.members) found.add(member);
      if (loop.kind !== 'parallel') return;
      for (const op of flow.uses(loop.regions[1].params[index])) op.results.forEach((result) => found.add(result));
    });
  }
  return found;
}

export function analyze(func: Func, premises: Premises): Analysis {
  const { arithmetic, bounds, params, perWorkItem } = premises;
  const flow = new Flow(func);
  const kinds = inferKinds(flow, premises);
  // What runs once for a whole launch costs nothing in f64.
  const once = perWorkItem ? [] : flow.ops.filter((op) => !isLoop(op) && flow.loopsAround(op).length === 0);
  const precise = kinds.precise(perWorkItem ? [] : flow.returned);
  const long = longAccumulators(flow, premises);
  for (const op of once) for (const result of op.results) long.add(result);
  for (const value of perWorkItem ? [] : flow.returned) if (value.op && isLoop(value.op)) long.add(value);
  const isPrecise = (fraction: Value): boolean => arithmetic.exact || precise.has(fraction);
  const ranges = new Ranges({ flow, kinds, bounds, params, isPrecise, signedZeros: arithmetic.exact });
  return { premises, flow, kinds, ranges, isPrecise, isLongAccumulator: (fraction) => long.has(fraction) };
}

/**
 * Decides which scalar parameters are whole numbers. Each such decision needs a guard and may cost a recompilation, so
 * it is made only where it changes the code: a factor of float data is a fraction whatever its value.
 *
 * `fractions` are the parameters that were computed as such. With `lenient`, only those that end as an index or the like
 * are guarded.
 */
export function classifyParameters(
  func: Func,
  premises: Premises,
  fractions: ReadonlySet<Value>,
  lenient: boolean,
): void {
  const { bounds, arithmetic } = premises;
  const flow = new Flow(func);
  for (const param of fractions) premises.kinds.set(param, Kind.Ratio);
  const hopeful = inferKinds(flow, premises);
  const decisive = hopeful.decisive(flow.returned);
  for (const [param, bound] of premises.params) {
    if (premises.kinds.has(param)) continue;
    // A length or an offset.
    if (bound.max < Infinity) {
      premises.kinds.set(param, Kind.Whole);
      continue;
    }
    const results = [...flow.merges(param), ...flow.uses(param).flatMap((op) => (isLoop(op) ? [] : op.results))];
    const matters = decisive.has(param) || results.some((result) => hopeful.isWhole(result));
    const isWhole = bounds.isWhole(bound, arithmetic.exact);
    let kind: Kind = Kind.Ratio;
    if (matters && !decisive.has(param) && (lenient || arithmetic.exact)) kind = Kind.Either;
    else if (matters && bounds.assume(1, isWhole)) kind = Kind.Whole;
    else if (matters) bounds.assume(isWhole, 0);
    premises.kinds.set(param, kind);
  }
}
