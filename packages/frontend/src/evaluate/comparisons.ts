import type { Operand } from '@squall/ir';
import { refuseStrings, unsupported } from '../diagnostics.js';
import { readDistinctness } from '../host/layouts.js';
import { hasType, is, isCompound, isNullish, isScalar, isString, isValue, typeOfOperand } from '../model/terms.js';
import type { Compound, Row, Term, View } from '../model/terms.js';
import { holdsFor, toNumeric } from './conversions.js';
import type { Env } from './env.js';

type Comparison = 'eq' | 'lt' | 'le';

function refuseIdentity(): never {
  unsupported('A kernel cannot tell whether these two are the same object', 'Compare their indices or their fields.');
}

/** Exactly, though a bigint may round when it becomes a number. */
function compareMixed({ ir, flow }: Env, kind: Comparison, a: Operand, b: Operand): Operand {
  const number = hasType(a, 'number') ? a : b;
  const asBigInts = (): Operand => ir.apply(kind, ir.cast(a, 'bigint'), ir.cast(b, 'bigint'));
  if (Number.isSafeInteger(number)) return asBigInts();
  const [x, y] = [ir.cast(a, 'number'), ir.cast(b, 'number')];
  return flow.branch(ir.apply('eq', x, y), asBigInts, () => ir.apply(kind, x, y)) as Operand;
}

export function compare(env: Env, kind: Comparison, left: Term, right: Term): Operand {
  if (typeof left === 'string' && typeof right === 'string') return kind === 'lt' ? left < right : left <= right;
  if (isString(left) && isString(right)) refuseStrings();
  const isText = (term: Term): boolean => is(term, 'choice') && term.options.every((one) => isString(one.term));
  if (isText(left) || isText(right)) {
    return holdsFor(env, left, (a) => holdsFor(env, right, (b) => compare(env, kind, a, b)));
  }
  const [x, y] = [toNumeric(env, left), toNumeric(env, right)];
  return holdsFor(env, x, (one) =>
    holdsFor(env, y, (other) => {
      const [a, b] = [one as Operand, other as Operand];
      return typeOfOperand(a) === typeOfOperand(b) ? env.ir.apply(kind, a, b) : compareMixed(env, kind, a, b);
    }),
  );
}

function isSameView({ ir, boundary }: Env, a: View, b: View): Operand {
  if (a.prototype !== b.prototype) return false;
  const isMadeHere = ({ identity }: View): boolean => typeof identity === 'number' && identity < 0;
  if (a.identity !== undefined && b.identity !== undefined) {
    if (!isMadeHere(a) && !isMadeHere(b)) boundary.dependOnIdentities();
    return ir.apply('eq', a.identity, b.identity);
  }
  const isFixed = ({ buffer }: View): boolean => buffer.op?.kind === 'alloc' || boundary.inputs.has(buffer);
  if ((isMadeHere(a) || isMadeHere(b)) && a.buffer !== b.buffer && isFixed(a) && isFixed(b)) return false;
  const areRows = a.identity === b.identity && a.buffer === b.buffer && boundary.inputs.get(a.buffer)?.from === 'copy';
  return areRows ? ir.all(ir.apply('eq', a.offset, b.offset), ir.apply('eq', a.length, b.length)) : refuseIdentity();
}

function isSameRow({ ir, boundary }: Env, a: Row, b: Row): Operand {
  const isOneTable = `${a.path}` === `${b.path}` && boundary.isSameObject(a.table, b.table);
  if (!isOneTable || !a.table.observe(`distinct ${a.path}`, readDistinctness(a.path))) refuseIdentity();
  return ir.apply('eq', a.parts[0], b.parts[0]);
}

function isSameObject(env: Env, a: Compound, b: Compound): Operand {
  if (a === b) return true;
  if (is(a, 'view') && is(b, 'view')) return isSameView(env, a, b);
  if (is(a, 'host') && is(b, 'host')) return env.boundary.isSameObject(a.place, b.place);
  if (is(a, 'row') && is(b, 'row')) return isSameRow(env, a, b);
  if (is(a, 'struct') && is(b, 'struct')) return a.aliases?.has(b) ? refuseIdentity() : false;
  if (is(a, 'closure') && is(b, 'closure')) return a.node === b.node ? refuseIdentity() : false;
  const kinds = [a.kind, b.kind].sort().join();
  return a.kind === b.kind || kinds === 'host,row' ? refuseIdentity() : false;
}

function equalsOne(env: Env, a: Term, b: Term, loose: boolean): Operand {
  if (isNullish(a) || isNullish(b)) return loose ? isNullish(a) && isNullish(b) : a === b;
  if (is(a, 'text') || is(b, 'text')) refuseStrings();
  if (isScalar(a) && isScalar(b)) {
    if (typeOfOperand(a) === typeOfOperand(b)) return env.ir.apply('eq', a, b);
    return loose && compare(env, 'eq', a, b);
  }
  if (isCompound(a) && isCompound(b)) return isSameObject(env, a, b);
  if (!loose || (typeof a === typeof b && !isValue(a) && !isValue(b))) return a === b;
  return compare(env, 'eq', a, b);
}

export function equals(env: Env, left: Term, right: Term, loose = false): Operand {
  if (right === undefined || (loose && right === null)) env.reads.noteTest(left);
  if (left === undefined || (loose && left === null)) env.reads.noteTest(right);
  return holdsFor(env, left, (a) => holdsFor(env, right, (b) => equalsOne(env, a, b, loose)));
}
