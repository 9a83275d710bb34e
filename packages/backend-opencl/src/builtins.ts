/** What OpenCL C 1.2 has built in that is good enough to use. */
import {
  isFloat,
  type AtomicOperator,
  type ElementType,
  type KernelModule,
  type MachineType,
  type PureKind,
  type Target,
} from '@squall/backend-sdk';

type Functions = Partial<Record<PureKind, string>>;

const ON_INTEGERS: Functions = {
  abs: 'abs',
  min: 'min',
  max: 'max',
  mulHigh: 'mul_hi',
  clz: 'clz',
  popcount: 'popcount',
};

// prettier-ignore
const ON_FLOATS: Functions = {
  abs: 'fabs', floor: 'floor', ceil: 'ceil', trunc: 'trunc', roundEven: 'rint', fma: 'fma', rem: 'fmod',
  sqrt: 'sqrt', rsqrt: 'rsqrt',
};

// Node's own functions may be 1 ulp off, so these are the ones that the full profile bounds to 3 ulp. `pow` is missing
// for its special cases too: C's gives 1 for pow(1, NaN).
// prettier-ignore
const WITHIN_3_ULP: Functions = {
  cbrt: 'cbrt', exp: 'exp', expm1: 'expm1', ln: 'log', log1p: 'log1p', log2: 'log2', log10: 'log10',
};

/** Good enough for f32, beside which Node's error is nothing. */
const WITHIN_4_ULP: Functions = { sin: 'sin', cos: 'cos' };

/** They drop NaN. */
const FAST_ON_FLOATS: Functions = { min: 'fmin', max: 'fmax' };

// prettier-ignore
const FAST_ON_F32: Functions = {
  div: 'native_divide', sqrt: 'native_sqrt', rsqrt: 'native_rsqrt', sin: 'native_sin', cos: 'native_cos',
  tan: 'native_tan', exp: 'native_exp', ln: 'native_log', log2: 'native_log2', log10: 'native_log10',
};

export const BUILTIN_NAMES = [ON_INTEGERS, ON_FLOATS, WITHIN_3_ULP, WITHIN_4_ULP, FAST_ON_FLOATS, FAST_ON_F32].flatMap(
  Object.values<string>,
);

export function builtin(
  kind: PureKind,
  type: MachineType,
  precision: KernelModule['precision'],
  { features, kind: device, fastFma }: Target,
): string | undefined {
  if (!isFloat(type)) return ON_INTEGERS[kind];
  if (precision === 'fast') {
    const approximate = (type === 'f32' ? FAST_ON_F32[kind] : undefined) ?? FAST_ON_FLOATS[kind];
    return approximate ?? ON_FLOATS[kind] ?? WITHIN_3_ULP[kind] ?? WITHIN_4_ULP[kind];
  }
  if (features.includes('embedded-profile')) return ON_FLOATS[kind];
  // On a GPU, Squall's own sine and cosine share their work, and stay quick for larger angles.
  const hasBetter = type === 'f64' || (device === 'gpu' && fastFma);
  return ON_FLOATS[kind] ?? WITHIN_3_ULP[kind] ?? (hasBetter ? undefined : WITHIN_4_ULP[kind]);
}

/** Whether f32 division and square root round correctly, given the flag for that. Those of f64 always do. */
export const roundsCorrectly = ({ features }: Target): boolean => features.includes('correctly-rounded-divide-sqrt');

/** The extension that has this operation on 64-bit integers. */
export function int64AtomicsExtension(operator: AtomicOperator): string {
  const isBasic = ['load', 'add', 'exchange', 'compareExchange'].includes(operator);
  return isBasic ? 'cl_khr_int64_base_atomics' : 'cl_khr_int64_extended_atomics';
}

export function hasAtomic(operator: AtomicOperator, element: ElementType, { features }: Target): boolean {
  if (operator === 'mul') return false;
  if (element === 'i64' || element === 'u64') return features.includes(int64AtomicsExtension(operator));
  return element === 'i32' || element === 'u32';
}
