/** Pure ops on scalars, which also serve a vector lane by lane where there is no instruction for it. */
import { isFloat, laneOf, type OpOf, type PureKind, type Type } from '@squall/backend-sdk';
import { unexpectedOp } from '@squall/backend-sdk/unstable';
import { apply, constant, type Instruction } from '../assembly/instruction.js';
import type { Body } from './body.js';
import { numberTypeOf, signOf } from './layout.js';

/** The ops that are one instruction. `±` stands for the suffix of the signed or the unsigned form. */
// prettier-ignore
export const INSTRUCTION_NAMES: Partial<Record<PureKind, string>> = {
  add: 'add', sub: 'sub', mul: 'mul', div: 'div±', rem: 'rem±', neg: 'neg', abs: 'abs', min: 'min±', max: 'max±',
  and: 'and', or: 'or', xor: 'xor', shl: 'shl', shr: 'shr±', clz: 'clz', popcount: 'popcnt',
  floor: 'floor', ceil: 'ceil', trunc: 'trunc', roundEven: 'nearest', sqrt: 'sqrt',
  eq: 'eq', ne: 'ne', lt: 'lt±', le: 'le±',
};

export function convertScalar(value: Instruction, from: Type, to: Type): Instruction {
  const [source, target] = [numberTypeOf(from), numberTypeOf(to)];
  if (source === target) return value;
  if (isFloat(source) && isFloat(target)) return apply(target === 'f64' ? 'f64.promote_f32' : 'f32.demote_f64', value);
  if (isFloat(source)) return apply(`${target}.trunc_sat_${source}${signOf(to)}`, value);
  if (isFloat(target)) return apply(`${target}.convert_${source}${signOf(from)}`, value);
  return apply(target === 'i32' ? 'i32.wrap_i64' : `i64.extend_i32${signOf(from)}`, value);
}

const upperHalf = (value: Instruction): Instruction => apply('i64.shr_u', value, constant('i64', 32));
const lowerHalf = (value: Instruction): Instruction => apply('i64.and', value, constant('i64', 2 ** 32 - 1));

function mulHigh(body: Body, type: Type, a: Instruction, b: Instruction): Instruction {
  if (type === 'u32') {
    const product = apply('i64.mul', convertScalar(a, type, 'u64'), convertScalar(b, type, 'u64'));
    return convertScalar(upperHalf(product), 'u64', type);
  }
  const mulAdd = (x: Instruction, y: Instruction, z: Instruction): Instruction =>
    body.keep('i64', apply('i64.add', apply('i64.mul', x, y), z));
  const first = mulAdd(upperHalf(a), lowerHalf(b), upperHalf(apply('i64.mul', lowerHalf(a), lowerHalf(b))));
  const second = mulAdd(lowerHalf(a), upperHalf(b), lowerHalf(first));
  return mulAdd(upperHalf(a), upperHalf(b), apply('i64.add', upperHalf(first), upperHalf(second)));
}

/** Those that have no instruction of their own. */
function composed(body: Body, kind: PureKind, type: Type, [a, b]: readonly Instruction[]): Instruction | undefined {
  const stem = numberTypeOf(type);
  if (isFloat(type)) {
    return kind === 'rsqrt' ? apply(`${stem}.div`, constant(stem, 1), apply(`${stem}.sqrt`, a)) : undefined;
  }
  const zero = constant(stem, 0);
  const less = (x: Instruction, y: Instruction): Instruction => apply(`${stem}.lt${signOf(type)}`, x, y);
  switch (kind) {
    case 'neg':
      return apply(`${stem}.sub`, zero, a);
    case 'abs':
      return apply('select', apply(`${stem}.sub`, zero, a), a, less(a, zero));
    case 'min':
      return apply('select', a, b, less(a, b));
    case 'max':
      return apply('select', b, a, less(a, b));
    case 'not':
      return type === 'bool' ? apply('i32.eqz', a) : apply(`${stem}.xor`, a, constant(stem, -1));
    case 'mulHigh':
      return mulHigh(body, type, a, b);
    default:
      return undefined;
  }
}

/** The operands must be free to repeat. */
export function lowerScalar(body: Body, op: OpOf<PureKind>, args: readonly Instruction[]): Instruction {
  const [type, result] = [laneOf(op.args[0].type), laneOf(op.results[0].type)];
  if (op.kind === 'select') return apply('select', args[1], args[2], args[0]);
  if (op.kind === 'convert') return convertScalar(args[0], type, result);
  if (op.kind === 'bitcast') return apply(`${numberTypeOf(result)}.reinterpret_${numberTypeOf(type)}`, args[0]);
  const built = composed(body, op.kind, type, args);
  if (built) return built;
  const name = INSTRUCTION_NAMES[op.kind];
  if (!name || (op.kind === 'rem' && isFloat(type))) throw unexpectedOp(op);
  return apply(`${numberTypeOf(type)}.${name.replace('±', signOf(type))}`, ...args);
}
