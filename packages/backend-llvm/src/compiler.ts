import {
  buildVersion,
  entryPointsOf,
  expandArithmetic,
  expandAtomics,
  expandMath,
  type Compiler,
} from '@squall/backend-sdk';
import { expandFma } from '@squall/backend-sdk/unstable';
import { hasAtomic, MULTIPLY_NARROW_ATOMICALLY } from './atomics.js';
import { printModule } from './print/module.js';

export const compiler: Compiler = {
  version: () => buildVersion(import.meta.url, ['@squall/backend-llvm', '@squall/backend-sdk']),

  passes: (target) => [
    expandAtomics({ native: hasAtomic }),
    MULTIPLY_NARROW_ATOMICALLY,
    // The C library's functions take one lane at a time.
    expandMath({ native: () => false }),
    expandArithmetic({ native: (kind) => kind === 'rsqrt' }),
    ...(target.fastFma ? [] : [expandFma({ native: () => false })]),
  ],

  emit(module, target) {
    const source = printModule(module, target);
    return { code: source, source, entries: entryPointsOf(module) };
  },
};
