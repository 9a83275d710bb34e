/** Instructions for the pure ops. No float instruction has a fast-math flag, so LLVM fuses and reorders nothing. */
import {
  bitsOf,
  constantOf,
  isFloat,
  isSigned,
  laneOf,
  type FloatType,
  type MachineType,
  type OpOf,
  type PureKind,
  type Value,
} from '@squall/backend-sdk';
import { unexpectedOp } from '@squall/backend-sdk/unstable';
import { shaped, typed, typeOf, type Operand } from './syntax.js';
import type { Writer } from './writer.js';

type PureOp = OpOf<PureKind>;
type Names = Partial<Record<PureKind, string>>;
type Numeric = Exclude<MachineType, 'bool'>;

// prettier-ignore
const ON_FLOATS: Names = {
  add: 'fadd', sub: 'fsub', mul: 'fmul', div: 'fdiv', eq: 'fcmp oeq', ne: 'fcmp une', lt: 'fcmp olt', le: 'fcmp ole',
};
// prettier-ignore
const FLOAT_INTRINSICS: Names = {
  abs: 'fabs', sqrt: 'sqrt', fma: 'fma', floor: 'floor', ceil: 'ceil', trunc: 'trunc', roundEven: 'rint',
};
const ON_BITS: Names = {
  add: 'add',
  sub: 'sub',
  mul: 'mul',
  and: 'and',
  or: 'or',
  xor: 'xor',
  eq: 'icmp eq',
  ne: 'icmp ne',
};
const ON_SIGNED: Names = { ...ON_BITS, div: 'sdiv', rem: 'srem', lt: 'icmp slt', le: 'icmp sle' };
const ON_UNSIGNED: Names = { ...ON_BITS, div: 'udiv', rem: 'urem', lt: 'icmp ult', le: 'icmp ule' };

/** Tells an intrinsic that no operand makes its result poison. */
const ALWAYS_DEFINED: Operand = { type: 'i1', text: 'false' };

const integerLike = (writer: Writer, model: Value, value: number): Operand =>
  writer.spread(model.type, { type: typeOf(laneOf(model.type)), text: `${value}` });

function floatOp(writer: Writer, op: PureOp, args: readonly Operand[]): Operand {
  const [result] = op.results;
  const [opcode, intrinsic] = [ON_FLOATS[op.kind], FLOAT_INTRINSICS[op.kind]];
  if (opcode) return writer.binary(result, opcode, args[0], args[1]);
  if (intrinsic) return writer.intrinsic(result, intrinsic, [args[0].type], args);
  if (op.kind === 'neg') return writer.define(result, `fneg ${typed(args[0])}`);
  throw unexpectedOp(op);
}

/** An idle lane or a speculated op may have any count, which would make the result poison. */
function shiftCount(writer: Writer, count: Value): Operand {
  const last = bitsOf(laneOf(count.type) as Numeric) - 1;
  const constant = Number(constantOf(count.op?.kind === 'splat' ? count.op.args[0] : count));
  const operand = writer.operand(count);
  if (constant >= 0 && constant <= last) return operand;
  return writer.binary(operand.type, 'and', operand, integerLike(writer, count, last));
}

function upperHalfOfProduct(writer: Writer, [result]: readonly Value[], args: readonly Operand[]): Operand {
  const bits = bitsOf(laneOf(result.type) as Numeric);
  const wide = shaped(result.type, `i${2 * bits}`);
  const [left, right] = args.map((arg) => writer.cast(wide, 'zext', arg));
  const count = writer.spread(result.type, { type: `i${2 * bits}`, text: `${bits}` });
  return writer.cast(result, 'trunc', writer.binary(wide, 'lshr', writer.binary(wide, 'mul', left, right), count));
}

function integerOp(writer: Writer, op: PureOp, args: readonly Operand[], neverWraps: boolean): Operand {
  const [result] = op.results;
  const [left, right] = args;
  const signed = isSigned(laneOf(op.args[0].type));
  const opcode = (signed ? ON_SIGNED : ON_UNSIGNED)[op.kind];
  if (opcode) return writer.binary(result, neverWraps ? `${opcode} nsw` : opcode, left, right);
  switch (op.kind) {
    case 'shl':
      return writer.binary(result, 'shl', left, shiftCount(writer, op.args[1]));
    case 'shr':
      return writer.binary(result, signed ? 'ashr' : 'lshr', left, shiftCount(writer, op.args[1]));
    case 'neg':
      return writer.binary(result, 'sub', integerLike(writer, result, 0), left);
    case 'not':
      return writer.binary(result, 'xor', left, integerLike(writer, result, -1));
    case 'min':
    case 'max':
      return writer.intrinsic(result, `${signed ? 's' : 'u'}${op.kind}`, [left.type], args);
    case 'abs':
      return signed ? writer.intrinsic(result, 'abs', [left.type], [left, ALWAYS_DEFINED]) : writer.alias(result, left);
    case 'clz':
      return writer.intrinsic(result, 'ctlz', [left.type], [left, ALWAYS_DEFINED]);
    case 'popcount':
      return writer.intrinsic(result, 'ctpop', [left.type], args);
    case 'mulHigh':
      return upperHalfOfProduct(writer, op.results, args);
    default:
      throw unexpectedOp(op);
  }
}

function convert(writer: Writer, result: Value, source: Value): Operand {
  const [from, to] = [laneOf(source.type) as MachineType, laneOf(result.type) as Numeric];
  const operand = writer.operand(source);
  if (isFloat(to)) {
    const resize = (type: FloatType): string => (type === 'f32' ? 'fpext' : 'fptrunc');
    return writer.cast(result, isFloat(from) ? resize(from) : isSigned(from) ? 'sitofp' : 'uitofp', operand);
  }
  if (isFloat(from)) {
    // A float that does not fit gives poison, which this makes an ordinary value.
    const whole = writer.cast(typeOf(result.type), isSigned(to) ? 'fptosi' : 'fptoui', operand);
    return writer.define(result, `freeze ${typed(whole)}`);
  }
  const narrows = from !== 'bool' && bitsOf(from) > bitsOf(to);
  return writer.cast(result, narrows ? 'trunc' : isSigned(from) ? 'sext' : 'zext', operand);
}

export function printPure(writer: Writer, op: PureOp, neverWraps: boolean): Operand {
  const [result] = op.results;
  if (op.kind === 'convert') return convert(writer, result, op.args[0]);
  const args = op.args.map((arg) => writer.operand(arg));
  if (op.kind === 'select') return writer.define(result, `select ${args.map(typed).join(', ')}`);
  if (op.kind === 'bitcast') return writer.cast(result, 'bitcast', args[0]);
  return isFloat(laneOf(op.args[0].type)) ? floatOp(writer, op, args) : integerOp(writer, op, args, neverWraps);
}
