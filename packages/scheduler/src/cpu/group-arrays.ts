/** Makes a work-item's arrays, and its choices among arrays, fit to outlast a barrier. */
import {
  allOps,
  bufferType,
  Builder,
  elementOf,
  isBuffer,
  newValue,
  Rewriter,
  spaceOf,
  type Axis,
  type Func,
  type Op,
  type Rewrite,
  type Type,
  type Value,
} from '@squall/ir';

export const threadId = (build: Builder, query: 'local' | 'groupSize', axis: Axis): Value =>
  build.convert(build.emit({ kind: 'threadId', query, axis }, [], ['u32'])[0], 'i32');

export const itemCount = (build: Builder): Value =>
  build.op(
    'mul',
    build.op('mul', threadId(build, 'groupSize', 0), threadId(build, 'groupSize', 1)),
    threadId(build, 'groupSize', 2),
  );

/** The position of a work-item in its group, with x fastest. */
export function itemIndex(build: Builder, [x, y, z]: readonly Value[]): Value {
  const row = build.op('add', build.op('mul', z, threadId(build, 'groupSize', 1)), y);
  return build.op('add', build.op('mul', row, threadId(build, 'groupSize', 0)), x);
}

const isAccess = ({ kind }: Op): boolean => kind === 'load' || kind === 'store' || kind === 'atomic';

/** Copies an op with other types for its results and its regions' parameters. */
function retype(op: Op, rewriter: Rewriter, args: readonly Value[], typeFor: (type: Type) => Type): readonly Value[] {
  const types = op.results.map(({ type }) => typeFor(type));
  if (op.regions.length === 0) return rewriter.copy(op, args, types);
  const attributes = rewriter.attributes(op);
  const regions = op.regions.map((region) =>
    rewriter.region(
      region,
      region.params.map(({ type }) => newValue(typeFor(type))),
    ),
  );
  return rewriter.build.emit(attributes, args, types, regions);
}

/** Rewrites a function so that it starts with its arrays, each of which `allocate` makes. */
export function withArraysFirst(
  func: Func,
  allocate: (op: Op, rewriter: Rewriter) => readonly Value[],
  rewrite: Rewrite,
): Func {
  const rewriter = new Rewriter(new Builder(), (op, self) =>
    op.kind === 'alloc' ? [self.value(op.results[0])] : rewrite(op, self),
  );
  const body = rewriter.build.region(func.body.params, () => {
    for (const op of allOps(func.body.ops).filter(({ kind }) => kind === 'alloc')) {
      rewriter.ops([op.args[0].op!]);
      rewriter.bind(op.results, allocate(op, rewriter));
    }
    rewriter.ops(func.body.ops);
  });
  return { ...func, body };
}

const isPrivate = (type: Type): boolean => isBuffer(type) && spaceOf(type) === 'private';

/**
 * Makes each private array a local one, in which the same element of neighbouring work-items is side by side. `spread`
 * has those arrays, whose lengths are still for one work-item.
 */
export function spreadPrivateArrays(func: Func): { func: Func; spread: ReadonlySet<Value> } {
  const spread = new Set<Value>();
  const typeFor = (type: Type): Type => (isPrivate(type) ? bufferType('local', elementOf(type)) : type);
  const allocate = (op: Op, rewriter: Rewriter): readonly Value[] => {
    const [array] = retype(op, rewriter, rewriter.args(op), typeFor);
    if (isPrivate(op.results[0].type)) spread.add(array);
    return [array];
  };
  const rewrite: Rewrite = (op, rewriter) => {
    const { build } = rewriter;
    const args = rewriter.args(op);
    if (isAccess(op) && isPrivate(op.args[0].type)) {
      const item = itemIndex(
        build,
        ([0, 1, 2] as const).map((axis) => threadId(build, 'local', axis)),
      );
      args[1] = build.op('add', build.op('mul', build.convert(args[1], 'i32'), itemCount(build)), item);
    }
    return retype(op, rewriter, args, typeFor);
  };
  return { func: withArraysFirst(func, allocate, rewrite), spread };
}

/** Memory cannot hold an array. So one that is selected or passed on becomes its number, until it is accessed. */
export function numberArrays(func: Func): Func {
  const isWhole = (value: Value): boolean => value.op?.kind === 'alloc' || func.body.params.includes(value);
  const passed = allOps(func.body.ops).flatMap((op) => (isAccess(op) ? [] : op.args));
  const arrays = [...new Set(passed.filter((value) => isBuffer(value.type) && isWhole(value)))];

  function lookUp(chosen: Value, rewriter: Rewriter): Value {
    const { build } = rewriter;
    const [first, ...others] = arrays.filter(({ type }) => type === chosen.type);
    return others.reduce(
      (otherwise, array) =>
        build.select(build.op('eq', rewriter.value(chosen), arrays.indexOf(array)), rewriter.value(array), otherwise),
      rewriter.value(first),
    );
  }

  return withArraysFirst(
    func,
    (op, rewriter) => rewriter.copy(op),
    (op, rewriter) => {
      const args = rewriter.args(op);
      if (isAccess(op))
        return isWhole(op.args[0]) ? undefined : rewriter.copy(op, args.with(0, lookUp(op.args[0], rewriter)));
      const numbered = op.args.map((arg, at) =>
        arrays.includes(arg) ? rewriter.build.constant('i32', arrays.indexOf(arg)) : args[at],
      );
      return retype(op, rewriter, numbered, (type) => (isBuffer(type) ? 'i32' : type));
    },
  );
}
