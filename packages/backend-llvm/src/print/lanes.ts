/** Instructions for the ops that move values between lanes. */
import { laneOf, lanesOf, type Op } from '@squall/backend-sdk';
import { unexpectedOp } from '@squall/backend-sdk/unstable';
import { constantVector, typed, typeOf, zeros, type Operand } from './syntax.js';
import type { Writer } from './writer.js';

export function printLaneOp(writer: Writer, op: Op): Operand {
  const [result] = op.results;
  const args = op.args.map((arg) => writer.operand(arg));
  const instruction = (opcode: string, ...operands: Operand[]): Operand =>
    writer.define(result, `${opcode} ${operands.map(typed).join(', ')}`);
  switch (op.kind) {
    case 'splat':
      return writer.spread(result.type, args[0], result);
    case 'laneIds':
      return writer.alias(result, constantVector(typeOf(laneOf(result.type)), [...Array(lanesOf(result.type)).keys()]));
    case 'extract':
      return instruction('extractelement', ...args);
    case 'insert':
      return instruction('insertelement', args[0], args[2], args[1]);
    case 'permute':
      return instruction('shufflevector', ...args, constantVector('i32', op.picks));
    case 'anyLane': {
      const bits = writer.cast(`i${lanesOf(op.args[0].type)}`, 'bitcast', args[0]);
      return writer.binary(result, 'icmp ne', bits, zeros(bits.type));
    }
    default:
      throw unexpectedOp(op);
  }
}
