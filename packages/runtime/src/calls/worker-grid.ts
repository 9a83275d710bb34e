import { inspect } from 'node:util';
import type { Triple } from '@squall/core';

function tripleOf(what: string, sizes: readonly number[], least: number): Triple {
  for (const size of sizes) {
    if (typeof size !== 'number') throw new TypeError(`The ${what} must be a number, not ${inspect(size)}`);
    if (!Number.isSafeInteger(size) || size < least)
      throw new RangeError(`The ${what} must be a whole number from ${least}, not ${size}`);
  }
  const [x, y = 1, z = 1] = sizes;
  return Object.freeze([x, y, z] as const);
}

/** The work-items that run a `KernelContext` kernel. A grid that is no multiple of its group size is rounded up. */
export abstract class WorkerGrid {
  #globalWork: Triple;
  #localWork?: Triple;
  #globalOffset = tripleOf('offset of a grid', [0, 0, 0], 0);

  protected constructor(...sizes: number[]) {
    this.#globalWork = tripleOf('size of a grid', sizes, 0);
  }

  /** The number of work-items along x, y and z. */
  get globalWork(): Triple {
    return this.#globalWork;
  }

  /** The size of a group, if it has been set. */
  get localWork(): Triple | undefined {
    return this.#localWork;
  }

  /** The first `globalIdx`, `globalIdy` and `globalIdz`. */
  get globalOffset(): Triple {
    return this.#globalOffset;
  }

  /** Makes the global ids count from these, and not from 0. Those of groups, and those within a group, do not change. */
  setGlobalOffset(x: number, y = 0, z = 0): this {
    this.#globalOffset = tripleOf('offset of a grid', [x, y, z], 0);
    return this;
  }

  /** Changes the number of work-items, from the next launch. */
  setGlobalWork(x: number, y = 1, z = 1): this {
    this.#globalWork = tripleOf('size of a grid', [x, y, z], 0);
    return this;
  }

  /** Sets the size of a group. Without one, Squall chooses a size and runs exactly the work-items of the grid. */
  setLocalWork(x: number, y = 1, z = 1): this {
    this.#localWork = tripleOf('size of a group', [x, y, z], 1);
    return this;
  }
}

/** A row of work-items. */
export class WorkerGrid1D extends WorkerGrid {
  constructor(x: number) {
    super(x);
  }
}

/** A plane of work-items. */
export class WorkerGrid2D extends WorkerGrid {
  constructor(x: number, y: number) {
    super(x, y);
  }
}

/** A box of work-items. */
export class WorkerGrid3D extends WorkerGrid {
  constructor(x: number, y: number, z: number) {
    super(x, y, z);
  }
}
