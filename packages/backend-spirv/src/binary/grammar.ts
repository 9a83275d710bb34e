/** The part of SPIR-V that this backend writes. A test compares it with Khronos's own grammar. */

export const MAGIC = 0x07230203;
export const HEADER_WORDS = 5;

const COMPUTES = 'type result id';
const REDUCES = 'type result id GroupOperation id';

/**
 * Each instruction's opcode and operands. The last operand may be left out or repeated. `literal` is a number of the
 * result's type, `extended` is a function of the imported set, and a name with a capital is one of `ENUMERATIONS`.
 */
// prettier-ignore
export const INSTRUCTIONS = {
  Name: [5, 'id string'], Extension: [10, 'string'], ExtInstImport: [11, 'result string'],
  ExtInst: [12, 'type result id extended id'], MemoryModel: [14, 'AddressingModel MemoryModel'],
  EntryPoint: [15, 'ExecutionModel id string id'], ExecutionMode: [16, 'id ExecutionMode int'],
  Capability: [17, 'Capability'], Decorate: [71, 'id Decoration int'], MemberDecorate: [72, 'id int Decoration int'],

  TypeVoid: [19, 'result'], TypeBool: [20, 'result'], TypeInt: [21, 'result int'], TypeFloat: [22, 'result int FPEncoding'],
  TypeVector: [23, 'result id int'], TypeArray: [28, 'result id'], TypeStruct: [30, 'result id'],
  TypePointer: [32, 'result StorageClass id'], TypeFunction: [33, 'result id'],
  ConstantTrue: [41, 'type result'], ConstantFalse: [42, 'type result'], Constant: [43, 'type result literal'],
  SpecConstant: [50, 'type result literal'], SpecConstantComposite: [51, COMPUTES],

  Function: [54, 'type result FunctionControl id'], FunctionParameter: [55, 'type result'], FunctionEnd: [56, ''],
  LoopMerge: [246, 'id id LoopControl'], SelectionMerge: [247, 'id SelectionControl'], Label: [248, 'result'],
  Branch: [249, 'id'], BranchConditional: [250, 'id'], Return: [253, ''],

  Variable: [59, 'type result StorageClass'], Load: [61, 'type result id MemoryAccess int'],
  Store: [62, 'id id MemoryAccess int'], AccessChain: [65, COMPUTES], InBoundsPtrAccessChain: [70, COMPUTES],
  CompositeConstruct: [80, COMPUTES], CompositeExtract: [81, 'type result id int'],

  ConvertFToU: [109, COMPUTES], ConvertFToS: [110, COMPUTES], ConvertSToF: [111, COMPUTES],
  ConvertUToF: [112, COMPUTES], UConvert: [113, COMPUTES], SConvert: [114, COMPUTES], FConvert: [115, COMPUTES],
  ConvertUToPtr: [120, COMPUTES], Bitcast: [124, COMPUTES],

  SNegate: [126, COMPUTES], FNegate: [127, COMPUTES], IAdd: [128, COMPUTES], FAdd: [129, COMPUTES],
  ISub: [130, COMPUTES], FSub: [131, COMPUTES], IMul: [132, COMPUTES], FMul: [133, COMPUTES], UDiv: [134, COMPUTES],
  SDiv: [135, COMPUTES], FDiv: [136, COMPUTES], UMod: [137, COMPUTES], SRem: [138, COMPUTES],
  ShiftRightLogical: [194, COMPUTES], ShiftRightArithmetic: [195, COMPUTES], ShiftLeftLogical: [196, COMPUTES],
  BitwiseOr: [197, COMPUTES], BitwiseXor: [198, COMPUTES], BitwiseAnd: [199, COMPUTES], Not: [200, COMPUTES],
  BitCount: [205, COMPUTES],

  LogicalEqual: [164, COMPUTES], LogicalNotEqual: [165, COMPUTES], LogicalOr: [166, COMPUTES],
  LogicalAnd: [167, COMPUTES], LogicalNot: [168, COMPUTES], Select: [169, COMPUTES], IEqual: [170, COMPUTES],
  INotEqual: [171, COMPUTES], ULessThan: [176, COMPUTES], SLessThan: [177, COMPUTES], ULessThanEqual: [178, COMPUTES],
  SLessThanEqual: [179, COMPUTES], FOrdEqual: [180, COMPUTES], FUnordNotEqual: [183, COMPUTES],
  FOrdLessThan: [184, COMPUTES], FOrdLessThanEqual: [188, COMPUTES],

  Undef: [1, 'type result'], CompositeInsert: [82, 'type result id id int'],
  TypeCooperativeMatrixKHR: [4456, 'result id'],
  CooperativeMatrixMulAddKHR: [4459, 'type result id id id CooperativeMatrixOperands'],
  GroupNonUniformBallot: [339, COMPUTES], GroupNonUniformIAdd: [349, REDUCES], GroupNonUniformSMin: [353, REDUCES],
  GroupNonUniformUMin: [354, REDUCES], GroupNonUniformSMax: [356, REDUCES], GroupNonUniformUMax: [357, REDUCES],

  ControlBarrier: [224, 'id'], GroupNonUniformShuffle: [345, COMPUTES], AtomicLoad: [227, COMPUTES],
  AtomicExchange: [229, COMPUTES], AtomicCompareExchange: [230, COMPUTES], AtomicIAdd: [234, COMPUTES],
  AtomicSMin: [236, COMPUTES], AtomicUMin: [237, COMPUTES], AtomicSMax: [238, COMPUTES], AtomicUMax: [239, COMPUTES],
  AtomicAnd: [240, COMPUTES], AtomicOr: [241, COMPUTES], AtomicXor: [242, COMPUTES], AtomicFAddEXT: [6035, COMPUTES],
} as const;

export type Mnemonic = keyof typeof INSTRUCTIONS;

// prettier-ignore
export const ENUMERATIONS = {
  AddressingModel: { Physical64: 2, PhysicalStorageBuffer64: 5348 },
  MemoryModel: { GLSL450: 1, OpenCL: 2, Vulkan: 3 },
  ExecutionModel: { GLCompute: 5, Kernel: 6 },
  ExecutionMode: { ContractionOff: 31, DenormPreserve: 4459, SignedZeroInfNanPreserve: 4461, RoundingModeRTE: 4462 },
  Capability: {
    Shader: 1, Addresses: 4, Kernel: 6, Float64: 10, Int64: 11, Int64Atomics: 12, Int16: 22, Int8: 39,
    GroupNonUniform: 61, GroupNonUniformShuffle: 65, StorageBuffer16BitAccess: 4433,
    StorageBuffer8BitAccess: 4448, DenormPreserve: 4464, SignedZeroInfNanPreserve: 4466, RoundingModeRTE: 4467,
    PhysicalStorageBufferAddresses: 5347, AtomicFloat32AddEXT: 6033, Float16: 9, GroupNonUniformArithmetic: 63,
    GroupNonUniformBallot: 64, BFloat16TypeKHR: 5116, BFloat16CooperativeMatrixKHR: 5118, VulkanMemoryModel: 5345,
    VulkanMemoryModelDeviceScope: 5346, CooperativeMatrixKHR: 6022,
  },
  StorageClass: { Input: 1, Workgroup: 4, CrossWorkgroup: 5, Function: 7, PushConstant: 9, PhysicalStorageBuffer: 5349 },
  Decoration: {
    SpecId: 1, Block: 2, BuiltIn: 11, Coherent: 23, NonWritable: 24, SaturatedConversion: 28, Offset: 35,
    NoContraction: 42, Alignment: 44,
  },
  BuiltIn: { NumWorkgroups: 24, WorkgroupSize: 25, WorkgroupId: 26, LocalInvocationId: 27, SubgroupLocalInvocationId: 41 },
  MemoryAccess: { Aligned: 2, NonPrivatePointer: 0x20 },
  GroupOperation: { Reduce: 0 },
  FPEncoding: { BFloat16KHR: 0 },
  CooperativeMatrixUse: { MatrixAKHR: 0, MatrixBKHR: 1, MatrixAccumulatorKHR: 2 },
  CooperativeMatrixOperands: {
    MatrixASignedComponentsKHR: 1, MatrixBSignedComponentsKHR: 2, MatrixCSignedComponentsKHR: 4,
    MatrixResultSignedComponentsKHR: 8,
  },
  FunctionControl: { None: 0 },
  LoopControl: { None: 0, DontUnroll: 2 },
  SelectionControl: { None: 0 },
  Scope: { Device: 1, Workgroup: 2, Subgroup: 3 },
  MemorySemantics: {
    Relaxed: 0, AcquireRelease: 0x8, SequentiallyConsistent: 0x10, UniformMemory: 0x40, WorkgroupMemory: 0x100,
    CrossWorkgroupMemory: 0x200, MakeAvailable: 0x2000, MakeVisible: 0x4000,
  },
} as const;

export type Enumerant<Kind extends keyof typeof ENUMERATIONS> = keyof (typeof ENUMERATIONS)[Kind];

// prettier-ignore
export const EXTENDED_SETS = {
  'GLSL.std.450': {
    RoundEven: 2, Trunc: 3, FAbs: 4, SAbs: 5, Floor: 8, Ceil: 9, Sin: 13, Cos: 14, Tan: 15, Exp: 27, Log: 28, Log2: 30,
    Sqrt: 31, InverseSqrt: 32, FMin: 37, UMin: 38, SMin: 39, FMax: 40, UMax: 41, SMax: 42, Fma: 50, FindUMsb: 75,
  },
  'OpenCL.std': {
    cbrt: 11, ceil: 12, cos: 14, exp: 19, expm1: 22, fabs: 23, floor: 25, fma: 26, fmax: 27, fmin: 28, fmod: 29,
    log: 37, log2: 38, log10: 39, log1p: 40, rint: 53, rsqrt: 56, sin: 57, sqrt: 61, trunc: 66, native_cos: 81,
    native_divide: 82, native_exp: 83, native_log: 86, native_log2: 87, native_log10: 88, native_rsqrt: 91,
    native_sin: 92, native_sqrt: 93, native_tan: 94, s_abs: 141, clz: 151, s_max: 156, u_max: 157, s_min: 158,
    u_min: 159, u_mul_hi: 203,
  },
} as const;

export type ExtendedSet = keyof typeof EXTENDED_SETS;
export type ExtendedFunction<Set extends ExtendedSet> = keyof (typeof EXTENDED_SETS)[Set];
