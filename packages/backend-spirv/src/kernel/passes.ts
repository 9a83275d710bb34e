import {
  expandArithmetic,
  expandAtomics,
  expandDivision,
  expandMath,
  type FloatType,
  type Pass,
  type PureKind,
  type Target,
} from '@squall/backend-sdk';
import { BYPASS_NAN, keepF32Subnormals, packElements } from '@squall/backend-sdk/unstable';
import type { Precision } from '../emit/flavour.js';
import { has, hasIntegerAtomic, losesF32Subnormals } from '../features.js';
import { builtinFor } from './builtins.js';

export function passes(target: Target, precision: Precision): Pass[] {
  const native = (kind: PureKind, type: FloatType): boolean => builtinFor(kind, type, precision) !== undefined;
  const dividesWell = precision === 'fast' || has(target, 'correctly-rounded-divide-sqrt');
  return [
    expandAtomics({ native: (...access) => hasIntegerAtomic(target, ...access) }),
    expandMath({ native }),
    expandArithmetic({ native }),
    BYPASS_NAN,
    ...(losesF32Subnormals(target, precision) ? [keepF32Subnormals()] : []),
    expandDivision({ native: (_, type) => type === 'f64' || dividesWell }),
  ];
}

export const finalPasses = (): Pass[] => [packElements({ native: () => true })];
