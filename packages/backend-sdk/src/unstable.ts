/**
 * What Squall's own backends share beyond the contract. Any release may change it, so a backend that imports it must
 * depend on one exact version of this package.
 * @packageDocumentation
 */

// Reading and rewriting the IR
export {
  Builder,
  carriedOf,
  ELEMENTS,
  forEachOp,
  isPure,
  laneAlongX,
  rewriteFunc,
  someOp,
  unpackRegister,
  unsignedOf,
} from '@squall/ir';
export { analyzeBuffers, forEachFlow, poolLocalArrays, reservedLength, type BufferFacts } from './buffers.js';
export { usersIn } from './uses.js';

// Passes
export { BYPASS_NAN } from './legalize/bypass-nan.js';
export { EMBED_PTX } from './legalize/embed-ptx.js';
export { EMULATE_F64 } from './legalize/emulate-f64.js';
export { expandFma } from './legalize/expand-fma.js';
export { EXPAND_HALVES } from './legalize/expand-halves.js';
export { EXPAND_MATRICES } from './legalize/expand-matrices.js';
export { expandF64Rounding } from './legalize/expand-rounding.js';
export { keepF32Subnormals } from './legalize/keep-f32-subnormals.js';
export { keepF64Subnormals } from './legalize/keep-f64-subnormals.js';
export { packElements } from './legalize/pack-elements.js';

// Printers
export { edgesOf } from './flatten.js';
export { structure, type Statement } from './legalize/structure.js';
export { NameTable } from './names.js';
export { orderCopies } from './parallel-copy.js';
export { unexpectedOp } from './unexpected-op.js';

// Drivers
export { cacheFolder } from './cache-folder.js';
export { threadCount } from './thread-count.js';
