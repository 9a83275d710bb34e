/** Where an element of a matrix is. It is a function and not a flag, so that each gets code of its own. */
export type Layout = (row: number, column: number, rows: number, columns: number) => number;

const asStored: Layout = (row, column, _rows, columns) => row * columns + column;
const transposed: Layout = (row, column, rows) => column * rows + row;

export const layoutOf = (isTransposed: boolean): Layout => (isTransposed ? transposed : asStored);
