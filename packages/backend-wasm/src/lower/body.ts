import { isVector, lanesOf, type Func, type Value } from '@squall/backend-sdk';
import { wholeLines } from '../abi.js';
import { get, set, type Instruction, type Local, type ValueType } from '../assembly/instruction.js';
import {
  isMask,
  laneBytesOf,
  lanesPerPart,
  lowWords,
  numberTypeOf,
  shuffle,
  splatted,
  times,
  VECTOR_BYTES,
  type LaneBytes,
  type Parts,
} from './layout.js';
import { chooseMaskWidths } from './mask-widths.js';

const partName = ({ name }: Value, at: number, count: number): string | undefined =>
  name === undefined || count === 1 ? name : `${name}_${'abcdefghijklmnopqrstuvwxyz'[at] ?? at}`;

/** A function under construction: its statements, its scratch memory, and where each of the IR's values is. */
export class Body {
  /** For the statements that are added from now on. */
  comment?: string;
  readonly scratch: Local = { type: 'i32', name: 'scratch' };
  scratchBytes = 0;
  /** How many loops enclose the open list. */
  loopDepth = 0;
  private statements: Instruction[] = [];
  private readonly places = new Map<Value, { readonly parts: Parts; readonly loopDepth: number }>();
  private readonly spillSlots = new Map<string, number>();
  private readonly maskWidthOf: (mask: Value) => LaneBytes;

  constructor(func: Func) {
    this.maskWidthOf = chooseMaskWidths(func);
  }

  add(statement: Instruction): void {
    this.statements.push(this.comment ? { comment: this.comment, ...statement } : statement);
  }

  /** Gives what `fill` adds. */
  list(fill: () => void): Instruction[] {
    const outer = this.statements;
    const inner: Instruction[] = (this.statements = []);
    fill();
    this.statements = outer;
    return inner;
  }

  /** Computes it here, and gives something that is free to repeat. It may read memory, and must do no more. */
  keep(type: ValueType, instruction: Instruction, name?: string): Instruction {
    const isLeaf = instruction.args.length === 0 && instruction.op !== 'v128.const';
    if (isLeaf) return instruction;
    const local: Local = { type, name, isTemporary: true };
    this.add(set(local, instruction));
    return get(local);
  }

  keepAll(parts: Parts): Parts {
    return parts.map((part) => this.keep('v128', part));
  }

  define(value: Value, parts: Parts): void {
    const type = this.partTypeOf(value);
    const kept = new Map<Instruction, Instruction>();
    const distinct = [...new Set(parts)];
    distinct.forEach((part, at) => kept.set(part, this.keep(type, part, partName(value, at, distinct.length))));
    this.places.set(value, { parts: parts.map((part) => kept.get(part)!), loopDepth: this.loopDepth });
  }

  /** Gives a value locals that the caller sets. */
  declare(value: Value): readonly Local[] {
    const count = isVector(value.type) ? lanesOf(value.type) / lanesPerPart(this.laneBytesOf(value)) : 1;
    const locals = times(count, (at) => ({ type: this.partTypeOf(value), name: partName(value, at, count) }));
    this.define(value, locals.map(get));
    return locals;
  }

  laneBytesOf(value: Value): LaneBytes {
    return isMask(value.type) ? this.maskWidthOf(value) : laneBytesOf(value.type);
  }

  loopDepthOf(value: Value): number {
    return this.places.get(value)!.loopDepth;
  }

  scalar(value: Value): Instruction {
    return this.parts(value)[0];
  }

  /** A mask is converted to lanes of the given size. */
  parts(value: Value, laneBytes?: LaneBytes): Parts {
    const { parts } = this.places.get(value)!;
    if (!laneBytes || !isMask(value.type) || laneBytes === this.maskWidthOf(value)) return parts;
    if (splatted(value)) return times(lanesOf(value.type) / lanesPerPart(laneBytes), () => parts[0]);
    if (laneBytes === 4) return this.keepAll(lowWords(parts));
    return this.keepAll(parts.flatMap((part) => [shuffle(4, [0, 0, 1, 1], part), shuffle(4, [2, 2, 3, 3], part)]));
  }

  /** Gives an offset from `scratch`. */
  reserve(bytes: number): number {
    const offset = this.scratchBytes;
    this.scratchBytes += wholeLines(bytes);
    return offset;
  }

  /** Stores a vector until the next one with the same purpose, and gives its offset from `scratch`. */
  spill(purpose: 'values' | 'addresses', parts: Parts): number {
    const slot = `${purpose} ${parts.length}`;
    const start = this.spillSlots.get(slot) ?? this.reserve(parts.length * VECTOR_BYTES);
    this.spillSlots.set(slot, start);
    parts.forEach((part, at) =>
      this.add({ op: 'v128.store', args: [get(this.scratch), part], offset: start + at * VECTOR_BYTES }),
    );
    return start;
  }

  private partTypeOf({ type }: Value): ValueType {
    return isVector(type) ? 'v128' : numberTypeOf(type);
  }
}
