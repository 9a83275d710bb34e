/** What CUDA C has built in that is good enough to use. */
import {
  isFloat,
  type AtomicOperator,
  type ElementType,
  type KernelModule,
  type MachineType,
  type PureKind,
  type Target,
} from '@squall/backend-sdk';

export type Precision = KernelModule['precision'];
type Functions = Partial<Record<PureKind, string>>;

const ON_32_BITS: Functions = {
  abs: 'abs',
  min: 'min',
  max: 'max',
  mulHigh: '__umulhi',
  halfToSingle: 'half_to_single',
  singleToHalf: 'single_to_half',
};
const ON_64_BITS: Functions = { abs: 'llabs', min: 'min', max: 'max', mulHigh: '__umul64hi' };

// Node's own functions may be 1 ulp off, so these are the ones that NVIDIA bounds to 2 ulp. For f32, each gets an `f`.
// prettier-ignore
const ON_FLOATS: Functions = {
  abs: 'fabs', floor: 'floor', ceil: 'ceil', trunc: 'trunc', roundEven: 'rint', fma: 'fma', rem: 'fmod',
  sqrt: 'sqrt', rsqrt: 'rsqrt', cbrt: 'cbrt', sin: 'sin', cos: 'cos', atan: 'atan', cosh: 'cosh', tanh: 'tanh',
  exp: 'exp', expm1: 'expm1', ln: 'log', log1p: 'log1p', log2: 'log2', log10: 'log10',
};

/** They drop NaN. */
const FAST_ON_FLOATS: Functions = { min: 'fmin', max: 'fmax' };

// prettier-ignore
const FAST_ON_F32: Functions = {
  div: '__fdividef', sin: '__sinf', cos: '__cosf', tan: '__tanf',
  exp: '__expf', ln: '__logf', log2: '__log2f', log10: '__log10f',
};

/** These return `int` whatever they are given, so an unsigned result needs a cast. */
const BIT_COUNTS: Functions = { clz: '__clz', popcount: '__popc' };

export const BUILTIN_NAMES = [
  ...[ON_32_BITS, ON_64_BITS].flatMap(Object.values<string>),
  ...[ON_FLOATS, FAST_ON_FLOATS].flatMap(Object.values<string>).map((name) => `${name}f?`),
];

export function builtin(kind: PureKind, type: MachineType, precision: Precision): string | undefined {
  if (BIT_COUNTS[kind]) return (type === 'u32' ? '(unsigned)' : '') + BIT_COUNTS[kind];
  if (!isFloat(type)) return (type.endsWith('64') ? ON_64_BITS : ON_32_BITS)[kind];
  const fast = precision === 'fast';
  const name = ON_FLOATS[kind] ?? (fast ? FAST_ON_FLOATS[kind] : undefined);
  if (type === 'f64') return name;
  // Squall's own share their work, and stay quick for angles ten times as large.
  if (!fast && (kind === 'sin' || kind === 'cos')) return undefined;
  return (fast ? FAST_ON_F32[kind] : undefined) ?? (name && `${name}f`);
}

const PASCAL = 60;

export function hasAtomic(
  operator: AtomicOperator,
  element: ElementType,
  target: Target,
  precision: Precision,
): boolean {
  if (operator === 'load') return true;
  // The f32 addition flushes subnormals.
  if (element === 'f32') return operator === 'add' && precision !== 'exact';
  if (element === 'f64') return operator === 'add' && parseInt(target.architecture.slice('sm_'.length)) >= PASCAL;
  return operator !== 'mul' && /32|64/.test(element);
}
