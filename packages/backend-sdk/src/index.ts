// All of this is promised: see docs/compatibility.md. Anything else belongs in unstable.ts.
export { CompileError, DeviceError, type MatrixShape, type Simd, type Target, type Triple } from '@squall/core';
export * from './contract.js';
export { BUFFER_ALIGNMENT } from './buffers.js';
export { buildVersion } from './build-version.js';
export { prebuiltSource } from './prebuilt.js';

// Passes
export { expandArithmetic, type ArithmeticSupport } from './legalize/expand-arithmetic.js';
export { expandAtomics, type AtomicSupport } from './legalize/expand-atomics.js';
export { expandDivision, type DivisionSupport } from './legalize/expand-division.js';
export { expandMath, type MathSupport } from './legalize/expand-math.js';

// Printers
export type { CDialect } from './c/dialect.js';
export { printC } from './c/print.js';
export { flatten, type BasicBlock, type Edge, type Terminator } from './flatten.js';

// Reading the IR
export {
  allOps,
  bitsOf,
  constantOf,
  elementOf,
  isBuffer,
  isFloat,
  isInteger,
  isSigned,
  isVector,
  laneOf,
  lanesOf,
  spaceOf,
} from '@squall/ir';
export type {
  AddressSpace,
  AtomicOperator,
  ElementType,
  FloatType,
  Func,
  Kernel,
  Label,
  MachineType,
  Op,
  OpOf,
  Pass,
  PureKind,
  Region,
  Scalar,
  ThreadQuery,
  Type,
  Value,
} from '@squall/ir';
