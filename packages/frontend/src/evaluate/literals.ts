import type * as es from 'acorn';
import { from } from '../builtins/allocation.js';
import { isLong, joinArrays } from '../builtins/array-copies.js';
import { isIterator } from '../builtins/iterators.js';
import { refuseStrings } from '../diagnostics.js';
import { readField } from '../model/inspect.js';
import { is, PARENT, type Key, type Struct, type Term } from '../model/terms.js';
import { concatenate, toKey } from './conversions.js';
import { pointAt, type Frame } from './env.js';
import { evaluate } from './expressions.js';
import { makeClosure } from './functions.js';
import { copyProperties } from './reflection.js';
import { elementsOf } from './sequences.js';
import { isInert } from './survey.js';

type Member = es.Property | es.AssignmentProperty | es.MethodDefinition | es.PropertyDefinition;

export function keyOf(frame: Frame, { key, computed }: Member): Key {
  if (key.type === 'PrivateIdentifier') return `#${key.name}`;
  return key.type === 'Identifier' && !computed ? key.name : toKey(evaluate(frame, key));
}

export function defineMethod(frame: Frame, owner: Struct, member: es.Property | es.MethodDefinition): void {
  const key = keyOf(frame, member);
  const method = makeClosure(frame, member.value as es.FunctionExpression);
  const before = readField(owner, key);
  const [get, set] = is(before, 'accessor') ? before.parts : [];
  const parts = member.kind === 'get' ? ([method, set] as const) : ([get, method] as const);
  frame.heap.writeField(
    owner,
    key,
    member.kind === 'get' || member.kind === 'set' ? { kind: 'accessor', parts } : method,
  );
}

export function evaluateObject(frame: Frame, node: es.ObjectExpression): Term {
  const { heap } = frame;
  const record = heap.struct('record');
  for (const member of node.properties) {
    if (member.type === 'SpreadElement') {
      const source = evaluate(frame, member.argument);
      pointAt(frame, member);
      copyProperties(frame, source, (key, value) => heap.writeField(record, key, value));
    } else if (member.kind === 'init') {
      const key = keyOf(frame, member);
      heap.writeField(record, key === '__proto__' && !member.computed ? PARENT : key, evaluate(frame, member.value));
    } else defineMethod(frame, record, member);
  }
  return record;
}

/** The elements of an array literal, or the arguments of a call. */
export function evaluateList(
  frame: Frame,
  nodes: readonly (es.Expression | es.SpreadElement | null)[],
  spread: (frame: Frame, array: Term) => Term[] = elementsOf,
): Term[] {
  return nodes.flatMap((node) => {
    if (node?.type !== 'SpreadElement') return [node ? evaluate(frame, node) : undefined];
    const array = evaluate(frame, node.argument);
    pointAt(frame, node);
    return spread(frame, array);
  });
}

export function evaluateArray(frame: Frame, node: es.ArrayExpression): Term {
  const [first] = node.elements;
  if (node.elements.length === 1 && first?.type === 'SpreadElement') {
    const source = evaluate(frame, first.argument);
    pointAt(frame, node);
    return frame.flow.dispatch(source, (one) => copyAsArray(frame, one));
  }
  const parts = node.elements.map((element, at) => {
    if (element?.type !== 'SpreadElement') return frame.heap.tuple([element ? evaluate(frame, element) : undefined]);
    const array = evaluate(frame, element.argument);
    pointAt(frame, element);
    if (!isLong(frame, array)) return frame.heap.tuple(elementsOf(frame, array));
    // What is evaluated later might change it.
    return node.elements.slice(at + 1).every((later) => !later || isInert(later))
      ? array
      : from(frame, undefined, [array]);
  });
  pointAt(frame, node);
  return joinArrays(frame, parts);
}

/** `[...source]`, whose source may be an iterator of any length. */
function copyAsArray(frame: Frame, source: Term): Term {
  return isLong(frame, source) || isIterator(source) ? from(frame, undefined, [source]) : joinArrays(frame, [source]);
}

export function evaluateTemplate(frame: Frame, node: es.TemplateLiteral): Term {
  const values = evaluateList(frame, node.expressions);
  pointAt(frame, node);
  return concatenate(
    frame,
    ...node.quasis.flatMap(({ value }, at) => [value.cooked, at < values.length ? values[at] : '']),
  );
}

export function evaluateLiteral(frame: Frame, node: es.Literal): Term {
  if (!node.regex) return node.value as Term;
  pointAt(frame, node);
  refuseStrings();
}
