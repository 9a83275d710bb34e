import { constantOf, elementOf, spaceOf, type AddressSpace, type Op, type Value } from '@squall/backend-sdk';
import { ELEMENTS } from '@squall/backend-sdk/unstable';
import type { Assembler } from './assembler.js';
import { typed } from './types.js';

/** PTX has its own names for them. */
export const STATE_SPACES: Readonly<Record<AddressSpace, string>> = {
  global: 'global',
  local: 'shared',
  private: 'local',
};

/** The most bytes to fold into an instruction, whose offset has 32 bits. */
const LARGEST_OFFSET = 2 ** 30;

/**
 * Takes constants out of an index, so that neighbouring accesses share one address computation. It looks only through ops
 * that keep the value: signed sums and products, which never overflow, and widenings.
 */
function split(index: Value, bytes: number): { term?: Value; scale: number; offset: number } {
  let [term, scale, offset] = [index, bytes, 0];
  for (let { op } = term; op; { op } = term) {
    if (op.kind === 'convert' && term.type === 'i64' && ['i32', 'u32'].includes(op.args[0].type)) {
      term = op.args[0];
      continue;
    }
    const isSigned = ['add', 'sub', 'mul'].includes(op.kind) && term.type !== 'u32';
    const constant = Number(op.kind === 'const' ? op.value : isSigned ? constantOf(op.args[1]) : NaN);
    const moved = (op.kind === 'mul' ? 0 : offset) + constant * (op.kind === 'sub' ? -scale : scale);
    if (!(Math.abs(moved) <= LARGEST_OFFSET) || (op.kind === 'mul' && moved <= 0)) break;
    if (op.kind === 'const') return { scale, offset: moved };
    [term, scale, offset] = op.kind === 'mul' ? [op.args[0], moved, offset] : [op.args[0], scale, moved];
  }
  return { term, scale, offset };
}

function scaled(asm: Assembler, buffer: Value, term: Value, bytes: number): string {
  const base = asm.register(buffer);
  const index = asm.register(term);
  const isLong = term.type === 'i64';
  if (spaceOf(buffer.type) === 'local') {
    return asm.compute('u32', 'mad.lo.s32', isLong ? asm.compute('u32', 'cvt.u32.u64', index) : index, bytes, base);
  }
  return asm.compute(
    'u64',
    isLong ? 'mad.lo.s64' : `mad.wide.${typed(term.type as 'i32' | 'u32')}`,
    index,
    bytes,
    base,
  );
}

export function emitAddress(asm: Assembler, { args: [buffer, index], results: [result] }: Op): void {
  const address = scaled(asm, buffer, index, ELEMENTS[elementOf(buffer.type)].bytes);
  asm.emit(`mov.${result.type}`, asm.register(result), address);
}

/** The operand that addresses an element. */
export function addressOf(asm: Assembler, buffer: Value, index: Value): string {
  const { bytes } = ELEMENTS[elementOf(buffer.type)];
  const { term, scale, offset } = split(index, bytes);
  const base = term ? scaled(asm, buffer, term, scale) : asm.register(buffer);
  return offset === 0 ? `[${base}]` : `[${base}+${offset}]`;
}
