import type { DeviceBuffer } from '@squall/backend-sdk';
import { DeviceError } from '@squall/core';
import type { DeviceHandle } from '../devices/device.js';
import type { Stream } from '../execute/stream.js';
import type { Work } from '../execute/work.js';
import { inPieces, intersect, sameSpans, spanning, subtract, union, type Span, type Spans } from './spans.js';
import { Budget, type Supply } from './supply.js';

interface Copy {
  readonly buffer: DeviceBuffer;
  current: Spans;
}

export const changedArray = (): TypeError =>
  new TypeError('An array was detached or resized while Squall was using it');

/** Where an allocation's bytes are current, at one moment. */
export interface Whereabouts {
  readonly onHost: Spans;
  readonly isBlank: boolean;
  readonly copies: readonly Readonly<Copy & { device: DeviceHandle }>[];
}

/** Some bytes as they were: the host's, and those that only a device had. */
export interface Snapshot {
  readonly span: Span;
  readonly host?: Uint8Array;
  readonly offHost: Spans;
  readonly elsewhere: readonly (readonly [device: DeviceHandle, start: number, bytes: Uint8Array])[];
}

/**
 * A range of an `ArrayBuffer`, its copies on devices, and which bytes of each are up to date once the commands so far have
 * run. A byte that is current nowhere was lost when a driver failed. Spans count from the start of the `ArrayBuffer`.
 */
export class Allocation {
  /** Grows whenever its bytes may have changed. */
  changes = 0;
  /** The same for the arrays that two walks through a task make in the same `role`. */
  identity: unknown;
  private readonly copies = new Map<DeviceHandle, Copy>();
  private readonly supply: Supply;
  private onHost: Spans;
  private isBlank: boolean;

  /** `isBlank` says that the host's bytes are all zero, so that a device can clear its own. */
  constructor(
    readonly memory: ArrayBufferLike,
    readonly start: number,
    readonly end: number,
    { isBlank = false, supply = new Budget(), role }: { isBlank?: boolean; supply?: Supply; role?: string } = {},
  ) {
    this.identity = role ?? this;
    this.isBlank = isBlank;
    this.supply = supply;
    this.onHost = spanning(start, end);
  }

  bufferOn(device: DeviceHandle): DeviceBuffer {
    return this.copyOn(device).buffer;
  }

  isOnHost(spans: Spans): boolean {
    return this.offHost(spans).length === 0;
  }

  offHost(spans: Spans): Spans {
    return subtract(spans, this.onHost);
  }

  onDevices(): Spans {
    return union(...Array.from(this.copies.values(), ({ current }) => current));
  }

  /** Has devices take the host's bytes anew when they need them, apart from these. */
  forgetUploadsBut(kept: Spans): void {
    this.hostWrote(subtract(this.onHost, kept));
  }

  whereabouts(): Whereabouts {
    const { onHost, isBlank } = this;
    return { onHost, isBlank, copies: Array.from(this.copies, ([device, copy]) => ({ device, ...copy })) };
  }

  has({ device, buffer }: Whereabouts['copies'][number]): boolean {
    return this.copies.get(device)?.buffer === buffer;
  }

  isAt({ onHost, isBlank, copies }: Whereabouts): boolean {
    if (isBlank !== this.isBlank || copies.length !== this.copies.size || !sameSpans(onHost, this.onHost)) return false;
    for (const { device, buffer, current } of copies) {
      const copy = this.copies.get(device);
      if (copy?.buffer !== buffer || !sameSpans(copy.current, current)) return false;
    }
    return true;
  }

  /** Takes whereabouts with the buffers that it now has. */
  assume({ onHost, isBlank, copies }: Whereabouts): void {
    this.changes++;
    this.onHost = onHost;
    this.isBlank = isBlank;
    for (const { device, current } of copies) this.copies.get(device)!.current = current;
  }

  hostWrote(spans: Spans): void {
    this.changes++;
    this.isBlank = false;
    this.onHost = union(this.onHost, spans);
    for (const copy of this.copies.values()) copy.current = subtract(copy.current, spans);
  }

  /** Makes it all zeros for a new `role`, if the host's bytes still are, and tells whether it did. */
  blankAgain(role: string): boolean {
    if (!this.isBlank || [...this.copies].some(([device, { buffer }]) => device.pool.isShared(buffer))) return false;
    this.hostWrote(spanning(this.start, this.end));
    this.identity = role;
    return (this.isBlank = true);
  }

  deviceWrote(device: DeviceHandle, spans: Spans, stream: Stream): void {
    this.changes++;
    const own = this.copyOn(device);
    stream.ifItFails(() => (own.current = subtract(own.current, spans)));
    this.onHost = subtract(this.onHost, spans);
    for (const copy of this.copies.values()) copy.current = (copy === own ? union : subtract)(copy.current, spans);
  }

  /** Makes the bytes current on the device. */
  *bring(spans: Spans, device: DeviceHandle, stream: Stream): Work<void> {
    const copy = this.copyOn(device);
    const missing = subtract(spans, copy.current);
    if (missing.length === 0) return;
    const foreign = yield* this.fetchAll(subtract(missing, this.onHost), stream);
    yield* stream.use(device);
    for (const [start, bytes] of foreign) stream.transfer('upload', copy.buffer, start - this.start, bytes);
    const inPlace = device.pool.isShared(copy.buffer);
    for (const span of inPieces(intersect(missing, this.onHost))) {
      if (this.isBlank) stream.clear(copy.buffer, span[0] - this.start, span[1] - span[0]);
      else stream.transfer('upload', copy.buffer, span[0] - this.start, this.hostBytes(span), inPlace);
    }
    copy.current = union(copy.current, missing);
    stream.ifItFails(() => (copy.current = subtract(copy.current, missing)));
  }

  /** Has the bytes copied to the host by the stream's next flush. */
  *copyBack(spans: Spans, stream: Stream): Work<void> {
    this.isBlank = false;
    yield* this.download(this.offHost(spans), stream, (span) => {
      const host = this.hostBytes(span);
      this.onHost = union(this.onHost, [span]);
      stream.ifItFails(() => (this.onHost = subtract(this.onHost, [span])));
      return host;
    });
  }

  /** The bytes as they now are, leaving the host's array alone. */
  *read(span: Span, stream: Stream): Work<Uint8Array> {
    const bytes = new Uint8Array(span[1] - span[0]);
    yield* this.readInto(span[0], bytes, stream);
    return bytes;
  }

  *readInto(first: number, bytes: Uint8Array, stream: Stream): Work<void> {
    const wanted = spanning(first, first + bytes.length);
    if (stream.owesHost) yield* stream.flush();
    const partOf = ([start, end]: Span): Uint8Array => bytes.subarray(start - first, end - first);
    for (const span of intersect(wanted, this.onHost)) partOf(span).set(this.hostBytes(span));
    yield* this.download(subtract(wanted, this.onHost), stream, partOf);
    yield* stream.flush();
  }

  /** Changes bytes on the device alone. */
  *write(start: number, bytes: Uint8Array, device: DeviceHandle, stream: Stream): Work<void> {
    yield* stream.use(device);
    stream.transfer('upload', this.bufferOn(device), start - this.start, bytes);
    this.deviceWrote(device, spanning(start, start + bytes.length), stream);
  }

  /** Copies what only devices hold to a larger allocation that is to replace this one. */
  *copyInto(successor: Allocation, stream: Stream): Work<void> {
    successor.onHost = subtract(successor.onHost, this.offHost(spanning(this.start, this.end)));
    for (const [device, start, bytes] of yield* this.readElsewhere([this.start, this.end], stream))
      yield* successor.write(start, bytes, device, stream);
  }

  *snapshot(span: Span, stream: Stream): Work<Snapshot> {
    yield* stream.flush();
    const host = this.isBlank ? undefined : this.hostBytes(span).slice();
    return { span, host, offHost: this.offHost([span]), elsewhere: yield* this.readElsewhere(span, stream) };
  }

  *restore({ span, host, offHost, elsewhere }: Snapshot, stream: Stream): Work<void> {
    yield* stream.flush();
    const wasBlank = this.isBlank;
    if (!wasBlank) this.hostBytes(span).set(host ?? new Uint8Array(span[1] - span[0]));
    this.hostWrote([span]);
    this.isBlank = wasBlank;
    this.onHost = subtract(this.onHost, offHost);
    for (const [device, start, bytes] of elsewhere) yield* this.write(start, bytes, device, stream);
  }

  /** Frees the copies that hold nothing which the host lacks. */
  shedSpareCopies(stream: Stream): void {
    for (const [device, { current }] of this.copies) if (this.isOnHost(current)) this.drop(device, stream);
  }

  /** It then has no bytes anywhere, so that no recording passes it for the allocation that takes its place. */
  release(stream: Stream): void {
    for (const device of this.copies.keys()) this.drop(device, stream);
    this.onHost = [];
  }

  private drop(device: DeviceHandle, stream: Stream): void {
    this.supply.give(device, this.bufferOn(device), stream);
    this.copies.delete(device);
  }

  private *readElsewhere(span: Span, stream: Stream): Work<Snapshot['elsewhere']> {
    const pieces: [DeviceHandle, number, Uint8Array][] = [];
    for (const [device, { current }] of this.copies) {
      const held = subtract(intersect([span], current), this.onHost);
      for (const piece of yield* this.fetchAll(held, stream)) pieces.push([device, ...piece]);
    }
    return pieces;
  }

  private copyOn(device: DeviceHandle): Copy {
    if (!this.copies.has(device)) this.copies.set(device, { buffer: this.supply.take(device, this), current: [] });
    return this.copies.get(device)!;
  }

  private hostBytes([start, end]: Span): Uint8Array {
    if (end > this.memory.byteLength) throw changedArray();
    return new Uint8Array(this.memory, start, end - start);
  }

  private *fetchAll(spans: Spans, stream: Stream): Work<[start: number, bytes: Uint8Array][]> {
    const pieces: [number, Uint8Array][] = [];
    for (const span of inPieces(spans)) pieces.push([span[0], yield* this.read(span, stream)]);
    return pieces;
  }

  private *download(wanted: Spans, stream: Stream, destination: (span: Span) => Uint8Array): Work<void> {
    for (const [device, { buffer, current }] of this.copies) {
      const held = intersect(wanted, current);
      if (held.length === 0) continue;
      yield* stream.use(device);
      for (const span of inPieces(held)) {
        const host = destination(span);
        const inPlace = host.buffer === this.memory && device.pool.isShared(buffer);
        stream.transfer('download', buffer, span[0] - this.start, host, inPlace);
      }
      wanted = subtract(wanted, held);
    }
    if (wanted.length === 0) return;
    const remedy = "Write it again, or have a plan start from the host's arrays with freeDeviceMemory()";
    throw new DeviceError('DRIVER_FAILURE', `What an array held was lost when a device failed. ${remedy}`);
  }
}
