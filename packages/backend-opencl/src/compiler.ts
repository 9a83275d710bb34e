import {
  allOps,
  buildVersion,
  CompileError,
  entryPointsOf,
  expandArithmetic,
  expandAtomics,
  expandDivision,
  expandMath,
  printC,
  type Compiler,
  type FloatType,
  type KernelModule,
  type Pass,
  type PureKind,
  type Target,
} from '@squall/backend-sdk';
import { BYPASS_NAN, keepF32Subnormals, rewriteFunc } from '@squall/backend-sdk/unstable';
import { builtin, hasAtomic, roundsCorrectly } from './builtins.js';
import { dialectFor } from './dialect.js';

/** OpenCL C 1.2 has no atomic load, and a volatile read beside atomic updates is a data race. */
const LOAD_BY_ADDING: Pass = {
  name: 'load-by-adding',
  run: (func) =>
    rewriteFunc(func, (op, rewriter) => {
      if (op.kind !== 'atomic' || op.operator !== 'load') return undefined;
      const { build } = rewriter;
      const { type } = op.results[0];
      return build.emit({ kind: 'atomic', operator: 'add' }, [...rewriter.args(op), build.constant(type, 0)], [type]);
    }),
};

function refuseMissingInt64({ kernels }: KernelModule, { features }: Target): void {
  if (!features.includes('embedded-profile') || features.includes('cles_khr_int64')) return;
  for (const { func } of kernels) {
    const wide = allOps(func.body.ops).find(({ args, results }) =>
      [...args, ...results].some(({ type }) => /[iu]64/.test(type)),
    );
    if (!wide) continue;
    throw new CompileError('UNSUPPORTED', `${func.name} needs 64-bit integers, and this device has none`, {
      location: wide.origin?.locate(),
      hint: 'Keep whole numbers within 32 bits, as with `| 0` and Math.imul, or use another device.',
    });
  }
}

export const compiler: Compiler = {
  version: () => buildVersion(import.meta.url, ['@squall/backend-opencl', '@squall/backend-sdk']),

  passes(target, precision) {
    const native = (kind: PureKind, type: FloatType): boolean => builtin(kind, type, precision, target) !== undefined;
    const flushes = precision === 'exact' && !target.features.includes('subnormals-f32');
    // PoCL drives GPUs too, and a target does not name its platform.
    const mayBePocl = !target.features.includes('cl_nv_device_attribute_query');
    return [
      expandAtomics({ native: (operator, element) => hasAtomic(operator, element, target) }),
      LOAD_BY_ADDING,
      expandMath({ native }),
      expandArithmetic({ native }),
      ...(mayBePocl ? [BYPASS_NAN] : []),
      ...(flushes ? [keepF32Subnormals()] : []),
      expandDivision({ native: (_, type) => type === 'f64' || precision === 'fast' || roundsCorrectly(target) }),
    ];
  },

  emit(module, target) {
    refuseMissingInt64(module, target);
    const source = printC(module, dialectFor(module, target));
    return { code: source, source, entries: entryPointsOf(module) };
  },
};
