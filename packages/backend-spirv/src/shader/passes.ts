import {
  expandArithmetic,
  expandAtomics,
  expandDivision,
  expandMath,
  type AtomicSupport,
  type FloatType,
  type Pass,
  type PureKind,
  type Target,
} from '@squall/backend-sdk';
import {
  expandF64Rounding,
  expandFma,
  keepF32Subnormals,
  keepF64Subnormals,
  packElements,
  ELEMENTS,
} from '@squall/backend-sdk/unstable';
import type { Precision } from '../emit/flavour.js';
import { has, hasIntegerAtomic, losesF32Subnormals } from '../features.js';
import { isAccurate } from './builtins.js';
import { SPLIT_LOCAL_VECTORS } from './local-vectors.js';

const atomicsOf = (target: Target, precision: Precision): AtomicSupport => ({
  native(operator, element, space) {
    if (element !== 'f32') return hasIntegerAtomic(target, operator, element, space);
    return operator === 'add' && space === 'global' && precision !== 'exact' && has(target, 'atomic-add-f32');
  },
});

/** Vulkan rounds only addition, multiplication and conversion correctly. The rest is built from those. */
export function passes(target: Target, precision: Precision): Pass[] {
  const native = (kind: PureKind, type: FloatType): boolean => isAccurate(kind, type, precision);
  const losesF64 = precision !== 'fast' && !has(target, 'subnormals-f64') && !has(target, 'never-flushes-f64');
  return [
    expandAtomics(atomicsOf(target, precision)),
    expandMath({ native }),
    expandArithmetic({ native }),
    ...(losesF64 ? [keepF64Subnormals()] : []),
    ...(losesF32Subnormals(target, precision) ? [keepF32Subnormals()] : []),
    expandFma({ native: () => has(target, 'fused-fma') }),
    expandDivision({ native, fusesFma: has(target, 'fused-fma') }),
    ...(has(target, 'misrounds-f64') ? [expandF64Rounding()] : []),
  ];
}

export const finalPasses = (target: Target): Pass[] => [
  SPLIT_LOCAL_VECTORS,
  packElements({
    native: (element, space) =>
      space === 'global' && has(target, ELEMENTS[element].bytes === 1 ? 'storage-8' : 'storage-16'),
  }),
];
