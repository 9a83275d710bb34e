/** On a CPU one thread runs a whole group, so an update that no other group can see needs no lock. */
import {
  accumulatorOf,
  asStored,
  elementOf,
  isFloat,
  isLibraryFunction,
  isLoop,
  rewriteFunc,
  someOp,
  spaceOf,
  unsignedOf,
  type Accumulator,
  type Builder,
  type Func,
  type IntegerType,
  type OpOf,
  type Value,
} from '@squall/ir';

/** As the atomic does it: integers wrap. */
export function accumulate(build: Builder, operator: Accumulator, left: Value, right: Value): Value {
  if (isFloat(left.type) || (operator !== 'add' && operator !== 'mul')) return build.op(operator, left, right);
  const operands = [left, right].map((value) => build.convert(value, unsignedOf(left.type as IntegerType)));
  return build.convert(build.op(operator, ...operands), left.type);
}

/**
 * Whether the loop does little besides updates that may collide. Lanes have to make those one by one, and when the addresses
 * come out of a vector, a core keeps loading an element before it learns that it has just stored it, and starts again.
 */
export function isBetterInOneLane({ regions: [{ ops }] }: OpOf<'parallel'>): boolean {
  return (
    someOp(ops, (op) => accumulatorOf(op) !== undefined) &&
    !someOp(ops, (op) => isLoop(op) || isLibraryFunction(op.kind))
  );
}

function isOnlyGroup(build: Builder): Value {
  const counts = ([0, 1, 2] as const).map(
    (axis) => build.emit({ kind: 'threadId', query: 'groupCount', axis }, [], ['u32'])[0],
  );
  return build.op(
    'eq',
    counts.reduce((a, b) => build.op('or', a, b)),
    1,
  );
}

/**
 * Makes plain the updates of local arrays and, with `alsoGlobal`, the others in a launch of one group. Those in a
 * `parallel` op are left, since its lanes could collide.
 */
export function makeAtomicsPlain(func: Func, { alsoGlobal }: { alsoGlobal: boolean }): Func {
  if (!someOp(func.body.ops, (op) => accumulatorOf(op) !== undefined)) return func;
  return rewriteFunc(func, (op, rewriter) => {
    if (op.kind === 'parallel') return rewriter.fork().copy(op);
    const operator = accumulatorOf(op);
    if (!operator) return undefined;
    const { build } = rewriter;
    const [buffer, index, operand] = rewriter.args(op);
    const update = (): Value[] => {
      const old = build.load(buffer, index);
      const compares = operator === 'min' || operator === 'max';
      const term = compares ? asStored(build, operand, elementOf(buffer.type)) : operand;
      build.store(buffer, index, accumulate(build, operator, old, term));
      return [old];
    };
    if (spaceOf(buffer.type) !== 'global') return update();
    return alsoGlobal ? build.if(isOnlyGroup(build), [operand.type], update, () => rewriter.copy(op)) : undefined;
  });
}
