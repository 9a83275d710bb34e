/** A `DataView`, and a `Buffer`'s `readUInt32LE` and its kin, put numbers together from single bytes. */
import type { Operand } from '@squall/ir';
import { unsupported } from '../diagnostics.js';
import { isTruthy, toBigInt, toInteger, toNumber } from '../evaluate/conversions.js';
import { checkIndex } from '../evaluate/elements.js';
import type { Env } from '../evaluate/env.js';
import type { Emitter } from '../model/emitter.js';
import { is, type Term } from '../model/terms.js';
import { bufferPlaceOf, viewOfBuffer } from './allocation.js';
import { toConstant } from './constants.js';
import type { Builtin, Entry } from './index.js';
import { floatFromBits, floatToBits } from './intrinsics.js';
import { membersOf } from './methods.js';
import { wrapBigInt } from './numbers.js';

interface Format {
  /** From 1 to 4, or 8. */
  readonly bytes: number;
  readonly kind: 'signed' | 'unsigned' | 'float';
  /** In the names of a `Buffer`'s methods. */
  readonly alias: string;
}

const FORMATS: Readonly<Record<string, Format>> = {
  Int8: { bytes: 1, kind: 'signed', alias: 'Int8' },
  Uint8: { bytes: 1, kind: 'unsigned', alias: 'UInt8' },
  Int16: { bytes: 2, kind: 'signed', alias: 'Int16' },
  Uint16: { bytes: 2, kind: 'unsigned', alias: 'UInt16' },
  Int32: { bytes: 4, kind: 'signed', alias: 'Int32' },
  Uint32: { bytes: 4, kind: 'unsigned', alias: 'UInt32' },
  BigInt64: { bytes: 8, kind: 'signed', alias: 'BigInt64' },
  BigUint64: { bytes: 8, kind: 'unsigned', alias: 'BigUInt64' },
  Float32: { bytes: 4, kind: 'float', alias: 'Float' },
  Float64: { bytes: 8, kind: 'float', alias: 'Double' },
};

interface Byte {
  load(): Operand;
  store(value: Operand): void;
}

/** The bytes of a field, the least significant first. */
function bytesAt(env: Env, view: Term, position: Operand, count: number, isLittle: Operand): Byte[] {
  const { ir } = env;
  if (!is(view, 'view')) return env.flow.fail('This method needs a DataView or a Buffer');
  const first = checkIndex(env, view, position);
  if (count > 1) checkIndex(env, view, ir.apply('add', first, count - 1));
  const start = ir.offset(view.offset, first);
  return Array.from({ length: count }, (_, rank) => {
    const index = ir.value(ir.offset(start, ir.pick(isLittle, rank, count - 1 - rank)));
    return { load: () => ir.load(view.buffer, index), store: (value) => ir.store(view.buffer, index, ir.value(value)) };
  });
}

const loadWord = (ir: Emitter, bytes: readonly Byte[]): Operand =>
  bytes.reduce<Operand>((word, byte, rank) => ir.apply('or', word, ir.apply('shl', byte.load(), 8 * rank)), 0);

function storeWord(ir: Emitter, bytes: readonly Byte[], word: Operand): void {
  bytes.forEach((byte, rank) => byte.store(ir.apply('ushr', word, 8 * rank)));
}

function decode(ir: Emitter, bytes: readonly Byte[], { kind }: Format): Operand {
  if (bytes.length === 8) {
    const [low, high] = [bytes.slice(0, 4), bytes.slice(4)].map((half) =>
      ir.cast(ir.apply('ushr', loadWord(ir, half), 0), 'bigint'),
    );
    const bits = ir.apply('or', ir.apply('shl', high, 32n), low);
    return kind === 'float' ? floatFromBits(ir, bits, 64) : wrapBigInt(ir, bits, 64, kind === 'signed');
  }
  const word = loadWord(ir, bytes);
  const spare = 32 - 8 * bytes.length;
  if (kind === 'float') return floatFromBits(ir, word, 32);
  return kind === 'signed' ? ir.apply('shr', ir.apply('shl', word, spare), spare) : ir.apply('ushr', word, 0);
}

function encode(env: Env, bytes: readonly Byte[], { kind }: Format, value: Term): void {
  const { ir } = env;
  if (bytes.length < 8) {
    const number = toNumber(env, value);
    return storeWord(ir, bytes, kind === 'float' ? floatToBits(ir, number, 32) : number);
  }
  const bits =
    kind === 'float' ? floatToBits(ir, toNumber(env, value), 64) : wrapBigInt(ir, toBigInt(env, value), 64, false);
  storeWord(ir, bytes.slice(0, 4), ir.cast(ir.apply('and', bits, 0xffffffffn), 'number'));
  storeWord(ir, bytes.slice(4), ir.cast(ir.apply('shr', bits, 32n), 'number'));
}

function viewMethods(name: string, format: Format): Entry[] {
  const locate = (env: Env, view: Term, position: Term, little: Term): Byte[] =>
    bytesAt(env, view, toInteger(env, position), format.bytes, isTruthy(env, little));
  return membersOf([DataView.prototype], {
    [`get${name}`]: (env, [position, little], self) => decode(env.ir, locate(env, self, position, little), format),
    [`set${name}`]: (env, [position, value, little], self) =>
      void encode(env, locate(env, self, position, little), format, value),
  });
}

/** Unlike a `DataView`, a `Buffer` throws for a value that its field cannot hold. */
function requireFit(env: Env, { bytes, kind }: Format, value: Term): void {
  const { ir } = env;
  if (kind === 'float') return;
  const bits = BigInt(8 * bytes);
  const lowest = kind === 'signed' ? -(1n << (bits - 1n)) : 0n;
  const [min, max] = [lowest, lowest + (1n << bits) - 1n].map((limit) => (bytes === 8 ? limit : Number(limit)));
  const operand = bytes === 8 ? toBigInt(env, value) : toNumber(env, value);
  const isOutside = ir.any(ir.apply('lt', operand, min), ir.apply('lt', max, operand));
  env.flow.require(ir.not(isOutside), ['The value ', ` is not between ${min} and ${max}`], operand);
}

function bufferAccessors(format: Format, order: string): Record<'read' | 'write', Builtin> {
  const locate = (env: Env, view: Term, position: Term): Byte[] =>
    bytesAt(env, view, toNumber(env, position), format.bytes, order === 'LE');
  const write: Builtin = (env, [value, position = 0], self) => {
    requireFit(env, format, value);
    encode(env, locate(env, self, position), format, value);
    return env.ir.apply('add', toNumber(env, position), format.bytes);
  };
  return { read: (env, [position = 0], self) => decode(env.ir, locate(env, self, position), format), write };
}

function bufferMethods(format: Format, order: string): Entry[] {
  const { read, write } = bufferAccessors(format, order);
  const suffix = format.alias + order;
  return membersOf([Buffer.prototype as object], { [`read${suffix}`]: read, [`write${suffix}`]: write });
}

/** `readIntLE(position, bytes)` and its kin, as for samples of 24 bits. */
function sizedBufferMethods(kind: Format['kind'], alias: string, order: string): Entry[] {
  const accessors = (env: Env, size: Term): ReturnType<typeof bufferAccessors> => {
    const bytes = toConstant(env, size, 'The number of bytes');
    if (bytes < 1 || bytes > 4)
      unsupported('A kernel can take only 1 to 4 bytes in this way', 'Take them in two parts.');
    return bufferAccessors({ bytes, kind, alias }, order);
  };
  return membersOf([Buffer.prototype as object], {
    [`read${alias}${order}`]: (env, args, self) => accessors(env, args[1]).read(env, args, self),
    [`write${alias}${order}`]: (env, args, self) => accessors(env, args[2]).write(env, args, self),
  });
}

export function dataViewMethods(): Entry[] {
  const orders = ['LE', 'BE'];
  return [
    ...Object.entries(FORMATS).flatMap(([name, format]) => [
      ...viewMethods(name, format),
      ...(format.bytes === 1 ? [''] : orders).flatMap((order) => bufferMethods(format, order)),
    ]),
    ...orders.flatMap((order) => [
      ...sizedBufferMethods('signed', 'Int', order),
      ...sizedBufferMethods('unsigned', 'UInt', order),
    ]),
  ];
}

export function dataViewConstructor(): Entry {
  const construct: Builtin = (env, [source, ...range]) =>
    env.flow.dispatch(source, (one) => {
      const buffer =
        bufferPlaceOf(one) ??
        unsupported('A DataView needs an ArrayBuffer', 'Write new DataView(a.buffer, a.byteOffset, a.byteLength).');
      return { ...viewOfBuffer(env, buffer, 'u8', range), prototype: DataView.prototype };
    });
  return [DataView, construct];
}
