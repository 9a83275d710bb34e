/** Makes a nest of its own of the loop that ends a row, as when each column is scaled by what was found of it. */
import type { Bound } from '../analysis/bounds.js';
import { Kind } from '../analysis/kinds.js';
import type { Func, Op, Value } from '../nodes.js';
import { isSpeculatable } from '../ops.js';
import { bufferType } from '../types.js';
import { freeValues, sliceOf } from '../walk.js';
import type { Rows } from './rows.js';
import type { LongLoop } from './total-in-runs.js';

/** Floats pass from the first nest to the second in arrays. Indices are worked out again, so that they stay linear. */
export function partLastLoop(rows: Rows, { loop, before }: LongLoop, count: Bound): Func | undefined {
  const { analysis, uniforms } = rows;
  const { kinds, premises } = analysis;
  const isFloat = (value: Value): boolean => value.type === 'number' && kinds.of(value) === Kind.Data;
  const repeated = sliceOf(
    before.filter((op) => !op.results.some(isFloat) && isSpeculatable(op)),
    freeValues([loop]),
  );
  const isOwn = ({ op }: Value): boolean => before.includes(op as Op);
  const passed = freeValues([...repeated, loop]).filter(isOwn);
  if (!passed.every(isFloat)) return undefined;

  return rows.replace((outer) => {
    const { build } = outer;
    const arrays = passed.map(({ name }) => {
      const type = bufferType('global', premises.arithmetic.fractions);
      const [array] = build.emit({ kind: 'alloc' }, [uniforms.value(build, count, 'rows')], [type]);
      return Object.assign(array, { name: `${name ?? 'value'}ByRow` });
    });
    rows.each(outer, (row, number) => {
      row.ops(before);
      passed.forEach((value, at) => build.store(arrays[at], number, row.value(value)));
    });
    rows.each(outer, (row, number) => {
      row.bind(
        passed,
        arrays.map((array) => build.load(array, number)),
      );
      row.ops([...repeated, loop]);
    });
  });
}
