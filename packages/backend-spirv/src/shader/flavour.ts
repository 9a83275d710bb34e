/** SPIR-V 1.5 for Vulkan 1.2. Cooperative matrices need Vulkan's own memory model, and 1.6 for its full subgroups. */
import { DeviceError, isFloat, spaceOf } from '@squall/backend-sdk';
import { analyzeBuffers, someOp } from '@squall/backend-sdk/unstable';
import type { Kernel, KernelModule, Target, Value } from '@squall/backend-sdk';
import { ENUMERATIONS } from '../binary/grammar.js';
import { ModuleWriter } from '../binary/module-writer.js';
import type { Environment, Flavour, Precision } from '../emit/flavour.js';
import type { FunctionWriter } from '../emit/function-writer.js';
import { builtInOf } from '../emit/threads.js';
import { has } from '../features.js';
import { Arrays } from './arrays.js';
import { emitBuiltin } from './builtins.js';
import { emitProduct, hasProducts } from './cooperative-matrices.js';
import { locateGlobal, type Qualifier } from './global-memory.js';
import { groupSizeOf, receiveArguments } from './launch-interface.js';
import { finalPasses, passes } from './passes.js';

const { AddressingModel, MemoryModel, MemorySemantics } = ENUMERATIONS;

/** Mesa even drops a conversion to f32 and back, unless it is told not to. */
const CONTRACTIBLE: readonly string[] = ['add', 'sub', 'mul', 'div', 'neg', 'convert'];

function beginModule(kernels: KernelModule): ModuleWriter {
  const module = new ModuleWriter({ 8: 'StorageBuffer8BitAccess', 16: 'StorageBuffer16BitAccess' });
  module.require('Shader');
  module.require('PhysicalStorageBufferAddresses');
  const model = hasProducts(kernels) ? 'Vulkan' : 'GLSL450';
  if (model === 'Vulkan')
    for (const each of ['VulkanMemoryModel', 'VulkanMemoryModelDeviceScope'] as const) module.require(each);
  module.add('model', 'MemoryModel', AddressingModel.PhysicalStorageBuffer64, MemoryModel[model]);
  groupSizeOf(module);
  return module;
}

/** Without these, a driver may assume that there is no NaN, infinity or -0, and may round towards zero. */
function setFloatModes({ module, id }: FunctionWriter, target: Target, precision: Precision): void {
  for (const bits of target.f64 ? ([32, 64] as const) : ([32] as const)) {
    const keepsSubnormals = has(target, `subnormals-f${bits}`) && (bits === 64 || precision === 'exact');
    const modes = ['SignedZeroInfNanPreserve', 'RoundingModeRTE', 'DenormPreserve'] as const;
    for (const mode of keepsSubnormals ? modes : modes.slice(0, -1)) {
      module.require(mode);
      module.setMode(id, mode, bits);
    }
  }
}

function beginEntry(writer: FunctionWriter, kernel: Kernel, target: Target, kernels: KernelModule): Environment {
  const { module } = writer;
  const { func } = kernel;
  const factsOf = analyzeBuffers(kernel);
  const arrays = new Arrays(writer, func, factsOf);
  // Vulkan does not report this, and leaves what happens undefined.
  if (arrays.localBytes > target.localMemoryBytes) {
    const limit = `the device has ${target.localMemoryBytes}`;
    throw new DeviceError(
      'DEVICE_LIMIT',
      `${func.name} needs ${arrays.localBytes} bytes of local memory, and ${limit}`,
    );
  }
  setFloatModes(writer, target, kernels.precision);
  receiveArguments(writer, func.body.params);

  // A barrier orders only those accesses to global memory that are coherent.
  const communicates = someOp(func.body.ops, (op) => op.kind === 'barrier' && op.global);
  const hasVulkanModel = hasProducts(kernels);
  function qualifierOf(buffer: Value): Qualifier {
    const { written, shared } = factsOf(buffer);
    if (!written && !shared) return 'NonWritable';
    return communicates && !hasVulkanModel ? 'Coherent' : undefined;
  }
  const isNonPrivate = ({ type }: Value): boolean =>
    hasVulkanModel && (spaceOf(type) === 'local' || (spaceOf(type) === 'global' && communicates));

  return {
    bufferType: (type) => module.scalarType(spaceOf(type) === 'global' ? 'u64' : 'u32'),
    allocate: ({ results: [array] }) => writer.define(array, arrays.offsetOf(array)),
    reinterpret: ({ args, results }) => writer.define(results[0], writer.idOf(args[0])),
    locate: (buffer, index, lanes) => ({
      ...(spaceOf(buffer.type) === 'global'
        ? locateGlobal(writer, target, buffer, index, lanes, qualifierOf(buffer))
        : arrays.locate(buffer, index, lanes)),
      isNonPrivate: isNonPrivate(buffer),
    }),
    multiply: (op) => emitProduct(writer, op),
    threadId(op) {
      const vector = op.query === 'groupSize' ? groupSizeOf(module) : writer.builtIn(builtInOf(op), 'u32');
      return writer.compute('CompositeExtract', 'u32', [vector, op.axis], op.results[0].name);
    },
    barrierSemantics: (ordersGlobalMemory) =>
      MemorySemantics.AcquireRelease |
      MemorySemantics.WorkgroupMemory |
      (hasVulkanModel ? MemorySemantics.MakeAvailable | MemorySemantics.MakeVisible : 0) |
      (ordersGlobalMemory ? MemorySemantics.UniformMemory : 0),
    builtin: (kind, type, args, name) => emitBuiltin(writer, kind, type, args, name),
    constrain(result, { kind, results }) {
      if (isFloat(results[0].type) && CONTRACTIBLE.includes(kind)) module.decorate(result, 'NoContraction');
    },
  };
}

export const shaderFlavour: Flavour = {
  minorVersion: (kernels) => (hasProducts(kernels) ? 6 : 5),
  executionModel: 'GLCompute',
  passes,
  finalPasses,
  beginModule,
  beginEntry,
};
