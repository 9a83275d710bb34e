/** Instructions for the pure ops. Float ones state their rounding, which is what keeps `ptxas` from fusing them. */
import {
  bitsOf,
  constantOf,
  isFloat,
  isInteger,
  type FloatType,
  type MachineType,
  type OpOf,
  type PureKind,
  type Value,
} from '@squall/backend-sdk';
import { unexpectedOp } from '@squall/backend-sdk/unstable';
import type { Assembler } from './assembler.js';
import { immediate, machineTypeOf, typed, untyped } from './types.js';

type PureOp = OpOf<PureKind>;
type Opcodes = Partial<Record<PureKind, string>>;

// prettier-ignore
const ON_FLOATS: Opcodes = {
  add: 'add.rn', sub: 'sub.rn', mul: 'mul.rn', div: 'div.rn', fma: 'fma.rn', sqrt: 'sqrt.rn',
  neg: 'neg', abs: 'abs', rsqrt: 'rsqrt.approx',
};
// prettier-ignore
const APPROXIMATIONS: Opcodes = {
  div: 'div.approx.ftz', sqrt: 'sqrt.approx.ftz', rsqrt: 'rsqrt.approx.ftz',
  sin: 'sin.approx.ftz', cos: 'cos.approx.ftz', log2: 'lg2.approx.ftz', tanh: 'tanh.approx',
};
const ROUNDINGS: Opcodes = { floor: 'rmi', ceil: 'rpi', trunc: 'rzi', roundEven: 'rni' };
// prettier-ignore
const ON_INTEGERS: Opcodes = {
  add: 'add', sub: 'sub', mul: 'mul.lo', mulHigh: 'mul.hi', div: 'div', rem: 'rem', abs: 'abs', min: 'min', max: 'max',
};
const ON_BITS: Opcodes = { and: 'and', or: 'or', xor: 'xor', not: 'not', clz: 'clz', popcount: 'popc' };

/** Beyond this, `exp` of an f32 is zero or infinite. */
const EXP_LIMIT = 105;

function instruction(asm: Assembler, opcode: string, { results, args }: PureOp): void {
  asm.emit(opcode, asm.register(results[0]), ...args.map((arg) => asm.operand(arg)));
}

/** Whether the hardware has an approximation, which is then emitted. */
function approximate(asm: Assembler, op: PureOp): boolean {
  const { kind } = op;
  const step = (opcode: string, ...operands: string[]): string => asm.compute('f32', `${opcode}.f32`, ...operands);
  const last = (opcode: string, ...operands: string[]): void =>
    asm.emit(`${opcode}.f32`, asm.register(op.results[0]), ...operands);
  const x = asm.operand(op.args[0]);

  if (kind === 'tanh') asm.require('tanh');
  if (kind === 'exp') {
    last('ex2.approx.ftz', step('mul.rn', x, immediate(Math.LOG2E, 'f32')));
  } else if (kind === 'ln' || kind === 'log10') {
    last('mul.rn', step('lg2.approx.ftz', x), immediate(kind === 'ln' ? Math.LN2 : Math.log10(2), 'f32'));
  } else if (kind === 'tan') {
    last('div.approx.ftz', step('sin.approx.ftz', x), step('cos.approx.ftz', x));
  } else if (APPROXIMATIONS[kind]) {
    instruction(asm, `${APPROXIMATIONS[kind]}.f32`, op);
  } else {
    return false;
  }
  return true;
}

/**
 * The hardware's 2^t is within 2 ulp, but rounding `t = x / ln 2` would cost up to a hundred. So the result is corrected
 * by what that leaves of `x`. Rounding towards zero keeps it from overflowing early.
 */
function exponential(asm: Assembler, op: PureOp): void {
  const step = (opcode: string, ...operands: (string | number)[]): string =>
    asm.compute('f32', `${opcode}.f32`, ...operands.map((x) => (typeof x === 'string' ? x : immediate(x, 'f32'))));
  asm.require('nanExtrema');
  const x = step('min.NaN', step('max.NaN', asm.operand(op.args[0]), -EXP_LIMIT), EXP_LIMIT);
  const t = step('mul.rz', x, Math.LOG2E);
  const rest = step('fma.rn', t, Math.fround(Math.LN2) - Math.LN2, step('fma.rn', t, -Math.LN2, x));
  asm.emit('mul.rn.f32', asm.register(op.results[0]), step('ex2.approx', t), step('add.rn', rest, 1));
}

function floatOp(asm: Assembler, op: PureOp, type: FloatType, fast: boolean): void {
  const { kind, args } = op;
  if (fast && type === 'f32' && approximate(asm, op)) return;
  if (kind === 'exp') return exponential(asm, op);
  if (kind === 'min' || kind === 'max') {
    if (!fast) asm.require('nanExtrema');
    return instruction(asm, fast ? `${kind}.${type}` : `${kind}.NaN.${type}`, op);
  }
  if (kind === 'div' && constantOf(args[0]) === 1) {
    return asm.emit(`rcp.rn.${type}`, asm.register(op.results[0]), asm.operand(args[1]));
  }
  if (ROUNDINGS[kind]) return instruction(asm, `cvt.${ROUNDINGS[kind]}.${type}.${type}`, op);
  if (!ON_FLOATS[kind]) throw unexpectedOp(op);
  instruction(asm, `${ON_FLOATS[kind]}.${type}`, op);
}

/** PTX counts shifts in 32 bits, whatever is shifted. */
function shiftCount(asm: Assembler, count: Value): string {
  const fits = !count.type.endsWith('64') || constantOf(count) !== undefined;
  return fits ? asm.operand(count) : asm.compute('u32', 'cvt.u32.u64', asm.operand(count));
}

function integerOp(asm: Assembler, op: PureOp, type: MachineType): void {
  const { kind, args } = op;
  if (kind === 'shl' || kind === 'shr') {
    const suffix = kind === 'shl' ? untyped(type) : typed(type);
    return asm.emit(`${kind}.${suffix}`, asm.register(op.results[0]), asm.operand(args[0]), shiftCount(asm, args[1]));
  }
  if (kind === 'neg') return instruction(asm, `neg.s${type.slice(1)}`, op);
  if (ON_BITS[kind]) return instruction(asm, `${ON_BITS[kind]}.${untyped(type)}`, op);
  if (!ON_INTEGERS[kind]) throw unexpectedOp(op);
  instruction(asm, `${ON_INTEGERS[kind]}.${typed(type)}`, op);
}

function compare(asm: Assembler, op: PureOp, type: MachineType): void {
  if (type !== 'bool') {
    const test = op.kind === 'ne' && isFloat(type) ? 'neu' : op.kind;
    return instruction(asm, `setp.${test}.${typed(type)}`, op);
  }
  if (op.kind === 'ne') return instruction(asm, 'xor.pred', op);
  const differ = asm.compute('bool', 'xor.pred', ...op.args.map((arg) => asm.operand(arg)));
  asm.emit('not.pred', asm.register(op.results[0]), differ);
}

function select(asm: Assembler, op: PureOp, type: MachineType): void {
  const [condition, ifTrue, ifFalse] = op.args.map((arg) => asm.operand(arg));
  const result = asm.register(op.results[0]);
  if (type !== 'bool') return asm.emit(`selp.${typed(type)}`, result, ifTrue, ifFalse, condition);
  const whenTrue = asm.compute('bool', 'and.pred', condition, ifTrue);
  const whenFalse = asm.compute('bool', 'and.pred', asm.compute('bool', 'not.pred', condition), ifFalse);
  asm.emit('or.pred', result, whenTrue, whenFalse);
}

function convert(asm: Assembler, op: PureOp, from: MachineType, to: MachineType): void {
  const [source] = op.args;
  const [result] = op.results;
  if (from === to || (isInteger(from) && isInteger(to) && bitsOf(from) === bitsOf(to)))
    return asm.alias(result, source);
  if (from === 'bool') {
    return asm.emit(`selp.${typed(to)}`, asm.register(result), immediate(1, to), immediate(0, to), asm.operand(source));
  }
  const rounds = isFloat(to) && from !== 'f32';
  const rounding = rounds ? '.rn' : isFloat(from) && isInteger(to) ? '.rzi' : '';
  asm.emit(`cvt${rounding}.${typed(to)}.${typed(from)}`, asm.register(result), asm.register(source));
}

function convertHalf(asm: Assembler, { kind, args: [from], results: [to] }: PureOp): void {
  const [into, outOf] = kind === 'halfToSingle' ? ['u16.u32', 'f32.f16'] : ['rn.f16.f32', 'u32.u16'];
  const half = asm.halfRegister();
  asm.emit(`cvt.${into}`, half, asm.register(from));
  asm.emit(`cvt.${outOf}`, asm.register(to), half);
}

export function emitPure(asm: Assembler, op: PureOp, fast: boolean): void {
  const from = machineTypeOf(op.args[0].type);
  const to = machineTypeOf(op.results[0].type);
  switch (op.kind) {
    case 'eq':
    case 'ne':
    case 'lt':
    case 'le':
      return compare(asm, op, from);
    case 'select':
      return select(asm, op, to);
    case 'convert':
      return convert(asm, op, from, to);
    case 'bitcast':
      return asm.emit(`mov.${untyped(to)}`, asm.register(op.results[0]), asm.register(op.args[0]));
    case 'halfToSingle':
    case 'singleToHalf':
      return convertHalf(asm, op);
    default:
      return isFloat(to) ? floatOp(asm, op, to, fast) : integerOp(asm, op, to);
  }
}
