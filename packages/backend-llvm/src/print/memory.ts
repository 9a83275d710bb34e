/** Loads, stores and atomics. None claims more alignment than its element's, since a buffer may be any view. */
import {
  elementOf,
  isFloat,
  isVector,
  type ElementType,
  type Op,
  type OpOf,
  type Type,
  type Value,
} from '@squall/backend-sdk';
import { ELEMENTS, unexpectedOp } from '@squall/backend-sdk/unstable';
import { elementType, i32, shaped, typed, zeros, type Operand } from './syntax.js';
import type { Writer } from './writer.js';

/** The elements that an op accesses: one, or as many as `shape` has lanes. */
class Access {
  readonly element: ElementType;
  /** As they are in memory. */
  readonly type: string;
  readonly alignment: number;
  readonly pointer: Operand;
  readonly isScattered: boolean;

  constructor(
    private readonly writer: Writer,
    { kind, args: [buffer, index] }: Op,
    private readonly shape: Type,
  ) {
    this.element = elementOf(buffer.type);
    const stored = elementType(this.element);
    this.type = shaped(shape, stored);
    this.alignment = ELEMENTS[this.element].bytes;
    this.isScattered = isVector(index.type);
    // Under a mask, even the first lane's address may be outside the buffer.
    const opcode = kind.endsWith('Lanes') ? 'getelementptr' : 'getelementptr inbounds';
    const operands = [buffer, index].map((value) => typed(writer.operand(value))).join(', ');
    const address = writer.define(shaped(index.type, `${stored}*`), `${opcode} ${stored}, ${operands}`);
    this.pointer = this.isScattered ? address : writer.cast(`${this.type}*`, 'bitcast', address);
  }

  get isSigned(): boolean {
    return this.element.startsWith('i');
  }

  /** Defines `result` by the instruction that `read` writes, widened if its element is narrow. */
  widen(result: Value, read: (destination: Value | string) => Operand): void {
    if (this.alignment >= 4) read(result);
    else this.writer.cast(result, this.isSigned ? 'sext' : 'zext', read(this.type));
  }

  narrow(value: Value): Operand {
    return this.writer.cast(this.type, 'trunc', this.writer.operand(value));
  }

  /** Absent where a plain instruction will do. */
  mask(given: Value | undefined): Operand | undefined {
    if (given) return this.writer.operand(given);
    return this.isScattered ? this.writer.spread(this.shape, { type: 'i1', text: 'true' }) : undefined;
  }
}

export function printLoad(writer: Writer, op: Op): void {
  if (op.results.length > 1) throw unexpectedOp(op);
  const access = new Access(writer, op, op.results[0].type);
  const { type, pointer, alignment, isScattered } = access;
  const mask = access.mask(op.args[2]);
  access.widen(op.results[0], (destination) => {
    if (!mask) return writer.define(destination, `load ${type}, ${typed(pointer)}, align ${alignment}`);
    const name = isScattered ? 'masked.gather' : 'masked.load';
    return writer.intrinsic(destination, name, [type, pointer.type], [pointer, i32(alignment), mask, zeros(type)]);
  });
}

export function printStore(writer: Writer, op: Op): void {
  if (op.kind === 'store' && op.args.length > 3) throw unexpectedOp(op);
  const access = new Access(writer, op, op.args[2].type);
  const { type, pointer, alignment, isScattered } = access;
  const [value, mask] = [access.narrow(op.args[2]), access.mask(op.args[3])];
  if (!mask) return writer.statement(`store ${typed(value)}, ${typed(pointer)}, align ${alignment}`);
  const name = isScattered ? 'masked.scatter' : 'masked.store';
  writer.intrinsic('void', name, [type, pointer.type], [value, pointer, i32(alignment), mask]);
}

function updateName({ operator }: OpOf<'atomic'>, { element, isSigned }: Access): string {
  if (isFloat(element)) return `f${operator}`;
  if (operator === 'exchange') return 'xchg';
  return (operator === 'min' || operator === 'max') && !isSigned ? `u${operator}` : operator;
}

export function printAtomic(writer: Writer, op: OpOf<'atomic'>): void {
  const access = new Access(writer, op, op.results[0].type);
  const { type, pointer, alignment } = access;
  const operands = [pointer, ...op.args.slice(2).map((value) => access.narrow(value))].map(typed).join(', ');
  const tail = `${operands} monotonic`;
  access.widen(op.results[0], (destination) => {
    if (op.operator === 'load') return writer.define(destination, `load atomic ${type}, ${tail}, align ${alignment}`);
    if (op.operator !== 'compareExchange') {
      return writer.define(destination, `atomicrmw ${updateName(op, access)} ${tail}, align ${alignment}`);
    }
    const outcome = writer.define(`{ ${type}, i1 }`, `cmpxchg ${tail} monotonic, align ${alignment}`);
    return writer.define(destination, `extractvalue ${typed(outcome)}, 0`);
  });
}
