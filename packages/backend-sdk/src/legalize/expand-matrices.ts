/** A matrix's loads and stores element by element, and asynchronous copies as plain ones. */
import { ELEMENTS, elementOf, elementsInTransfer, gatherOperand, laneAlongX, scatterTotals } from '@squall/ir';
import type { Builder, Pass, Type, Value } from '@squall/ir';
import { legalizingPass } from './pass.js';

type Values = readonly Value[];

export const laneOf = (build: Builder): Value => build.convert(laneAlongX(build, 'u32'), 'i32');

function copy(build: Builder, [to, toIndex, from, fromIndex, isPresent]: Values): Values {
  const types = Array<Type>(elementsInTransfer(to)).fill(ELEMENTS[elementOf(to.type)].register);
  const elements = build.emit({ kind: 'load' }, [from, fromIndex], types);
  build.store(to, toIndex, ...elements.map((element) => build.select(isPresent, element, 0)));
  return [];
}

export const EXPAND_MATRICES: Pass = legalizingPass('expand-matrices', (op, rewriter) => {
  const { build } = rewriter;
  const args = rewriter.args(op);
  switch (op.kind) {
    case 'awaitCopies':
      return [];
    case 'copyAsync':
      return copy(build, args);
    case 'loadMatrix':
      return gatherOperand(build, op, args, laneOf(build));
    case 'storeMatrix':
      scatterTotals(build, op.strides, args, laneOf(build));
      return [];
    default:
      return undefined;
  }
});
