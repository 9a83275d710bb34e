import type { Func, Value } from '../nodes.js';
import { isBuffer } from '../types.js';
import { splitValues } from './split-values.js';

/**
 * Overlapping arrays share one allocation, and a kernel gets only whole allocations. This adds to each index the place
 * of its array in the allocation: `offsets` has a new `number` parameter for each buffer that does not start at 0.
 */
export function applyOffsets(func: Func, offsets: ReadonlyMap<Value, Value>): Func {
  if (offsets.size === 0) return func;
  return splitValues(func, {
    halves: (type) => (isBuffer(type) ? [type, 'number'] : undefined),
    param: (param, build) => [param, offsets.get(param) ?? build.constant('number', -0)],
    rewrite(op, args, build) {
      const types = op.results.map(({ type }) => type);
      if (op.kind === 'alloc') return [[build.emit(op, args as Value[], types)[0], build.constant('number', -0)]];
      // Each buffer is followed by its index.
      const shifted = args.map((arg, at) => {
        if (!('type' in arg)) return arg[0];
        const before = args[at - 1];
        return 'type' in before ? arg : build.op('add', arg, before[1]);
      });
      return build.emit(op, shifted, types);
    },
  });
}
