/**
 * How a tile of a scan learns the totals of all before it (Merrill and Garland's decoupled look-back, 2016). Each tile
 * posts its own totals, and then its running ones. Unlike theirs, every 32 bits of a posting carry its state, so that
 * totals of any size need no fence; and fractions are always added in one order, so that their bits never vary.
 */
import { isFloat, unsignedOf, type Builder, type IntegerType, type Type, type Value } from '@squall/ir';
import { fromStorage, shuffle, storageOf } from '../reduce-group.js';
import { offsetOf, range } from './tiles.js';
import { wordsIn, wordsOf } from '../value-sizes.js';

type Values = readonly Value[];
export type Combine = (earlier: Values, later: Values) => Values;

const [EMPTY, OWN, RUNNING] = [0, 1, 2];

export const choose = (build: Builder, condition: Value, ifTrue: Values, ifFalse: Values): Values =>
  ifTrue.map((value, at) => build.select(condition, value, ifFalse[at]));

/** Each of the first `width` lanes gets the totals of itself and those below it. */
export function scanLanes(build: Builder, values: Values, lane: Value, width: number, combine: Combine): Values {
  for (let distance = 1; distance < width; distance *= 2) {
    const below = shuffle(build, values, build.op('max', build.op('sub', lane, distance), 0));
    values = choose(build, build.op('le', distance, lane), combine(below, values), values);
  }
  return values;
}

/** The first posting's place holds the count of the tiles that have started. */
export class Postings {
  private readonly types: readonly Type[];

  constructor(
    private readonly build: Builder,
    private readonly board: Value,
    private readonly identities: Values,
    private readonly combine: Combine,
  ) {
    this.types = identities.map(({ type }) => type);
  }

  /** Tiles are numbered as they start, so that none waits for one that has not. */
  takeTile(): Value {
    const { build } = this;
    const args = [this.board, build.constant('i32', 0), build.constant('u64', 1)];
    return build.convert(build.emit({ kind: 'atomic', operator: 'add' }, args, ['u64'])[0], 'i32');
  }

  /** For one whole subgroup. Gives the totals before the tile. */
  exchange(tile: Value, own: Values, lane: Value, width: number): Values {
    const { build } = this;
    const isFirst = build.op('eq', lane, 0);
    build.if(isFirst, [], () => this.post(tile, OWN, own));
    const before = this.lookBack(tile, lane, width);
    build.if(isFirst, [], () => this.post(tile, RUNNING, this.combine(before, own)));
    return before;
  }

  private lookBack(tile: Value, lane: Value, width: number): Values {
    const { build, types, identities } = this;
    const keepsOrder = types.some((type) => isFloat(type));
    // A later posting hides all before it, unless it has only its own totals.
    const join: Combine = (earlier, later) =>
      choose(
        build,
        build.op('eq', later[0], OWN),
        [earlier[0], ...this.combine(earlier.slice(1), later.slice(1))],
        later,
      );

    return build.loop([tile, ...identities], types, ([end, ...sofar], label) => {
      const other = build.op('add', build.op('sub', end, width), lane);
      const start = (): Values => [build.constant('u32', RUNNING), ...identities];
      const posting = build.if(build.op('lt', other, 0), ['u32', ...types], start, () => this.read(other));
      const [state, ...totals] = keepsOrder
        ? range(width)
            .map((each) => shuffle(build, posting, build.constant('u32', each)))
            .reduce(join)
        : shuffle(build, scanLanes(build, posting, lane, width, join), build.constant('u32', width - 1));
      const all = this.combine(totals, sofar);
      build.if(build.op('eq', state, RUNNING), [], () => build.exit(label, all));
      if (keepsOrder) return [end, ...sofar];
      return choose(build, build.op('eq', state, OWN), [build.op('sub', end, width), ...all], [end, ...sofar]);
    });
  }

  private cellsOf(tile: Value): Value[] {
    const words = wordsOf(this.types);
    return range(words).map((word) => offsetOf(this.build, tile, words, words + word));
  }

  private post(tile: Value, state: number, totals: Values): void {
    const { build } = this;
    const words = totals.flatMap((value) => {
      const bits = build.convert(isFloat(value.type) ? build.bitcast(value, unsignedOf(value.type)) : value, 'u64');
      return range(wordsIn(value.type)).map((half) => build.op('and', build.op('shr', bits, 32 * half), 2 ** 32 - 1));
    });
    this.cellsOf(tile).forEach((cell, at) => {
      const args = [this.board, cell, build.op('or', words[at], state * 2 ** 32)];
      build.emit({ kind: 'atomic', operator: 'exchange' }, args, ['u64']);
    });
  }

  /** A posting that is half replaced counts as none. */
  private read(tile: Value): Values {
    const { build, identities } = this;
    const cells = this.cellsOf(tile).map(
      (cell) => build.emit({ kind: 'atomic', operator: 'load' }, [this.board, cell], ['u64'])[0],
    );
    const state = cells
      .map((cell) => build.convert(build.op('shr', cell, 32), 'u32'))
      .reduce((a, b) => build.op('and', a, b));
    const totals = this.types.map((type) => {
      const [low, high] = cells.splice(0, wordsIn(type));
      const bits = high ? build.op('or', build.op('and', low, 2 ** 32 - 1), build.op('shl', high, 32)) : low;
      if (isFloat(type)) return build.bitcast(build.convert(bits, unsignedOf(type)), type);
      return fromStorage(build, build.convert(bits, storageOf(type) as IntegerType), type);
    });
    return [state, ...choose(build, build.op('eq', state, EMPTY), identities, totals)];
  }
}
