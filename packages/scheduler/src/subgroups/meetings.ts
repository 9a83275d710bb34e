/** The ops at which a kernel's lanes must meet, and the control in which they may part before one. */
import { allOps, Divergence, isCollective, someOp, spaceOf, type Func, type Op } from '@squall/ir';

/** The lanes that stay together. */
export type Scope = 'subgroup' | 'group';

export const isMeeting = (op: Op): boolean => op.kind === 'barrier' || isCollective(op);
export const hasMeeting = (ops: readonly Op[]): boolean => someOp(ops, isMeeting);

/** How many of a kernel's ops there are up to its last meeting. The lanes need not stay together after that. */
export const lengthOfHead = ({ body }: Func): number => body.ops.findLastIndex((op) => hasMeeting([op])) + 1;

export function findDivergence(func: Func, scope: Scope): Divergence {
  const ops = [
    ...func.body.ops.slice(0, lengthOfHead(func)),
    { ...func.body.ops.at(-1)!, kind: 'exit', target: func.label } as Op,
  ];
  const isOwn = (op: Op): boolean =>
    op.kind === 'threadId' ? op.query === 'local' || op.query === 'global' : op.kind === 'subgroup' || isCollective(op);
  const isUniform = (op: Op): boolean =>
    op.kind === 'subgroup'
      ? scope === 'subgroup' && ['add', 'min', 'max', 'ballot', 'uniform'].includes(op.operator)
      : op.kind === 'alloc' && spaceOf(op.results[0].type) === 'local';
  const seeds = allOps(ops).flatMap((op) => (isOwn(op) && !isUniform(op) ? op.results : []));
  return new Divergence({ params: [], ops }, func.label, seeds, isUniform);
}
