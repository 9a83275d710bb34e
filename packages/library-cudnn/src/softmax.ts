import { defineRoutine, kernelCall, load, operand, parallel, store, type FloatArray } from '@squall/library-sdk';
import { option, readOptions } from '@squall/library-sdk/unstable';
import { commonTypeOf, cudnn } from './library.js';

export interface SoftmaxOptions {
  readonly rows: number;
  readonly columns: number;
  /** Gives the logarithms. */
  readonly log?: boolean;
}

const OPTIONS = { rows: option.whole(1), columns: option.whole(1), log: option.flag() };

function normalizeRows(input: FloatArray, output: FloatArray, rows: number, columns: number, log: boolean): void {
  for (const row of parallel(rows)) {
    const start = row * columns;
    let [top, sum] = [-Infinity, 0];
    for (let j = 0; j < columns; j++) top = Math.max(top, load(input, start + j));
    for (let j = 0; j < columns; j++) sum += Math.exp(load(input, start + j) - top);
    for (let j = 0; j < columns; j++) {
      const shifted = load(input, start + j) - top;
      store(output, start + j, log ? shifted - Math.log(sum) : Math.exp(shifted) / sum);
    }
  }
}

/** The softmax of each row. */
export const softmax = defineRoutine('softmax', (input: FloatArray, output: FloatArray, options: SoftmaxOptions) => {
  const { rows, columns, log } = readOptions(options, OPTIONS);
  const type = commonTypeOf({ input, output });
  return {
    arrays: [operand('input', input, 'read', [rows, columns]), operand('output', output, 'write', [rows, columns])],
    definition: kernelCall(normalizeRows, input, output, rows, columns, log),
    native: { library: cudnn, entry: 'softmax', settings: { type, rows, columns, log } },
  };
});
