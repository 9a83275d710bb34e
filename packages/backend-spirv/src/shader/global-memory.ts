/** A global buffer is its 64-bit address, so it can be selected and reinterpreted, and no descriptor limits its range. */
import { elementOf, type Target, type Value } from '@squall/backend-sdk';
import { ELEMENTS } from '@squall/backend-sdk/unstable';
import type { Id } from '../binary/module-writer.js';
import type { Place } from '../emit/flavour.js';
import type { FunctionWriter } from '../emit/function-writer.js';
import { wideIndex } from '../emit/memory.js';
import { has } from '../features.js';

const STORAGE = 'PhysicalStorageBuffer';

export type Qualifier = 'NonWritable' | 'Coherent' | undefined;

/** A pointer to a `type` at an address. It goes through a block, as only a block's member can have a qualifier. */
export function pointerAt(writer: FunctionWriter, address: Id, type: Id, qualifier: Qualifier): Id {
  const { module } = writer;
  const block = module.once(`block ${type} ${qualifier}`, () => {
    const id = module.newId(`${qualifier ?? ''}Cell`);
    module.add('globals', 'TypeStruct', id, type);
    module.decorate(id, 'Block');
    module.decorateMember(id, 0, 'Offset', 0);
    if (qualifier) module.decorateMember(id, 0, qualifier);
    return id;
  });
  const cell = writer.compute('ConvertUToPtr', module.pointerType(STORAGE, block), [address]);
  return writer.compute('AccessChain', module.pointerType(STORAGE, type), [cell, writer.u32(0)]);
}

/**
 * Where an address is the same in all lanes, lavapipe 26.2 loads from it even after they have all left the loop, past
 * any bounds check. This gives the same address in a form that seems to vary: a lane is below a buffer's alignment.
 */
function seemingToVary(writer: FunctionWriter, base: Id): Id {
  writer.module.require('GroupNonUniform');
  const lane = writer.compute('UConvert', 'u64', [writer.builtIn('SubgroupLocalInvocationId', 'u32', 1)]);
  return writer.compute('IAdd', 'u64', [base, writer.compute('BitwiseAnd', 'u64', [base, lane])]);
}

export function locateGlobal(
  writer: FunctionWriter,
  target: Target,
  buffer: Value,
  index: Value,
  lanes: number,
  qualifier: Qualifier,
): Place {
  const { module } = writer;
  const stored = elementOf(buffer.type);
  const { bytes } = ELEMENTS[stored];
  const offset = writer.compute('IMul', 'u64', [wideIndex(writer, index), module.constant('u64', bytes)]);
  const base = has(target, 'loads-for-idle-lanes') ? seemingToVary(writer, writer.idOf(buffer)) : writer.idOf(buffer);
  const address = writer.compute('IAdd', 'u64', [base, offset]);
  const pointer = pointerAt(writer, address, module.vectorType(stored, lanes), qualifier);
  return { pointer, stored, alignment: bytes * lanes };
}
