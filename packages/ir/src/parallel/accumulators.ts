/** The arithmetic of a `parallel` op's accumulators: where each starts, and how two parts combine. */
import type { ChainOperator } from '../analysis/chains.js';
import type { Builder } from '../builder.js';
import type { Value } from '../nodes.js';
import { ELEMENTS, elementOf, sourceTypeOf, type Type } from '../types.js';
import type { CellUpdate } from './cell-updates.js';
import type { Fold, Reductions } from './reductions.js';
import type { Selection } from './selections.js';

const IDENTITIES: Record<ChainOperator, number> = {
  add: 0,
  mul: 1,
  imul: 1,
  and: -1,
  or: 0,
  xor: 0,
  min: Infinity,
  max: -Infinity,
};

/** Each part of a minimum or maximum may as well start from the loop's first value, whose range is tighter. */
export const startsFromInitial = ({ operator }: Fold): boolean => operator === 'min' || operator === 'max';

const identityOf = (build: Builder, { operator, signedZero }: Fold, type: Type): Value =>
  build.constant(type, operator === 'add' && signedZero ? -0 : IDENTITIES[operator]);

/** What each part of a loop's carried values starts from. */
export function identitiesOf(build: Builder, { folds }: Reductions, initial: readonly Value[]): Value[] {
  const identities = [...initial];
  for (const fold of folds) {
    if (!startsFromInitial(fold)) identities[fold.slot] = identityOf(build, fold, initial[fold.slot].type);
  }
  return identities;
}

export function combineFolds(build: Builder, { operator, wrap }: Fold, left: Value, right: Value): Value {
  const total = build.op(wrap && operator === 'mul' && left.type === 'number' ? 'imul' : operator, left, right);
  if (typeof wrap === 'bigint') return build.op('and', total, wrap);
  if (wrap === 'i64' || wrap === 'u64') return build.convert(build.convert(total, wrap), 'bigint');
  return wrap ? build.op(wrap, total, 0) : total;
}

/** Whether the right part's values are the loop's. A stamp is the iteration that assigned them, or -1. */
export function prefersRight(
  build: Builder,
  { contest }: Selection,
  keys: readonly Value[],
  stamps?: readonly Value[],
): Value {
  if (!contest) return build.op('lt', stamps![0], stamps![1]);
  const isBetter = build.op('lt', ...(contest.order === 'min' ? keys.toReversed() : keys));
  if (!stamps) return isBetter;
  const winsTie = build.op('lt', ...(contest.strict ? stamps.toReversed() : stamps));
  return build.op('or', isBetter, build.op('and', build.op('eq', ...keys), winsTie));
}

/** The carried values after two runs of iterations, of which `left` is the earlier, so that no stamps are needed. */
export function combineInOrder(
  build: Builder,
  { folds, selections }: Reductions,
  left: readonly Value[],
  right: readonly Value[],
): Value[] {
  const combined = [...left];
  for (const fold of folds) combined[fold.slot] = combineFolds(build, fold, left[fold.slot], right[fold.slot]);
  for (const selection of selections) {
    const [key] = selection.slots;
    const takesRight = prefersRight(build, selection, [left[key], right[key]]);
    for (const slot of selection.slots) combined[slot] = build.select(takesRight, right[slot], left[slot]);
  }
  return combined;
}

/** The updates of one element, gathered in a variable. */
export class CellArithmetic {
  private readonly range: readonly [number, number] | undefined;
  readonly type: Type;

  constructor(
    private readonly build: Builder,
    private readonly update: CellUpdate,
  ) {
    const element = elementOf(update.write.args[0].type);
    this.range = ELEMENTS[element].range;
    this.type = sourceTypeOf(element);
  }

  identity(signedZero: boolean): Value {
    const { operator } = this.update;
    if (this.range && (operator === 'min' || operator === 'max'))
      return this.build.constant('number', this.range[operator === 'min' ? 1 : 0]);
    return identityOf(this.build, { slot: 0, operator, signedZero: signedZero && !this.range }, this.type);
  }

  combine(left: Value, right: Value): Value {
    const { build } = this;
    const { operator } = this.update;
    if (!this.range || (operator !== 'add' && operator !== 'mul')) return build.op(operator, left, right);
    return operator === 'mul'
      ? build.op('imul', left, right)
      : build.op('or', build.op('add', left, build.op('or', right, 0)), 0);
  }

  /** The update's operands as its operator alone would take them. */
  operands(renamed: (old: Value) => Value): Value[] {
    const { build, update } = this;
    return update.operands.map(({ value, negated }) => {
      const operand = renamed(value);
      if (update.skipsNaN && !this.range)
        return build.select(build.op('eq', operand, operand), operand, this.identity(false));
      return negated ? build.op('neg', operand) : operand;
    });
  }
}
