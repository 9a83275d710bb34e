/** Remembers who has touched each element, outside the heap, so that a large array costs no objects. */
import type { TypedArray } from '@squall/core';
import type { AccessKind } from '@squall/ir';

/** An iteration or a work-item, at some moment. */
export interface Actor {
  /** At least 1. */
  readonly id: number;
  /** How many barriers it has passed. */
  readonly phase: number;
  /** Whether nothing orders it after the access that had this id and phase. */
  isConcurrent(id: number, phase: number): boolean;
}

export interface Visit {
  readonly id: number;
  readonly site: number;
  readonly kind: AccessKind;
}

const CONFLICTS: Record<AccessKind, readonly AccessKind[]> = {
  read: ['write', 'atomicWrite'],
  atomicRead: ['write'],
  atomicWrite: ['write', 'read'],
  write: ['write', 'atomicWrite', 'read', 'atomicRead'],
};

/** Of two concurrent visitors, at least one differs from whoever comes next. Each is an id, and a phase with a site. */
const WORDS_PER_CELL = 4;
const SITES = 2 ** 20;

/** The history of one buffer. A cell is `unit` bytes, the smallest element that it is seen as. */
export class Shadow {
  private readonly visits: Partial<Record<AccessKind, Float64Array>> = {};

  constructor(
    private readonly bytes: number,
    private readonly unit: number,
  ) {}

  isWritten(array: TypedArray, index: number): boolean {
    const at = this.wordOf(array, index);
    return Boolean(this.visits.write?.[at] || this.visits.atomicWrite?.[at]);
  }

  /** Notes an access, and gives an earlier one that races with it. `changes` is false for a store of what is there. */
  visit(
    actor: Actor,
    site: number,
    kind: AccessKind,
    array: TypedArray,
    index: number,
    changes: boolean,
  ): Visit | undefined {
    const own = (this.visits[kind] ??= new Float64Array(Math.ceil(this.bytes / this.unit) * WORDS_PER_CELL));
    const isConcurrent = (words: Float64Array, at: number): boolean =>
      words[at] !== 0 && actor.isConcurrent(words[at], Math.floor(words[at + 1] / SITES));
    let rival: Visit | undefined;
    for (let cell = this.wordOf(array, index); cell < this.wordOf(array, index + 1); cell += WORDS_PER_CELL) {
      for (const other of CONFLICTS[kind]) {
        const words = this.visits[other];
        if (!words || (other === 'write' && !changes)) continue;
        const at = isConcurrent(words, cell) ? cell : cell + 2;
        if (isConcurrent(words, at)) rival ??= { id: words[at], site: words[at + 1] % SITES, kind: other };
      }
      const free = isConcurrent(own, cell) ? cell + 2 : cell;
      if (isConcurrent(own, free)) continue;
      own[free] = actor.id;
      own[free + 1] = actor.phase * SITES + site;
    }
    return rival;
  }

  private wordOf(array: TypedArray, index: number): number {
    return Math.floor((array.byteOffset + index * array.BYTES_PER_ELEMENT) / this.unit) * WORDS_PER_CELL;
  }
}

/** A shadow for each buffer that some actors share. */
export class Shadows {
  private readonly byBuffer = new Map<ArrayBufferLike, Shadow>();

  /** `views` are the kernel's arrays. */
  constructor(private readonly views: readonly TypedArray[]) {}

  of(array: TypedArray): Shadow {
    const { buffer } = array;
    let shadow = this.byBuffer.get(buffer);
    if (!shadow) {
      const aliases = [array, ...this.views.filter((view) => view.buffer === buffer)];
      shadow = new Shadow(buffer.byteLength, Math.min(...aliases.map((view) => view.BYTES_PER_ELEMENT)));
      this.byBuffer.set(buffer, shadow);
    }
    return shadow;
  }
}
