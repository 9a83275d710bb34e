/**
 * Integer division by a constant as shifts and a multiplication (Granlund and Montgomery, 1994, figure 4.1). ptxas leaves that to
 * the compiler before it, and takes some twenty instructions even to divide by 4.
 */
import { bitsOf, constantOf, isInteger, isSigned } from '@squall/backend-sdk';
import { rewriteFunc, unsignedOf } from '@squall/backend-sdk/unstable';
import type { Pass, Value } from '@squall/backend-sdk';
import type { Builder } from '@squall/backend-sdk/unstable';

type IntegerType = Parameters<typeof bitsOf>[0];

function divideUnsigned(build: Builder, dividend: Value, divisor: bigint): Value {
  const bits = divisor === 1n ? 0 : (divisor - 1n).toString(2).length;
  const excess = (1n << BigInt(bits)) - divisor;
  if (excess === 0n) return build.op('shr', dividend, bits);
  const multiplier = (excess << BigInt(bitsOf(dividend.type as IntegerType))) / divisor + 1n;
  const high = build.op('mulHigh', dividend, multiplier);
  return build.op('shr', build.op('add', high, build.op('shr', build.op('sub', dividend, high), 1)), bits - 1);
}

function divide(build: Builder, dividend: Value, divisor: bigint): Value {
  const type = dividend.type as IntegerType;
  if (!isSigned(type)) return divideUnsigned(build, dividend, divisor);
  const isNegative = build.op('lt', dividend, 0);
  const withSign = (value: Value): Value => build.select(isNegative, build.op('sub', 0, value), value);
  const magnitude = withSign(build.convert(dividend, unsignedOf(type)));
  return build.convert(withSign(divideUnsigned(build, magnitude, divisor)), type);
}

export const DIVIDE_BY_CONSTANTS: Pass = {
  name: 'divide-by-constants',
  run: (func) =>
    rewriteFunc(func, (op, rewriter) => {
      if ((op.kind !== 'div' && op.kind !== 'rem') || !isInteger(op.results[0].type)) return undefined;
      const { build } = rewriter;
      const divisor = BigInt(constantOf(op.args[1]) ?? 0);
      if (divisor <= 0n) return undefined;
      const [dividend] = rewriter.args(op);
      const isMask = op.kind === 'rem' && !isSigned(dividend.type) && (divisor & (divisor - 1n)) === 0n;
      if (isMask) return [build.op('and', dividend, divisor - 1n)];
      const quotient = divide(build, dividend, divisor);
      return [op.kind === 'div' ? quotient : build.op('sub', dividend, build.op('mul', quotient, divisor))];
    }),
};
