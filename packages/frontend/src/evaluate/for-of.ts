/** Loops over `parallel()`, arrays and keys. */
import type * as es from 'acorn';
import type { LoopTest, Operand } from '@squall/ir';
import { consumeIterator, useUp } from '../builtins/iterators.js';
import { refuseGrowth } from '../diagnostics.js';
import type { Target } from '../model/flow.js';
import { readField } from '../model/inspect.js';
import { count } from '../model/loops.js';
import { is, type Range, type Term } from '../model/terms.js';
import { inIteration, pointAt, userLoop, type Frame } from './env.js';
import { evaluate } from './expressions.js';
import { executeBody } from './loops.js';
import { bindPattern } from './patterns.js';
import { enumerableKeys } from './reflection.js';
import { asSequence, toSequence, walk, type Sequence } from './sequences.js';
import { cellsAssignedBy, enterScope } from './variables.js';

type Loop = es.ForOfStatement | es.ForInStatement;

function executeRound(outer: Frame, node: Loop, item: Term, labels: readonly string[], exit: Target): void {
  const frame = enterScope(outer, node);
  const { left } = node;
  const declares = left.type === 'VariableDeclaration';
  bindPattern(frame, declares ? left.declarations[0].id : left, item, declares);
  executeBody(frame, node.body, labels, exit);
}

function loopOverRange(frame: Frame, node: Loop, range: Range, round: (frame: Frame, item: Term) => void): void {
  const { ir, flow } = frame;
  const [start, end, step] = range.parts;
  const options = {
    start,
    end,
    step,
    marked: true,
    written: cellsAssignedBy(frame.scope, node),
    origin: userLoop(frame),
  };
  const roundOf = (counter: Operand): Operand =>
    typeof step === 'number' && Math.abs(step) >= 1
      ? ir.apply('floor', counter)
      : ir.apply('round', ir.apply('div', ir.apply('sub', counter, start), step));
  const loop = (test: LoopTest): undefined =>
    void count(flow, { ...options, test }, (counter) =>
      round(
        inIteration(frame, () => roundOf(counter)),
        counter,
      ),
    );
  flow.branch(
    ir.apply('lt', 0, step),
    () => loop('lt'),
    () => loop('gt'),
  );
}

export function executeForOf(frame: Frame, node: es.ForOfStatement, labels: readonly string[]): undefined {
  const { flow } = frame;
  const iterable = evaluate(frame, node.right);
  flow.block((exit) =>
    flow.dispatch(iterable, (source) => {
      const round = (inner: Frame, item: Term): void => executeRound(inner, node, item, labels, exit);
      pointAt(frame, node);
      if (is(source, 'range')) {
        useUp(frame, source.state);
        return void loopOverRange(frame, node, source, round);
      }
      const sequence = consumeIterator(frame, source) ?? toSequence(frame, source);
      const options = { written: cellsAssignedBy(frame.scope, node), origin: userLoop(frame) };
      walk(frame, sequence, options, (inner, index) => round(inner, sequence.get(index)));
      const isTuple = is(source, 'struct') && source.role === 'tuple';
      return isTuple && readField(source, 'length') !== sequence.length ? refuseGrowth() : undefined;
    }),
  );
}

function loopOverIndices(frame: Frame, node: Loop, array: Sequence, round: (frame: Frame, key: Term) => void): void {
  const { ir, flow } = frame;
  const options = { written: cellsAssignedBy(frame.scope, node), origin: userLoop(frame) };
  walk(frame, array, options, (inner, index) => {
    const key: Term = { kind: 'text', strings: ['', ''], parts: [ir.value(index)], isIndex: true };
    flow.branch(array.has?.(index) ?? true, () => void round(inner, key));
  });
}

export function executeForIn(frame: Frame, node: es.ForInStatement, labels: readonly string[]): undefined {
  const { flow } = frame;
  const object = evaluate(frame, node.right);
  flow.block((exit) =>
    flow.dispatch(object, (source) => {
      pointAt(frame, node);
      const round = (inner: Frame, key: Term): void => executeRound(inner, node, key, labels, exit);
      const array = asSequence(frame, source);
      if (array && !array.unrolled) loopOverIndices(frame, node, array, round);
      else
        enumerableKeys(frame, source).forEach((key, at) =>
          round(
            inIteration(frame, () => at),
            key,
          ),
        );
      return undefined;
    }),
  );
}
