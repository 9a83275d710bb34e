import { cublasCases } from './cases/cublas.js';
import { cudnnCases } from './cases/cudnn.js';
import { cufftCases } from './cases/cufft.js';
import { cusparseCases } from './cases/cusparse.js';
import { planCases } from './cases/plans.js';

export const cases = [...cublasCases, ...cufftCases, ...cudnnCases, ...cusparseCases, ...planCases];
