/** Turns one kernel into a function of the form that `abi.ts` describes. */
import { CompileError, elementOf, isVector } from '@squall/backend-sdk';
import { isPure, reservedLength, unexpectedOp } from '@squall/backend-sdk/unstable';
import type { Kernel, KernelModule, Op, OpOf } from '@squall/backend-sdk';
import { argumentOffset, LAUNCH_BLOCK, PROBE } from '../abi.js';
import { apply, branch, constant, declaredLocals, get, i32, set } from '../assembly/instruction.js';
import type { Instruction, Local, WasmFunction } from '../assembly/instruction.js';
import { nest } from '../assembly/nest.js';
import { pinInvariants } from '../assembly/pin.js';
import { access, addressOf, elementBytesOf } from './address.js';
import { Body } from './body.js';
import { ControlFlow } from './control-flow.js';
import { lowerLaneOp } from './lane-ops.js';
import { numberTypeOf, times, VECTOR_BYTES, type Parts } from './layout.js';
import { loadElement, lowerAtomic, storeElement } from './scalar-access.js';
import { lowerScalar } from './scalar-ops.js';
import { lowerLoadLanes, lowerStoreLanes } from './vector-access.js';
import { lowerVector } from './vector-ops.js';

/** Every engine's limit, parameters included. */
const MOST_LOCALS = 50_000;

function probe(launch: Local, counter: Local): Instruction {
  const label = { name: 'probe' };
  const root: Local = { type: 'f64', name: 'root' };
  const roots = times(PROBE.rootsPerRound, () => 'f64.sqrt').reduce((value, op) => apply(op, value), get(root));
  const round = [
    set(root, roots),
    set(counter, apply('i32.add', get(counter), i32(1))),
    branch(label, apply('i32.lt_u', get(counter), i32(PROBE.rounds))),
  ];
  return {
    comment: 'The driver times this loop, whose work is unused, to learn when the function has been optimised.',
    op: 'if',
    args: [apply('i32.eqz', get(launch))],
    bodies: [[set(root, constant('f64', 0.5)), { op: 'loop', args: [], label, bodies: [round] }, apply('return')]],
  };
}

class KernelLowering {
  private readonly launch: Local = { type: 'i32', name: 'launch' };
  private readonly group = ['X', 'Y', 'Z'].map((axis): Local => ({ type: 'i32', name: `group${axis}` }));
  private readonly body: Body;
  private readonly control: ControlFlow;

  constructor(
    private readonly kernel: Kernel,
    private readonly tagOf: KernelModule['tagOf'],
  ) {
    this.body = new Body(kernel.func);
    this.control = new ControlFlow(this.body, (op) => this.lowerTagged(op));
  }

  run(): { func: WasmFunction; scratchBytes: number } {
    const { body, launch, group } = this;
    const { name, label, body: region } = this.kernel.func;
    const statements = body.list(() => {
      region.params.forEach((param, at) =>
        body.define(param, [this.fromLaunchBlock(numberTypeOf(param.type), argumentOffset(at))]),
      );
      this.control.block(label, region, []);
    });
    const unread = { base: get(body.scratch), offset: body.reserve(VECTOR_BYTES) };
    const pinned = pinInvariants(nest(statements), (type, value) => access(`${type}.store`, unread, value));
    const func = {
      name,
      params: [launch, body.scratch, ...group],
      body: [probe(launch, group[0]), ...pinned],
    };
    return { func, scratchBytes: body.scratchBytes };
  }

  private fromLaunchBlock(type: string, offset: number): Instruction {
    return access(`${type}.load`, { base: get(this.launch), offset });
  }

  private threadId(op: OpOf<'threadId'>): Instruction {
    const { query, axis } = op;
    if (query === 'group') return get(this.group[axis]);
    if (query === 'groupCount' || query === 'groupSize')
      return this.fromLaunchBlock('i32', LAUNCH_BLOCK[query] + 4 * axis);
    if (query === 'local' && this.kernel.maxGroupSize === 1) return i32(0);
    throw unexpectedOp(op);
  }

  private lowerTagged(op: Op): void {
    const outer = this.body.comment;
    this.body.comment = this.tagOf?.(op);
    this.lower(op);
    this.body.comment = outer;
  }

  private lower(op: Op): void {
    const { body } = this;
    const [buffer, index, value] = op.args;
    switch (op.kind) {
      case 'block':
      case 'if':
      case 'loop':
      case 'for':
        return this.control.lower(op);
      case 'store':
        return body.add(storeElement(elementOf(buffer.type), addressOf(body, buffer, index), body.scalar(value)));
      case 'storeLanes':
        return lowerStoreLanes(body, op);
      default:
        return body.define(op.results[0], this.resultOf(op));
    }
  }

  private resultOf(op: Op): Parts {
    const { body } = this;
    const { args } = op;
    const [result] = op.results;
    if (isPure(op)) {
      if (isVector(result.type)) return lowerVector(body, op);
      const operands = args.map((arg) => body.scalar(arg));
      return [lowerScalar(body, op, operands)];
    }
    switch (op.kind) {
      case 'const':
        return [constant(numberTypeOf(result.type), typeof op.value === 'boolean' ? Number(op.value) : op.value)];
      case 'threadId':
        return [this.threadId(op)];
      case 'alloc':
        return [apply('i32.add', get(body.scratch), i32(body.reserve(reservedLength(op) * elementBytesOf(result))))];
      case 'reinterpret':
        return body.parts(args[0]);
      case 'load':
        return [loadElement(elementOf(args[0].type), addressOf(body, args[0], args[1]))];
      case 'atomic':
        return [lowerAtomic(body, op)];
      case 'loadLanes':
        return lowerLoadLanes(body, op);
      case 'splat':
      case 'laneIds':
      case 'extract':
      case 'insert':
      case 'permute':
      case 'anyLane':
        return lowerLaneOp(body, op);
      default:
        throw unexpectedOp(op);
    }
  }
}

export function lowerKernel(
  kernel: Kernel,
  tagOf?: KernelModule['tagOf'],
): { func: WasmFunction; scratchBytes: number } {
  const lowered = new KernelLowering(kernel, tagOf).run();
  const { name, params } = lowered.func;
  const locals = params.length + declaredLocals(lowered.func).length;
  if (locals <= MOST_LOCALS) return lowered;
  throw new CompileError('LIMIT_EXCEEDED', `${name} needs ${locals} variables, and WebAssembly allows ${MOST_LOCALS}`, {
    hint: 'Split the loop into several, or use another device.',
  });
}
