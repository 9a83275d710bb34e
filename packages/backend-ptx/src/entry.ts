import { flatten, type Kernel, type KernelModule, type Op, type OpOf, type Target } from '@squall/backend-sdk';
import { analyzeBuffers, isPure, poolLocalArrays, unexpectedOp, usersIn } from '@squall/backend-sdk/unstable';
import { CUDA_STATIC_LOCAL_BYTES } from '@squall/drivers-native';
import { emitAddress } from './address.js';
import { emitPure } from './arithmetic.js';
import { Assembler } from './assembler.js';
import { emitBlocks } from './branches.js';
import { featureOf, type Feature } from './isa.js';
import { emitAlloc, emitAtomic, emitLoad, emitStore } from './memory.js';
import { receive, requireRoomForParams } from './params.js';
import { emitShuffle, emitThreadId } from './threads.js';

function emitAssembly(asm: Assembler, { text, args, results }: OpOf<'assembly'>): void {
  const registers = [...results, ...args].map((value) => asm.register(value));
  asm.require(featureOf(text));
  asm.statement(text.replace(/%(\d+)/g, (_, at: string) => registers[Number(at)]));
}

/** Prints a kernel, and adds to `features` what it needs of the device. */
export function printEntry(
  kernel: Kernel,
  { precision, tagOf }: KernelModule,
  target: Target,
  features: Set<Feature>,
): string {
  const { func } = kernel;
  const asm = new Assembler(features);
  const users = usersIn(func);
  const factsOf = analyzeBuffers(kernel);
  const pool = poolLocalArrays(kernel, CUDA_STATIC_LOCAL_BYTES);

  function emitOp(op: Op): void {
    if (tagOf) asm.emit(tagOf(op));
    if (isPure(op)) return emitPure(asm, op, precision === 'fast');
    switch (op.kind) {
      case 'load':
        return emitLoad(asm, op, factsOf(op.args[0]));
      case 'store':
        return emitStore(asm, op);
      case 'atomic':
        return emitAtomic(asm, op, users.has(op.results[0]));
      case 'alloc':
        return emitAlloc(asm, op, pool?.starts.get(op));
      case 'address':
        return emitAddress(asm, op);
      case 'assembly':
        return emitAssembly(asm, op);
      case 'reinterpret':
        return asm.alias(op.results[0], op.args[0]);
      case 'threadId':
        return emitThreadId(asm, op);
      case 'shuffle':
        return emitShuffle(asm, op);
      case 'barrier':
        return asm.emit('bar.sync', 0);
      default:
        throw unexpectedOp(op);
    }
  }

  requireRoomForParams(asm, func, target);
  const params = func.body.params.map((param) => receive(asm, param, users.has(param)));
  emitBlocks(asm, flatten(func), emitOp);
  const head = [`.visible .entry ${func.name}(`, params.join(',\n'), ')', `.maxntid ${kernel.maxGroupSize}, 1, 1`];
  if (kernel.residentGroups) head.push(`.minnctapersm ${kernel.residentGroups}`);
  return [...head, '{', ...asm.finish(), '}', ''].join('\n');
}
