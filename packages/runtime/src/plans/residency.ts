/** Applies a plan's declarations: which bytes move, and when. */
import type { TypedArray } from '@squall/core';
import type { DeviceHandle } from '../devices/device.js';
import type { Stream } from '../execute/stream.js';
import type { Batching } from '../execute/task.js';
import type { Work } from '../execute/work.js';
import type { Allocation } from '../memory/allocation.js';
import { storeOf } from '../memory/device-store.js';
import { bytesOf, Memory } from '../memory/memory.js';
import { intersect, spanning, subtract, union, type Spans } from '../memory/spans.js';

export interface Declaration {
  /** `resident` covers every other declaration that moves nothing by itself. */
  readonly kind: 'uploadOnce' | 'upload' | 'download' | 'scratch' | 'resident';
  readonly array: TypedArray;
}

export interface MemoryRules {
  /** Lets devices work on the host's undeclared arrays directly. */
  readonly inPlace: boolean;
  readonly memoryLimit: number;
  readonly batchBytes: number;
}

export class Residency {
  readonly memory = new Memory();
  /** The bytes of each `ArrayBuffer` that have a declaration. */
  private readonly declared = new Map<ArrayBufferLike, Spans>();
  /** Those whose copy on a device outlasts an execution. The host may change any others in between. */
  private readonly kept = new Map<ArrayBufferLike, Spans>();
  private batchBytes = Infinity;

  constructor(private readonly declarations: readonly Declaration[]) {
    for (const { kind, array } of declarations) {
      for (const bytes of kind === 'download' ? [this.declared] : [this.declared, this.kept]) {
        bytes.set(array.buffer, union(bytes.get(array.buffer) ?? [], bytesOf(array)));
      }
    }
  }

  get buffers(): ArrayBufferLike[] {
    return [...this.declared.keys()];
  }

  /** The arrays that move at every execution. */
  get moving(): TypedArray[] {
    return this.declarations.filter(({ kind }) => kind === 'upload' || kind === 'download').map(({ array }) => array);
  }

  /** Whether each execution would copy the array to or from a device. */
  alwaysMoves(array: TypedArray, batchBytes: number): boolean {
    return (
      array.byteLength > batchBytes ||
      this.isUndeclared(array) ||
      this.moving.some(({ buffer }) => buffer === array.buffer)
    );
  }

  isUndeclared(array: TypedArray): boolean {
    return !storeOf(array) && !this.isDeclared(array.buffer, bytesOf(array));
  }

  private isDeclared(buffer: ArrayBufferLike, spans: Spans): boolean {
    return intersect(spans, this.declared.get(buffer) ?? []).length > 0;
  }

  batchingAt(bytes: number): Batching | undefined {
    if (bytes === Infinity) return undefined;
    const isDownloaded = (array: TypedArray): boolean => {
      const own = this.declarations.filter((each) => each.kind === 'download' && each.array.buffer === array.buffer);
      return subtract(bytesOf(array), union(...own.map((each) => bytesOf(each.array)))).length === 0;
    };
    return {
      bytes,
      streams: (array) => {
        const { start, end } = this.memory.allocationOf(array);
        return end - start > bytes && !storeOf(array);
      },
      mayChange: (array) => this.isUndeclared(array) || isDownloaded(array),
    };
  }

  /** The allocations that an execution with these arrays would touch, if it has no need to make any. */
  allocationsFor(arrays: readonly TypedArray[]): Allocation[] | undefined {
    const { memory } = this;
    const all = [...this.declarations.map(({ array }) => array), ...arrays];
    const own = all.map((array) => memory.find(array));
    if (!own.every((allocation) => allocation !== undefined)) return undefined;
    return [...new Set([...own, ...all.flatMap(({ buffer }) => memory.within(buffer))])];
  }

  /** Starts an execution that uses these arrays. */
  *begin(arrays: readonly TypedArray[], { inPlace, memoryLimit, batchBytes }: MemoryRules, stream: Stream): Work<void> {
    const all = [...this.declarations.map(({ array }) => array), ...arrays];
    const buffers = new Set(all.map(({ buffer }) => buffer));
    this.memory.releaseAllBut(buffers, stream);
    for (const buffer of buffers) {
      for (const allocation of this.memory.within(buffer)) {
        allocation.hostWrote(subtract(spanning(allocation.start, allocation.end), this.kept.get(buffer) ?? []));
      }
    }
    const { budget } = this.memory;
    const isStricter = memoryLimit < budget.limit || batchBytes < this.batchBytes || (budget.mayShare && !inPlace);
    if (isStricter) this.memory.shedSpareCopies(stream);
    [budget.limit, this.batchBytes] = [memoryLimit, batchBytes];
    budget.mayShare = inPlace ? ({ memory, start, end }) => !this.isDeclared(memory, spanning(start, end)) : undefined;
    yield* this.memory.adopt(all, stream);
  }

  /** Makes a graph's transfers to the device. `deviceFor` tells where an array is needed first, if whole. */
  *enter(
    declarations: readonly Declaration[],
    deviceFor: (array: TypedArray) => DeviceHandle | undefined,
    stream: Stream,
  ): Work<void> {
    for (const { kind, array } of declarations) {
      if ((kind !== 'upload' && kind !== 'uploadOnce') || array.length === 0) continue;
      const allocation = this.memory.allocationOf(array);
      if (kind === 'upload') allocation.hostWrote(bytesOf(array));
      const device = deviceFor(array);
      if (device) yield* allocation.bring(bytesOf(array), device, stream);
    }
  }

  *leave(declarations: readonly Declaration[], stream: Stream): Work<void> {
    const downloads = declarations.filter(({ kind }) => kind === 'download');
    if (downloads.length > 0)
      yield* this.fetch(
        downloads.map(({ array }) => array),
        stream,
      );
  }

  *copyBackUndeclared(written: Iterable<TypedArray>, stream: Stream): Work<void> {
    for (const array of written) {
      if (storeOf(array)) continue;
      yield* this.memory
        .allocationOf(array)
        .copyBack(subtract(bytesOf(array), this.declared.get(array.buffer) ?? []), stream);
    }
    yield* stream.flush();
  }

  *fetch(arrays: readonly TypedArray[], stream: Stream): Work<void> {
    for (const [allocation, spans] of this.memory.partsOf(arrays)) yield* allocation.copyBack(spans, stream);
    yield* stream.flush();
  }

  /** What trials upload is not yet the first execution's: the host may still fill those arrays. */
  *forgettingUploads(trials: Work<void>): Work<void> {
    const { memory, buffers } = this;
    const uploaded = buffers.map((buffer) => union(memory.within(buffer).flatMap((each) => each.onDevices())));
    try {
      yield* trials;
    } finally {
      for (const [at, buffer] of buffers.entries())
        for (const allocation of memory.within(buffer)) allocation.forgetUploadsBut(uploaded[at]);
    }
  }

  /** What only a device holds is lost. */
  release(stream: Stream): void {
    this.memory.releaseAllBut(new Set(), stream);
  }
}
