import { buildVersion, entryPointsOf, type Compiler, type Target } from '@squall/backend-sdk';
import { disassemble } from './binary/disassemble.js';
import { emitEntry } from './emit/entry.js';
import type { Flavour } from './emit/flavour.js';
import { kernelFlavour } from './kernel/flavour.js';
import { shaderFlavour } from './shader/flavour.js';

const flavourOf = ({ architecture }: Target): Flavour =>
  architecture.startsWith('vulkan') ? shaderFlavour : kernelFlavour;

export const compiler: Compiler = {
  version: () => buildVersion(import.meta.url, ['@squall/backend-spirv', '@squall/backend-sdk']),

  passes: (target, precision) => flavourOf(target).passes(target, precision),

  emit(module, target) {
    const flavour = flavourOf(target);
    const writer = flavour.beginModule(module);
    for (const kernel of module.kernels) emitEntry(writer, flavour, kernel, target, module);
    const code = writer.finish(flavour.minorVersion(module));
    return { code, source: disassemble(code), entries: entryPointsOf(module) };
  },
};
