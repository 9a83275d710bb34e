/** How many numbers a `Vector` can hold. */
export type LaneCount = 2 | 3 | 4 | 8 | 16;

/** By recursion, which a kernel unfolds as it compiles, so that each lane is a value of its own and needs no memory. */
export function forEachLane(lanes: number, visit: (lane: number) => void): void {
  if (lanes > 1) forEachLane(lanes - 1, visit);
  visit(lanes - 1);
}

/** A method, because a kernel is compiled for its arguments' methods, but reads their fields anew at each call. */
export const COUNT_LANES = Symbol('countLanes');

/** The first four lanes are named fields, because V8 takes ten times as long to make an object that has elements. */
export function laneOf(vector: Vector, lane: number): number {
  if (lane < 2) return lane === 0 ? vector.x : vector.y;
  return lane === 2 ? vector.z! : lane === 3 ? vector.w! : vector[lane];
}

/** A few numbers that are computed on together. `v[k]` reads a lane. Operations give new vectors. */
export abstract class Vector<Lanes extends LaneCount = LaneCount> {
  readonly [lane: number]: number;
  declare readonly x: number;
  declare readonly y: number;
  /** `undefined` in a vector that is too short. */
  declare readonly z: Lanes extends 2 ? undefined : number;
  /** `undefined` in a vector that is too short. */
  declare readonly w: Lanes extends 2 | 3 ? undefined : number;

  /** @internal */
  abstract [COUNT_LANES](): Lanes;

  /** The number of lanes. */
  get length(): Lanes {
    return this[COUNT_LANES]();
  }

  /** @throws RangeError unless there are 2, 3, 4, 8 or 16 numbers. */
  static of<Values extends number[] & { length: LaneCount }>(...values: Values): Vector<Values['length']> {
    return Vector.from(values.length, (lane) => values[lane]);
  }

  /** A vector whose lanes all hold `value`, or what it gives for each. In a kernel, `lanes` must be a constant. */
  static from<Lanes extends LaneCount>(lanes: Lanes, value: number | ((lane: number) => number)): Vector<Lanes> {
    const type = CLASSES[lanes];
    if (type === undefined) throw new RangeError(`A vector has 2, 3, 4, 8 or 16 lanes, not ${lanes}`);
    const at = typeof value === 'number' ? () => value : value;
    const cells: Record<string, number> = new type() as never;
    cells.x = at(0);
    cells.y = at(1);
    if (lanes > 2) cells.z = at(2);
    if (lanes > 3) cells.w = at(3);
    if (lanes > 4) forEachLane(lanes - 4, (lane) => (cells[lane + 4] = at(lane + 4)));
    return cells as never;
  }

  get 0(): number {
    return this.x;
  }

  get 1(): number {
    return this.y;
  }

  get 2(): number {
    return this.z!;
  }

  get 3(): number {
    return this.w!;
  }

  map(transform: (value: number, lane: number) => number): Vector<Lanes> {
    return Vector.from(this.length, (lane) => transform(laneOf(this, lane), lane));
  }

  add(other: Vector<Lanes> | number): Vector<Lanes> {
    return combine(this, other, (a, b) => a + b);
  }

  sub(other: Vector<Lanes> | number): Vector<Lanes> {
    return combine(this, other, (a, b) => a - b);
  }

  mul(other: Vector<Lanes> | number): Vector<Lanes> {
    return combine(this, other, (a, b) => a * b);
  }

  div(other: Vector<Lanes> | number): Vector<Lanes> {
    return combine(this, other, (a, b) => a / b);
  }

  min(other: Vector<Lanes> | number): Vector<Lanes> {
    return combine(this, other, Math.min);
  }

  max(other: Vector<Lanes> | number): Vector<Lanes> {
    return combine(this, other, Math.max);
  }

  /** Adds the lanes, from the first to the last. */
  sum(): number {
    let total = this.x;
    forEachLane(this.length - 1, (lane) => (total += laneOf(this, lane + 1)));
    return total;
  }

  dot(other: Vector<Lanes>): number {
    return this.mul(other).sum();
  }

  cross(this: Vector<3>, other: Vector<3>): Vector<3> {
    requireLanes(this, 3);
    requireLanes(other, 3);
    return Vector.of(
      this.y * other.z - this.z * other.y,
      this.z * other.x - this.x * other.z,
      this.x * other.y - this.y * other.x,
    );
  }

  /** The Euclidean length. */
  norm(): number {
    return Math.sqrt(this.dot(this));
  }

  /** Scaled to a norm of 1. A vector of zeros gives NaNs. */
  normalize(): Vector<Lanes> {
    return this.div(this.norm());
  }
}

function classOf(lanes: LaneCount): new () => Vector {
  return class extends Vector {
    [COUNT_LANES](): LaneCount {
      return lanes;
    }
  };
}

const CLASSES = { 2: classOf(2), 3: classOf(3), 4: classOf(4), 8: classOf(8), 16: classOf(16) };

export function requireLanes({ length }: { readonly length: number }, lanes: number): void {
  if (length !== lanes) throw new RangeError(`Expected a vector of ${lanes} lanes, but got one of ${length}`);
}

function combine<Lanes extends LaneCount>(
  left: Vector<Lanes>,
  right: Vector<Lanes> | number,
  operate: (a: number, b: number) => number,
): Vector<Lanes> {
  if (typeof right === 'number') return Vector.from(left.length, (lane) => operate(laneOf(left, lane), right));
  requireLanes(right, left.length);
  return Vector.from(left.length, (lane) => operate(laneOf(left, lane), laneOf(right, lane)));
}
