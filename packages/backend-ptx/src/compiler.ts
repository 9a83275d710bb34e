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
import { printEntry } from './entry.js';
import { hasAtomic, hasFloatOp, moduleHeader, type Feature } from './isa.js';

export const compiler: Compiler = {
  version: () => buildVersion(import.meta.url, ['@squall/backend-ptx', '@squall/backend-sdk']),

  passes(target, precision) {
    const native = (kind: PureKind, type: FloatType): boolean => hasFloatOp(kind, type, target, precision);
    return [
      expandAtomics({ native: (operator, element) => hasAtomic(operator, element, target, precision) }),
      expandMath({ native }),
      expandArithmetic({ native }),
    ];
  },

  emit(module) {
    const features = new Set<Feature>();
    const entries = module.kernels.map((kernel) => printEntry(kernel, module, features));
    const source = [moduleHeader(features), ...entries].join('\n');
    return { code: source, source, entries: entryPointsOf(module) };
  },
};
