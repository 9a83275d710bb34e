/** Instructions for the pure ops. */
import { bitsOf, isFloat, isSigned } from '@squall/backend-sdk';
import { unexpectedOp } from '@squall/backend-sdk/unstable';
import type { MachineType, OpOf, PureKind } from '@squall/backend-sdk';
import type { Mnemonic } from '../binary/grammar.js';
import type { Id } from '../binary/module-writer.js';
import type { Environment } from './flavour.js';
import type { FunctionWriter } from './function-writer.js';

/** A table of ops for each family of operand types. */
export type ByFamily<Entry> = Readonly<
  Partial<Record<'bool' | 'float' | 'signed' | 'unsigned', Partial<Record<PureKind, Entry>>>>
>;

export function lookUp<Entry>(tables: ByFamily<Entry>, kind: PureKind, type: MachineType): Entry | undefined {
  return tables[type === 'bool' ? type : isFloat(type) ? 'float' : isSigned(type) ? 'signed' : 'unsigned']?.[kind];
}

// prettier-ignore
const ON_INTEGERS = {
  add: 'IAdd', sub: 'ISub', mul: 'IMul', neg: 'SNegate', and: 'BitwiseAnd', or: 'BitwiseOr', xor: 'BitwiseXor',
  not: 'Not', shl: 'ShiftLeftLogical', popcount: 'BitCount', eq: 'IEqual', ne: 'INotEqual',
} as const;

// prettier-ignore
const CORE: ByFamily<Mnemonic> = {
  bool: {
    and: 'LogicalAnd', or: 'LogicalOr', xor: 'LogicalNotEqual', not: 'LogicalNot', eq: 'LogicalEqual',
    ne: 'LogicalNotEqual',
  },
  float: {
    add: 'FAdd', sub: 'FSub', mul: 'FMul', div: 'FDiv', neg: 'FNegate',
    eq: 'FOrdEqual', ne: 'FUnordNotEqual', lt: 'FOrdLessThan', le: 'FOrdLessThanEqual',
  },
  signed: { ...ON_INTEGERS, div: 'SDiv', rem: 'SRem', shr: 'ShiftRightArithmetic', lt: 'SLessThan', le: 'SLessThanEqual' },
  unsigned: { ...ON_INTEGERS, div: 'UDiv', rem: 'UMod', shr: 'ShiftRightLogical', lt: 'ULessThan', le: 'ULessThanEqual' },
};

/** Nothing where the bits stay as they are. */
function conversion(from: Exclude<MachineType, 'bool'>, to: Exclude<MachineType, 'bool'>): Mnemonic | undefined {
  if (isFloat(from) && !isFloat(to)) return isSigned(to) ? 'ConvertFToS' : 'ConvertFToU';
  if (isFloat(to) && !isFloat(from)) return isSigned(from) ? 'ConvertSToF' : 'ConvertUToF';
  if (bitsOf(from) === bitsOf(to)) return undefined;
  return isFloat(from) ? 'FConvert' : isSigned(from) ? 'SConvert' : 'UConvert';
}

/** From two words, because NVIDIA's driver 580 negates the product of an `OpSConvert` and 2^31. */
function extendSign(writer: FunctionWriter, low: Id, name?: string): Id {
  const high = writer.compute('ShiftRightArithmetic', 'u32', [low, writer.u32(31)]);
  const words = writer.compute('CompositeConstruct', writer.module.vectorType('u32', 2), [low, high]);
  return writer.compute('Bitcast', 'u64', [words], name);
}

/** Gives the id of the result. `resultType` is that of its type. */
export function emitPure(writer: FunctionWriter, environment: Environment, op: OpOf<PureKind>, resultType: Id): Id {
  const { kind } = op;
  const from = op.args[0].type as MachineType;
  const to = op.results[0].type as Exclude<MachineType, 'bool'>;
  const { name } = op.results[0];
  const args = op.args.map((arg) => writer.idOf(arg));
  const core = (mnemonic: Mnemonic, operands = args): Id => {
    const result = writer.compute(mnemonic, resultType, operands, name);
    environment.constrain(result, op);
    return result;
  };

  if (kind === 'select') return core('Select');
  if (kind === 'bitcast') return isFloat(from) === isFloat(to) ? args[0] : core('Bitcast');
  if (kind === 'convert') {
    if (from === 'bool') return core('Select', [args[0], ...[1, 0].map((bit) => writer.module.constant(to, bit))]);
    const mnemonic = conversion(from, to);
    if (mnemonic === 'SConvert' && from === 'i32') return extendSign(writer, args[0], name);
    return mnemonic ? core(mnemonic) : args[0];
  }
  const builtin = environment.builtin(kind, from, args, name);
  if (builtin !== undefined) return builtin;
  const mnemonic = lookUp(CORE, kind, from);
  if (!mnemonic) throw unexpectedOp(op);
  return core(mnemonic);
}
