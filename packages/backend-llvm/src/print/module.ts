import type { KernelModule, Target } from '@squall/backend-sdk';
import { placeArrays } from './arrays.js';
import { printEntry } from './entry.js';
import { printKernel } from './kernel.js';

/** Begins each module, so that those of a report can be told apart. */
export const MODULE_HEADER = "; ModuleID = 'squall'";

/** A target may be a user's, and so hold any text. */
const quoted = (text: string): string => `"${text.replace(/[^\w.,+-]/g, '')}"`;

/**
 * A processor's name implies features that a virtual machine may have masked, so the name only guides tuning.
 * Unless told the width, LLVM splits vectors in two for most processors that have AVX-512.
 */
function attributesOf({ architecture, features, simd }: Target): string {
  const width = `${8 * (simd?.bytes ?? 16)}`;
  const values = {
    'tune-cpu': architecture,
    'target-features': features.map((feature) => `+${feature}`).join(),
    'prefer-vector-width': width,
    'min-legal-vector-width': width,
  };
  const pairs = Object.entries(values).map(([name, value]) => `"${name}"=${quoted(value)}`);
  return `attributes #0 = { nounwind ${pairs.join(' ')} }`;
}

export function printModule({ kernels, tagOf }: KernelModule, target: Target): string {
  const declarations = new Set<string>();
  const functions = kernels.flatMap((kernel) => {
    const arrays = placeArrays(kernel.func);
    return [printKernel(kernel, arrays, target, declarations, tagOf), printEntry(kernel.func, arrays)];
  });
  return `${[MODULE_HEADER, ...functions, [...declarations, attributesOf(target)].join('\n')].join('\n\n')}\n`;
}
