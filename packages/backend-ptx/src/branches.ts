/**
 * Lays out basic blocks, and turns their parameters into moves. A move runs only on its own edge, never before the
 * branch, so it cannot overwrite a register that the other path still reads.
 */
import { constantOf, type BasicBlock, type Edge, type Op } from '@squall/backend-sdk';
import { edgesOf, orderCopies } from '@squall/backend-sdk/unstable';
import type { Assembler } from './assembler.js';
import { machineTypeOf, typed } from './types.js';

class BlockEmitter {
  private readonly labels = new Map<BasicBlock, string>();
  private readonly incoming = new Map<BasicBlock, number>();

  constructor(
    private readonly asm: Assembler,
    blocks: readonly BasicBlock[],
  ) {
    for (const { target } of blocks.flatMap(edgesOf)) this.incoming.set(target, (this.incoming.get(target) ?? 0) + 1);
  }

  /** A block that is only ever fallen into has none. Forward branches have named theirs by the time that it starts. */
  start(block: BasicBlock): void {
    if (block.role === 'loop' || this.labels.has(block)) this.asm.label(this.labelOf(block));
  }

  end({ terminator }: BasicBlock, following: BasicBlock | undefined): void {
    if (terminator.kind === 'return') return this.asm.emit('ret');
    if (terminator.kind === 'jump') return this.take(terminator.edge, following);

    const { condition, ifTrue, ifFalse } = terminator;
    const predicate = this.asm.register(condition);
    const [trueIsBare, falseIsBare] = [ifTrue, ifFalse].map((edge) => this.movesOf(edge).length === 0);
    const leavesIfTrue = trueIsBare === falseIsBare ? ifTrue.target !== following : trueIsBare;
    const [away, onward] = leavesIfTrue ? [ifTrue, ifFalse] : [ifFalse, ifTrue];
    if (trueIsBare || falseIsBare) {
      this.asm.emit(`@${leavesIfTrue ? '' : '!'}${predicate} bra`, this.labelOf(away.target));
    } else {
      const skip = `$${this.asm.symbol('skip')}`;
      this.asm.emit(`@${leavesIfTrue ? '!' : ''}${predicate} bra`, skip);
      this.take(away, undefined);
      this.asm.label(skip);
    }
    this.take(onward, following);
  }

  private labelOf(block: BasicBlock): string {
    if (!this.labels.has(block)) this.labels.set(block, `$${this.asm.symbol(block.role)}`);
    return this.labels.get(block)!;
  }

  /** The parameters of a block with one way in need no moves, and share the arguments' registers. */
  private movesOf({ target, args }: Edge): number[] {
    const { asm } = this;
    return target.params.flatMap((param, index) => {
      if (constantOf(args[index]) !== undefined) return [index];
      if (this.incoming.get(target) === 1) asm.alias(param, args[index]);
      return asm.register(param) === asm.register(args[index]) ? [] : [index];
    });
  }

  private take(edge: Edge, following: BasicBlock | undefined): void {
    const { asm } = this;
    const moves = this.movesOf(edge).map((index) => {
      const param = edge.target.params[index];
      return { to: asm.register(param), reads: [asm.operand(edge.args[index])], type: machineTypeOf(param.type) };
    });
    orderCopies(
      moves,
      ({ to, reads, type }) => asm.emit(`mov.${typed(type)}`, to, ...reads),
      ({ to, reads, type }) => ({ to, type, reads: [asm.compute(type, `mov.${typed(type)}`, ...reads)] }),
    );
    if (edge.target !== following) asm.emit('bra', this.labelOf(edge.target));
  }
}

export function emitBlocks(asm: Assembler, blocks: readonly BasicBlock[], emitOp: (op: Op) => void): void {
  const emitter = new BlockEmitter(asm, blocks);
  blocks.forEach((block, position) => {
    emitter.start(block);
    block.ops.forEach(emitOp);
    emitter.end(block, blocks[position + 1]);
  });
}
