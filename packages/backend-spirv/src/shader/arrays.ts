/**
 * Local and private arrays. A shader's pointers to them can be neither selected nor cast. So an array that is seen as
 * several types is one of words, and those that control flow chooses between are parts of one pool, named by offsets.
 */
import { allOps, elementOf, isBuffer, spaceOf } from '@squall/backend-sdk';
import { ELEMENTS, reservedLength } from '@squall/backend-sdk/unstable';
import type { ElementType, Func, Op, Type, Value } from '@squall/backend-sdk';
import type { BufferFacts } from '@squall/backend-sdk/unstable';
import type { Id } from '../binary/module-writer.js';
import type { Place } from '../emit/flavour.js';
import type { FunctionWriter } from '../emit/function-writer.js';
import { lanesIn } from './local-vectors.js';

interface Storage {
  readonly variable: Id;
  readonly stored: ElementType;
  /** Of each of its items. */
  readonly lanes: number;
}

const ACCESSES: readonly Op['kind'][] = ['load', 'store', 'atomic', 'reinterpret'];

const rootOf = (buffer: Value): Value => (buffer.op?.kind === 'reinterpret' ? rootOf(buffer.op.args[0]) : buffer);
const wordOf = (type: Type): 'u32' | 'u64' => (ELEMENTS[elementOf(type)].bytes === 8 ? 'u64' : 'u32');
const bytesOf = (alloc: Op): number => reservedLength(alloc) * ELEMENTS[elementOf(alloc.results[0].type)].bytes;
const wordsOf = (alloc: Op): number => bytesOf(alloc) / ELEMENTS[wordOf(alloc.results[0].type)].bytes;
const poolNameOf = (type: Type): string => `${spaceOf(type)}_${wordOf(type)}_pool`;

export class Arrays {
  readonly localBytes: number;
  private readonly own = new Map<Value, Storage>();
  private readonly pools = new Map<string, Storage>();
  private readonly poolLengths = new Map<string, number>();
  private readonly offsets = new Map<Value, number>();

  constructor(
    private readonly writer: FunctionWriter,
    func: Func,
    factsOf: (buffer: Value) => BufferFacts,
  ) {
    const ops = allOps(func.body.ops);
    const passed = ops.flatMap(({ kind, args }) => (ACCESSES.includes(kind) ? [] : args));
    const chosen = new Set(passed.filter(({ type }) => isBuffer(type)).map(rootOf));
    const allocs = ops.filter(({ kind }) => kind === 'alloc');
    for (const alloc of allocs) {
      const [array] = alloc.results;
      const { type, name } = array;
      if (chosen.has(array)) {
        const offset = this.poolLengths.get(poolNameOf(type)) ?? 0;
        this.offsets.set(array, offset);
        this.poolLengths.set(poolNameOf(type), offset + wordsOf(alloc));
      } else {
        const isWords = factsOf(array).punned || ELEMENTS[elementOf(type)].bytes < 4;
        const lanes = ops.reduce((most, op) => (op.args[0] === array ? Math.max(most, lanesIn(op)) : most), 1);
        this.own.set(array, this.declare(type, isWords ? wordOf(type) : elementOf(type), wordsOf(alloc), name, lanes));
      }
    }
    const local = allocs.filter(({ results }) => spaceOf(results[0].type) === 'local');
    this.localBytes = local.reduce((bytes, alloc) => bytes + bytesOf(alloc), 0);
  }

  /** The id that stands for the array. */
  offsetOf(array: Value): Id {
    return this.writer.u32(this.offsets.get(array) ?? 0);
  }

  locate(buffer: Value, index: Value, accessed: number): Place {
    const { writer } = this;
    const { module } = writer;
    const own = this.own.get(rootOf(buffer));
    const { variable, stored, lanes } = own ?? this.poolOf(buffer.type);
    let position = writer.idOf(index);
    if (index.type.endsWith('64')) position = writer.compute('UConvert', 'u32', [position]);
    if (!own) position = writer.compute('IAdd', 'u32', [writer.idOf(buffer), position]);
    const type = module.pointerType(
      spaceOf(buffer.type) === 'local' ? 'Workgroup' : 'Function',
      module.vectorType(stored, accessed),
    );
    const path =
      lanes === 1 ? [position] : [writer.compute('ShiftRightLogical', 'u32', [position, writer.u32(Math.log2(lanes))])];
    if (accessed < lanes) path.push(writer.compute('BitwiseAnd', 'u32', [position, writer.u32(lanes - 1)]));
    return { pointer: writer.compute('AccessChain', type, [variable, ...path]), stored };
  }

  private poolOf(type: Type): Storage {
    const name = poolNameOf(type);
    if (!this.pools.has(name))
      this.pools.set(name, this.declare(type, wordOf(type), this.poolLengths.get(name)!, name));
    return this.pools.get(name)!;
  }

  private declare(type: Type, stored: ElementType, length: number, name?: string, lanes = 1): Storage {
    const { writer } = this;
    const arrayType = writer.module.arrayType(stored, length / lanes, lanes);
    if (spaceOf(type) === 'private') return { variable: writer.variable(arrayType, name), stored, lanes };
    const variable = writer.module.variable('Workgroup', arrayType, name);
    writer.interface.add(variable);
    return { variable, stored, lanes };
  }
}
