/** A table of sales, read from Arrow's file format, so that all its columns are views of one buffer. */
import * as arrow from 'apache-arrow';
import { randomFrom } from '../support/random.js';

export type Sales = {
  day: arrow.DateDay;
  region: arrow.Dictionary<arrow.Utf8, arrow.Int16>;
  quantity: arrow.Int64;
  price: arrow.Float64;
};

const REGIONS = Array.from({ length: 50 }, (_, at) => `Region ${at + 1}`);
/** The size at which pyarrow cuts the batches of a Feather file. */
const BATCH_ROWS = 65_536;

export function loadSales(rows: number): arrow.Table<Sales> {
  const random = randomFrom(5);
  const dictionary = arrow.vectorFromArray(REGIONS, new arrow.Utf8());
  const regionType = new arrow.Dictionary(new arrow.Utf8(), new arrow.Int16());

  function batchOf(length: number): arrow.RecordBatch<Sales> {
    const days = new Int32Array(length).map(() => Date.UTC(2024, 0, 1) / 864e5 + 366 * random());
    const regions = new Int16Array(length).map(() => REGIONS.length * random() ** 2);
    const quantities = new BigInt64Array(length).map(() => BigInt(Math.ceil(20 * random())));
    const prices = new Float64Array(length).map(() => Math.ceil(50_000 * random()) / 100);
    const nullBitmap = new Uint8Array(Math.ceil(length / 8)).map(() => ~(1 << (16 * random())));
    return new arrow.RecordBatch<Sales>({
      day: arrow.makeData({ type: new arrow.DateDay(), length, data: days }),
      region: arrow.makeData({ type: regionType, length, data: regions, dictionary }),
      quantity: arrow.makeData({ type: new arrow.Int64(), length, data: quantities }),
      price: arrow.makeData({ type: new arrow.Float64(), length, data: prices, nullBitmap }),
    });
  }

  const batches = Array.from({ length: Math.ceil(rows / BATCH_ROWS) }, (_, at) =>
    batchOf(Math.min(BATCH_ROWS, rows - at * BATCH_ROWS)),
  );
  return arrow.tableFromIPC<Sales>(arrow.tableToIPC(new arrow.Table(batches), 'file'));
}
