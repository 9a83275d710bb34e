import { BoundEvaluator, type Bound, type Condition, type LaunchSample } from '@squall/ir';

/** What a variant assumes of a launch, and computes for it. Plain data. */
export interface Terms {
  readonly guards: readonly Condition[];
  readonly hopes: readonly (readonly Condition[])[];
  /** The bounds that a launch reads from the variant's `values`. */
  readonly needed: readonly Bound[];
}

export function termsOf({ guards, hopes }: Omit<Terms, 'needed'>, needed: readonly Bound[]): Terms {
  const distinct = new Map(guards.map((guard) => [`${guard[0].id},${guard[1].id}`, guard]));
  return { guards: [...distinct.values()], hopes: [...hopes], needed };
}

/** Which buffers share an allocation, and which start inside theirs. No guard covers these. */
export const layoutOf = ({ allocations, numbers }: LaunchSample): string =>
  allocations.map((first, at) => (first >= 0 && numbers[at] !== 0 ? `${first}+` : first)).join();

/** A section as compiled for the launches that meet some guards, and whatever was made from that. */
export class Variant<Product> {
  readonly values: BoundEvaluator;

  constructor(
    readonly terms: Terms,
    readonly product: Product,
  ) {
    this.values = new BoundEvaluator([...terms.guards.flat(), ...terms.hopes.flat(2), ...terms.needed]);
  }

  /** Infinite if it is not right for the launch, and otherwise how many ways there are to do better. */
  shortfall(numbers: readonly number[]): number {
    const { values, terms } = this;
    values.update(numbers);
    return values.holds(terms.guards) ? terms.hopes.filter((hope) => values.holds(hope)).length : Infinity;
  }
}

/** From this many on, new variants guard less. */
const LENIENT_FROM = 3;
/** From this many on, one that is right is good enough. */
const CONTENT_FROM = 8;
const CAPACITY = 24;

/** The variants of one section. */
export class Variants<Product> {
  /** Most recently used first. */
  private readonly entries: { readonly layout: string; readonly variant: Variant<Product> }[] = [];

  /** The variant's `values` are this launch's, until it is next asked for. */
  select(sample: LaunchSample, make: (lenient: boolean) => Variant<Product>): Variant<Product> {
    const { entries } = this;
    const layout = layoutOf(sample);
    let best = { at: -1, shortfall: Infinity };
    let alike = 0;
    for (let at = 0; at < entries.length && best.shortfall > 0; at++) {
      if (entries[at].layout !== layout) continue;
      alike++;
      const shortfall = entries[at].variant.shortfall(sample.numbers);
      if (shortfall < best.shortfall) best = { at, shortfall };
    }
    if (best.shortfall > 0 && (best.at < 0 || alike < CONTENT_FROM)) {
      const variant = make(alike >= LENIENT_FROM);
      if (variant.shortfall(sample.numbers) === Infinity) throw new Error('A variant does not meet its own guards');
      if (entries.unshift({ layout, variant }) > CAPACITY) entries.pop();
    } else if (best.at > 0) entries.unshift(...entries.splice(best.at, 1));
    return entries[0].variant;
  }

  replace(old: Variant<Product>, variant: Variant<Product>): void {
    const at = this.entries.findIndex((entry) => entry.variant === old);
    if (at >= 0) this.entries[at] = { ...this.entries[at], variant };
  }
}
