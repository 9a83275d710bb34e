import type { TypedArray } from '@squall/core';
import { launchPrinter } from '../execute/launch-printer.js';
import { ListPrinter } from '../execute/list-printer.js';
import type { Profile } from '../execute/profile.js';
import { printProfile } from '../execute/profiler.js';
import { Stream } from '../execute/stream.js';
import { Operation, type Work } from '../execute/work.js';
import { observer } from '../observer.js';
import { Recorder } from '../replay/recorder.js';
import { Replay } from '../replay/replay.js';
import { Bindings, type BoundPlan } from './bindings.js';
import { ExportedTask } from './exported-task.js';
import { FunctionTask } from './function-task.js';
import { TaskFuser, valuesOfMembers } from './fuse-tasks.js';
import { LibraryTask } from './library-task.js';
import type { GraphSpec, PlanOutcome, PlanRequest, ReconfigurationPolicy, TaskSpec } from './plan-request.js';
import { PlanRun, type Placement } from './plan-run.js';
import type { TaskBinder } from './plan-task.js';
import { PrebuiltTask } from './prebuilt-task.js';
import { chooseDevice } from './reconfigure.js';
import { Residency } from './residency.js';
import { UsualDevice } from './usual-device.js';

/** Enough for a plan whose graphs are run one at a time, or whose data is sometimes fetched. */
const MAX_REPLAYS = 8;

/** These need the host at each launch, or more than one stream. */
const allowsReplay = ({ replay, options, concurrent, printThreads, printCommands, batchBytes }: PlanRequest): boolean =>
  replay &&
  !(options.profiler || options.signal || options.raceChecks || concurrent || printThreads || printCommands) &&
  batchBytes === Infinity;

function binderFor(spec: TaskSpec): TaskBinder {
  if ('describe' in spec) return new LibraryTask(spec);
  if ('manifest' in spec) return new ExportedTask(spec);
  return 'fn' in spec ? new FunctionTask(spec) : new PrebuiltTask(spec);
}

/** The state of an execution plan: its translations, its recordings, and what it has left on devices. */
export class PlanRunner {
  private readonly residency: Residency;
  private readonly usual: UsualDevice;
  /** What every operation is ordered by. */
  private readonly memory: readonly object[];
  private readonly binders = new Map<TaskSpec, TaskBinder>();
  private readonly bindings = new WeakMap<PlanRequest, Bindings>();
  /** Most recently made first. */
  private readonly replays: Replay[] = [];
  private readonly printed = new WeakSet<object>();
  private readonly listPrinter = new ListPrinter();
  private readonly winners = new Map<ReconfigurationPolicy, string>();

  constructor(private readonly graphs: readonly GraphSpec[]) {
    this.residency = new Residency(graphs.flatMap(({ declarations }) => declarations));
    this.usual = new UsualDevice(this.residency);
    this.memory = [this, ...this.residency.buffers];
    for (const spec of graphs.flatMap(({ tasks }) => tasks)) this.binders.set(spec, binderFor(spec));
  }

  execute(request: PlanRequest): Operation<PlanOutcome> {
    const plan = this.bind(request);
    return new Operation(this.executing(request, plan), plan.memory);
  }

  warmUp(request: PlanRequest, count: number): Operation<void> {
    const { residency } = this;
    function* trials(placement: Placement): Work<void> {
      for (let run = 0; run < count; run++) yield* new PlanRun(residency, placement).trial();
    }
    return this.withPlaced(request, (placement) => residency.forgettingUploads(trials(placement)));
  }

  compile(request: PlanRequest): Operation<void> {
    return this.withPlaced(request, function* (placement) {
      for (const task of placement.plan.tasks) yield* task.prepare(placement).compile();
    });
  }

  fetch(arrays: readonly TypedArray[]): Operation<void> {
    const stream = new Stream();
    const memory = [...this.memory, ...arrays.map(({ buffer }) => buffer)];
    return new Operation(stream.completing(this.residency.fetch(arrays, stream)), memory);
  }

  free(): Operation<void> {
    const work = function* (this: PlanRunner): Work<void> {
      const stream = new Stream();
      this.forgetReplays(0);
      this.residency.release(stream);
      yield* stream.flush();
      for (const { pool } of this.residency.memory.budget.devices) pool.drain();
    };
    return new Operation(work.call(this), this.memory);
  }

  private bind(request: PlanRequest): BoundPlan {
    let bindings = this.bindings.get(request);
    if (!bindings) {
      const fuser = new TaskFuser(request, this.graphs);
      bindings = new Bindings(request, (spec) => this.binders.get(spec)!, this.memory, fuser);
      this.bindings.set(request, bindings);
    }
    return bindings.current();
  }

  private *executing(request: PlanRequest, plan: BoundPlan): Work<PlanOutcome> {
    const placement = request.policy ? yield* this.place(request, plan) : this.placeAsUsual(request, plan);
    const start = performance.now();
    const replay = this.replays.find((each) => each.adapt(placement));
    const { profile, values } = yield* replay?.run(start) ?? this.walk(placement);
    return { profile, values: valuesOfMembers(plan.tasks, values) };
  }

  private *walk(placement: Placement): Work<PlanOutcome> {
    const { request, plan } = placement;
    const run = new PlanRun(this.residency, placement);
    const recorder = allowsReplay(request) && plan.isIntact() ? this.recorderFor(run) : undefined;
    const printer = request.printCommands ? this.listPrinter : undefined;
    try {
      const outcome = yield* run.execute({ onLaunch: launchPrinter(request, this.printed), printer, recorder });
      const tape = recorder?.finish();
      if (tape) this.replays.unshift(new Replay(this.residency.memory, placement, tape, { ...outcome.profile }));
      if (request.options.profiler === 'console') printProfile(outcome.profile);
      observer?.finished(outcome.profile);
      return outcome;
    } catch (error) {
      recorder?.spoil();
      throw error;
    } finally {
      this.forgetReplays(MAX_REPLAYS);
    }
  }

  private recorderFor({ tasks }: PlanRun): Recorder | undefined {
    if (tasks.some(({ isSplit, hasPlainArrays }) => isSplit || hasPlainArrays)) return undefined;
    const allocations = this.residency.allocationsFor(tasks.flatMap(({ arrays }) => arrays));
    return allocations && new Recorder(allocations);
  }

  /** Also those whose buffers have gone, since a recording holds their host memory. */
  private forgetReplays(kept: number): void {
    const all = this.replays.splice(0);
    for (const replay of all) {
      if (this.replays.length < kept && replay.hasItsBuffers) this.replays.push(replay);
      else replay.free();
    }
  }

  /** Binds the tasks now. The work gets them once their device has been chosen. */
  private withPlaced(request: PlanRequest, work: (placement: Placement) => Work<void>): Operation<void> {
    const plan = this.bind(request);
    const placing = this.place(request, plan);
    function* placeAndWork(): Work<void> {
      yield* work(yield* placing);
    }
    return new Operation(placeAndWork(), plan.memory);
  }

  private placeAsUsual(request: PlanRequest, plan: BoundPlan): Placement {
    return { request, plan, usual: this.usual.for(request, plan) };
  }

  private *place(request: PlanRequest, plan: BoundPlan): Work<Placement> {
    const { policy } = request;
    if (!policy) return this.placeAsUsual(request, plan);
    if (!this.winners.has(policy)) {
      const timed: PlanRequest = { ...request, options: { ...request.options, profiler: 'silent' } };
      const trial = (device: string): Work<Profile> =>
        new PlanRun(this.residency, { request: timed, plan, device }).trial();
      this.winners.set(policy, yield* chooseDevice(policy, trial));
      this.residency.memory.shedSpareCopies(new Stream());
    }
    return { request, plan, device: this.winners.get(policy) };
  }
}
