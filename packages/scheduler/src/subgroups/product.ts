/** `multiplyMatrices` as a loop, for a target that lacks it. */
import type { MatrixShape } from '@squall/core';
import { cornerOfLane, laneAlongX, unpackRegister, type Builder, type Value } from '@squall/ir';
import type { Lanes } from './lanes.js';

type Values = readonly Value[];

/** The left operand's four, and then the right one's. */
export const FACTOR_REGISTERS = 8;

/** Widening a half may take a dozen ops, so its own lane does that, once. Other elements are shared as they are packed. */
export const sharedBy = ({ element }: MatrixShape) =>
  element === 'f16' ? (['f32', 2 * FACTOR_REGISTERS] as const) : (['u32', FACTOR_REGISTERS] as const);

export function multiplyAcrossLanes(build: Builder, lanes: Lanes, shape: MatrixShape, args: Values): Values {
  const [factors, initial] = [args.slice(0, FACTOR_REGISTERS), args.slice(FACTOR_REGISTERS)];
  const unpack = (register: Value): Values => unpackRegister(build, shape, register);
  const isWidened = sharedBy(shape)[0] === 'f32';
  const [row, column] = cornerOfLane(build, laneAlongX(build, 'u32'));
  // Totals wrap, which signed arithmetic may not.
  const wrapping = (value: Value): Value => (value.type === 'i32' ? build.convert(value, 'u32') : value);

  const sums = lanes.share(isWidened ? factors.flatMap(unpack) : factors, (read) =>
    build.for({ start: build.constant('u32', 0), end: 4, name: 'part' }, initial.map(wrapping), (part, totals) => {
      const termsOf = (registers: readonly number[], line: Value): Values => {
        const holder = build.op('add', build.op('mul', line, 4), part);
        const termsIn = (at: number): Values =>
          isWidened ? [read(2 * at, holder), read(2 * at + 1, holder)] : unpack(read(at, holder));
        return registers.flatMap(termsIn).map(wrapping);
      };
      const rows = [0, 1].map((half) => termsOf([half, half + 2], row));
      const columns = [0, 1, 2, 3].map((at) => termsOf([4 + (at & 2), 5 + (at & 2)], build.op('add', column, at & 1)));
      return totals.map((total, at) => {
        const [left, right] = [rows[(at >> 1) & 1], columns[2 * (at >> 2) + (at & 1)]];
        return left.reduce((sum, term, step) => build.op('add', sum, build.op('mul', term, right[step])), total);
      });
    }),
  );
  return sums.map((sum, at) => build.convert(sum, initial[at].type));
}
