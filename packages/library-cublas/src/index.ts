export { gemm, type GemmOptions } from './gemm.js';
export { gemv, type GemvOptions } from './gemv.js';
