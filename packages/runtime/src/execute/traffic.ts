import type { ArrayAccess, TypedArray } from '@squall/core';
import { coveredRuns, type BoundEvaluator, type Datum, type Extent } from '@squall/ir';
import type { Code } from '../compile/pipeline.js';
import type { DeviceHandle } from '../devices/device.js';
import type { Allocation } from '../memory/allocation.js';
import { bytesOf, type Memory } from '../memory/memory.js';
import { intersect, sizeOf, spanning, subtract, union, type Spans } from '../memory/spans.js';
import type { Execution } from './task.js';
import type { Work } from './work.js';

/** The bytes of one array that a launch reads, may write and is sure to write. */
export interface Traffic {
  readonly allocation: Allocation;
  readonly array: TypedArray;
  readonly read: Spans;
  readonly written: Spans;
  readonly covered: Spans;
}

export const signatureOf = (traffic: readonly Traffic[]): unknown[] =>
  traffic.flatMap(({ allocation, read, written, covered }) => [
    allocation.identity,
    [read, written, covered].join(';'),
  ]);

/** For code of which nothing more is known. */
export function wholeTraffic({ array, access }: ArrayAccess, memory: Memory): Traffic {
  const all = bytesOf(array);
  const written = access === 'read' ? [] : all;
  return {
    allocation: memory.allocationOf(array),
    array,
    read: access === 'write' ? [] : all,
    written,
    covered: written,
  };
}

/** Gives the device what a launch needs, and turns the stream to it. */
export function* bringTraffic(traffic: readonly Traffic[], device: DeviceHandle, execution: Execution): Work<void> {
  const { stream, signal, journal } = execution;
  signal?.throwIfAborted();
  for (const { array, written } of traffic) if (journal && written.length > 0) yield* journal.save(array);
  for (const { allocation, read, written, covered } of traffic)
    yield* allocation.bring(union(read, subtract(written, covered)), device, stream);
  yield* stream.use(device);
}

/** Notes what a launch has done, once it is in the stream. */
export function noteTraffic(traffic: readonly Traffic[], device: DeviceHandle, execution: Execution): void {
  const { stream } = execution;
  for (const { allocation, array, read, written } of traffic) {
    if (stream.observers.profiler) stream.account.counters.kernelBytes += sizeOf(read) + sizeOf(written);
    if (written.length === 0) continue;
    allocation.deviceWrote(device, written, stream);
    execution.written.add(array);
  }
}

export function trafficOf(code: Code, inputs: readonly Datum[], values: BoundEvaluator, memory: Memory): Traffic[] {
  return [...code.lowered.footprints].map(([input, { read, written, covered }]) => {
    const array = inputs[input] as TypedArray;
    const allocation = memory.allocationOf(array);
    const all = intersect(bytesOf(array), spanning(allocation.start, allocation.end));
    const byteAt = (index: number): number => allocation.start + index * array.BYTES_PER_ELEMENT;
    const bytes = ([start, end]: readonly number[]): Spans => intersect(spanning(byteAt(start), byteAt(end)), all);
    const ends = ({ lo, hi }: Extent): number[] => [Math.floor(values.value(lo)), Math.floor(values.value(hi)) + 1];
    const reach = (extent?: Extent): Spans =>
      !extent ? [] : ends(extent).some(Number.isNaN) ? all : bytes(ends(extent));
    const runs = code.schedule.report.mayFault ? [] : coveredRuns(covered, (bound) => values.value(bound));
    return { allocation, array, read: reach(read), written: reach(written), covered: union(...runs.map(bytes)) };
  });
}
