import { spmm, spmv } from '@squall/library-cusparse';
import { call, type Case } from '../case.js';

export const cusparseCases: Case[] = (['f32', 'f64'] as const).flatMap((type) => [
  call(type, 'cuSPARSE', spmv, (data) => [data.sparse(type, 41, 29), data.random(type, 29), data.output(type, 41)]),
  call(`${type}, added`, 'cuSPARSE', spmv, (data) => [
    data.sparse(type, 41, 29),
    data.random(type, 29),
    data.random(type, 41),
    { alpha: 2, beta: 0.5 },
  ]),
  call(type, 'cuSPARSE', spmm, (data) => [
    data.sparse(type, 41, 29),
    data.random(type, 29 * 7),
    data.output(type, 41 * 7),
    { n: 7 },
  ]),
  call(`${type}, added`, 'cuSPARSE', spmm, (data) => [
    data.sparse(type, 41, 29),
    data.random(type, 29 * 8),
    data.random(type, 41 * 8),
    { n: 8, alpha: -1, beta: 3 },
  ]),
]);
