import { elementOf, isFloat, type AtomicOperator, type ElementType, type Pass, type Value } from '@squall/backend-sdk';
import { ELEMENTS, rewriteFunc } from '@squall/backend-sdk/unstable';

const isNarrow = (element: ElementType): boolean => ELEMENTS[element].bytes < 4;

/** The SDK would update a narrow element through its whole word, which may reach outside a user's array. */
export function hasAtomic(operator: AtomicOperator, element: ElementType): boolean {
  if (isFloat(element)) return operator === 'add';
  return operator !== 'mul' || isNarrow(element);
}

/** The one operator on narrow elements that LLVM lacks, by compare-and-swap on the element alone. */
export const MULTIPLY_NARROW_ATOMICALLY: Pass = {
  name: 'multiply-narrow-atomically',
  run: (func) =>
    rewriteFunc(func, (op, rewriter) => {
      if (op.kind !== 'atomic' || op.operator !== 'mul' || !isNarrow(elementOf(op.args[0].type))) return undefined;
      const { build } = rewriter;
      const [buffer, index, factor] = rewriter.args(op);
      const access = (operator: AtomicOperator, ...operands: Value[]): Value =>
        build.emit({ kind: 'atomic', operator }, [buffer, index, ...operands], ['i32'])[0];
      return build.loop([access('load')], ['i32'], ([seen], done) => {
        const product = build.op('mul', build.convert(seen, 'u32'), build.convert(factor, 'u32'));
        const found = access('compareExchange', seen, build.convert(product, 'i32'));
        build.if(build.op('eq', found, seen), [], () => build.exit(done, [seen]));
        return [found];
      });
    }),
};
