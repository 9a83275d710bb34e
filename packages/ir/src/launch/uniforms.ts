import type { Premises } from '../analysis/analyze.js';
import { isConstant, type Bound } from '../analysis/bounds.js';
import { Kind } from '../analysis/kinds.js';
import type { Linear } from '../analysis/linear.js';
import { newValue, type Builder } from '../builder.js';
import type { Func, Value } from '../nodes.js';
import type { Rewriter } from '../rewriter.js';

/** Lets code use a whole number that the host computes at launch, by making it a further parameter. */
export class Uniforms {
  constructor(private readonly premises: Premises) {}

  param(bound: Bound, name: string): Value {
    const { params, kinds } = this.premises;
    for (const [param, known] of params) if (known === bound && kinds.get(param) === Kind.Whole) return param;
    const param = newValue('number', name);
    params.set(param, bound);
    kinds.set(param, Kind.Whole);
    return param;
  }

  value(build: Builder, bound: Bound, name: string): Value {
    return isConstant(bound) ? build.constant('number', bound.literal) : this.param(bound, name);
  }

  /** Computes a form, from what its atoms have become. */
  linear(rewriter: Rewriter, { terms, constant }: Linear): Value {
    const { build } = rewriter;
    return [...terms].reduce(
      (sum, [atom, amount]) =>
        build.op('add', sum, build.op('mul', rewriter.value(atom), this.value(build, amount, 'stride'))),
      this.value(build, constant, 'start'),
    );
  }

  /** Adds the parameters that have been made to a function that uses them. */
  declare(func: Func): Func {
    const params = [...new Set([...func.body.params, ...this.premises.params.keys()])];
    return { ...func, body: { ...func.body, params } };
  }
}
