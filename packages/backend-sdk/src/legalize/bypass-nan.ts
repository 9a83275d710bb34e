import { isFloat, isLibraryFunction, type OpKind, type Pass } from '@squall/ir';
import { legalizingPass } from './pass.js';

const ROUNDINGS: readonly OpKind[] = ['floor', 'ceil', 'trunc', 'roundEven'];

/**
 * Takes NaN around the vendor's functions of one argument. PoCL's convert it to an integer, so where its optimiser finds
 * that an argument is NaN, the result is undefined and the store of it is dropped.
 */
export const BYPASS_NAN: Pass = legalizingPass('bypass-nan', (op, rewriter) => {
  const isAffected = ROUNDINGS.includes(op.kind) || isLibraryFunction(op.kind);
  if (!isAffected || op.args.length !== 1 || !isFloat(op.args[0].type)) return undefined;
  const { build } = rewriter;
  const [[argument], [result]] = [rewriter.args(op), rewriter.copy(op)];
  return [build.select(build.op('eq', argument, argument), result, argument)];
});
