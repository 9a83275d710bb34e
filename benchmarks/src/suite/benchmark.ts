import { HalfArray, Image2D } from '@squall/api';
import { Random } from './random.js';

export const SIZES = ['tiny', 'cpu', 'gpu'] as const;
export type Size = (typeof SIZES)[number];

export type Elements = Float32Array | Float64Array | Int32Array | Uint8Array | BigInt64Array | HalfArray;
export type ArrayArgument = Elements | Image2D<Float32Array>;
export type Argument = number | ArrayArgument;
export type Kernel = (...args: Argument[]) => number | void;

/** The suite is TornadoVM's fifteen and the work of `library` routines. An `extra` is in no mean. */
export type Group = 'tornado' | 'library' | 'extra';

/** How far a result may be from the plain call's. With nothing given, it must be equal. */
export interface Tolerance {
  /** A share of the element's magnitude plus the array's root mean square. */
  readonly relative?: number;
  readonly absolute?: number;
  /** The share of elements that may be further off, where a rounding error can tip a comparison. */
  readonly strays?: number;
}

/** Some tens of f32 roundings. */
export const F32: Tolerance = { relative: 1e-5 };
/** Thousands of f32 additions, in any order. */
export const F32_SUMS: Tolerance = { relative: 1e-4 };

export interface Traits {
  readonly group: Group;
  readonly matrixProduct?: boolean;
  /** Arithmetic limits it, and not memory, so it should scale with cores. */
  readonly computeBound?: boolean;
}

/** The least that a call must do, from which its rate is computed. */
export interface Work {
  /** Read and written. */
  readonly bytes: number;
  readonly flops?: number;
}

interface Definition<Args extends Argument[], Extent> extends Traits {
  /** Peers find their version by this function's name. */
  readonly kernel: (...args: Args) => number | void;
  /** The kernel's name, unless given. */
  readonly name?: string;
  readonly sizes: Readonly<Record<Size, Extent>>;
  readonly args: (extent: Extent, random: Random) => [...Args];
  readonly tolerance: Tolerance | ((extent: Extent) => Tolerance);
  /** The positions of arrays that it writes, and whose earlier contents matter too. */
  readonly updated?: readonly number[];
  /** By default, every array moves once, and one that is `updated` twice. */
  readonly work?: (extent: Extent) => Partial<Work>;
}

/** A benchmark at one size, with its data. */
export interface Problem {
  readonly kernel: Kernel;
  readonly args: readonly Argument[];
  readonly tolerance: Tolerance;
  /** Such as `1000×3001×777`. */
  readonly extent: string;
}

export interface Benchmark extends Traits {
  readonly name: string;
  readonly kernel: Kernel;
  readonly updated: readonly number[];
  problem(size: Size): Problem;
  work(size: Size, problem: Problem): Work;
}

export function benchmark<Args extends Argument[], Extent extends number | readonly number[]>(
  definition: Definition<Args, Extent>,
): Benchmark {
  const { kernel, name = kernel.name, sizes, args, tolerance, updated = [], work, ...traits } = definition;
  return {
    name,
    kernel: kernel as Kernel,
    ...traits,
    updated,
    work(size, problem) {
      const lengths = problem.args.map((arg) => (typeof arg === 'number' ? 0 : bytesOf(elementsOf(arg)).length));
      const bytes = [...lengths, ...updated.map((position) => lengths[position])].reduce((a, b) => a + b);
      return { bytes, ...work?.(sizes[size]) };
    },
    problem: (size) => ({
      kernel: kernel as Kernel,
      args: args(sizes[size], new Random()),
      tolerance: typeof tolerance === 'function' ? tolerance(sizes[size]) : tolerance,
      extent: [sizes[size]].flat().join('×'),
    }),
  };
}

export const elementsOf = (arg: ArrayArgument): Elements => (arg instanceof Image2D ? arg.data : arg);

export function bytesOf(array: Elements): Buffer {
  const { buffer, byteOffset, byteLength } = array instanceof HalfArray ? array.bits : array;
  return Buffer.from(buffer, byteOffset, byteLength);
}
