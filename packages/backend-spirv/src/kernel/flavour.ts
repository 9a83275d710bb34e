/** SPIR-V 1.0 for OpenCL 2.1 and Level Zero. */
import {
  isBuffer,
  isFloat,
  isInteger,
  type Kernel,
  type KernelModule,
  type MachineType,
  type Target,
} from '@squall/backend-sdk';
import { ENUMERATIONS } from '../binary/grammar.js';
import { ModuleWriter } from '../binary/module-writer.js';
import type { Environment, Flavour } from '../emit/flavour.js';
import type { FunctionWriter } from '../emit/function-writer.js';
import { builtInOf } from '../emit/threads.js';
import { builtinFor, emitCall } from './builtins.js';
import { finalPasses, passes } from './passes.js';
import { allocate, locate, pointerTypeOf } from './pointers.js';

const { AddressingModel, MemoryModel, MemorySemantics } = ENUMERATIONS;

function beginModule(): ModuleWriter {
  const module = new ModuleWriter({ 8: 'Int8', 16: 'Int16' });
  module.require('Addresses');
  module.require('Kernel');
  module.add('model', 'MemoryModel', AddressingModel.Physical64, MemoryModel.OpenCL);
  return module;
}

function beginEntry(writer: FunctionWriter, { func }: Kernel, _: Target, { precision }: KernelModule): Environment {
  const { module } = writer;
  module.setMode(writer.id, 'ContractionOff');
  for (const param of func.body.params) {
    const type = isBuffer(param.type)
      ? pointerTypeOf(module, param.type)
      : module.scalarType(param.type as MachineType);
    writer.define(param, writer.parameter(type, param.name));
  }

  return {
    bufferType: (type) => pointerTypeOf(module, type),
    allocate: (alloc) => writer.define(alloc.results[0], allocate(writer, alloc)),
    reinterpret({ args: [buffer], results: [view] }) {
      const [from, to] = [buffer, view].map(({ type }) => pointerTypeOf(module, type));
      writer.define(view, from === to ? writer.idOf(buffer) : writer.compute('Bitcast', to, [writer.idOf(buffer)]));
    },
    locate: (buffer, index, lanes) => locate(writer, buffer, index, lanes),
    threadId(op) {
      const wide = writer.compute('CompositeExtract', 'u64', [writer.builtIn(builtInOf(op), 'u64'), op.axis]);
      return writer.compute('UConvert', 'u32', [wide], op.results[0].name);
    },
    barrierSemantics: (ordersGlobalMemory) =>
      MemorySemantics.SequentiallyConsistent |
      MemorySemantics.WorkgroupMemory |
      (ordersGlobalMemory ? MemorySemantics.CrossWorkgroupMemory : 0),
    builtin(kind, type, args, name) {
      const builtin = builtinFor(kind, type, precision);
      return builtin && emitCall(writer, builtin, type, args, name);
    },
    constrain(result, { kind, args, results }) {
      // Otherwise a float that does not fit is undefined behaviour to LLVM, which these drivers are built on.
      const truncates = kind === 'convert' && isFloat(args[0].type) && isInteger(results[0].type);
      if (truncates) module.decorate(result, 'SaturatedConversion');
    },
  };
}

export const kernelFlavour: Flavour = {
  minorVersion: () => 0,
  executionModel: 'Kernel',
  passes,
  finalPasses,
  beginModule,
  beginEntry,
};
