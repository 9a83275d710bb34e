/** Those who may race: the iterations of a loop, and the work-items of a grid. */
import type { Triple } from '@squall/core';
import type { Actor, Shadows } from './shadow.js';

export interface NamedActor extends Actor {
  readonly shadows: Shadows;
  /** Takes its own id, or that of one which is concurrent with it. */
  nameOf(id: number): string;
}

/** The iteration that a loop is in. Ids go on counting from one run of the loop to the next. */
export class Iteration implements NamedActor {
  id = 0;
  readonly phase = 0;
  private firstId = 1;
  private first = 0;
  private step = 0;

  constructor(
    private readonly counter: string,
    readonly shadows: Shadows,
  ) {}

  restart(): void {
    this.firstId = this.id + 1;
  }

  advance(counter: number): void {
    if (++this.id === this.firstId) this.first = counter;
    else if (this.id === this.firstId + 1) this.step = counter - this.first;
  }

  isConcurrent(id: number): boolean {
    return id >= this.firstId && id !== this.id;
  }

  nameOf(id: number): string {
    return `iteration ${this.counter} = ${this.first + (id - this.firstId) * this.step}`;
  }
}

function describePlace(flat: number, size: Triple): string {
  const [x, y, z] = [flat % size[0], Math.floor(flat / size[0]) % size[1], Math.floor(flat / (size[0] * size[1]))];
  if (size[2] > 1) return `(${x}, ${y}, ${z})`;
  return size[1] > 1 ? `(${x}, ${y})` : String(x);
}

export class Grid {
  readonly groupVolume: number;

  constructor(
    private readonly groupCount: Triple,
    private readonly groupSize: Triple,
  ) {
    this.groupVolume = groupSize[0] * groupSize[1] * groupSize[2];
  }

  groupOf(id: number): number {
    return Math.floor((id - 1) / this.groupVolume);
  }

  nameOf(id: number): string {
    const item = describePlace((id - 1) % this.groupVolume, this.groupSize);
    return `work-item ${item} of group ${describePlace(this.groupOf(id), this.groupCount)}`;
  }
}

/** A work-item as one kind of memory sees it: only the barriers that order that memory advance its phase. */
export class WorkItem implements NamedActor {
  phase = 0;

  constructor(
    readonly id: number,
    private readonly grid: Grid,
    readonly shadows: Shadows,
  ) {}

  isConcurrent(id: number, phase: number): boolean {
    return id !== this.id && (phase === this.phase || this.grid.groupOf(id) !== this.grid.groupOf(this.id));
  }

  nameOf(id: number): string {
    return this.grid.nameOf(id);
  }
}
