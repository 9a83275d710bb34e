/**
 * A product of tiles as two of cooperative matrices, 16 × 8 each. Vulkan does not say which elements a lane has, so this is only
 * for a driver that is known to give each lane the same ones as `mma` does.
 */
import type { KernelModule, MatrixShape, OpOf } from '@squall/backend-sdk';
import { someOp } from '@squall/backend-sdk/unstable';
import { ENUMERATIONS, type Enumerant } from '../binary/grammar.js';
import type { Id, ModuleWriter } from '../binary/module-writer.js';
import type { FunctionWriter } from '../emit/function-writer.js';

const { CooperativeMatrixOperands: Signs, CooperativeMatrixUse, FPEncoding, Scope } = ENUMERATIONS;

const COLUMNS = 8;

export const hasProducts = ({ kernels }: KernelModule): boolean =>
  kernels.some(({ func }) => someOp(func.body.ops, ({ kind }) => kind === 'multiplyMatrices'));

function componentOf(module: ModuleWriter, element: MatrixShape['element']): Id {
  if (element === 'bf16') {
    module.require('BFloat16TypeKHR', 'SPV_KHR_bfloat16');
    module.require('BFloat16CooperativeMatrixKHR');
    return module.type('TypeFloat', 16, FPEncoding.BFloat16KHR);
  }
  module.require(element === 'f16' ? 'Float16' : 'Int8');
  return element === 'f16' ? module.type('TypeFloat', 16) : module.type('TypeInt', 8, 0);
}

function signsOf(element: MatrixShape['element']): number[] {
  const all = Object.values(Signs).reduce<number>((flags, flag) => flags | flag, 0);
  return element === 'i8' ? [all] : [];
}

export function emitProduct(writer: FunctionWriter, { shape, args, results }: OpOf<'multiplyMatrices'>): void {
  const { module } = writer;
  const { element, rows, depth } = shape;
  module.require('CooperativeMatrixKHR', 'SPV_KHR_cooperative_matrix');
  const [factor, total] = [componentOf(module, element), module.scalarType(results[0].type as 'f32' | 'i32')];
  const typeOf = (component: Id, sizes: readonly number[], use: Enumerant<'CooperativeMatrixUse'>): Id =>
    module.type(
      'TypeCooperativeMatrixKHR',
      component,
      ...[Scope.Subgroup, ...sizes, CooperativeMatrixUse[use]].map((each) => writer.u32(each)),
    );
  const matrixOf = (type: Id, components: readonly Id[]): Id =>
    components.reduce(
      (matrix, each, at) => writer.compute('CompositeInsert', type, [each, matrix, at]),
      writer.compute('Undef', type, []),
    );
  const ids = args.map((arg) => writer.idOf(arg));
  const count = depth / 8;
  const unpacked = (registers: readonly number[]): Id[] =>
    registers.flatMap((register) => {
      const vector = writer.compute('Bitcast', module.type('TypeVector', factor, count), [ids[register]]);
      return Array.from({ length: count }, (_, at) => writer.compute('CompositeExtract', factor, [vector, at]));
    });

  // The driver takes the left operand's quarters along the depth first.
  const left = matrixOf(typeOf(factor, [rows, depth], 'MatrixAKHR'), unpacked([0, 2, 1, 3]));
  const sumType = typeOf(total, [rows, COLUMNS], 'MatrixAccumulatorKHR');
  for (const half of [0, 1]) {
    const right = matrixOf(typeOf(factor, [depth, COLUMNS], 'MatrixBKHR'), unpacked([4 + 2 * half, 5 + 2 * half]));
    const initial = matrixOf(sumType, ids.slice(8 + 4 * half, 12 + 4 * half));
    const sum = writer.compute('CooperativeMatrixMulAddKHR', sumType, [left, right, initial, ...signsOf(element)]);
    results
      .slice(4 * half, 4 * half + 4)
      .forEach((result, at) => writer.define(result, writer.compute('CompositeExtract', total, [sum, at])));
  }
}
