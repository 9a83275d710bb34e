/** What a schedule may learn of a launch's sizes. Whatever it learns is guarded, so that another launch gets its own. */
import { isConstant, type Bound, type BoundLike, type Bounds } from '@squall/ir';

/** Sizes within this factor of each other share a schedule. */
const SPAN = 4;
/** No schedule changes beyond this. */
const LARGEST = SPAN ** 11;

export class Sizes {
  /** With `isSparing`, the section has had its share of variants, and only what safety needs is guarded. */
  constructor(
    private readonly bounds: Bounds,
    private readonly isSparing: boolean,
  ) {}

  /** The middle of the sample's class. */
  of(size: Bound): number {
    if (isConstant(size)) return size.literal;
    const top = SPAN ** Math.ceil(Math.log2(Math.max(size.sample, 1)) / Math.log2(SPAN));
    const [least, most] = top > LARGEST ? [LARGEST, Infinity] : [top > 1 ? top / SPAN : -Infinity, top];
    if (!this.isSparing) this.bounds.assume(least, size, most);
    return Math.max(Math.min(top, SPAN * LARGEST) / Math.sqrt(SPAN), 1);
  }

  /** Whether better code may count on these. */
  allow(conditions: readonly (readonly [BoundLike, BoundLike])[]): boolean {
    const isFree = conditions.every(([low, high]) => this.bounds.of(low).max <= this.bounds.of(high).min);
    return isFree || (!this.isSparing && this.bounds.assumeAll(conditions, true));
  }

  allowMultiples(sizes: readonly Bound[], unit: number): boolean {
    return this.allow(sizes.map((size) => multipleOf(this.bounds, size, unit)));
  }
}

export const multipleOf = (bounds: Bounds, size: Bound, unit: number): [Bound, number] => [
  bounds.abs(bounds.rem(size, unit)),
  0,
];
