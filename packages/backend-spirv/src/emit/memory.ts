/** Loads, stores and atomics. By now, vectors have at most four lanes, of 32 or 64 bits. */
import { constantOf, elementOf, isFloat, isSigned, spaceOf } from '@squall/backend-sdk';
import { ELEMENTS, unexpectedOp } from '@squall/backend-sdk/unstable';
import type { AtomicOperator, ElementType, Op, OpOf, Value } from '@squall/backend-sdk';
import { ENUMERATIONS, type Mnemonic } from '../binary/grammar.js';
import type { Id } from '../binary/module-writer.js';
import type { Environment, Place } from './flavour.js';
import type { FunctionWriter } from './function-writer.js';

const { MemoryAccess, MemorySemantics, Scope } = ENUMERATIONS;

// prettier-ignore
const ON_UNSIGNED: Partial<Record<AtomicOperator, Mnemonic>> = {
  load: 'AtomicLoad', add: 'AtomicIAdd', and: 'AtomicAnd', or: 'AtomicOr', xor: 'AtomicXor', min: 'AtomicUMin',
  max: 'AtomicUMax', exchange: 'AtomicExchange', compareExchange: 'AtomicCompareExchange',
};
const ON_SIGNED: typeof ON_UNSIGNED = { ...ON_UNSIGNED, min: 'AtomicSMin', max: 'AtomicSMax' };
const ON_FLOATS: typeof ON_UNSIGNED = { add: 'AtomicFAddEXT' };

function accessOperands({ alignment, isNonPrivate }: Place): number[] {
  const flags = (alignment ? MemoryAccess.Aligned : 0) | (isNonPrivate ? MemoryAccess.NonPrivatePointer : 0);
  return [flags, alignment ?? 0].filter(Boolean);
}

/** Converts between what memory holds and what a register does, in either direction. */
function recast(writer: FunctionWriter, id: Id, from: ElementType, to: ElementType): Id {
  if (isFloat(from) !== isFloat(to)) return writer.compute('Bitcast', to, [id]);
  if (ELEMENTS[from].bytes === ELEMENTS[to].bytes) return id;
  return writer.compute(from.startsWith('i') ? 'SConvert' : 'UConvert', to, [id]);
}

/** The index in 64 bits, as addresses are. */
export function wideIndex(writer: FunctionWriter, index: Value): Id {
  const constant = constantOf(index);
  if (constant !== undefined) return writer.module.constant('u64', constant);
  return recast(writer, writer.idOf(index), index.type as ElementType, 'u64');
}

export function emitLoad(writer: FunctionWriter, environment: Environment, op: Op): void {
  const [buffer, index] = op.args;
  const lanes = op.results.length;
  const place = environment.locate(buffer, index, lanes);
  const { stored, pointer } = place;
  const type = writer.module.vectorType(stored, lanes);
  // Validators take a name for a use, which a shader may not make of a narrow integer.
  const name = lanes === 1 && ELEMENTS[stored].bytes >= 4 ? op.results[0].name : undefined;
  const loaded = writer.compute('Load', type, [pointer, ...accessOperands(place)], name);
  op.results.forEach((result, lane) => {
    const element = lanes === 1 ? loaded : writer.compute('CompositeExtract', stored, [loaded, lane], result.name);
    writer.define(result, recast(writer, element, stored, ELEMENTS[elementOf(buffer.type)].register));
  });
}

export function emitStore(writer: FunctionWriter, environment: Environment, op: Op): void {
  const [buffer, index, ...values] = op.args;
  const place = environment.locate(buffer, index, values.length);
  const lanes = values.map((value) => recast(writer, writer.idOf(value), value.type as ElementType, place.stored));
  const type = writer.module.vectorType(place.stored, lanes.length);
  const whole = lanes.length === 1 ? lanes[0] : writer.compute('CompositeConstruct', type, lanes);
  writer.emit('Store', place.pointer, whole, ...accessOperands(place));
}

export function emitAtomic(writer: FunctionWriter, environment: Environment, op: OpOf<'atomic'>): Id {
  const [buffer, index, ...values] = op.args;
  const { type, name } = op.results[0];
  const mnemonic = (isFloat(type) ? ON_FLOATS : isSigned(type) ? ON_SIGNED : ON_UNSIGNED)[op.operator];
  if (!mnemonic) throw unexpectedOp(op);
  if (type === 'f32') writer.module.require('AtomicFloat32AddEXT', 'SPV_EXT_shader_atomic_float_add');
  if (type.endsWith('64')) writer.module.require('Int64Atomics');

  const { pointer, stored } = environment.locate(buffer, index, 1);
  const scope = writer.u32(spaceOf(buffer.type) === 'global' ? Scope.Device : Scope.Workgroup);
  // An exchange that compares has semantics for each outcome, and takes the replacement first.
  const semantics = Array<Id>(Math.max(values.length, 1)).fill(writer.u32(MemorySemantics.Relaxed));
  const operands = values.map((value) => writer.idOf(value)).reverse();
  return writer.compute(mnemonic, stored, [pointer, scope, ...semantics, ...operands], name);
}
