/** Matrices that the lanes of a subgroup hold between them, in registers. Only a `KernelContext` makes them. */
import type { FlatArray } from './data/flat-array.js';
import type { BFloat16Array, HalfArray, NarrowFloatArray } from './data/narrow-arrays.js';
import { outsideKernel } from './outside-kernel.js';

/** What the factors of a product are loaded from. Floats have f32 totals, and bytes have totals that wrap at 32 bits. */
export type FactorArray = NarrowFloatArray | Int8Array | Uint8Array;

/** Where a matrix lies in an array. */
export interface FragmentPlace {
  /** The index of its first element; 0 by default. */
  readonly start?: number;
  /** The distance from one row to the next, or with `columnMajor` from one column. By default there are no gaps. */
  readonly stride?: number;
  readonly columnMajor?: boolean;
}

/** The sizes are constants, and multiples of 16. For 8-bit elements, the one that is summed over is a multiple of 32. */
export interface FragmentLayout extends FragmentPlace {
  readonly rows: number;
  readonly columns: number;
}

declare const side: unique symbol;

/** The left factor of a product. */
export interface LeftFragment {
  readonly [side]: 'left';
}

/** The right factor of a product. */
export interface RightFragment {
  readonly [side]: 'right';
}

/** A matrix of totals. It never changes: its methods give new ones. Each lane works on the elements that it holds. */
export class Accumulator {
  /** `this + left × right`, summed in any order. All the lanes of the subgroup must call it together. */
  addProduct(_left: LeftFragment, _right: RightFragment): Accumulator {
    return outsideKernel('addProduct', 'Accumulator');
  }

  /** `change` may read arrays, which is how totals are loaded, and must have no other effect. */
  map(_change: (value: number, row: number, column: number) => number): Accumulator {
    return outsideKernel('map', 'Accumulator');
  }

  /** As `map`, with the same element of another accumulator. If that has one column, it serves for every column. */
  combine(_other: Accumulator, _change: (own: number, other: number) => number): Accumulator {
    return outsideKernel('combine', 'Accumulator');
  }

  /** One column, with what `merge` makes of each row. It takes the elements in any order. */
  reduceRows(_merge: (a: number, b: number) => number): Accumulator {
    return outsideKernel('reduceRows', 'Accumulator');
  }

  /** Visits each element once, in the lane that holds it. */
  forEach(_visit: (value: number, row: number, column: number) => void): void {
    outsideKernel('forEach', 'Accumulator');
  }

  /** Converts each element as a store to the array does. */
  store(_array: FlatArray<number>, _place?: FragmentPlace): void {
    outsideKernel('store', 'Accumulator');
  }

  /** Rounds f32 totals to 16 bits, to be a factor of the next product. They stay in their registers. */
  toLeft(_type: typeof HalfArray | typeof BFloat16Array): LeftFragment {
    return outsideKernel('toLeft', 'Accumulator');
  }
}
