import type { Bound } from '@squall/ir';

/** A coefficient for each product of the bounds that are neither sums nor products, named by their ids. */
type Polynomial = ReadonlyMap<string, number>;

const MOST_TERMS = 16;

/** Lets sums of the launch's numbers be compared, in whatever order they were made. */
export class Polynomials {
  private readonly known = new Map<Bound, Polynomial>();

  /** Bounds with the same `shape` differ by their `literal`s, at every launch. */
  split(bound: Bound): { shape: string; literal: number } {
    const terms = this.of(bound);
    const shape = [...terms].filter(([product]) => product !== '').map(([product, factor]) => `${factor}:${product}`);
    return { shape: shape.sort().join('+'), literal: terms.get('') ?? 0 };
  }

  private of(bound: Bound): Polynomial {
    if (!this.known.has(bound)) this.known.set(bound, this.expand(bound));
    return this.known.get(bound)!;
  }

  private expand(bound: Bound): Polynomial {
    const { operator, operands, literal, id } = bound;
    const whole: Polynomial = new Map([[String(id), 1]]);
    if (operator === 'constant') return Number.isSafeInteger(literal) ? new Map([['', literal]]) : whole;
    if (operator !== 'add' && operator !== 'mul') return whole;
    const [left, right] = operands.map((operand) => [...this.of(operand)]);
    const times = (a: string, b: string): string => `${a} ${b}`.split(' ').filter(Boolean).sort().join(' ');
    const terms =
      operator === 'add'
        ? [...left, ...right]
        : left.flatMap(([a, x]) => right.map(([b, y]) => [times(a, b), x * y] as const));
    const sum = new Map<string, number>();
    for (const [product, factor] of terms) sum.set(product, (sum.get(product) ?? 0) + factor);
    for (const [product, factor] of sum) if (factor === 0) sum.delete(product);
    return sum.size <= MOST_TERMS && [...sum.values()].every(Number.isSafeInteger) ? sum : whole;
  }
}
