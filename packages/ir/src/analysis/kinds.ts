/** Sorts the `number`s of a function into whole numbers and fractions, and finds the fractions that need f64. */
import type { Func, Op, Value } from '../nodes.js';
import { isLibraryFunction, isLoop, isPure } from '../ops.js';
import { ELEMENTS, elementOf, isFloat } from '../types.js';
import { carriedOf } from '../walk.js';
import { findSum } from './chains.js';
import { Flow } from './flow.js';

/** In order: mixing two kinds gives the later one. */
export const Kind = {
  /** An integer, an infinity or NaN. */
  Whole: 0,
  /** Whole at some launches and not at others, so it has to be computed as Node does. */
  Either: 1,
  /** A fraction that no float array has touched. */
  Ratio: 2,
  /** A fraction made from the elements of a float array. */
  Data: 3,
} as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

const ROUNDING: ReadonlySet<string> = new Set(['floor', 'ceil', 'trunc', 'round', 'sign']);
const BITWISE: ReadonlySet<string> = new Set('and or xor not shl shr ushr imul clz popcount'.split(' '));
const COMPARISONS: ReadonlySet<string> = new Set(['eq', 'ne', 'lt', 'le']);
const DIVIDING: ReadonlySet<string> = new Set(['div', 'sqrt', 'rsqrt', 'fma']);

export const isBitwise = (op: Op): boolean => BITWISE.has(op.kind);
export const isRounding = (op: Op): boolean => ROUNDING.has(op.kind);
export const isComparison = (op: Op): boolean => COMPARISONS.has(op.kind);

/** The numbers whose kind a value inherits. */
function ingredients(flow: Flow, value: Value): readonly Value[] {
  const sources = flow.sources(value);
  const owner = flow.owner(value);
  if (sources.length > 0 || !owner) return sources;
  if (owner.kind === 'for') return [owner.args[0], owner.args[2]];
  if (owner.kind === 'subgroup') return [owner.args[0]];
  const inherits = isPure(owner) && !isBitwise(owner) && !isRounding(owner) && owner.kind !== 'convert';
  return inherits ? owner.args : [];
}

/** The kind that an op's result has at the least. */
function ownKind(op: Op): Kind {
  if (op.kind === 'const') return Math.floor(Number(op.value)) < Number(op.value) ? Kind.Ratio : Kind.Whole;
  if (op.kind === 'load' || op.kind === 'atomic') {
    const element = elementOf(op.args[0].type);
    return element === 'f32' ? Kind.Data : element === 'f64' ? Kind.Either : Kind.Whole;
  }
  if (op.kind === 'fround' || (op.kind === 'convert' && isFloat(op.args[0].type))) return Kind.Data;
  return DIVIDING.has(op.kind) || isLibraryFunction(op.kind) ? Kind.Ratio : Kind.Whole;
}

const numbersOf = (op: Op): Value[] =>
  [...op.results, ...op.regions.flatMap(({ params }) => params)].filter(({ type }) => type === 'number');

export class Kinds {
  private readonly kinds = new Map<Value, Kind>();

  /** With `wideData`, the elements of a `Float64Array` are ordinary data rather than more precise than the rest. */
  constructor(
    private readonly flow: Flow,
    params: ReadonlyMap<Value, Kind>,
    wideData: boolean,
    private readonly wideTemporaries = false,
  ) {
    const dependants = new Map<Value, Value[]>();
    const raised: [Value, Kind][] = [...params];
    for (const op of flow.ops) {
      for (const value of numbersOf(op)) {
        const own = value.op ? ownKind(op) : Kind.Whole;
        raised.push([value, own === Kind.Either && wideData ? Kind.Data : own]);
        for (const ingredient of ingredients(flow, value)) {
          if (!dependants.has(ingredient)) dependants.set(ingredient, []);
          dependants.get(ingredient)!.push(value);
        }
      }
    }
    for (let next = raised.pop(); next; next = raised.pop()) {
      const [value, kind] = next;
      if (kind <= this.of(value)) continue;
      this.kinds.set(value, kind);
      for (const dependant of dependants.get(value) ?? []) raised.push([dependant, kind]);
    }
  }

  of(value: Value): Kind {
    return this.kinds.get(value) ?? Kind.Whole;
  }

  isWhole(value: Value): boolean {
    return value.type === 'number' && this.of(value) === Kind.Whole;
  }

  /** The numbers, other than data, that end as whole numbers: an error of one ulp there can become an error of one. */
  decisive(more: readonly Value[] = []): Set<Value> {
    const found = new Set<Value>();
    const add = (value: Value): void => {
      if (value.type === 'number' && this.of(value) !== Kind.Data) found.add(value);
    };
    more.forEach(add);
    for (const op of this.flow.ops) this.wholeOperands(op).forEach(add);
    for (const value of found) ingredients(this.flow, value).forEach(add);
    return found;
  }

  /** The fractions that must be computed exactly as Node does: decisive ones, loop counters and whatever may be whole. */
  precise(more: readonly Value[]): Set<Value> {
    const found = this.decisive(more);
    for (const [value, kind] of this.kinds) if (kind === Kind.Either) found.add(value);
    for (const op of this.flow.ops) {
      if (op.kind === 'for') found.add(op.regions[0].params[0]);
      if (op.kind !== 'loop' && op.kind !== 'for') continue;
      for (const carried of carriedOf(op).params) {
        const sum = this.of(carried) === Kind.Whole ? undefined : findSum(this.flow, op, carried);
        const isCounter = sum?.steps.every(({ operand }) => operand.op?.kind === 'const' || !this.flow.owner(operand));
        if (isCounter && this.of(carried) !== Kind.Data) sum!.members.forEach((member) => found.add(member));
      }
    }
    return found;
  }

  private wholeOperands(op: Op): readonly Value[] {
    // An op is computed in its result's type, which would round the operands of a remainder.
    if (op.kind === 'rem') return [...op.args, ...op.results];
    if (isBitwise(op) || isRounding(op) || op.kind === 'convert') return op.args;
    if (op.kind === 'checkIndex' || op.kind === 'alloc' || op.kind === 'threadId') return op.args;
    if (op.kind === 'load') return [op.args[1]];
    if (op.kind === 'store' || op.kind === 'atomic') {
      const element = elementOf(op.args[0].type);
      return ELEMENTS[element].range || (element === 'f64' && this.wideTemporaries) ? op.args : [op.args[1]];
    }
    if (isLoop(op)) return op.args.slice(0, op.args.length - carriedOf(op).params.length);
    const isVaryingWhole = (arg: Value): boolean =>
      this.isWhole(arg) && arg.op?.kind !== 'const' && this.flow.owner(arg) !== undefined;
    return isComparison(op) && op.args.some(isVaryingWhole) ? op.args : [];
  }
}

/** The numbers of a function that are made from the elements of float arrays. */
export function findFloatData(func: Func): Set<Value> {
  const flow = new Flow(func);
  const kinds = new Kinds(flow, new Map(), true);
  return new Set(flow.ops.flatMap(numbersOf).filter((value) => kinds.of(value) === Kind.Data));
}
