import { Builder, interpret, newValue, someOp } from '@squall/ir';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { DIVIDE_BY_CONSTANTS } from '../src/divide-by-constants.js';

it.each(['i32', 'u32', 'i64', 'u64'] as const)('divides %s by a constant with no division', (type) => {
  const bits = BigInt(type.slice(1));
  const [min, max] = type[0] === 'i' ? [-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n] : [0n, 2n ** bits - 1n];
  const scalar = (value: bigint) => (bits === 64n ? value : Number(value));
  const divisors = fc.oneof(fc.bigInt(1n, 70n), fc.bigInt(1n, max));
  const agrees = (dividend: bigint, divisor: bigint): void => {
    const [build, param] = [new Builder(), newValue(type)];
    const plain = build.func('divide', [param], [type, type], () =>
      (['div', 'rem'] as const).map((kind) => build.op(kind, param, scalar(divisor))),
    );
    const func = DIVIDE_BY_CONSTANTS.run(plain);
    expect(someOp(func.body.ops, ({ kind }) => kind === 'div' || kind === 'rem')).toBe(false);
    expect(interpret(func, [scalar(dividend)])).toEqual([dividend / divisor, dividend % divisor].map(scalar));
  };
  fc.assert(fc.property(fc.bigInt(min, max), divisors, agrees), { seed: 1, numRuns: 500 });
});
