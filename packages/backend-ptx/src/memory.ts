import { BUFFER_ALIGNMENT, elementOf, spaceOf, type Op, type OpOf, type Value } from '@squall/backend-sdk';
import { ELEMENTS, reservedLength, type BufferFacts } from '@squall/backend-sdk/unstable';
import { addressOf, STATE_SPACES } from './address.js';
import type { Assembler } from './assembler.js';
import { machineTypeOf, typed, untyped } from './types.js';

const stateSpaceOf = (buffer: Value): string => STATE_SPACES[spaceOf(buffer.type)];

const vectorSuffix = (registers: readonly string[]): string => (registers.length > 1 ? `.v${registers.length}` : '');
const vectorOperand = (registers: readonly string[]): string =>
  registers.length > 1 ? `{${registers.join(', ')}}` : registers[0];

/** PTX's vectors have at most four lanes, so bytes and halves travel packed in words. */
function packingOf(buffer: Value, lanes: number): { bits: number; lanesPerWord: number; suffix: string } | undefined {
  const bits = ELEMENTS[elementOf(buffer.type)].bytes * 8;
  if (lanes === 1 || bits >= 32) return undefined;
  const lanesPerWord = Math.min(lanes, 32 / bits);
  return { bits, lanesPerWord, suffix: `u${lanesPerWord * bits}` };
}

export function emitLoad(asm: Assembler, { args: [buffer, index], results }: Op, facts: BufferFacts): void {
  const element = typed(elementOf(buffer.type));
  // The non-coherent cache serves only memory that nothing writes while the kernel runs.
  const opcode = `ld.${stateSpaceOf(buffer)}${facts.written || facts.shared ? '' : '.nc'}`;
  const address = addressOf(asm, buffer, index);
  const lanes = results.map((result) => asm.register(result));
  const packing = packingOf(buffer, lanes.length);
  if (!packing) return asm.emit(`${opcode}${vectorSuffix(lanes)}.${element}`, vectorOperand(lanes), address);

  const { bits, lanesPerWord, suffix } = packing;
  const words = Array.from({ length: lanes.length / lanesPerWord }, () => asm.temporary('u32'));
  asm.emit(`${opcode}${vectorSuffix(words)}.${suffix}`, vectorOperand(words), address);
  lanes.forEach((lane, position) => {
    const word = words[Math.floor(position / lanesPerWord)];
    const start = (position % lanesPerWord) * bits;
    // `ptxas` folds a mask or a shift into the one that widens a bf16, and does not fold a `bfe`.
    if (start + bits === 32) asm.emit(`shr.${element[0]}32`, lane, word, start);
    else if (start === 0 && element[0] === 'u') asm.emit('and.b32', lane, word, 2 ** bits - 1);
    else asm.emit(`bfe.${element[0]}32`, lane, word, start, bits);
  });
}

export function emitStore(asm: Assembler, { args: [buffer, index, ...values] }: Op): void {
  let registers = values.map((value) => asm.register(value));
  const packing = packingOf(buffer, values.length);
  if (packing) {
    const { bits, lanesPerWord } = packing;
    const lanes = registers;
    registers = Array.from({ length: lanes.length / lanesPerWord }, (_, position) =>
      lanes
        .slice(position * lanesPerWord, (position + 1) * lanesPerWord)
        .reduce((word, lane, slot) => asm.compute('u32', 'bfi.b32', lane, word, slot * bits, bits)),
    );
  }
  const suffix = `${vectorSuffix(registers)}.${packing?.suffix ?? typed(elementOf(buffer.type))}`;
  asm.emit(`st.${stateSpaceOf(buffer)}${suffix}`, addressOf(asm, buffer, index), vectorOperand(registers));
}

export function emitAtomic(asm: Assembler, op: OpOf<'atomic'>, isUsed: boolean): void {
  const { operator } = op;
  const [buffer, index, ...values] = op.args;
  const [result] = op.results;
  const space = stateSpaceOf(buffer);
  const type = machineTypeOf(result.type);
  const operands = [addressOf(asm, buffer, index), ...values.map((value) => asm.operand(value))];
  if (operator === 'load') {
    return asm.emit(`ld.volatile.${space}.${typed(elementOf(buffer.type))}`, asm.register(result), ...operands);
  }
  if (operator === 'exchange' || operator === 'compareExchange') {
    const name = operator === 'exchange' ? 'exch' : 'cas';
    return asm.emit(`atom.${space}.${name}.${untyped(type)}`, asm.register(result), ...operands);
  }
  if (type === 'f64') asm.require('atomicAddF64');
  const isOrdering = operator === 'min' || operator === 'max';
  // There is no signed 64-bit addition, and the unsigned one gives the same bits.
  const suffix = isOrdering ? typed(type) : operator === 'add' ? type.replace('i', 'u') : untyped(type);
  if (isUsed) asm.emit(`atom.${space}.${operator}.${suffix}`, asm.register(result), ...operands);
  else asm.emit(`red.${space}.${operator}.${suffix}`, ...operands);
}

export const LOCAL_POOL = { name: 'pool', declaration: `.extern .shared .align ${BUFFER_ALIGNMENT} .b8 pool[];\n` };

/** `start` is given for an array in the pool. */
export function emitAlloc(asm: Assembler, op: Op, start?: number): void {
  const [array] = op.results;
  if (start !== undefined)
    return asm.emit('add.u32', asm.register(array), asm.compute('u32', 'mov.u32', LOCAL_POOL.name), start);
  const space = stateSpaceOf(array);
  const symbol = asm.symbol(space, array.name);
  const bytes = reservedLength(op) * ELEMENTS[elementOf(array.type)].bytes;
  asm.declareVariable(`.${space} .align ${BUFFER_ALIGNMENT} .b8 ${symbol}[${bytes}]`);
  asm.emit(`mov.${machineTypeOf(array.type)}`, asm.register(array), symbol);
}
