/**
 * Kernels that try a backend op by op against the IR's interpreter, below the level of the conformance suite.
 * They need no test framework, and a device with `f64`, or else `EMULATE_F64` before the backend's passes.
 * Any release may change this.
 */
import type { Target } from '@squall/core';
import type { KernelCase } from './case.js';
import { controlCase } from './control-cases.js';
import { laneCases } from './lane-cases.js';
import { memoryCases, shuffleCase, workItemCases } from './memory-cases.js';
import { pureCases, vectorPureCases } from './pure-cases.js';
import { asGroups } from './widen.js';

export { CaseBuilder, type KernelCase } from './case.js';
export { compileCase, differences, interpretCase, launchCase, type CompileOptions } from './check.js';
export { findDriver } from './find-driver.js';

export function kernelCases({
  subgroupSize,
  lacksAtomics64 = false,
  simd,
}: Pick<Target, 'subgroupSize' | 'lacksAtomics64' | 'simd'>): KernelCase[] {
  const common = [...pureCases(), ...memoryCases(lacksAtomics64), ...[1, 2, 3].map(controlCase)];
  if (simd) return [...common.map(asGroups), ...vectorPureCases(), ...laneCases()];
  return [...common, ...workItemCases(), ...(subgroupSize > 0 ? [shuffleCase(subgroupSize)] : [])];
}
