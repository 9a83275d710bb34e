/** The functions that `@squall/core` marks, by the names that it gives them. */
import type { Operand, Type } from '@squall/ir';
import { unsupported } from '../diagnostics.js';
import { toBigInt, toNumber } from '../evaluate/conversions.js';
import type { Emitter } from '../model/emitter.js';
import { lift } from '../model/terms.js';
import { atomicUpdate } from './atomics.js';
import type { Builtin } from './index.js';
import { onNumbers } from './math.js';

function reinterpret(ir: Emitter, operand: Operand, from: Type, to: Type): Operand {
  const bits = ir.bitcast(ir.convert(ir.value(operand), from), to);
  return lift(ir.convert(bits, to === 'u64' ? 'bigint' : 'number'));
}

export const floatToBits = (ir: Emitter, x: Operand, width: 32 | 64): Operand =>
  reinterpret(ir, x, `f${width}`, `u${width}`);

export const floatFromBits = (ir: Emitter, word: Operand, width: 32 | 64): Operand =>
  reinterpret(ir, width === 32 ? ir.apply('ushr', word, 0) : word, `u${width}`, `f${width}`);

const onWord =
  (kind: 'halfToSingle' | 'singleToHalf'): Builtin =>
  (env, [x]) => {
    const { ir } = env;
    const word = ir.convert(ir.value(ir.apply('ushr', toNumber(env, x), 0)), 'u32');
    return lift(ir.convert(ir.op(kind, word), 'number'));
  };

const parallel: Builtin = (env, [first, last, stride = 1]) => {
  const { ir, flow, heap } = env;
  const step = toNumber(env, stride);
  const moves = ir.any(ir.apply('lt', 0, step), ir.apply('lt', step, 0));
  flow.require(moves, ['The step of parallel() must be above or below 0, but is ', ''], step);
  const state = heap.struct('record');
  return flow.dispatch(last, (end) => {
    const [from, to] = end === undefined ? [0, first] : [first, end];
    return { kind: 'range', parts: [toNumber(env, from), toNumber(env, to), step], state };
  });
};

export function intrinsics(): Record<string, Builtin> {
  return {
    parallel,
    accelerated: () =>
      unsupported('A kernel cannot call an accelerated function', 'Call the function that was given to accelerate().'),
    atomicAdd: atomicUpdate('add'),
    atomicMin: atomicUpdate('min'),
    atomicMax: atomicUpdate('max'),
    fma: onNumbers('fma', 3),
    popcount: onNumbers('popcount'),
    halfToSingle: onWord('halfToSingle'),
    singleToHalf: onWord('singleToHalf'),
    float32ToBits: (env, [x]) => floatToBits(env.ir, toNumber(env, x), 32),
    float64ToBits: (env, [x]) => floatToBits(env.ir, toNumber(env, x), 64),
    float32FromBits: (env, [word]) => floatFromBits(env.ir, toNumber(env, word), 32),
    float64FromBits: (env, [word]) => floatFromBits(env.ir, toBigInt(env, word), 64),
  };
}
