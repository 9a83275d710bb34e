/** What the generated code and the driver agree on. Exported kernels rely on it, so a change needs a new version of theirs. */

/**
 * Runs the group at (x, y, z). `launch` is the address of a launch block, and `scratch` that of the thread's own memory.
 * A `launch` of 0 runs the probe instead.
 */
export type KernelFunction = (launch: number, scratch: number, x: number, y: number, z: number) => void;

/** A launch block holds three words for each of the first two, and then a slot for each argument. */
export const LAUNCH_BLOCK = { groupCount: 0, groupSize: 12, args: 24, slotBytes: 8 } as const;

export const argumentOffset = (position: number): number => LAUNCH_BLOCK.args + position * LAUNCH_BLOCK.slotBytes;

/** The exported global that says how much scratch memory a kernel needs. */
export const scratchExport = (kernel: string): string => `${kernel}.scratch`;

export const MEMORY_IMPORT = { module: 'squall', name: 'memory' } as const;
export const PAGE_BYTES = 2 ** 16;
export const MOST_PAGES = 2 ** 16;

/**
 * No buffer is nearer than this to either end of the memory. So the idle lanes of a load stay within the memory, and a
 * smaller constant can move from an address to the instruction's offset, which does not wrap.
 */
export const MARGIN_BYTES = PAGE_BYTES;

export const CACHE_LINE_BYTES = 64;
export const wholeLines = (bytes: number): number => Math.ceil(bytes / CACHE_LINE_BYTES) * CACHE_LINE_BYTES;

/** The probe is a chain of unused square roots, which only an optimising compiler removes. */
export const PROBE = { rounds: 800, rootsPerRound: 8 } as const;
