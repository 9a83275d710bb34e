import type { Op, OpOf, ThreadQuery } from '@squall/backend-sdk';
import { unexpectedOp } from '@squall/backend-sdk/unstable';
import type { Assembler } from './assembler.js';

const SPECIAL_REGISTERS: Partial<Record<ThreadQuery, string>> = {
  local: '%tid',
  group: '%ctaid',
  groupSize: '%ntid',
  groupCount: '%nctaid',
};

const LAST_LANE = 31;
const EVERY_LANE = '0xffffffff';

export function emitThreadId(asm: Assembler, op: OpOf<'threadId'>): void {
  const register = SPECIAL_REGISTERS[op.query];
  if (!register) throw unexpectedOp(op);
  asm.emit('mov.u32', asm.register(op.results[0]), `${register}.${'xyz'[op.axis]}`);
}

export function emitShuffle(asm: Assembler, { args: [value, lane], results: [result] }: Op): void {
  asm.require('shuffle');
  const source = asm.register(value);
  const shuffle = (to: string, from: string): void =>
    asm.emit('shfl.sync.idx.b32', to, from, asm.operand(lane), LAST_LANE, EVERY_LANE);
  if (!value.type.endsWith('64')) return shuffle(asm.register(result), source);

  const [low, high, newLow, newHigh] = Array.from({ length: 4 }, () => asm.temporary('u32'));
  asm.emit('mov.b64', `{${low}, ${high}}`, source);
  shuffle(newLow, low);
  shuffle(newHigh, high);
  asm.emit('mov.b64', asm.register(result), `{${newLow}, ${newHigh}}`);
}
