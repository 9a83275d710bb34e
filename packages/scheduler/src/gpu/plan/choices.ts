/** A schedule is data: each number in it is a knob, which the cost model sets unless tuning has found better. */

/** Values for knobs, by name. One that a knob does not offer is ignored. */
export type Tuning = Readonly<Record<string, number>>;

export interface Knob {
  readonly name: string;
  readonly value: number;
  readonly options: readonly number[];
}

export class Choices {
  /** In the order of their setting. What a later one offers may depend on those before. */
  readonly knobs: Knob[] = [];

  constructor(private readonly tuning: Tuning) {}

  pick(name: string, preferred: number, others: readonly number[]): number {
    const options = [...new Set([preferred, ...others])];
    const value = options.includes(this.tuning[name]) ? this.tuning[name] : preferred;
    if (options.length > 1) this.knobs.push({ name, value, options });
    return value;
  }
}

/** From `least` to `most`, doubling. */
export const powersOfTwo = (least: number, most: number): number[] =>
  least <= most ? [least, ...powersOfTwo(2 * least, most)] : [];

/** The first that costs least. */
export function cheapest<Item>(items: readonly Item[], costOf: (item: Item) => number): Item | undefined {
  const costs = items.map(costOf);
  return items[costs.indexOf(Math.min(...costs))];
}
