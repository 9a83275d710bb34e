import type { Value } from '../nodes.js';
import { isConstant, type Bound, type BoundLike, type Bounds } from './bounds.js';

/**
 * `constant + Σ coefficient × atom`, over whole numbers. Coefficients are known at launch, which is what makes
 * `i * n + j` linear. An atom is a loop counter, or any value that is not itself linear in others.
 */
export interface Linear {
  readonly terms: ReadonlyMap<Value, Bound>;
  readonly constant: Bound;
}

const NO_TERMS: Linear['terms'] = new Map();

export class LinearAlgebra {
  constructor(private readonly bounds: Bounds) {}

  constant(value: BoundLike): Linear {
    return { terms: NO_TERMS, constant: this.bounds.of(value) };
  }

  atom(value: Value): Linear {
    return { terms: new Map([[value, this.bounds.of(1)]]), constant: this.bounds.of(0) };
  }

  /** `a + factor × b` */
  add(a: Linear, b: Linear, factor: BoundLike = 1): Linear {
    const { bounds } = this;
    const terms = new Map(a.terms);
    for (const [atom, coefficient] of b.terms) {
      const [own, added] = [terms.get(atom) ?? bounds.of(0), bounds.mul(coefficient, factor)];
      const sum = bounds.add(own, added);
      // Unlike a bound in general, a coefficient is finite, and so cancels its negation.
      if (isConstant(sum, 0) || own === bounds.neg(added)) terms.delete(atom);
      else terms.set(atom, sum);
    }
    return { terms, constant: bounds.add(a.constant, bounds.mul(b.constant, factor)) };
  }

  scale(a: Linear, factor: BoundLike): Linear {
    return this.add(this.constant(0), a, factor);
  }

  shift(a: Linear, amount: BoundLike): Linear {
    return { terms: a.terms, constant: this.bounds.add(a.constant, amount) };
  }

  without(a: Linear, atom: Value): Linear {
    const terms = new Map(a.terms);
    terms.delete(atom);
    return { terms, constant: a.constant };
  }

  coefficient(a: Linear, atom: Value): Bound {
    return a.terms.get(atom) ?? this.bounds.of(0);
  }
}
