import {
  allOps,
  BUFFER_ALIGNMENT,
  type CDialect,
  type KernelModule,
  type Target,
  type ThreadQuery,
} from '@squall/backend-sdk';
import { ELEMENTS } from '@squall/backend-sdk/unstable';
import { builtin, BUILTIN_NAMES, int64AtomicsExtension } from './builtins.js';

// prettier-ignore
const TYPES: CDialect['types'] = {
  bool: 'bool', i8: 'char', u8: 'uchar', u8c: 'uchar', i16: 'short', u16: 'ushort',
  i32: 'int', u32: 'uint', i64: 'long', u64: 'ulong', f32: 'float', f64: 'double',
};

const THREAD_QUERIES: Readonly<Record<ThreadQuery, string>> = {
  local: 'get_local_id',
  group: 'get_group_id',
  groupSize: 'get_local_size',
  groupCount: 'get_num_groups',
  global: 'get_global_id',
  globalSize: 'get_global_size',
};

const ATOMIC_NAMES: Readonly<Record<string, string>> = { exchange: 'xchg', compareExchange: 'cmpxchg' };

// Other builtins may be shadowed, since they are never called.
const RESERVED = [
  'kernel|global|local|constant|generic|uniform|pipe|read_only|write_only|read_write|vec_step|kernel_exec',
  '(bool|half|float|double|quad|u?(char|short|int|long|longlong))(\\d+(x\\d+)?)?',
  '(cl|cles|as|convert|atom|atomic|get|memory|vload|vstore)_\\w+',
  'barrier|printf|main',
  ...BUILTIN_NAMES,
];

/** Only NVIDIA's devices claim subgroups. */
const NVIDIA_SHUFFLES = {
  shuffle_uint: `uint shuffle_uint(uint value, uint lane) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(lane));
  return value;
}`,
  shuffle_ulong: `ulong shuffle_ulong(ulong value, uint lane) {
  uint low = (uint)value, high = (uint)(value >> 32);
  asm volatile("shfl.sync.idx.b32 %0, %0, %2, 31, -1; shfl.sync.idx.b32 %1, %1, %2, 31, -1;" : "+r"(low), "+r"(high) : "r"(lane));
  return upsample(high, low);
}`,
};

function extensionsFor({ kernels }: KernelModule): Set<string> {
  const extensions = new Set<string>();
  for (const { func } of kernels) {
    const ops = allOps(func.body.ops);
    const values = [...func.body.params, ...ops.flatMap(({ results }) => results)];
    if (values.some(({ type }) => type.includes('f64'))) extensions.add('cl_khr_fp64');
    for (const op of ops) {
      if (op.kind === 'atomic' && op.results[0].type.endsWith('64')) extensions.add(int64AtomicsExtension(op.operator));
    }
  }
  return extensions;
}

/** OpenCL C 1.2. */
export const dialectFor = (module: KernelModule, target: Target): CDialect => ({
  types: TYPES,
  longSuffix: 'L',
  nan: 'NAN',
  infinity: 'INFINITY',
  pointerSpaces: { global: 'global', local: 'local', private: 'private' },
  restrict: 'restrict',
  reserved: new RegExp(`^(${RESERVED.join('|')})$`),
  prelude: [
    '#pragma OPENCL FP_CONTRACT OFF',
    ...[...extensionsFor(module)].map((extension) => `#pragma OPENCL EXTENSION ${extension} : enable`),
  ],
  helpers: NVIDIA_SHUFFLES,
  kernelHead: ({ hasFixedGroups, maxGroupSize }) =>
    hasFixedGroups ? `__attribute__((reqd_work_group_size(${maxGroupSize}, 1, 1)))\nkernel void` : 'kernel void',
  array: (space, declaration) =>
    space === 'local' ? `local ${declaration} __attribute__((aligned(${BUFFER_ALIGNMENT})));` : `${declaration};`,
  // PoCL 3.1 loses stores to such arrays, once there are five or so.
  hidesChosenArrays: target.kind === 'cpu',
  builtin: (kind, type) => builtin(kind, type, module.precision, target),
  truncate: (to) => `convert_${TYPES[to]}_sat`,
  bitcast: (to) => `as_${TYPES[to]}`,
  atomic: (operator, element) =>
    `${ELEMENTS[element].bytes === 8 ? 'atom' : 'atomic'}_${ATOMIC_NAMES[operator] ?? operator}`,
  threadId: (query, axis) => `${THREAD_QUERIES[query]}(${axis})`,
  barrier: (global) => `barrier(CLK_LOCAL_MEM_FENCE${global ? ' | CLK_GLOBAL_MEM_FENCE' : ''});`,
  shuffle(value, lane, type) {
    const word = type.endsWith('64') ? 'ulong' : 'uint';
    return `as_${TYPES[type]}(shuffle_${word}(as_${word}(${value}), ${lane}))`;
  },
  vector: {
    type: (element, lanes) => `${TYPES[element]}${lanes}`,
    lane: (index) => `.s${index.toString(16)}`,
    make: (type) => `(${type})`,
  },
});
