import { isFloat, type MachineType, type Op, type OpOf, type ThreadQuery } from '@squall/backend-sdk';
import { unexpectedOp } from '@squall/backend-sdk/unstable';
import { ENUMERATIONS, type Enumerant } from '../binary/grammar.js';
import type { Id } from '../binary/module-writer.js';
import type { FunctionWriter } from './function-writer.js';

const { GroupOperation, Scope } = ENUMERATIONS;

const BUILT_INS: Partial<Record<ThreadQuery, Enumerant<'BuiltIn'>>> = {
  local: 'LocalInvocationId',
  group: 'WorkgroupId',
  groupSize: 'WorkgroupSize',
  groupCount: 'NumWorkgroups',
};

export function builtInOf(op: OpOf<'threadId'>): Enumerant<'BuiltIn'> {
  const builtIn = BUILT_INS[op.query];
  if (!builtIn) throw unexpectedOp(op);
  return builtIn;
}

export function emitBarrier(writer: FunctionWriter, semantics: number): void {
  writer.emit('ControlBarrier', writer.u32(Scope.Workgroup), writer.u32(Scope.Workgroup), writer.u32(semantics));
}

/** Shuffles words, since wider integers need a further feature. */
export function emitShuffle(writer: FunctionWriter, { args: [value, lane] }: Op): Id {
  const { module } = writer;
  const type = value.type as MachineType;
  const isOneWord = type.endsWith('32');
  const words = module.vectorType('u32', isOneWord ? 1 : 2);
  const recast = (id: Id, to: Id): Id => (isOneWord && !isFloat(type) ? id : writer.compute('Bitcast', to, [id]));
  module.require('GroupNonUniformShuffle');
  const operands = [writer.u32(Scope.Subgroup), recast(writer.idOf(value), words), writer.idOf(lane)];
  return recast(writer.compute('GroupNonUniformShuffle', words, operands), module.scalarType(type));
}

export function emitReduction(writer: FunctionWriter, { operator, args: [value] }: OpOf<'subgroup'>): Id {
  const { module } = writer;
  const [scope, operand] = [writer.u32(Scope.Subgroup), writer.idOf(value)];
  if (operator === 'ballot') {
    module.require('GroupNonUniformBallot');
    const words = writer.compute('GroupNonUniformBallot', module.vectorType('u32', 4), [scope, operand]);
    return writer.compute('CompositeExtract', 'u32', [words, 0]);
  }
  module.require('GroupNonUniformArithmetic');
  const name =
    operator === 'add' ? 'IAdd' : (`${value.type === 'i32' ? 'S' : 'U'}${operator === 'min' ? 'Min' : 'Max'}` as const);
  return writer.compute(`GroupNonUniform${name}`, 'u32', [scope, GroupOperation.Reduce, operand]);
}
