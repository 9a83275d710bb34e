/** Leaves a `KernelContext` kernel with only those subgroup ops, products and copies that its target takes. */
import type { MatrixShape, Target } from '@squall/core';
import {
  allOps,
  Builder,
  constantOf,
  elementOf,
  ELEMENTS,
  elementsInTransfer,
  isCollective,
  Rewriter,
  simplify,
  someOp,
  spaceOf,
  tileOf,
  watchOf,
  type Func,
  type LoweredSection,
  type Op,
  type OpOf,
  type Type,
  type Value,
} from '@squall/ir';
import { converge } from './converge.js';
import { multiplyAsHalves } from './fp8.js';
import { EmulatedLanes, hasOwnSubgroups, ShufflingLanes, type Lanes } from './lanes.js';
import { FACTOR_REGISTERS, multiplyAcrossLanes, sharedBy } from './product.js';

type Values = readonly Value[];

const isFp8 = ({ element }: MatrixShape): boolean => element === 'e4m3' || element === 'e5m2';

const needsLowering = (op: Op): boolean =>
  isCollective(op) || ['subgroup', 'copyAsync', 'awaitCopies'].includes(op.kind);

/** The most values of each type that lanes share at once. */
function countShared({ body }: Func): Map<Type, number> {
  const counts = new Map<Type, number>();
  for (const op of allOps(body.ops).filter(isCollective)) {
    if (op.kind === 'loadMatrix') continue;
    const [type, count] =
      op.kind === 'multiplyMatrices' ? sharedBy(isFp8(op.shape) ? tileOf('f16') : op.shape) : [op.results[0].type, 1];
    counts.set(type, Math.max(count, counts.get(type) ?? 0));
  }
  return counts;
}

function collect(lanes: Lanes, { operator }: OpOf<'subgroup'>, [value, lane]: Values): Value {
  switch (operator) {
    case 'uniform':
      return value;
    case 'ballot':
      return lanes.ballot(value);
    case 'shuffle':
      return lanes.share([value], (read) => [read(0, lane)])[0];
    case 'scan':
    case 'exclusiveScan':
      return lanes.scan(value, operator === 'scan');
    default:
      return lanes.reduce(operator, value);
  }
}

const multiplies = (target: Target, element: MatrixShape['element']): boolean =>
  hasOwnSubgroups(target) &&
  [...(target.matrices ?? []).map((shape) => shape.element), ...(target.products ?? [])].includes(element);

function expand(func: Func, target: Target, groupLimit: number): Func {
  const build = new Builder();
  let lanes: Lanes;

  function multiply(shape: MatrixShape, args: Values): Values {
    const { element } = shape;
    const totals = args.slice(FACTOR_REGISTERS);
    if (multiplies(target, element))
      return build.emit(
        { kind: 'multiplyMatrices', shape },
        args,
        totals.map(({ type }) => type),
      );
    if (isFp8(shape)) return multiplyAsHalves(build, element, args, (halves) => multiply(tileOf('f16'), halves));
    return multiplyAcrossLanes(build, lanes, shape, args);
  }

  function copyAtOnce([to, toIndex, from, fromIndex]: Values): Values {
    const types = Array<Type>(elementsInTransfer(to)).fill(ELEMENTS[elementOf(to.type)].register);
    build.store(to, toIndex, ...build.emit({ kind: 'load' }, [from, fromIndex], types));
    return [];
  }

  const rewriter: Rewriter = new Rewriter(build, (op) => {
    if (op.kind === 'subgroup') return [collect(lanes, op, rewriter.args(op))];
    if (op.kind === 'multiplyMatrices') return multiply(op.shape, rewriter.args(op));
    if (target.asyncCopies || watchOf(op)) return undefined;
    if (op.kind === 'copyAsync') return copyAtOnce(rewriter.args(op));
    return op.kind === 'awaitCopies' ? [] : undefined;
  });
  const body = build.region(func.body.params, () => {
    lanes = hasOwnSubgroups(target)
      ? new ShufflingLanes(build, target.subgroupReductions)
      : new EmulatedLanes(build, groupLimit, countShared(func));
    rewriter.ops(func.body.ops);
  });
  return { ...func, body };
}

const localBytesOf = ({ body }: Func): number =>
  allOps(body.ops)
    .filter(({ kind, results }) => kind === 'alloc' && spaceOf(results[0].type) === 'local')
    .reduce(
      (all, { args, results }) => all + Number(constantOf(args[0])) * ELEMENTS[elementOf(results[0].type)].bytes,
      0,
    );

export function lowerCollectives(section: LoweredSection, target: Target): LoweredSection {
  const { ops } = section.func.body;
  if (!someOp(ops, needsLowering)) return section;
  const scope = hasOwnSubgroups(target) ? 'subgroup' : 'group';
  const together = someOp(ops, isCollective) ? converge(simplify(section.func), scope) : section.func;
  const func = expand(together, target, section.groupLimit ?? target.maxGroupSize);
  return { ...section, func, localBytes: localBytesOf(func) };
}
