/** What this backend's targets list in `features`. */
import type { AddressSpace, AtomicOperator, ElementType, Target } from '@squall/backend-sdk';
import type { Precision } from './emit/flavour.js';

/** What a device may report, beyond what every one that Squall accepts has. */
export const REPORTED_FEATURES = [
  'storage-8',
  'storage-16',
  'global-atomics-64',
  'local-atomics-64',
  'atomic-add-f32',
  'subnormals-f32',
  'subnormals-f64',
  'correctly-rounded-divide-sqrt',
] as const;

/** The second: on a CPU without AVX-512, lavapipe 26.2 gets `Trunc` and `RoundEven` of f64 wrong, and `Floor` right. */
type Fault = 'loads-for-idle-lanes' | 'misrounds-f64';

/** What Vulkan does not promise, and a driver may be known to do. */
export type Trait = 'fused-fma' | 'linear-subgroups' | 'matrices-as-mma' | 'never-flushes-f64' | Fault;

export type Feature = (typeof REPORTED_FEATURES)[number] | Trait;

export const has = ({ features }: Target, feature: Feature): boolean => features.includes(feature);

export function hasIntegerAtomic(
  target: Target,
  operator: AtomicOperator,
  element: ElementType,
  space: AddressSpace,
): boolean {
  if (operator === 'mul') return false;
  if (element === 'i32' || element === 'u32') return true;
  const isWide = element === 'i64' || element === 'u64';
  return isWide && has(target, space === 'global' ? 'global-atomics-64' : 'local-atomics-64');
}

/** Only precision `exact` promises to keep them. */
export const losesF32Subnormals = (target: Target, precision: Precision): boolean =>
  precision === 'exact' && target.f64 && !has(target, 'subnormals-f32');
