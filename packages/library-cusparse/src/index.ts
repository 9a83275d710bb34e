export type { CsrMatrix } from './csr.js';
export { spmm, spmv, type SpmmOptions, type SpmvOptions } from './routines.js';
