import {
  buildVersion,
  CompileError,
  entryPointsOf,
  expandAtomics,
  expandMath,
  type Compiler,
} from '@squall/backend-sdk';
import { expandFma } from '@squall/backend-sdk/unstable';
import { scratchExport } from './abi.js';
import { encode } from './assembly/encode.js';
import { print } from './assembly/print.js';
import { lowerKernel } from './lower/kernel.js';
import { hasAtomic } from './lower/scalar-access.js';

export const compiler: Compiler = {
  version: () => buildVersion(import.meta.url, ['@squall/backend-wasm', '@squall/backend-sdk']),

  passes: () => [
    expandAtomics({ native: hasAtomic }),
    expandMath({ native: () => false, lacksFma: true }),
    expandFma({ native: () => false }),
  ],

  emit(module, { kind, simd, subgroupSize, vectorBytes }) {
    if (kind !== 'cpu' || !simd || subgroupSize > 0 || vectorBytes > 0) {
      const hint = "Describe a target of kind 'cpu' with simd, whose subgroupSize and vectorBytes are 0.";
      throw new CompileError('UNSUPPORTED', 'The wasm backend compiles only for a CPU with a vector unit', { hint });
    }
    const kernels = module.kernels.map((kernel) => lowerKernel(kernel, module.tagOf));
    const assembly = {
      functions: kernels.map(({ func }) => func),
      globals: new Map(kernels.map(({ func, scratchBytes }) => [scratchExport(func.name), scratchBytes])),
    };
    return { code: encode(assembly), source: print(assembly), entries: entryPointsOf(module) };
  },
};
