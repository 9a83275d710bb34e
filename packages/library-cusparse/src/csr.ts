import { parallel } from '@squall/library-sdk';

export type Floats = Float32Array | Float64Array;

/** A sparse matrix as compressed rows. */
export interface CsrMatrix {
  readonly rows: number;
  readonly columns: number;
  /** `rows + 1` elements: where each row starts among the entries, and then their count. The first is 0. */
  readonly rowOffsets: Int32Array;
  /** These two have one element for each entry. No row may name a column twice. */
  readonly columnIndices: Int32Array;
  readonly values: Floats;
}

export function checkStructure({ rows, columns, rowOffsets, columnIndices }: CsrMatrix): void {
  const entries = columnIndices.length;
  for (const row of parallel(rows)) {
    const [start, end] = [rowOffsets[row], rowOffsets[row + 1]];
    if (start > end || (row === 0 && start !== 0) || (row === rows - 1 && end !== entries))
      throw new RangeError(`rowOffsets must rise from 0 to ${entries}, but row ${row} runs from ${start} to ${end}`);
  }
  for (const entry of parallel(entries)) {
    const column = columnIndices[entry];
    if (column < 0 || column >= columns)
      throw new RangeError(`columnIndices[${entry}] is ${column}, and the matrix has ${columns} columns`);
  }
}

export function sparseProduct(a: CsrMatrix, b: Floats, c: Floats, n: number, alpha: number, beta: number): void {
  const { rows, rowOffsets, columnIndices, values } = a;
  checkStructure(a);
  for (const row of parallel(rows))
    for (const j of parallel(n)) {
      let sum = 0;
      for (let entry = rowOffsets[row], end = rowOffsets[row + 1]; entry < end; entry++)
        sum += values[entry] * b[columnIndices[entry] * n + j];
      c[row * n + j] = beta === 0 ? alpha * sum : alpha * sum + beta * c[row * n + j];
    }
}
