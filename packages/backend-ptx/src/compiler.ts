import {
  buildVersion,
  entryPointsOf,
  expandArithmetic,
  expandAtomics,
  expandMath,
  type Compiler,
  type FloatType,
  type PureKind,
} from '@squall/backend-sdk';
import { EMBED_PTX } from '@squall/backend-sdk/unstable';
import { CUDA_STATIC_LOCAL_BYTES } from '@squall/drivers-native';
import { DIVIDE_BY_CONSTANTS } from './divide-by-constants.js';
import { LOCAL_POOL } from './memory.js';
import { printEntry } from './entry.js';
import { hasAtomic, hasFloatOp, moduleHeader, type Feature } from './isa.js';

export const compiler: Compiler = {
  version: () => buildVersion(import.meta.url, ['@squall/backend-ptx', '@squall/backend-sdk']),

  passes(target, precision) {
    const native = (kind: PureKind, type: FloatType): boolean => hasFloatOp(kind, type, target, precision);
    return [
      EMBED_PTX,
      expandAtomics({ native: (operator, element) => hasAtomic(operator, element, target, precision) }),
      expandMath({ native }),
      expandArithmetic({ native }),
      DIVIDE_BY_CONSTANTS,
    ];
  },

  emit(module, target) {
    const features = new Set<Feature>();
    const entries = module.kernels.map((kernel) => printEntry(kernel, module, target, features));
    const points = entryPointsOf(module, CUDA_STATIC_LOCAL_BYTES);
    const pool = points.some(({ pooledLocalBytes }) => pooledLocalBytes) ? [LOCAL_POOL.declaration] : [];
    const source = [moduleHeader(features), ...pool, ...entries].join('\n');
    return { code: source, source, entries: points };
  },
};
