import { elementOf, isFloat, sourceTypeOf, type AtomicOperator } from '@squall/ir';
import { refuse, unsupported } from '../diagnostics.js';
import { toInteger, toNumber } from '../evaluate/conversions.js';
import { checkIndex } from '../evaluate/elements.js';
import { isPlain, toElement } from '../evaluate/sequences.js';
import { holdsHalves } from '../model/inspect.js';
import { hasType, is, type Term, type View } from '../model/terms.js';
import type { Builtin, Entry } from './index.js';
import { membersOf } from './methods.js';

function toAtomicArray(term: Term, takesFloats: boolean): View {
  const isTyped = is(term, 'view') && !isPlain(term) && term.prototype !== DataView.prototype && !holdsHalves(term);
  if (isTyped && (takesFloats || !isFloat(elementOf(term.buffer.type))) && elementOf(term.buffer.type) !== 'u8c')
    return term;
  if (takesFloats)
    refuse('TYPE_MISMATCH', 'This atomic needs a typed array of integers, or of 32-bit or 64-bit floats');
  refuse(
    'TYPE_MISMATCH',
    'Atomics need a typed array of integers',
    'For floats, import atomicAdd. In a loop, a plain a[k] += x needs no atomic: it is known for an accumulation.',
  );
}

const atomic =
  (operator: AtomicOperator, operands: number, { negates = false, takesFloats = false } = {}): Builtin =>
  (env, [array, position, ...rest]) =>
    env.flow.dispatch(array, (one) => {
      const { ir } = env;
      const view = toAtomicArray(one, takesFloats);
      const index = ir.value(ir.offset(view.offset, checkIndex(env, view, toNumber(env, position))));
      const values = Array.from({ length: operands }, (_, at) => toElement(env, view, rest[at]));
      const args = values.map((value) => (negates ? ir.value(ir.apply('neg', value)) : value));
      return ir.emit(
        { kind: 'atomic', operator },
        [view.buffer, index, ...args],
        [sourceTypeOf(elementOf(view.buffer.type))],
      )[0];
    });

const store: Builtin = (env, args) => {
  atomic('exchange', 1)(env, args, undefined);
  return hasType(args[2], 'bigint') ? args[2] : env.ir.apply('add', toInteger(env, args[2]), 0);
};

const wait: Builtin = () =>
  unsupported(
    'A kernel cannot wait for another thread',
    'Use a barrier within a group, or split the work into two loops.',
  );

/** `atomicAdd` and its kin. */
export const atomicUpdate = (operator: 'add' | 'min' | 'max'): Builtin => atomic(operator, 1, { takesFloats: true });

export function atomics(): Entry[] {
  return membersOf([Atomics], {
    ...Object.fromEntries((['add', 'and', 'or', 'xor', 'exchange'] as const).map((name) => [name, atomic(name, 1)])),
    load: atomic('load', 0),
    sub: atomic('add', 1, { negates: true }),
    compareExchange: atomic('compareExchange', 2),
    ...{ store, wait, notify: wait },
  });
}
