import { BUFFER_ALIGNMENT, type CDialect } from '@squall/backend-sdk';
import { builtin, BUILTIN_NAMES, type Precision } from './builtins.js';
import { entry, ENTRY_NAMES, THREAD_QUERIES } from './entry.js';
import { SIMDGROUP_HELPERS } from './simdgroups.js';

// Metal reserves `double`, and refuses it. A kernel for a target without f64 has none.
// prettier-ignore
const TYPES: CDialect['types'] = {
  bool: 'bool', i8: 'char', u8: 'uchar', u8c: 'uchar', i16: 'short', u16: 'ushort',
  i32: 'int', u32: 'uint', i64: 'long', u64: 'ulong', f32: 'float', f64: 'double',
};

// Other names of the library may be shadowed, since they are never used.
const RESERVED = [
  'kernel|vertex|fragment|device|constant|thread|threadgroup\\w*|object_data|ray_data|metal|fast|precise|main',
  '(packed_)?(bool|half|bfloat|float|double|quad|u?(char|short|int|l?long))(\\d+(x\\d+)?)?',
  '(atomic|memory|simd|simdgroup)_\\w+|as_type|mem_flags',
  ...ENTRY_NAMES,
  ...BUILTIN_NAMES,
];

const relaxed = (name: string, callee: string, params: string): [name: string, definition: string] => [
  name,
  `#define ${name}(${params}) ${callee}_explicit(${params}, memory_order_relaxed)`,
];

const HELPERS = {
  ...SIMDGROUP_HELPERS,
  ...Object.fromEntries([
    relaxed('atomic_load', 'atomic_load', 'cell'),
    relaxed('atomic_exchange', 'atomic_exchange', 'cell, value'),
    ...['add', 'min', 'max', 'and', 'or', 'xor'].map((operator) =>
      relaxed(`atomic_${operator}`, `atomic_fetch_${operator}`, 'cell, value'),
    ),
  ]),
  // Metal's own may fail although the cell holds what is expected.
  atomic_compareExchange: `template <typename Pointer, typename T>
T atomic_compareExchange(Pointer cell, T expected, T value) {
  T seen = expected;
  while (!atomic_compare_exchange_weak_explicit(cell, &seen, value, memory_order_relaxed, memory_order_relaxed)) {
    if (seen != expected) break;
  }
  return seen;
}`,
};

/** The Metal Shading Language 3.0. The driver turns fast math off. */
export const dialectFor = (precision: Precision): CDialect => ({
  types: TYPES,
  longSuffix: 'L',
  nan: 'NAN',
  infinity: 'INFINITY',
  pointerSpaces: { global: 'device', local: 'threadgroup', private: 'thread' },
  // It would be on local variables, where it does nothing.
  restrict: '',
  reserved: new RegExp(`^(${RESERVED.join('|')})$`),
  lacksGoto: true,
  // Safe math would still fuse the operations of one statement.
  prelude: ['#include <metal_stdlib>', '#pragma STDC FP_CONTRACT OFF', 'using namespace metal;'],
  helpers: HELPERS,
  kernelHead: ({ maxGroupSize }) => `[[max_total_threads_per_threadgroup(${maxGroupSize})]]\nkernel void`,
  entry,
  array: (space, declaration) =>
    space === 'local' ? `threadgroup ${declaration} __attribute__((aligned(${BUFFER_ALIGNMENT})));` : `${declaration};`,
  builtin: (kind, type) => builtin(kind, type, precision),
  truncate: (to) => TYPES[to],
  bitcast: (to) => `as_type<${TYPES[to]}>`,
  atomic: (operator) => `atomic_${operator}`,
  atomicLoad: 'atomic_load',
  atomicPointee: (_, element) => `atomic_${TYPES[element]}`,
  threadId: (query, axis) => `${THREAD_QUERIES[query][0]}.${'xyz'[axis]}`,
  barrier: (global) => `threadgroup_barrier(mem_flags::mem_threadgroup${global ? ' | mem_flags::mem_device' : ''});`,
  shuffle: (value, lane, type) =>
    type.endsWith('64')
      ? `as_type<${TYPES[type]}>(simd_shuffle(as_type<uint2>(${value}), ushort(${lane})))`
      : `simd_shuffle(${value}, ushort(${lane}))`,
  assembly: {
    statement: ({ text }, results, operands) =>
      `${text.replace(/%(\d+)/g, (_, at: string) => [...results, ...operands][Number(at)])};`,
  },
  vector: {
    type: (element, lanes) => `${TYPES[element]}${lanes}`,
    lane: (index) => `.${'xyzw'[index]}`,
    make: (type) => type,
  },
});
