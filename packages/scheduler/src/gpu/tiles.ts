/** Groups of a fixed size that each take a tile of the iterations. All of their counting fits an `i32`. */
import type { Builder, Value } from '@squall/ir';
import type { Frame } from '../frame.js';
import type { Surroundings } from '../shares.js';

type Values = readonly Value[];

export const range = (length: number): number[] => Array.from({ length }, (_, at) => at);

/** The quotient and remainder of a value that is not negative, by a power of two. */
export const divide = (build: Builder, value: Value, divisor: number): [quotient: Value, remainder: Value] => [
  build.op('shr', value, Math.log2(divisor)),
  build.op('and', value, divisor - 1),
];

/** `major * stride + minor` */
export const offsetOf = (build: Builder, major: Value, stride: number, minor: Value | number): Value =>
  build.op('add', build.op('mul', major, stride), minor);

export const localIdOf = (frame: Frame): Value => frame.build.convert(frame.thread('local', 0), 'i32');

export const productOf = (build: Builder, counts: Values): Value => counts.reduce((a, b) => build.op('mul', a, b));

/** The position along each dimension, the last of them fastest. */
export function unflatten(build: Builder, flat: Value, counts: Values): Value[] {
  const positions: Value[] = [];
  let rest = build.convert(flat, 'u32');
  for (const count of counts.slice(1).reverse()) {
    positions.unshift(build.op('rem', rest, build.convert(count, 'u32')));
    rest = build.op('div', rest, build.convert(count, 'u32'));
  }
  return [rest, ...positions].map((position) => build.convert(position, 'i32'));
}

interface TileGrid extends Pick<Surroundings, 'hasGroupsToSpare'> {
  readonly counts: Values;
  readonly tile: readonly number[];
}

/** `fill` gets the first iteration of each of the group's tiles. */
export function forEachTile(
  frame: Frame,
  { counts, tile, hasGroupsToSpare }: TileGrid,
  initial: Values,
  fill: (corner: Values, carried: Values) => Values | void,
): Values {
  const { build } = frame;
  const tiles = counts.map((count, axis) => divide(build, build.op('add', count, tile[axis] - 1), tile[axis])[0]);
  const [start, step] = [frame.thread('group', 0), frame.thread('groupCount', 0)];
  const end = build.convert(productOf(build, tiles), 'u32');
  const cornerOf = (flat: Value): Values =>
    unflatten(build, flat, tiles).map((position, axis) => build.op('mul', position, tile[axis]));
  // A loop would have its invariants hoisted, to take up registers from start to end.
  if (hasGroupsToSpare) return build.if(build.op('lt', start, end), [], () => fill(cornerOf(start), []));
  return build.for({ start, end, step, name: 'tile' }, initial, (flat, carried) => fill(cornerOf(flat), carried));
}
