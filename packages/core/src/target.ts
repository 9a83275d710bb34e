export type Triple = readonly [x: number, y: number, z: number];

/** A CPU's vector unit. */
export interface Simd {
  /** The size of a register. */
  readonly bytes: number;
  readonly registers: number;
  /** Whether a masked access to consecutive elements costs about as much as a plain one. */
  readonly masks: boolean;
  /** The size of the largest cache that a core has to itself. */
  readonly cacheBytes: number;
}

/** A product that a subgroup makes in one step: `rows × depth` by `depth × columns`, added to totals. */
export interface MatrixShape {
  /** The totals are f32 for narrow floats, i32 for bytes, and f64 for f64. */
  readonly element: 'f16' | 'bf16' | 'e4m3' | 'e5m2' | 'i8' | 'u8' | 'f64';
  readonly rows: number;
  readonly columns: number;
  readonly depth: number;
}

/** Everything that shared compiler code may know about a device. Plain data, so compiling needs no hardware. */
export interface Target {
  /** The instruction set or language level, for the backend's own use: `sm_90`, `opencl-1.2`. */
  readonly architecture: string;
  /** `gpu` wants neighbouring threads on neighbouring elements; `cpu` wants a run of elements for each thread. */
  readonly kind: 'gpu' | 'cpu';
  readonly f64: boolean;
  /** Whether a fused multiply-add costs no more than a multiplication and an addition. */
  readonly fastFma: boolean;
  /** Whether 64-bit integers are a better home than f64 for whole numbers past 32 bits. */
  readonly fastI64: boolean;
  /** Whether there are no atomics on 64-bit elements. Updates then go by halves, or their loop runs in one thread. */
  readonly lacksAtomics64?: boolean;
  /** Whether a GPU's atomics on 64-bit elements work in local memory too. */
  readonly wideLocalAtomics?: boolean;
  readonly computeUnits: number;
  /** The most work-items in one group. */
  readonly maxGroupSize: number;
  readonly maxGroupShape: Triple;
  readonly maxGroupCount: Triple;
  readonly localMemoryBytes: number;
  /** How many consecutive work-items can exchange values by `shuffle`; 0 where there is no such operation. */
  readonly subgroupSize: number;
  /** Whether subgroups have 32 lanes, and the backend takes `ballot` and the `add`, `min` and `max` of 32-bit integers. */
  readonly subgroupReductions?: boolean;
  /** The widest access to global or local memory that is worth forming; 0 for none. */
  readonly vectorBytes: number;
  /** Whether a group that has started goes on while others wait for it, and 64-bit atomics show them its progress. */
  readonly forwardProgress?: boolean;
  /** Whether the backend takes `halfToSingle` and `singleToHalf`. */
  readonly halves?: boolean;
  /** The shapes for which the backend takes `loadMatrix`, `multiplyMatrices` and `storeMatrix`. */
  readonly matrices?: readonly MatrixShape[];
  /** Further elements for which it takes `multiplyMatrices` alone, and which only a `KernelContext`'s fragments use. */
  readonly products?: readonly MatrixShape['element'][];
  /** Whether the backend takes `copyAsync` and `awaitCopies`. */
  readonly asyncCopies?: boolean;
  /**
   * For a CPU whose backend takes vector types. Its kernels run once for each group, and loop over the work-items
   * themselves, so they have no `barrier` and no `local` id. Their `local` arrays may be too large for a stack.
   */
  readonly simd?: Simd;
  /** Extensions, for the backend's own use. */
  readonly features: readonly string[];
}
