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
import { packElements } from '@squall/backend-sdk/unstable';
import { builtin, hasAtomic } from './builtins.js';
import { dialectFor } from './dialect.js';
import { CALL_SIMDGROUPS } from './simdgroups.js';

/** Metal's vectors end at four lanes. */
const packVectors = packElements({ native: () => true });

export const compiler: Compiler = {
  version: () => buildVersion(import.meta.url, ['@squall/backend-metal', '@squall/backend-sdk']),

  passes(_, precision) {
    const native = (kind: PureKind, type: FloatType): boolean => builtin(kind, type, precision) !== undefined;
    return [
      CALL_SIMDGROUPS,
      expandAtomics({ native: hasAtomic }),
      expandMath({ native }),
      expandArithmetic({ native }),
    ];
  },

  emit(module) {
    const kernels = module.kernels.map((kernel) => ({ ...kernel, func: packVectors.run(kernel.func) }));
    const source = printC({ ...module, kernels }, dialectFor(module.precision));
    return { code: source, source, entries: entryPointsOf(module) };
  },
};
