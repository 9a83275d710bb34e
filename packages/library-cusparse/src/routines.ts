import { types } from 'node:util';
import { cudaLibrary, defineRoutine, floatTypeOf, kernelCall, operand } from '@squall/library-sdk';
import { option, readOptions, type Option } from '@squall/library-sdk/unstable';
import { checkStructure, sparseProduct, type CsrMatrix, type Floats } from './csr.js';

export interface SpmvOptions {
  /** 1 by default. */
  readonly alpha?: number;
  /** 0 by default, and then the output is not read. */
  readonly beta?: number;
}

export interface SpmmOptions extends SpmvOptions {
  /** The columns of the dense matrices. */
  readonly n: number;
}

const cusparse = cudaLibrary({
  name: 'cuSPARSE',
  plugin: new URL('../dist/cusparse.node', import.meta.url),
  files: [13, 12].map((version) => ({ version, linux: 'libcusparse.so.12', win32: 'cusparse64_12.dll' })),
  variable: 'SQUALL_CUSPARSE_LIBRARY',
  source: "the CUDA toolkit, 12 or later, or conda-forge's libcusparse",
});

const indices: Option<Int32Array> = (value, name) => {
  if (types.isInt32Array(value)) return value;
  throw new TypeError(`${name} must be an Int32Array`);
};

const MATRIX = {
  rows: option.whole(1),
  columns: option.whole(1),
  rowOffsets: indices,
  columnIndices: indices,
  values: option.unchecked,
};
const FACTORS = { alpha: option.number(1), beta: option.number(0) };

/** `dense` has the input and then the output, by their names. */
function describe(
  entry: string,
  matrix: CsrMatrix,
  dense: Record<string, Floats>,
  { n, alpha, beta }: Required<SpmmOptions>,
) {
  const a = { ...readOptions(matrix, MATRIX), values: matrix.values };
  const { rows, columns, rowOffsets, columnIndices, values } = a;
  const [[inputName, input], [outputName, output]] = Object.entries(dense);
  const type = floatTypeOf('values', values, ['f32', 'f64']);
  floatTypeOf(inputName, input, [type]);
  floatTypeOf(outputName, output, [type]);
  const entries = values.length;
  if (columnIndices.length !== entries)
    throw new RangeError(`columnIndices has ${columnIndices.length} elements, and values has ${entries}`);
  const settings = { type, rows, columns, entries, n };
  return {
    arrays: [
      operand('rowOffsets', rowOffsets, 'read', [rows + 1]),
      operand('columnIndices', columnIndices, 'read', [entries]),
      operand('values', values, 'read', [entries]),
      operand(inputName, input, 'read', [columns, n]),
      operand(outputName, output, beta === 0 ? 'write' : 'readWrite', [rows, n]),
    ],
    definition: kernelCall(sparseProduct, a, input, output, n, alpha, beta),
    native: { library: cusparse, entry, settings, scalars: [alpha, beta], guard: kernelCall(checkStructure, a) },
  };
}

/** `y = alpha * a * x + beta * y`, for a sparse matrix and dense vectors. */
export const spmv = defineRoutine('spmv', (a: CsrMatrix, x: Floats, y: Floats, options: SpmvOptions = {}) =>
  describe('spmv', a, { x, y }, { n: 1, ...readOptions(options, FACTORS) }),
);

/** `c = alpha * a * b + beta * c`, for a sparse `a` and dense, row-major `b` and `c`. */
export const spmm = defineRoutine('spmm', (a: CsrMatrix, b: Floats, c: Floats, options: SpmmOptions) =>
  describe('spmm', a, { b, c }, readOptions(options, { n: option.whole(1), ...FACTORS })),
);
