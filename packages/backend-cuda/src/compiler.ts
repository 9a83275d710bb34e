import {
  buildVersion,
  entryPointsOf,
  expandArithmetic,
  expandAtomics,
  expandMath,
  printC,
  type Compiler,
  type FloatType,
  type PureKind,
} from '@squall/backend-sdk';
import { EMBED_PTX } from '@squall/backend-sdk/unstable';
import { CUDA_STATIC_LOCAL_BYTES } from '@squall/drivers-native';
import { builtin, hasAtomic } from './builtins.js';
import { dialectFor } from './dialect.js';

export const compiler: Compiler = {
  version: () => buildVersion(import.meta.url, ['@squall/backend-cuda', '@squall/backend-sdk']),

  passes(target, precision) {
    const native = (kind: PureKind, type: FloatType): boolean => builtin(kind, type, precision) !== undefined;
    return [
      EMBED_PTX,
      expandAtomics({ native: (operator, element) => hasAtomic(operator, element, target, precision) }),
      expandMath({ native }),
      expandArithmetic({ native }),
    ];
  },

  emit(module) {
    const source = printC(module, dialectFor(module.precision));
    return { code: source, source, entries: entryPointsOf(module, CUDA_STATIC_LOCAL_BYTES) };
  },
};
