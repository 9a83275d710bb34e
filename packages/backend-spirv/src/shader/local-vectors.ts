/** A shader cannot cast a pointer to local memory, so an array there is one of 16-byte vectors, or of scalars. */
import { allOps, elementOf, spaceOf, type Op, type Pass } from '@squall/backend-sdk';
import { ELEMENTS, rewriteFunc } from '@squall/backend-sdk/unstable';

export const lanesIn = ({ kind, args, results }: Op): number =>
  kind === 'load' ? results.length : kind === 'store' ? args.length - 2 : 1;

/** Makes scalar accesses of the vectors that no such array could serve. */
export const SPLIT_LOCAL_VECTORS: Pass = {
  name: 'split-local-vectors',
  run(func) {
    const others = allOps(func.body.ops).filter(({ kind }) => kind !== 'load' && kind !== 'store');
    const escaping = new Set(others.flatMap(({ args }) => args));
    return rewriteFunc(func, (op, rewriter) => {
      const [buffer] = op.args;
      if (lanesIn(op) === 1 || spaceOf(buffer.type) !== 'local') return undefined;
      const { bytes } = ELEMENTS[elementOf(buffer.type)];
      const isPlain = buffer.op?.kind === 'alloc' && !escaping.has(buffer);
      if (isPlain && bytes >= 4 && bytes * lanesIn(op) === 16) return undefined;
      const { build } = rewriter;
      const [array, first, ...values] = rewriter.args(op);
      values.forEach((value, lane) => build.store(array, build.op('add', first, lane), value));
      return op.results.map((_, lane) => build.load(array, build.op('add', first, lane)));
    });
  },
};
