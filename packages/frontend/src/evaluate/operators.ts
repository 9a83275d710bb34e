import type { BinaryOperator } from 'acorn';
import type { Operand, PureKind, Value } from '@squall/ir';
import { refuse } from '../diagnostics.js';
import { optionsOf } from '../model/choices.js';
import { count } from '../model/loops.js';
import { hasType, is, isString, isValue, lift, typeOfOperand, type Term } from '../model/terms.js';
import { compare, equals } from './comparisons.js';
import { concatenate, mapOptions, refuseMixing, toNumeric } from './conversions.js';
import type { Env } from './env.js';
import { hasProperty, isInstanceOf } from './reflection.js';

// prettier-ignore
const ARITHMETIC = {
  '+': 'add', '-': 'sub', '*': 'mul', '/': 'div', '%': 'rem', '**': 'pow',
  '&': 'and', '|': 'or', '^': 'xor', '<<': 'shl', '>>': 'shr', '>>>': 'ushr',
} as const satisfies Record<string, PureKind>;

/** Past this, a power of a known bigint is left to overflow at run time. */
const LARGEST_FOLDED_EXPONENT = 256n;

function bigintPower({ ir, heap, flow }: Env, base: Operand, exponent: Operand): Term {
  flow.require(ir.apply('le', 0n, exponent), ['The exponent of a bigint cannot be ', ''], exponent);
  if (base === 2n) return ir.apply('shl', 1n, exponent);
  if (typeof exponent === 'bigint' && exponent <= LARGEST_FOLDED_EXPONENT) {
    if (typeof base === 'bigint') return base ** exponent;
    return Array.from({ length: Number(exponent) }).reduce<Operand>((power) => ir.apply('mul', power, base), 1n);
  }
  const power = heap.cell(1n, 'power');
  count(flow, { end: ir.cast(exponent, 'number'), written: [power] }, () =>
    heap.write(power, ir.apply('mul', power.value as Operand, base)),
  );
  return power.value;
}

/** What a sum of products is made of, a few levels down. */
function termsOf(value: Value, depth = 3): Value[] {
  const { op } = value;
  return depth > 0 && (op?.kind === 'add' || op?.kind === 'mul')
    ? op.args.flatMap((arg) => termsOf(arg, depth - 1))
    : [value];
}

/** `(a * x + c) % 2n ** 64n` may overflow on the way, since it is a mask unless something in it is negative. */
function remainderOfPower({ ir, flow }: Env, dividend: Value, power: bigint): Term {
  return flow.branch(
    ir.all(...termsOf(dividend).map((term) => ir.apply('le', 0n, lift(term)))),
    () => ir.apply('and', dividend, power - 1n),
    () => ir.apply('rem', dividend, power),
  );
}

const isPowerOfTwo = (b: Operand): b is bigint =>
  typeof b === 'bigint' && b > 0n && b <= 2n ** 64n && (b & (b - 1n)) === 0n;

function calculate(env: Env, kind: PureKind, a: Operand, b: Operand): Term {
  const { ir, flow } = env;
  if (hasType(a, 'bigint')) {
    if (kind === 'pow') return bigintPower(env, a, b);
    if (kind === 'ushr') refuse('TYPE_MISMATCH', 'Bigints have no >>>', 'Write BigInt.asUintN(64, x) >> n.');
    if (kind === 'rem' && isValue(a) && isPowerOfTwo(b)) return remainderOfPower(env, a, b);
    if (kind === 'div' || kind === 'rem') flow.require(ir.apply('ne', b, 0n), ['Division by zero']);
  }
  return ir.apply(kind, a, b);
}

function arithmetic(env: Env, kind: PureKind, left: Term, right: Term): Term {
  const { flow } = env;
  const [x, y] = [toNumeric(env, left), toNumeric(env, right)];
  return flow.dispatch(x, (a) =>
    flow.dispatch(y, (b) => {
      if (typeOfOperand(a as Operand) === typeOfOperand(b as Operand))
        return calculate(env, kind, a as Operand, b as Operand);
      return is(x, 'choice') || is(y, 'choice') ? flow.fail('Bigints and numbers cannot be mixed') : refuseMixing();
    }),
  );
}

function add(env: Env, left: Term, right: Term): Term {
  const { flow } = env;
  const mayBeText = (term: Term): boolean => !isValue(term) && optionsOf(term).some((one) => isString(one.term));
  if (!mayBeText(left) && !mayBeText(right)) return arithmetic(env, 'add', left, right);
  return flow.dispatch(left, (a) =>
    flow.dispatch(right, (b) => (isString(a) || isString(b) ? concatenate(env, a, b) : arithmetic(env, 'add', a, b))),
  );
}

export function applyBinary(env: Env, operator: BinaryOperator, left: Term, right: Term): Term {
  switch (operator) {
    case '+':
      return add(env, left, right);
    case '===':
    case '==':
      return equals(env, left, right, operator === '==');
    case '!==':
    case '!=':
      return env.ir.not(equals(env, left, right, operator === '!='));
    case '<':
    case '<=':
      return compare(env, operator === '<' ? 'lt' : 'le', left, right);
    case '>':
    case '>=':
      return compare(env, operator === '>' ? 'lt' : 'le', right, left);
    case 'in':
      return hasProperty(env, right, left);
    case 'instanceof':
      return isInstanceOf(env, left, right);
    default:
      return arithmetic(env, ARITHMETIC[operator], left, right);
  }
}

/** Applies a function to a number or a bigint, whichever the term converts to. */
export function mapNumeric(env: Env, term: Term, apply: (operand: Operand, one: 1 | 1n) => Operand): Term {
  return mapOptions(env, toNumeric(env, term), (operand) =>
    apply(operand as Operand, hasType(operand, 'bigint') ? 1n : 1),
  );
}
