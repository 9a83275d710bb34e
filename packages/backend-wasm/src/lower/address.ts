/** Addresses have 32 bits, so only the low 32 of an index matter, and its terms may be added in any order. */
import { constantOf, elementOf, isInteger, type Value } from '@squall/backend-sdk';
import { ELEMENTS } from '@squall/backend-sdk/unstable';
import { MARGIN_BYTES } from '../abi.js';
import { apply, i32, type Instruction } from '../assembly/instruction.js';
import type { Body } from './body.js';
import { convertScalar } from './scalar-ops.js';

export interface Address {
  readonly base: Instruction;
  readonly offset: number;
}

const MOST_TERMS = 6;

export const elementBytesOf = (buffer: Value): number => ELEMENTS[elementOf(buffer.type)].bytes;

/** Takes apart the sums that are computed in the same loop as the index is. */
function termsOf(body: Body, index: Value): Value[] {
  const terms = [index];
  for (let at = 0; at < terms.length && terms.length < MOST_TERMS;) {
    const { op } = terms[at];
    const isSum = op?.kind === 'add' || (op?.kind === 'convert' && isInteger(op.args[0].type));
    if (isSum && body.loopDepthOf(terms[at]) === body.loopDepthOf(index)) terms.splice(at, 1, ...op.args);
    else at++;
  }
  return terms;
}

/** V8 moves what does not change out of a loop, but regroups no sums. So the terms of outer loops are added first. */
export function addressOf(body: Body, buffer: Value, index: Value): Address {
  const bytes = elementBytesOf(buffer);
  const sums: Instruction[] = [];
  let fixed = 0;
  for (const term of termsOf(body, index)) {
    const known = constantOf(term);
    if (known !== undefined) {
      fixed = (fixed + Number(BigInt.asIntN(32, BigInt(known))) * bytes) | 0;
    } else {
      const [depth, word] = [body.loopDepthOf(term), convertScalar(body.scalar(term), term.type, 'i32')];
      sums[depth] = sums[depth] ? apply('i32.add', sums[depth], word) : word;
    }
  }
  const offset = fixed >= 0 && fixed <= MARGIN_BYTES / 2 ? fixed : 0;
  const start = offset === fixed ? body.scalar(buffer) : apply('i32.add', body.scalar(buffer), i32(fixed));
  const scaled = (sum: Instruction): Instruction => (bytes === 1 ? sum : apply('i32.shl', sum, i32(Math.log2(bytes))));
  const base = sums.reduce((sofar, sum) => apply('i32.add', sofar, scaled(sum)), start);
  return { base: body.keep('i32', base), offset };
}

export const access = (op: string, { base, offset }: Address, ...operands: Instruction[]): Instruction => ({
  op,
  args: [base, ...operands],
  offset,
});

export const after = ({ base, offset }: Address, bytes: number): Address => ({ base, offset: offset + bytes });
