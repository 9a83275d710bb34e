import {
  BUFFER_ALIGNMENT,
  type CDialect,
  type ElementType,
  type MachineType,
  type OpOf,
  type ThreadQuery,
  type Type,
} from '@squall/backend-sdk';
import { ELEMENTS } from '@squall/backend-sdk/unstable';
import { CUDA_STATIC_LOCAL_BYTES } from '@squall/drivers-native';
import { builtin, BUILTIN_NAMES, type Precision } from './builtins.js';

// `long` has 32 bits on Windows, and `char` has no sign on Arm.
// prettier-ignore
const TYPES: CDialect['types'] = {
  bool: 'bool', i8: 'signed char', u8: 'unsigned char', u8c: 'unsigned char', i16: 'short', u16: 'unsigned short',
  i32: 'int', u32: 'unsigned', i64: 'long long', u64: 'unsigned long long', f32: 'float', f64: 'double',
};

/** As the names of vector types and of bit casts spell them. */
// prettier-ignore
const STEMS: CDialect['types'] = {
  bool: 'bool', i8: 'char', u8: 'uchar', u8c: 'uchar', i16: 'short', u16: 'ushort',
  i32: 'int', u32: 'uint', i64: 'longlong', u64: 'ulonglong', f32: 'float', f64: 'double',
};

const TRUNCATIONS = { i32: 'int', u32: 'uint', i64: 'll', u64: 'ull' };

const THREAD_QUERIES: Readonly<Record<ThreadQuery, (axis: string) => string>> = {
  local: (axis) => `threadIdx.${axis}`,
  group: (axis) => `blockIdx.${axis}`,
  groupSize: (axis) => `blockDim.${axis}`,
  groupCount: (axis) => `gridDim.${axis}`,
  global: (axis) => `(blockIdx.${axis} * blockDim.${axis} + threadIdx.${axis})`,
  globalSize: (axis) => `(gridDim.${axis} * blockDim.${axis})`,
};

// prettier-ignore
const ATOMICS = {
  add: 'Add', mul: 'Mul', min: 'Min', max: 'Max', and: 'And', or: 'Or', xor: 'Xor',
  exchange: 'Exch', compareExchange: 'CAS',
};

// Other builtins may be shadowed, since they are never called.
const RESERVED = [
  'threadIdx|blockIdx|blockDim|gridDim|warpSize|local_pool|assert|offsetof|va_\\w+',
  '(u?(char|short|int|long|longlong)|float|double)\\d+',
  '(make_|atomic[A-Z]|cuda[A-Z])\\w*',
  ...BUILTIN_NAMES,
];

const laneName = (index: number): string => 'xyzw'[index] ?? `s${index}`;

/** CUDA's own vectors end at four lanes. */
function wideVector(element: ElementType, lanes: number): [name: string, definition: string] {
  const name = `${STEMS[element]}${lanes}`;
  const fields = Array.from({ length: lanes }, (_, index) => laneName(index)).join(', ');
  const bytes = lanes * ELEMENTS[element].bytes;
  return [
    name,
    `struct __align__(${bytes}) ${name} { ${TYPES[element]} ${fields}; };\n#define make_${name}(...) ${name}{__VA_ARGS__}`,
  ];
}

const HELPERS = {
  NAN: '#define NAN __int_as_float(0x7fc00000)',
  INFINITY: '#define INFINITY __int_as_float(0x7f800000)',
  half_to_single:
    '__device__ inline unsigned half_to_single(unsigned x) { asm("{ .reg .b16 h; cvt.u16.u32 h, %0; cvt.f32.f16 %0, h; }" : "+r"(x)); return x; }',
  single_to_half:
    '__device__ inline unsigned single_to_half(unsigned x) { asm("{ .reg .b16 h; cvt.rn.f16.f32 h, %0; cvt.u32.u16 %0, h; }" : "+r"(x)); return x; }',
  ...Object.fromEntries([
    ...(['i8', 'u8'] as const).flatMap((element) => [wideVector(element, 8), wideVector(element, 16)]),
    ...(['i16', 'u16'] as const).map((element) => wideVector(element, 8)),
  ]),
};

function bitcast(to: MachineType, from: MachineType): string {
  if (to === 'u64') return `(${TYPES.u64})__double_as_longlong`;
  return `__${STEMS[from === 'u64' ? 'i64' : from]}_as_${STEMS[to]}`;
}

const CONSTRAINTS: Partial<Record<Type, string>> = { i32: 'r', u32: 'r', i64: 'l', u64: 'l', f32: 'f', f64: 'd' };

function statement(
  { text, args, results }: OpOf<'assembly'>,
  outputs: readonly string[],
  inputs: readonly string[],
): string {
  const lists = [
    outputs.map((name, at) => `"=${CONSTRAINTS[results[at].type]}"(${name})`),
    inputs.map((operand, at) => `"${CONSTRAINTS[args[at].type]}"(${operand})`),
  ];
  return `asm volatile("${text}" : ${lists.map((list) => list.join(', ')).join(' : ')} : "memory");`;
}

/** CUDA C++ as NVRTC takes it, with no headers. */
export const dialectFor = (precision: Precision): CDialect => ({
  types: TYPES,
  longSuffix: 'LL',
  nan: 'NAN',
  infinity: 'INFINITY',
  pointerSpaces: { global: '', local: '', private: '' },
  restrict: '__restrict__',
  reserved: new RegExp(`^(${RESERVED.join('|')})$`),
  prelude: [
    '// Compile with --fmad=false: only the fma calls may be fused.',
    '// NVRTC before 13.2 also needs -Xnvvm=-Xllc -Xnvvm=-do-base-address-strength-reduce=0, or may misplace a store.',
  ],
  helpers: HELPERS,
  kernelHead: ({ maxGroupSize, residentGroups }) =>
    `extern "C" __global__ void __launch_bounds__(${maxGroupSize}${residentGroups ? `, ${residentGroups}` : ''})`,
  localPool: {
    limit: CUDA_STATIC_LOCAL_BYTES,
    name: 'local_pool',
    declaration: `extern __shared__ __align__(${BUFFER_ALIGNMENT}) char local_pool[];`,
  },
  array: (space, declaration) =>
    `${space === 'local' ? '__shared__ ' : ''}__align__(${BUFFER_ALIGNMENT}) ${declaration};`,
  builtin: (kind, type) => builtin(kind, type, precision),
  truncate: (to, from) => `__${TYPES[from]}2${TRUNCATIONS[to]}_rz`,
  bitcast,
  atomic: (operator) => `atomic${ATOMICS[operator]}`,
  // Only the minimum and maximum are overloaded for `long long`, and only they depend on its sign.
  atomicPointee: (operator, element) =>
    TYPES[element === 'i64' && operator !== 'min' && operator !== 'max' ? 'u64' : element],
  threadId: (query, axis) => THREAD_QUERIES[query]('xyz'[axis]),
  barrier: () => '__syncthreads();',
  shuffle: (value, lane) => `__shfl_sync(0xffffffff, ${value}, ${lane})`,
  assembly: { statement, address: (space) => `__cvta_generic_to_${space === 'local' ? 'shared' : 'global'}` },
  vector: {
    type: (element, lanes) => `${STEMS[element]}${lanes}`,
    lane: (index) => `.${laneName(index)}`,
    make: (type) => `make_${type}`,
  },
});
