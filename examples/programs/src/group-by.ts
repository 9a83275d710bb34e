// A filter and a group-by over Apache Arrow's own column objects, with no copy or conversion of the data:
//   SELECT region, count(*), sum(quantity), sum(quantity * price), max(price)
//   FROM sales WHERE day >= ? AND day < ? AND price IS NOT NULL GROUP BY region
import assert from 'node:assert';
import { accelerate } from '@squall/api';
import type { Data, Table } from 'apache-arrow';
import { loadSales, type Sales } from './group-by/sales.js';
import { check } from './support/check.js';
import { bestRun, inMs, printBeside, printLine, timed } from './support/measure.js';
import { readOptions } from './support/options.js';

/** One record batch. */
type Columns = { readonly [Name in keyof Sales]: Data<Sales[Name]> };

/** Days since 1970, as Arrow counts them. */
const PERIOD = { from: Date.UTC(2024, 2, 1) / 864e5, to: Date.UTC(2024, 9, 1) / 864e5 };

/** A column with no nulls may have no bitmap. */
const isNull = ({ nullBitmap, offset }: Data, row: number): boolean =>
  nullBitmap.length > 0 && (nullBitmap[(offset + row) >> 3] & (1 << ((offset + row) & 7))) === 0;

const newTotals = (regions: number) => ({
  count: new Int32Array(regions),
  units: new BigInt64Array(regions),
  revenue: new Float64Array(regions),
  dearest: new Float64Array(regions),
});

function addBatch(columns: Columns, period: typeof PERIOD, totals: ReturnType<typeof newTotals>): void {
  const { day, region, quantity, price } = columns;
  const { count, units, revenue, dearest } = totals;
  for (let row = 0; row < day.length; row++) {
    if (day.values[row] < period.from || day.values[row] >= period.to || isNull(price, row)) continue;
    const group = region.values[row];
    count[group]++;
    units[group] += quantity.values[row];
    revenue[group] += Number(quantity.values[row]) * price.values[row];
    dearest[group] = Math.max(dearest[group], price.values[row]);
  }
}

interface Group {
  count: number;
  units: bigint;
  revenue: number;
  dearest: number;
}

/** The same query through Arrow's rows, which shares no code with the kernel. */
function summariseRows(table: Table<Sales>): Map<string, Group> {
  const groups = new Map<string, Group>();
  for (const { day, region, quantity, price } of table) {
    if (price === null || Number(day) < PERIOD.from * 864e5 || Number(day) >= PERIOD.to * 864e5) continue;
    const group = groups.get(region) ?? { count: 0, units: 0n, revenue: 0, dearest: 0 };
    group.count++;
    group.units += quantity;
    group.revenue += Number(quantity) * price;
    group.dearest = Math.max(group.dearest, price);
    groups.set(region, group);
  }
  return groups;
}

const { rows } = readOptions({ rows: 4_000_000 });
const table = loadSales(rows);
const names: string[] = table.getChild('region')!.data[0].dictionary!.toArray();
const batches = table.batches.map(
  ({ data, schema }) => Object.fromEntries(schema.names.map((name, at) => [name, data.children[at]])) as Columns,
);

console.log(`Group-by: ${rows} rows of Arrow in ${batches.length} record batches`);
/** A batch at a time, as they would come from a stream. */
async function summarise(add: (...args: Parameters<typeof addBatch>) => unknown) {
  const totals = newTotals(names.length);
  for (const batch of batches) await add(batch, PERIOD, totals);
  return totals;
}

const fast = accelerate(addBatch);
const first = await timed(() => summarise(fast));
const squall = await bestRun(summarise, (): [typeof fast] => [fast]);
printLine('Squall', `${inMs(squall.ms)} on ${fast.profile!.device}; ${inMs(first.ms)} the first time`);
printBeside('Node', await bestRun(summarise, (): [typeof addBatch] => [addBatch]), squall, 'for the same function');
const byRows = await timed(() => summariseRows(table));
printBeside('Node', byRows, squall, "through Arrow's rows");

const { count, units, revenue, dearest } = squall.result;
const groups = names
  .map((region, at) => ({ region, count: count[at], units: units[at], revenue: revenue[at], dearest: dearest[at] }))
  .filter((group) => group.count > 0);
console.table(groups.toSorted((a, b) => b.revenue - a.revenue).slice(0, 3));

for (const { region, revenue, ...exact } of groups) {
  const { revenue: expected, ...others } = byRows.result.get(region)!;
  assert.deepEqual(exact, others);
  // Fractions may be added in any order.
  assert(Math.abs(revenue / expected - 1) < 1e-10, `The revenue of ${region} is ${revenue}, not ${expected}`);
}
check(groups.length === byRows.result.size, `all ${groups.length} groups are as Arrow's rows give them`);
