import { isBuffer } from '@squall/backend-sdk';
import { isPure, structure, unexpectedOp } from '@squall/backend-sdk/unstable';
import type { Kernel, KernelModule, MachineType, Op, Target, Type } from '@squall/backend-sdk';
import type { Id, ModuleWriter } from '../binary/module-writer.js';
import { emitPure } from './arithmetic.js';
import { emitBody } from './control-flow.js';
import type { Flavour } from './flavour.js';
import { FunctionWriter } from './function-writer.js';
import { emitAtomic, emitLoad, emitStore } from './memory.js';
import { emitBarrier, emitReduction, emitShuffle } from './threads.js';

export function emitEntry(
  module: ModuleWriter,
  flavour: Flavour,
  kernel: Kernel,
  target: Target,
  kernels: KernelModule,
): void {
  const { tagOf } = kernels;
  const func = flavour.finalPasses(target).reduce((input, pass) => pass.run(input), kernel.func);
  const writer = new FunctionWriter(module, func.name);
  const environment = flavour.beginEntry(writer, { ...kernel, func }, target, kernels);
  const typeOf = (type: Type): Id =>
    isBuffer(type) ? environment.bufferType(type) : module.scalarType(type as MachineType);

  function emitOp(op: Op): void {
    const [result] = op.results;
    if (tagOf) writer.emit('Name', module.newId(), tagOf(op));
    if (isPure(op)) return writer.define(result, emitPure(writer, environment, op, typeOf(result.type)));
    if (op.kind === 'multiplyMatrices' && environment.multiply) return environment.multiply(op);
    switch (op.kind) {
      case 'load':
        return emitLoad(writer, environment, op);
      case 'store':
        return emitStore(writer, environment, op);
      case 'atomic':
        return writer.define(result, emitAtomic(writer, environment, op));
      case 'alloc':
        return environment.allocate(op);
      case 'reinterpret':
        return environment.reinterpret(op);
      case 'threadId':
        return writer.define(result, environment.threadId(op));
      case 'shuffle':
        return writer.define(result, emitShuffle(writer, op));
      case 'subgroup':
        return writer.define(result, emitReduction(writer, op));
      case 'barrier':
        return emitBarrier(writer, environment.barrierSemantics(op.global));
      default:
        throw unexpectedOp(op);
    }
  }

  emitBody(writer, structure(func), typeOf, emitOp);
  writer.finish(flavour.executionModel);
}
