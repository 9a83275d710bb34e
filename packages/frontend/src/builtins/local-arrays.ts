/** A group's own arrays, and copies into them. */
import { bufferType, elementsInTransfer, spaceOf, type Operand, type Value } from '@squall/ir';
import { refuse, unsupported } from '../diagnostics.js';
import { construct } from '../evaluate/classes.js';
import { toNumber } from '../evaluate/conversions.js';
import { checkIndex } from '../evaluate/elements.js';
import type { Env } from '../evaluate/env.js';
import { is, type Term, type View } from '../model/terms.js';
import { elementOfClass, newView } from './allocation.js';
import { toConstant } from './constants.js';
import { NARROW_FORMATS, narrowFormatOf, toElements } from './formats.js';
import type { Builtin } from './index.js';

/** A copy is written out, so a longer one is better as a loop. */
const LONGEST_COPY = 256;

const isFloat16Class = (type: Term): boolean =>
  is(type, 'host') && type.place.value === Reflect.get(globalThis, 'Float16Array');

const localArray: Builtin = (env, [type, length]) => {
  const { ir } = env;
  const format = narrowFormatOf(type);
  const element =
    (isFloat16Class(type) ? 'u16' : format && NARROW_FORMATS[format]) ??
    elementOfClass(type) ??
    unsupported('localArray() needs the class of a typed array', 'Write ctx.localArray(Float32Array, n).');
  const count = ir.apply('trunc', toNumber(env, length));
  if (typeof count === 'number' && !(count >= 0)) env.flow.fail(`Invalid array length: ${count}`);
  const view = newView(env, ir.emit({ kind: 'alloc' }, [ir.value(count)], [bufferType('local', element)])[0], count);
  if (isFloat16Class(type))
    return { ...view, prototype: (Reflect.get(globalThis, 'Float16Array') as typeof Uint16Array).prototype };
  const { origin } = ir;
  const array = format ? construct(env, type, [view]) : view;
  ir.origin = origin;
  return array;
};

/** Checks both ends of a run, and gives the position in the buffer of each of its elements. */
function checkRun(env: Env, view: View, start: Operand, length: number): (at: number) => Value {
  const { ir } = env;
  const first = ir.offset(view.offset, checkIndex(env, view, start));
  checkIndex(env, view, ir.offset(start, length - 1));
  return (at) => ir.value(ir.offset(first, at));
}

function copy(env: Env, target: Term, source: Term, starts: readonly Operand[], length: number): undefined {
  const { ir } = env;
  const [to, from] = [target, source].map((array) => toElements(env, array, 'copyAsync'));
  if (to.format !== from.format)
    refuse(
      'TYPE_MISMATCH',
      `copyAsync() cannot convert ${from.format} to ${to.format}`,
      'Assign the elements instead.',
    );
  const [into, outOf] = [to.view.buffer, from.view.buffer];
  if (spaceOf(into.type) !== 'local' || spaceOf(outOf.type) === 'local')
    unsupported('copyAsync() copies into a local array, from one that is not', 'Assign the elements instead.');
  if (length === 0) return;
  const [toAt, fromAt] = [to, from].map(({ view }, side) => checkRun(env, view, starts[side], length));
  const unit = elementsInTransfer(into);
  let at = 0;
  for (; at + unit <= length; at += unit)
    ir.emit({ kind: 'copyAsync' }, [into, toAt(at), outOf, fromAt(at), ir.value(true)]);
  for (; at < length; at++) ir.store(into, toAt(at), ir.load(outOf, fromAt(at)));
}

const copyAsync: Builtin = (env, [target, targetStart, source, sourceStart, count]) => {
  const length = toConstant(env, count, 'The length of a copy');
  if (length > LONGEST_COPY)
    refuse(
      'LIMIT_EXCEEDED',
      `One work-item's copy has ${length} elements, and the limit is ${LONGEST_COPY}`,
      'Give each work-item a part.',
    );
  const starts = [targetStart, sourceStart].map((start) => toNumber(env, start));
  return env.flow.dispatch(target, (to) => env.flow.dispatch(source, (from) => copy(env, to, from, starts, length)));
};

const awaitCopies: Builtin = (env, [pending = 0]) =>
  void env.ir.emit({ kind: 'awaitCopies', pending: toConstant(env, pending, 'The number of pending batches') });

export const localArrayMethods = (): Record<string, Builtin> => ({ localArray, copyAsync, awaitCopies });
