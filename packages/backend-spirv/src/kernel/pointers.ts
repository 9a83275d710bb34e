/** In a kernel, a buffer is a pointer to its first element, whatever its address space. */
import { BUFFER_ALIGNMENT, elementOf, spaceOf } from '@squall/backend-sdk';
import { ELEMENTS, reservedLength } from '@squall/backend-sdk/unstable';
import type { Op, Type, Value } from '@squall/backend-sdk';
import type { Id, ModuleWriter } from '../binary/module-writer.js';
import type { Place } from '../emit/flavour.js';
import type { FunctionWriter } from '../emit/function-writer.js';
import { wideIndex } from '../emit/memory.js';

const STORAGE = { global: 'CrossWorkgroup', local: 'Workgroup', private: 'Function' } as const;

export const pointerTypeOf = (module: ModuleWriter, buffer: Type, lanes = 1): Id =>
  module.pointerType(STORAGE[spaceOf(buffer)], module.vectorType(elementOf(buffer), lanes));

export function allocate(writer: FunctionWriter, alloc: Op): Id {
  const { module } = writer;
  const [{ type, name }] = alloc.results;
  const arrayType = module.arrayType(elementOf(type), reservedLength(alloc));
  const isLocal = spaceOf(type) === 'local';
  const array = isLocal ? module.variable('Workgroup', arrayType, name) : writer.variable(arrayType, name);
  module.decorate(array, 'Alignment', BUFFER_ALIGNMENT);
  return writer.compute('Bitcast', pointerTypeOf(module, type), [array]);
}

export function locate(writer: FunctionWriter, buffer: Value, index: Value, lanes: number): Place {
  const { module } = writer;
  const stored = elementOf(buffer.type);
  const operands = [writer.idOf(buffer), wideIndex(writer, index)];
  const first = writer.compute('InBoundsPtrAccessChain', pointerTypeOf(module, buffer.type), operands);
  const pointer = lanes === 1 ? first : writer.compute('Bitcast', pointerTypeOf(module, buffer.type, lanes), [first]);
  return { pointer, stored, alignment: ELEMENTS[stored].bytes * lanes };
}
