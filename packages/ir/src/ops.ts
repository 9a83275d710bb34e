/**
 * Each op is described here once, for the verifier, the interpreter, the folder and the phases.
 *
 * On `number` and `bigint`, arithmetic is JavaScript's. On machine types:
 * - Unsigned arithmetic wraps. Signed `add`, `sub`, `mul`, `neg` and `abs` have been proved not to overflow wherever
 *   their result matters; `shl` wraps for both.
 * - Integer `div` and `rem` truncate. They never get a zero divisor, nor a quotient that overflows.
 * - A shift count has its operand's type and is below its width. `shr` is arithmetic for signed types.
 * - Floats are IEEE 754, rounded to nearest even after every op, so nothing may be fused. `min`, `max`, `round`, `rem`
 *   and the library functions treat NaN, infinities and signed zeros as `Math` does.
 *
 * On vectors, an op works lane by lane, and `select` takes a mask or a `bool`. An idle lane may hold anything, so whatever
 * would overflow or shift too far gives some value, and does no harm. Only divisors are as safe in every lane as above.
 */
import { fma, halfToSingle, popcount, singleToHalf } from '@squall/core';
import type { Op, OpKind, OpOf } from './nodes.js';
import { laneOf, type ScalarType, type Type } from './types.js';

/** The functions of `Math` that need be only within 4 ulp. */
export const LIBRARY_FUNCTIONS = [
  ...(['sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'sinh', 'cosh', 'tanh', 'asinh', 'acosh', 'atanh'] as const),
  ...(['exp', 'expm1', 'log1p', 'log2', 'log10', 'cbrt', 'ln', 'pow', 'atan2', 'hypot'] as const),
] as const;
export type LibraryFunction = (typeof LIBRARY_FUNCTIONS)[number];

export interface PureOpInfo {
  readonly arity: number;
  /** The types that its operands may have. They all have the same one, except for `select`'s condition. */
  readonly types: readonly ScalarType[] | 'any';
  /** `operand`: the operands' type. `stated`: whichever the op is given. */
  readonly result: 'operand' | 'bool' | 'stated';
  readonly commutative?: boolean;
  /** Its meaning for `number`, and before rounding for floats. */
  readonly onNumbers?: (a: number, b: number, c: number) => number | boolean;
  /** Its meaning for `bigint`, and before wrapping for integers and booleans, whose width is `bits`. */
  readonly onIntegers?: (a: bigint, b: bigint, bits: number) => bigint | boolean;
}

const FLOATS = ['number', 'f32', 'f64'] as const;
const INTEGERS = ['i32', 'u32', 'i64', 'u64'] as const;
const NUMERIC = [...FLOATS, ...INTEGERS, 'bigint'] as const;
const BITS = [...INTEGERS, 'number', 'bigint'] as const;

const describe =
  (arity: number, extra: Partial<PureOpInfo> = {}) =>
  (
    types: PureOpInfo['types'],
    onNumbers?: PureOpInfo['onNumbers'],
    onIntegers?: PureOpInfo['onIntegers'],
  ): PureOpInfo => ({ arity, types, result: 'operand', onNumbers, onIntegers, ...extra });

const unary = describe(1);
const binary = describe(2);
const commutative = describe(2, { commutative: true });
const ordering = describe(2, { result: 'bool' });
const equality = describe(2, { result: 'bool', commutative: true });
const conversion = describe(1, { result: 'stated' });

function roundToEven(x: number): number {
  const up = Math.round(x);
  return up - x === 0.5 && up % 2 !== 0 ? up - 1 : up;
}

const binaryDigits = (x: bigint, bits: number): string => BigInt.asUintN(bits, x).toString(2).replace(/^0$/, '');

const libraryOps = Object.fromEntries(
  LIBRARY_FUNCTIONS.map((name) => {
    const meaning: (a: number, b: number) => number = Math[name === 'ln' ? 'log' : name];
    const isBinary = name === 'pow' || name === 'atan2' || name === 'hypot';
    return [name, isBinary ? binary(FLOATS, (a, b) => meaning(a, b)) : unary(FLOATS, meaning)];
  }),
) as Record<LibraryFunction, PureOpInfo>;

// prettier-ignore
export const PURE_OPS = {
  add: commutative(NUMERIC, (a, b) => a + b, (a, b) => a + b),
  sub: binary(NUMERIC, (a, b) => a - b, (a, b) => a - b),
  mul: commutative(NUMERIC, (a, b) => a * b, (a, b) => a * b),
  /** The frontend guards a `bigint` divisor against zero. */
  div: binary(NUMERIC, (a, b) => a / b, (a, b) => a / b),
  rem: binary(NUMERIC, (a, b) => a % b, (a, b) => a % b),
  neg: unary(NUMERIC, (a) => -a, (a) => -a),
  abs: unary(NUMERIC, Math.abs, (a) => (a < 0n ? -a : a)),
  min: commutative(NUMERIC, (a, b) => Math.min(a, b), (a, b) => (a < b ? a : b)),
  max: commutative(NUMERIC, (a, b) => Math.max(a, b), (a, b) => (a > b ? a : b)),
  fma: describe(3)(FLOATS, fma),
  /** The upper half of the product. */
  mulHigh: commutative(['u32', 'u64'], undefined, (a, b, bits) => (a * b) >> BigInt(bits)),
  imul: commutative(['number'], Math.imul),

  and: commutative([...BITS, 'bool'], (a, b) => a & b, (a, b) => a & b),
  or: commutative([...BITS, 'bool'], (a, b) => a | b, (a, b) => a | b),
  xor: commutative([...BITS, 'bool'], (a, b) => a ^ b, (a, b) => a ^ b),
  not: unary([...BITS, 'bool'], (a) => ~a, (a) => ~a),
  shl: binary(BITS, (a, b) => a << b, (a, b) => a << b),
  shr: binary(BITS, (a, b) => a >> b, (a, b) => a >> b),
  ushr: binary(['number'], (a, b) => a >>> b),
  clz: unary(['number', 'i32', 'u32'], Math.clz32, (a, _, bits) => BigInt(bits - binaryDigits(a, bits).length)),
  popcount: unary(['number', 'i32', 'u32'], popcount, (a) => BigInt(popcount(Number(a)))),
  /** Between the bits of a 16-bit float, above which any others are ignored, and those of an f32. NaN may change its bits. */
  halfToSingle: unary(['u32'], undefined, (a) => BigInt(halfToSingle(Number(a)))),
  singleToHalf: unary(['u32'], undefined, (a) => BigInt(singleToHalf(Number(a)))),

  floor: unary(FLOATS, Math.floor),
  ceil: unary(FLOATS, Math.ceil),
  trunc: unary(FLOATS, Math.trunc),
  round: unary(['number'], Math.round),
  roundEven: unary(['f32', 'f64'], roundToEven),
  sign: unary(['number'], Math.sign),
  fround: unary(['number'], Math.fround),
  sqrt: unary(FLOATS, Math.sqrt),
  /** Within 2 ulp. */
  rsqrt: unary(FLOATS, (a) => 1 / Math.sqrt(a)),
  ...libraryOps,

  eq: equality([...NUMERIC, 'bool'], (a, b) => a === b, (a, b) => a === b),
  /** True if either is NaN. */
  ne: equality([...NUMERIC, 'bool'], (a, b) => a !== b, (a, b) => a !== b),
  lt: ordering(NUMERIC, (a, b) => a < b, (a, b) => a < b),
  le: ordering(NUMERIC, (a, b) => a <= b, (a, b) => a <= b),
  /** `(condition, ifTrue, ifFalse)`, of buffers too. */
  select: describe(3)('any'),

  /**
   * Between any two scalar types, except to `bool`. An integer or bigint wraps into an integer, and rounds into a float
   * or `number`. A float or `number` truncates into an integer, with an unspecified result (but no trap) unless it
   * fits. The frontend guards that a `number` that becomes a `bigint` is whole.
   */
  convert: conversion([...NUMERIC, 'bool']),
  /** Between a float and an integer of the same width. */
  bitcast: conversion([...INTEGERS, 'f32', 'f64']),
} satisfies Record<string, PureOpInfo>;

export type PureKind = keyof typeof PURE_OPS;

const PURE_KINDS: ReadonlySet<string> = new Set(Object.keys(PURE_OPS));

export const isPureKind = (kind: OpKind): kind is PureKind => PURE_KINDS.has(kind);
export const isPure = (op: Op): op is OpOf<PureKind> => PURE_KINDS.has(op.kind);
export const isLibraryFunction = (kind: OpKind): kind is LibraryFunction => kind in libraryOps;

export interface Effects {
  readonly reads?: boolean;
  readonly writes?: boolean;
  /** It may end the work-item with an error. */
  readonly traps?: boolean;
  /** The whole group or subgroup must reach it together. */
  readonly convergent?: boolean;
}

/** The effects of an op itself. Those of its regions are not counted. */
const EFFECTS: Readonly<Record<Exclude<OpKind, PureKind>, Effects>> = {
  const: {},
  length: {},
  threadId: {},
  alloc: {},
  reinterpret: {},
  checkIndex: { traps: true },
  load: { reads: true },
  store: { writes: true },
  atomic: { reads: true, writes: true },
  barrier: { reads: true, writes: true, convergent: true },
  shuffle: { convergent: true },
  subgroup: { convergent: true },
  loadMatrix: { reads: true, convergent: true },
  multiplyMatrices: { convergent: true },
  storeMatrix: { writes: true, convergent: true },
  copyAsync: { reads: true, writes: true },
  awaitCopies: { writes: true },
  assembly: { reads: true, writes: true, convergent: true },
  address: {},
  knowsPrefix: {},
  splat: {},
  laneIds: {},
  extract: {},
  insert: {},
  permute: {},
  anyLane: {},
  loadLanes: { reads: true },
  storeLanes: { writes: true },
  log: { writes: true },
  call: { reads: true, writes: true, traps: true },
  block: {},
  if: {},
  loop: {},
  for: {},
  parallel: {},
  exit: {},
  continue: {},
  fault: { traps: true },
};

const NO_EFFECTS: Effects = {};

export const effectsOf = (op: Op): Effects => (isPure(op) ? NO_EFFECTS : EFFECTS[op.kind]);

export const isTerminator = (op: Op): op is OpOf<'exit' | 'continue' | 'fault'> =>
  op.kind === 'exit' || op.kind === 'continue' || op.kind === 'fault';

export const isJump = (op: Op): op is OpOf<'exit' | 'continue'> => op.kind === 'exit' || op.kind === 'continue';

export const isLoop = (op: Op): op is OpOf<'loop' | 'for' | 'parallel'> =>
  op.kind === 'loop' || op.kind === 'for' || op.kind === 'parallel';

const LANE_KINDS: ReadonlySet<string> = new Set(['splat', 'laneIds', 'extract', 'insert', 'permute', 'anyLane']);

/** Whether an op only moves values between lanes. */
export const isLaneKind = (kind: OpKind): boolean => LANE_KINDS.has(kind);

const isFloatLike = (type: Type): boolean => (FLOATS as readonly Type[]).includes(laneOf(type));

/** Whether running an op where it would not have run is harmless. */
export function isSpeculatable(op: Op): boolean {
  if (op.kind === 'const' || op.kind === 'length' || op.kind === 'threadId' || isLaneKind(op.kind)) return true;
  if (op.kind === 'address') return true;
  if (!isPure(op)) return false;
  const { type } = op.results[0];
  const right = op.args[1]?.op;
  const constant = right?.kind === 'const' ? Number(right.value) : NaN;
  if (op.kind === 'div' || op.kind === 'rem') return isFloatLike(type) || constant > 0;
  if (type !== 'bigint') return true;
  if (op.kind === 'shl' || op.kind === 'shr') return Math.abs(constant) <= 128;
  return op.kind !== 'convert' || !isFloatLike(op.args[0].type);
}
