import bytes from 'bytes';
import Table from 'cli-table3';

export interface JsonOption {
  readonly json?: boolean;
}

const BORDERS = ['top', 'bottom', 'left', 'right', 'mid'].flatMap((side) =>
  ['', '-mid', '-left', '-right'].map((part) => [side + part, '']),
);

export const formatBytes = (count: number): string => bytes(count, { unitSeparator: ' ', decimalPlaces: 1 })!;

/** Takes each column's cell by its heading. */
export function printTable<Row>(rows: readonly Row[], columns: Record<string, (row: Row) => string | number>): void {
  const table = new Table({
    head: Object.keys(columns),
    chars: { ...Object.fromEntries(BORDERS), middle: '  ' },
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  table.push(...rows.map((row) => Object.values(columns).map((cell) => cell(row))));
  console.log(table.toString().replace(/ +$/gm, ''));
}

/** All that `--json` prints is one object, with the version of its format. */
export const printJson = (fields: object): void => console.log(JSON.stringify({ version: 1, ...fields }, null, 2));
