import { load, store, type FlatArray } from './flat-array.js';
import { COUNT_LANES, forEachLane, laneOf, requireLanes, Vector, type LaneCount } from './vector.js';

/** A view of a flat array of numbers as vectors, which lie side by side with no padding. */
export class VectorArray<Data extends FlatArray<number> = FlatArray<number>, Lanes extends LaneCount = LaneCount> {
  readonly data: Data;
  /** The number of vectors. */
  readonly length: number;
  /** Its class makes the number of lanes a constant in kernels. */
  private readonly zero: Vector<Lanes>;

  /** @throws RangeError unless `data` holds a whole number of vectors. */
  constructor(data: Data, lanes: Lanes) {
    this.zero = Vector.from(lanes, 0);
    if (data.length % lanes !== 0) {
      throw new RangeError(`An array of length ${data.length} does not divide into vectors of ${lanes} lanes`);
    }
    this.data = data;
    this.length = Math.floor(data.length / lanes);
  }

  get lanes(): Lanes {
    return this.zero[COUNT_LANES]();
  }

  get(index: number): Vector<Lanes> {
    return Vector.from(this.lanes, (lane) => load(this.data, index * this.lanes + lane) as number);
  }

  /** Each lane converts as a store to `data` does. */
  set(index: number, vector: Vector<Lanes>): void {
    requireLanes(vector, this.lanes);
    forEachLane(this.lanes, (lane) => store(this.data, index * this.lanes + lane, laneOf(vector, lane)));
  }
}
