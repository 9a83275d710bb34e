import type { TypedArray } from '@squall/core';

/** One element of a `copyAsync`, with the work-item that made it and the position of its site. */
export interface Copied {
  readonly name: string;
  readonly position: number;
  readonly array: TypedArray;
  readonly index: number;
}

/** The elements of a group's local arrays whose copies have not been awaited. */
export class PendingCopies {
  private readonly byArray = new Map<TypedArray, Map<number, Copied>>();

  add(copied: Copied): Copied {
    const elements = this.byArray.get(copied.array) ?? new Map<number, Copied>();
    this.byArray.set(copied.array, elements.set(copied.index, copied));
    return copied;
  }

  delete({ array, index }: Copied): void {
    this.byArray.get(array)?.delete(index);
  }

  at(array: TypedArray, index: number): Copied | undefined {
    return this.byArray.get(array)?.get(index);
  }
}
