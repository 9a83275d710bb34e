import type { MatrixShape } from '@squall/core';
import { ELEMENTS, type ElementType } from './types.js';

interface MatrixElement {
  /** What an array of them holds. */
  readonly stored: ElementType;
  /** What an operand is loaded into, packed. */
  readonly register: 'u32' | 'f64';
  readonly total: 'f32' | 'i32' | 'f64';
}

export const MATRIX_ELEMENTS: Readonly<Record<MatrixShape['element'], MatrixElement>> = {
  f16: { stored: 'u16', register: 'u32', total: 'f32' },
  bf16: { stored: 'u16', register: 'u32', total: 'f32' },
  e4m3: { stored: 'u8', register: 'u32', total: 'f32' },
  e5m2: { stored: 'u8', register: 'u32', total: 'f32' },
  i8: { stored: 'i8', register: 'u32', total: 'i32' },
  u8: { stored: 'u8', register: 'u32', total: 'i32' },
  f64: { stored: 'f64', register: 'f64', total: 'f64' },
};

/** How many registers each lane has for the operands and totals of a product. */
export function registersOf(
  { element, rows, columns, depth }: MatrixShape,
  subgroupSize: number,
): Record<'left' | 'right' | 'totals', number> {
  const { stored, register } = MATRIX_ELEMENTS[element];
  const packed = (subgroupSize * ELEMENTS[register].bytes) / ELEMENTS[stored].bytes;
  return { left: (rows * depth) / packed, right: (depth * columns) / packed, totals: (rows * columns) / subgroupSize };
}

/** The lanes of a `KernelContext`'s subgroup, on every device. */
export const SUBGROUP_SIZE = 32;

/** The rows and columns of a tile, of which a `KernelContext`'s fragments are made. */
export const TILE = 16;

/** A tile's operands are 32 bytes deep. */
export const tileOf = (element: MatrixShape['element']): MatrixShape => ({
  element,
  rows: TILE,
  columns: TILE,
  depth: 32 / ELEMENTS[MATRIX_ELEMENTS[element].stored].bytes,
});
