export { CompileError, DeviceError, type MatrixShape, type Simd, type Target, type Triple } from '@squall/core';
export {
  allOps,
  bitsOf,
  Builder,
  carriedOf,
  constantOf,
  effectsOf,
  elementOf,
  ELEMENTS,
  forEachOp,
  isBuffer,
  isFloat,
  isInteger,
  isPure,
  isSigned,
  isVector,
  laneAlongX,
  laneOf,
  lanesOf,
  rewriteFunc,
  someOp,
  spaceOf,
  unpackRegister,
  unsignedOf,
} from '@squall/ir';
export type {
  AddressSpace,
  AtomicOperator,
  BufferUse,
  ElementType,
  Func,
  Kernel,
  Label,
  FloatType,
  LibraryFunction,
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
  VectorType,
} from '@squall/ir';
export * from './contract.js';
export { prebuiltSource } from './prebuilt.js';
export { EMULATE_F64 } from './legalize/emulate-f64.js';
export { EMBED_PTX } from './legalize/embed-ptx.js';
export { EXPAND_HALVES } from './legalize/expand-halves.js';
export { EXPAND_MATRICES } from './legalize/expand-matrices.js';
export { expandArithmetic, type ArithmeticSupport } from './legalize/expand-arithmetic.js';
export { expandAtomics, type AtomicSupport } from './legalize/expand-atomics.js';
export { expandMath, type MathSupport } from './legalize/expand-math.js';
export {
  analyzeBuffers,
  BUFFER_ALIGNMENT,
  forEachFlow,
  poolLocalArrays,
  reservedLength,
  type BufferFacts,
} from './buffers.js';
export type { CDialect } from './c/dialect.js';
export { printC } from './c/print.js';
export { edgesOf, flatten, type BasicBlock, type Edge, type Terminator } from './flatten.js';
export { NameTable } from './names.js';
export { orderCopies, type Copy } from './parallel-copy.js';
export { unexpectedOp } from './unexpected-op.js';
export { usersIn } from './uses.js';
export { expandDivision, type DivisionSupport } from './legalize/expand-division.js';
export { expandFma, type FmaSupport } from './legalize/expand-fma.js';
export { expandF64Rounding } from './legalize/expand-rounding.js';
export { keepF32Subnormals } from './legalize/keep-f32-subnormals.js';
export { keepF64Subnormals } from './legalize/keep-f64-subnormals.js';
export { packElements, type ElementSupport } from './legalize/pack-elements.js';
export { structure, type Statement } from './legalize/structure.js';
export { buildVersion } from './build-version.js';
export { cacheFolder } from './cache-folder.js';
export { threadCount } from './thread-count.js';
