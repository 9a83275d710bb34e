import type { Builder, Pass, Value } from '@squall/ir';
import { legalizingPass } from './pass.js';

const [INFINITY, HALF_INFINITY] = [0x7f800000, 0x7c00];
/** The difference between the exponents' biases, and the f32 that is the least normal half. */
const [REBIAS, LEAST_NORMAL] = [112 << 23, 113 << 23];

/** A subnormal is made as a difference of normal numbers, because a device may flush those of f32. */
function widen(build: Builder, bits: Value): Value {
  const magnitude = build.op('and', bits, 0x7fff);
  const shifted = build.op('shl', magnitude, 13);
  const raised = build.bitcast(build.op('add', shifted, LEAST_NORMAL), 'f32');
  const subnormal = build.bitcast(build.op('sub', raised, 2 ** -14), 'u32');
  const finite = build.select(build.op('lt', magnitude, 0x400), subnormal, build.op('add', shifted, REBIAS));
  const word = build.select(build.op('lt', magnitude, HALF_INFINITY), finite, build.op('or', shifted, INFINITY));
  return build.op('or', word, build.op('shl', build.op('and', bits, 0x8000), 16));
}

function narrow(build: Builder, word: Value): Value {
  const magnitude = build.op('and', word, 0x7fffffff);
  const odd = build.op('and', build.op('shr', magnitude, 13), 1);
  const normal = build.op('shr', build.op('add', build.op('sub', magnitude, REBIAS - 0xfff), odd), 13);
  // Adding a half rounds to the last place of a subnormal.
  const sum = build.op('add', build.bitcast(magnitude, 'f32'), 0.5);
  const subnormal = build.op('sub', build.bitcast(sum, 'u32'), 126 << 23);
  const number = build.select(
    build.op('lt', magnitude, LEAST_NORMAL),
    subnormal,
    build.op('min', normal, HALF_INFINITY),
  );
  const signed = build.op('or', number, build.op('and', build.op('shr', word, 16), 0x8000));
  return build.select(build.op('lt', INFINITY, magnitude), 0x7e00, signed);
}

/** For a target without `halves`. */
export const EXPAND_HALVES: Pass = legalizingPass('expand-halves', (op, rewriter) => {
  if (op.kind !== 'halfToSingle' && op.kind !== 'singleToHalf') return undefined;
  return [(op.kind === 'halfToSingle' ? widen : narrow)(rewriter.build, rewriter.args(op)[0])];
});
