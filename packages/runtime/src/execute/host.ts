/** Runs a function: the host takes its branches and scalar code, and each loop that it reaches becomes a launch. */
import { KernelError, type TypedArray } from '@squall/core';
import {
  evaluatePure,
  formatText,
  isBuffer,
  isIndex,
  isJump,
  outOfBoundsText,
  passesTest,
  type Datum,
  type Fusion,
  type OpOf,
  type Region,
  type Scalar,
  type Section,
  type Op,
} from '@squall/ir';
import type { Decision, Launchable } from '../compile/program.js';
import type { Run } from '../compile/relays.js';
import { BatchedLoop } from './batches.js';
import { endsFunction } from './ending.js';
import { volumeOf } from './grid.js';
import { HostMemory } from './host-memory.js';
import { argumentsOf, HostValues, sampleOf } from './host-values.js';
import { Launch } from './launch.js';
import { splitLoop } from './split.js';
import { runStep, type Execution, type Jump, type Outcome, type Task } from './task.js';
import { tuneVariant } from './tune.js';
import { variantFor } from './variant.js';
import { WaitingValues } from './waiting.js';
import type { Work } from './work.js';

/** It has no memory to reach, and is sure to end. NVIDIA's OpenCL refuses to build a kernel that has no parameters. */
const hasNoEffect = ({ mayNotEnd, artifact }: Launchable): boolean =>
  !mayNotEnd && !artifact.entries[0].params.some((type) => isBuffer(type));

const isTunable = ({ code }: Decision): boolean => code?.isTuned !== true && Boolean(code?.schedule.knobs.length);

class Host {
  private readonly values = new HostValues();
  private readonly arrays: HostMemory;
  private readonly waiting: WaitingValues;

  constructor(
    private readonly execution: Execution,
    private readonly task: Task,
  ) {
    this.arrays = new HostMemory(execution, task.device);
    // This refuses a device that cannot run the function, even if no loop is reached.
    const { relays } = task.program.compilerFor(task.settings, task.device);
    // Batches and shares are cut from the function's own loops.
    this.waiting = new WaitingValues(execution.batching || task.split ? undefined : relays);
  }

  *run(): Work<Datum[]> {
    const { program, inputs, grid } = this.task;
    if (program.workItem) {
      this.values.bind(program.func.body.params, inputs);
      if (volumeOf(grid!.globalSize) > 0) yield* this.launch(program.workItem, this.execution);
      return [];
    }
    const { values } = yield* this.region(program.func.body, inputs);
    this.arrays.collect(new Set(values));
    if (this.arrays.hasTemporaries) this.execution.trace?.diverge();
    return values;
  }

  private *region({ params, ops }: Region, inputs: readonly Datum[]): Work<Jump> {
    const { values } = this;
    values.bind(params, inputs);
    let done: readonly Op[] = [];
    for (const op of ops) {
      if (done.includes(op) || (!this.waiting.isEmpty && (yield* this.defers(op))) || values.evaluate(op)) continue;
      const fusion = this.task.program.fusions.get(op);
      if (fusion) done = yield* this.fuse(fusion);
      if (done.includes(op)) continue;
      if (isJump(op)) return { op, values: values.all(op.args) };
      const outcome = yield* this.op(op, values.all(op.args));
      if (!Array.isArray(outcome)) return outcome;
      values.bind(op.results, outcome);
    }
    throw new Error('A region ended without a terminator');
  }

  /** Puts off an op that needs a total from the device, or else fetches what it needs. Tells which. */
  private *defers(op: Op): Work<boolean> {
    if (this.waiting.defers(op)) return true;
    yield* this.runAll(this.waiting.claim(op.args));
    return false;
  }

  /** For ops that have no regions, and are no jumps. */
  private *runAll(ops: readonly Op[], mayDefer = false): Work<void> {
    const { values } = this;
    for (const op of ops) {
      if ((mayDefer && !this.waiting.isEmpty && (yield* this.defers(op))) || values.evaluate(op)) continue;
      values.bind(op.results, (yield* this.op(op, values.all(op.args))) as Datum[]);
    }
  }

  private *op(op: Op, args: Datum[]): Work<Outcome> {
    const { stream, trace } = this.execution;
    const scalars = args as Scalar[];
    if (op.kind === 'alloc') trace?.allocate();
    else if (!('label' in op) && op.kind !== 'checkIndex') trace?.diverge();
    switch (op.kind) {
      case 'checkIndex':
        if (isIndex(args[0] as number, args[1] as number)) return [args[0]];
        return yield* this.fault(
          op,
          'OUT_OF_BOUNDS',
          formatText(outOfBoundsText(op.array), scalars),
          Number.isInteger(args[0]) ? undefined : op.hint,
        );
      case 'fault':
        return yield* this.fault(op, op.code, formatText(op.text, scalars), op.hint);
      case 'log':
        if (stream.mayHaveFaulted) yield* stream.flush();
        if (!this.execution.journal) console.log(formatText(op.text, scalars));
        return [];
      case 'alloc':
        return [this.arrays.allocate(op.results[0].type, args[0] as number, this.values.held())];
      case 'load':
      case 'store':
      case 'atomic':
        return yield* this.arrays.access(op, args);
      case 'block':
      case 'if': {
        const jump = yield* this.region(op.regions[op.kind === 'if' && !args[0] ? 1 : 0], []);
        return jump.op.target === op.label ? jump.values : jump;
      }
      case 'for':
      case 'loop':
        if (op.kind === 'for' && !passesTest(op.test, scalars[0], scalars[1])) return args.slice(3);
        return yield* this.loop(op, this.execution);
      default:
        throw new Error(`The host cannot run ${op.kind}`);
    }
  }

  /** Runs several loops as one launch, if they allow it this time. Gives the ops that have been run. */
  private *fuse(fusion: Fusion): Work<readonly Op[]> {
    const { values, execution, task } = this;
    const { loops, between } = fusion;
    // Batches and shares are cut from the function's own loops.
    if (execution.batching || task.split) return [];
    yield* this.runAll(between, true);
    yield* this.runAll(this.waiting.claim(loops.flatMap(({ args }) => args)));
    const section = values.agreeOn(fusion) && task.program.fusedSectionOf(fusion);
    const results = section && (yield* this.relay(section, { loop: fusion.fused, members: loops }, execution));
    if (!results) return between;
    values.bind(
      loops.flatMap((loop) => loop.results),
      results as Datum[],
    );
    return [...between, ...loops];
  }

  /** An earlier fault on the device comes first. */
  private *fault(op: Op, code: KernelError['code'], message: string, hint?: string): Work<never> {
    this.execution.trace?.diverge();
    yield* this.execution.stream.flush();
    throw new KernelError(code, message, { location: op.origin?.locate(), hint });
  }

  private *loop(op: OpOf<'for' | 'loop'>, execution: Execution): Work<Outcome> {
    const section = this.task.program.sectionOf(op);
    const outcome = section && (yield* this.relay(section, { loop: op, members: [op] }, execution));
    return outcome ?? (yield* this.iterate(op, this.values.all(op.args)));
  }

  /** As `launch`, with totals passing on the device where they can. Then it gives no results. */
  private *relay(own: Section, run: Run, execution: Execution): Work<Outcome | undefined> {
    const { waiting, values } = this;
    if (!waiting.isEmpty) yield* this.runAll(own.prelude, true);
    const { section, first, cells } = waiting.relay(run, own);
    yield* this.runAll(first);
    for (const { address } of cells) {
      execution.trace?.allocate();
      if (!values.get(address[0])) values.bind(address, [this.arrays.allocate(address[0].type, 1), 0]);
    }
    const outcome = yield* this.launch(section, execution, run.members.at(-1));
    if (outcome) waiting.ran(run, cells);
    return outcome;
  }

  private *iterate(op: OpOf<'for' | 'loop'>, args: Datum[]): Work<Outcome> {
    const [start, end, step] = args as Scalar[];
    const counterType = op.args[0]?.type;
    let carried = op.kind === 'for' ? args.slice(3) : args;
    for (let at = start; op.kind === 'loop' || passesTest(op.test, at, end);) {
      const jump = yield* this.region(op.regions[0], op.kind === 'for' ? [at, ...carried] : carried);
      if (jump.op.target !== op.label) return jump;
      if (jump.op.kind === 'exit') return jump.values;
      carried = jump.values;
      if (op.kind === 'for') at = evaluatePure('add', [at, step], counterType, counterType);
    }
    return carried;
  }

  /** Gives nothing if the host is to run the section's loop itself. */
  private *launch(section: Section, execution: Execution, loop?: Op): Work<Outcome | undefined> {
    const { task } = this;
    const { batching, trace } = execution;
    const inputs = this.values.inputsOf(section);
    let variant = variantFor(execution, task, section, inputs);
    if (task.settings.tune && !batching && isTunable(variant.product))
      variant = yield* tuneVariant(execution, task, section, [inputs, sampleOf(inputs, execution.memory)], variant);
    const { product, values } = variant;
    const { code, pieces } = product;
    let scalars: readonly Datum[];
    if (pieces) {
      const args = argumentsOf(pieces, inputs, values, execution.memory);
      scalars = (yield* this.region(pieces.func.body, args)).values;
    } else if (!code) {
      return undefined;
    } else if (hasNoEffect(code)) {
      scalars = [];
    } else if (batching && inputs.some((input) => typeof input === 'object' && batching.streams(input))) {
      trace?.diverge();
      return yield* new BatchedLoop(execution, task, this.values, loop).run((run, within) => this.loop(run, within));
    } else {
      const launch = new Launch(execution, task, code, inputs, values);
      const isSplit = task.split && !this.execution.batching && code.schedule.spread;
      const parts = isSplit && (yield* splitLoop(execution, task, this.values, loop!));
      if (parts) return parts;
      const { logs, results } = code.schedule.report;
      if (logs || (results.length > 0 && !endsFunction(loop!, task.program.func))) trace?.diverge();
      scalars = yield* runStep(execution, launch);
    }
    const results = scalars.map((result, at) =>
      isBuffer(section.resultTypes[at]) ? (inputs[result as number] as TypedArray) : result,
    );
    const leaving = section.jumps.find(({ taken }) => results[taken]);
    return leaving
      ? { op: leaving.jump, values: leaving.args.map((at) => results[at]) }
      : results.slice(0, section.outputs.length);
  }
}

/** Gives the function's results. What it wrote is left where it is, and commands may still be waiting in the stream. */
export const runTask = (execution: Execution, task: Task): Work<Datum[]> => new Host(execution, task).run();
