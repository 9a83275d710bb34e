/** A kernel as a function that runs one group. */
import {
  allOps,
  elementOf,
  flatten,
  type BasicBlock,
  type Kernel,
  type KernelModule,
  type Op,
  type OpOf,
  type Target,
  type ThreadQuery,
  type Value,
} from '@squall/backend-sdk';
import { edgesOf, isPure, unexpectedOp } from '@squall/backend-sdk/unstable';
import { printPure } from './arithmetic.js';
import { ARRAY_ALIGNMENT, type Arrays } from './arrays.js';
import { printLaneOp } from './lanes.js';
import { printAtomic, printLoad, printStore } from './memory.js';
import { findNeverWrapping } from './no-wrap.js';
import { printRsqrt } from './rsqrt.js';
import { elementType, i32, typed } from './syntax.js';
import { Writer } from './writer.js';

/** The triples of `Place` in native/llvm/device.cpp. */
const PLACE: readonly ThreadQuery[] = ['group', 'groupCount', 'groupSize'];

class KernelPrinter {
  private readonly writer: Writer;
  private readonly place: string;
  private readonly blocks: readonly BasicBlock[];
  private readonly labels: ReadonlyMap<BasicBlock, string>;
  private readonly neverWrapping: ReadonlySet<Op>;

  constructor(
    private readonly kernel: Kernel,
    private readonly arrays: Arrays,
    private readonly target: Target,
    declarations: Set<string>,
    private readonly tagOf: KernelModule['tagOf'],
  ) {
    const writer = (this.writer = new Writer(declarations));
    // The user's parameters get first pick of the names.
    for (const param of kernel.func.body.params) writer.operand(param);
    this.place = `%${writer.names.claim('place')}`;
    this.blocks = flatten(kernel.func);
    this.labels = new Map(this.blocks.map((block, index) => [block, `${block.role}.${index}`]));
    this.neverWrapping = findNeverWrapping(this.blocks);
  }

  print(): string {
    const header = `define void @${this.kernel.func.name}(${this.parameters().join(', ')}) #0 {`;
    const starts = this.blocks.map((block) => this.block(block));
    // An operand may come from a later block, so these wait until every value has its spelling.
    const phis = this.phis();
    const { lines } = this.writer;
    const body = this.blocks.flatMap((block, index) => [
      `${this.labels.get(block)}:`,
      ...(phis.get(block) ?? []),
      ...lines.slice(starts[index], starts[index + 1]),
    ]);
    return [header, ...body, '}'].join('\n');
  }

  private parameters(): string[] {
    const { func, buffers } = this.kernel;
    const declare = (value: Value, attributes = ''): string => {
      const { type, text } = this.writer.operand(value);
      return `${type}${attributes} ${text}`;
    };
    // Other threads update these while it runs.
    const contended = new Set(allOps(func.body.ops).flatMap(({ kind, args }) => (kind === 'atomic' ? [args[0]] : [])));
    const isApart = (param: Value, index: number): boolean => buffers[index]?.shared === false && !contended.has(param);
    return [
      ...func.body.params.map((param, index) => declare(param, isApart(param, index) ? ' noalias' : '')),
      ...this.arrays.inScratch.map(({ buffer, bytes }) =>
        declare(buffer, ` noalias align ${ARRAY_ALIGNMENT} dereferenceable(${bytes})`),
      ),
      `i32* noalias ${this.place}`,
    ];
  }

  private phis(): Map<BasicBlock, string[]> {
    const { writer, labels } = this;
    const sources = new Map(this.blocks.map((block) => [block, block.params.map((): string[] => [])]));
    for (const block of this.blocks) {
      for (const { target, args } of edgesOf(block)) {
        const lists = sources.get(target)!;
        args.forEach((arg, index) => lists[index].push(`[ ${writer.operand(arg).text}, %${labels.get(block)} ]`));
      }
    }
    const phisOf = (block: BasicBlock): string[] =>
      block.params.map((param, index) => {
        const { type, text } = writer.operand(param);
        return `  ${text} = phi ${type} ${sources.get(block)![index].join(', ')}`;
      });
    return new Map(this.blocks.slice(1).map((block) => [block, phisOf(block)]));
  }

  /** Gives the index of its first line. */
  private block(block: BasicBlock): number {
    const { writer } = this;
    const start = writer.lines.length;
    if (block.role === 'entry') this.reserveStack();
    for (const op of block.ops) this.op(op);
    const { terminator } = block;
    const targets = edgesOf(block).map(({ target }) => `label %${this.labels.get(target)}`);
    const condition = terminator.kind === 'branch' ? [typed(writer.operand(terminator.condition))] : [];
    writer.statement(terminator.kind === 'return' ? 'ret void' : `br ${[...condition, ...targets].join(', ')}`);
    return start;
  }

  private reserveStack(): void {
    for (const { buffer, length } of this.arrays.onStack) {
      const element = elementType(elementOf(buffer.type));
      const type = `[${length} x ${element}]`;
      this.writer.cast(buffer, 'bitcast', this.writer.define(`${type}*`, `alloca ${type}, align ${ARRAY_ALIGNMENT}`));
    }
  }

  private op(op: Op): unknown {
    const { writer } = this;
    if (this.tagOf) writer.statement(this.tagOf(op));
    if (op.kind === 'rsqrt') return printRsqrt(writer, op.results[0], writer.operand(op.args[0]), this.target);
    if (isPure(op)) return printPure(writer, op, this.neverWrapping.has(op));
    switch (op.kind) {
      case 'alloc':
        return;
      case 'reinterpret':
        return writer.cast(op.results[0], 'bitcast', writer.operand(op.args[0]));
      case 'load':
      case 'loadLanes':
        return printLoad(writer, op);
      case 'store':
      case 'storeLanes':
        return printStore(writer, op);
      case 'atomic':
        return printAtomic(writer, op);
      case 'threadId':
        return this.threadId(op);
      case 'barrier':
        return this.requireOneWorkItem(op);
      default:
        return printLaneOp(writer, op);
    }
  }

  private threadId(op: OpOf<'threadId'>): void {
    const { writer } = this;
    if (op.query === 'local') {
      this.requireOneWorkItem(op);
      writer.alias(op.results[0], i32(0));
      return;
    }
    const field = 3 * PLACE.indexOf(op.query) + op.axis;
    const address = writer.define('i32*', `getelementptr inbounds i32, i32* ${this.place}, i32 ${field}`);
    writer.define(op.results[0], `load i32, ${typed(address)}, align 4`);
  }

  /** The scheduler makes loops of larger groups. */
  private requireOneWorkItem(op: Op): void {
    if (this.kernel.maxGroupSize > 1) throw unexpectedOp(op);
  }
}

/** Its parameters are the kernel's, then its arrays in scratch memory, then the group's place in the grid. */
export const printKernel = (...args: ConstructorParameters<typeof KernelPrinter>): string =>
  new KernelPrinter(...args).print();
