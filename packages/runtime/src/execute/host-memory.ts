/** The array accesses of the code between launches. Each moves little, if it has to move anything. */
import { DeviceError, type TypedArray } from '@squall/core';
import { applyAtomic, ELEMENTS, elementOf, type Datum, type Op, type OpOf, type Scalar, type Type } from '@squall/ir';
import type { DeviceHandle } from '../devices/device.js';
import { ReadAhead } from '../memory/read-ahead.js';
import type { Span } from '../memory/spans.js';
import { refuseHidden } from './batches.js';
import type { Execution } from './task.js';
import type { Work } from './work.js';

type Cells = { [index: number]: Scalar };

function spanOf({ byteOffset, BYTES_PER_ELEMENT: size }: TypedArray, index: number): Span {
  return [byteOffset + index * size, byteOffset + (index + 1) * size];
}

export function newArray(type: Type, length: number): TypedArray {
  const { array, bytes } = ELEMENTS[elementOf(type)];
  try {
    return new array(length);
  } catch (cause) {
    throw new DeviceError('OUT_OF_MEMORY', `There is no room for the ${length * bytes} bytes of a new ${array.name}`, {
      cause,
    });
  }
}

export class HostMemory {
  private readonly temporaries = new Set<TypedArray>();
  private readonly readAhead = new ReadAhead();
  private made = 0;

  constructor(
    private readonly execution: Execution,
    private readonly device: DeviceHandle,
  ) {}

  get hasTemporaries(): boolean {
    return this.temporaries.size > 0;
  }

  /** `held` are the values still in use, if some arrays may no longer be among them. */
  allocate(type: Type, length: number, held?: ReadonlySet<Datum>): TypedArray {
    // A spare gets a new role too, or a replay could not tell whether it had been cleared between two launches.
    const role = `${this.made++}: ${length * ELEMENTS[elementOf(type)].bytes} bytes`;
    const spare = held && this.spareFor(type, length, held, role);
    if (held) this.collect(held, spare);
    if (spare) return spare;
    const array = newArray(type, length);
    this.execution.memory.adoptBlank(array, role);
    this.temporaries.add(array);
    return array;
  }

  /** Frees the arrays that the function has made, but for these. */
  collect(held: ReadonlySet<Datum>, spared?: TypedArray): void {
    const { memory, stream, written } = this.execution;
    for (const array of this.temporaries) {
      if (held.has(array) || array === spared) continue;
      memory.release(array.buffer, stream);
      this.temporaries.delete(array);
      written.delete(array);
    }
  }

  *access(op: OpOf<'load' | 'store' | 'atomic'>, [buffer, position, ...operands]: readonly Datum[]): Work<Scalar[]> {
    const [array, index, type] = [buffer as TypedArray, position as number, op.args[0].type];
    if (op.kind === 'store') {
      yield* this.store(op, array, index, operands[0] as Scalar);
      return [];
    }
    const old = yield* this.load(array, index, type);
    if (op.kind === 'atomic' && op.operator !== 'load') {
      const element = newArray(type, 1);
      (element as Cells)[0] = old;
      applyAtomic(op, [element, 0, ...operands]);
      yield* this.store(op, array, index, element[0]);
    }
    return [old];
  }

  /** A loop that makes an array in each step would otherwise take new memory for each, until the stream is flushed. */
  private spareFor(type: Type, length: number, held: ReadonlySet<Datum>, role: string): TypedArray | undefined {
    const { array: kind } = ELEMENTS[elementOf(type)];
    const isSpare = (array: TypedArray): boolean =>
      array.constructor === kind && array.length === length && !held.has(array);
    return [...this.temporaries].find(
      (array) => isSpare(array) && this.execution.memory.allocationOf(array).blankAgain(role),
    );
  }

  private *load(array: TypedArray, index: number, type: Type): Work<Scalar> {
    const { memory, stream } = this.execution;
    const [allocation, span] = [memory.allocationOf(array), spanOf(array, index)];
    if (stream.owesHost) yield* stream.flush();
    if (allocation.isOnHost([span])) return array[index];
    return new ELEMENTS[elementOf(type)].array((yield* this.readAhead.read(allocation, span, stream)).buffer)[0];
  }

  private *store(op: Op, array: TypedArray, index: number, value: Scalar): Work<void> {
    const { execution } = this;
    const { memory, stream, batching, journal } = execution;
    const [allocation, span] = [memory.allocationOf(array), spanOf(array, index)];
    execution.written.add(array);
    if (journal) yield* journal.save(array);
    const isStreamed = batching?.streams(array);
    if (isStreamed && !batching!.mayChange(array)) refuseHidden(op.args[0].name ?? 'an array', op);
    if (isStreamed) yield* stream.flush();
    // An upload that is still waiting would see the store too soon.
    if (isStreamed || (stream.isIdle && (this.temporaries.has(array) || execution.mayChange(array)))) {
      (array as Cells)[index] = value;
      return allocation.hostWrote([span]);
    }
    const element = newArray(op.args[0].type, 1);
    (element as Cells)[0] = value;
    yield* allocation.write(span[0], new Uint8Array(element.buffer), this.device, stream);
    if (stream.isFull) yield* stream.flush();
  }
}
