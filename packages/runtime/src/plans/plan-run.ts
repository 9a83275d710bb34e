import type { TypedArray } from '@squall/core';
import type { Datum } from '@squall/ir';
import { arraysAmong } from '../calls/prepare.js';
import type { DeviceHandle } from '../devices/device.js';
import { builtInDevice, namedDevice } from '../devices/select.js';
import type { ListPrinter } from '../execute/list-printer.js';
import { nanosecondsSince, newCounters, type Profile } from '../execute/profile.js';
import { Profiler, summarize, type Account } from '../execute/profiler.js';
import { Stream } from '../execute/stream.js';
import type { Execution } from '../execute/task.js';
import type { Work } from '../execute/work.js';
import { Journal } from '../memory/journal.js';
import { bytesOf, watchLengths } from '../memory/memory.js';
import type { Recorder } from '../replay/recorder.js';
import type { BoundPlan } from './bindings.js';
import type { PlanOutcome, PlanRequest } from './plan-request.js';
import type { BoundTask, Fallback, PreparedTask } from './plan-task.js';
import type { Residency } from './residency.js';
import { planWaves, type Wave } from './waves.js';

/** A request, with what its tasks' arguments were, and the device of those that have none of their own. */
export interface Placement extends Fallback {
  readonly request: PlanRequest;
  readonly plan: BoundPlan;
}

export interface RunObservers {
  readonly onLaunch?: Execution['onLaunch'];
  readonly printer?: ListPrinter;
  readonly recorder?: Recorder;
}

/** One pass through a plan's graphs. */
export class PlanRun {
  readonly tasks: readonly PreparedTask[];
  private readonly start = performance.now();
  private readonly home: DeviceHandle;
  private readonly accounts = new Map<PreparedTask, Account>();
  private readonly bound = new Map<PreparedTask, BoundTask>();
  /** Counts the transfers that belong to no one task. */
  private readonly shared: Account;
  /** For each task, what makes its return value once its arrays are back. */
  private readonly endings = new Map<string, () => unknown>();

  constructor(
    private readonly residency: Residency,
    private readonly placement: Placement,
  ) {
    const { request, plan, device } = placement;
    request.options.signal?.throwIfAborted();
    this.tasks = plan.tasks.map((bound) => {
      const task = bound.prepare(placement);
      this.bound.set(task, bound);
      this.accounts.set(task, { task: task.id, counters: newCounters(task.device.description.id) });
      return task;
    });
    this.home =
      this.tasks.at(0)?.device ?? namedDevice(device ?? request.options.device) ?? placement.usual ?? builtInDevice();
    this.shared = { counters: newCounters(this.home.description.id) };
  }

  *execute({ onLaunch, printer, recorder }: RunObservers): Work<PlanOutcome> {
    const stream = new Stream({ profiler: this.newProfiler(), printer, recorder });
    yield* stream.completing(this.runGraphs(stream, { onLaunch }, recorder));
    const values = new Map(this.tasks.map(({ id }) => [id, this.endings.get(id)!()]));
    return { profile: this.profile(stream), values };
  }

  /** Executes the plan, and then puts every array back as it was. */
  *trial(): Work<Profile> {
    const { residency } = this;
    const stream = new Stream({ profiler: this.newProfiler() });
    const journal = new Journal(residency.memory, stream, new Set(this.placement.plan.memory));
    try {
      yield* stream.completing(journal.saveOffHost(residency.moving));
      yield* stream.completing(this.runGraphs(stream, { journal }));
      return this.profile(stream);
    } finally {
      yield* stream.completing(journal.undo());
    }
  }

  private newProfiler(): Profiler | undefined {
    return this.placement.request.options.profiler ? new Profiler() : undefined;
  }

  private profile({ observers }: Stream): Profile {
    const accounts = [...this.accounts].flatMap(([own, account]): Account[] => {
      const [fusedInto, ...others] = this.bound.get(own)!.members ?? [];
      return [account, ...others.map((task) => ({ task, fusedInto, counters: newCounters(account.counters.device) }))];
    });
    const profile = summarize([this.shared, ...accounts], nanosecondsSince(this.start), observers.profiler);
    const routines = this.tasks.flatMap((task) =>
      task.implementation ? [[task.id, task.implementation()] as const] : [],
    );
    return routines.length > 0 ? { ...profile, libraries: Object.freeze(Object.fromEntries(routines)) } : profile;
  }

  private *runGraphs(stream: Stream, extras: Pick<Execution, 'onLaunch' | 'journal'>, recorder?: Recorder): Work<void> {
    const { residency, tasks } = this;
    const { graphs, options, batchBytes, memoryLimit, concurrent } = this.placement.request;
    const { memory } = residency;
    const written = new Set<TypedArray>();
    const batching = residency.batchingAt(batchBytes);
    const mayChange = (array: TypedArray): boolean => residency.isUndeclared(array);
    const execution: Execution = { memory, stream, written, signal: options.signal, mayChange, batching, ...extras };
    const deviceFor = (array: TypedArray): DeviceHandle | undefined => {
      const user = tasks.find(({ arrays }) => arrays.some(({ buffer }) => buffer === array.buffer));
      // Each share of a split task brings just its own part.
      return batching?.streams(array) || user?.isSplit ? undefined : (user?.device ?? this.home);
    };
    const inPlace = !options.signal && !concurrent && !tasks.some(({ isSplit }) => isSplit);

    stream.account = this.shared;
    const arrays = tasks.flatMap((task) => task.arrays);
    const checkLengths = watchLengths(arrays);
    yield* residency.begin(arrays, { inPlace, memoryLimit, batchBytes }, stream);
    for (const graph of graphs) {
      const ids = new Set(graph.tasks.map(({ id }) => id));
      const own = tasks.filter(({ id }) => ids.has(id));
      yield* residency.enter(graph.declarations, deviceFor, stream);
      if (concurrent) for (const wave of planWaves(own, memory)) yield* this.runWave(wave, execution);
      else
        for (const task of own)
          yield* this.runTask(task, recorder ? { ...execution, trace: recorder.traceOf(task) } : execution);
      stream.account = this.shared;
      yield* residency.leave(graph.declarations, stream);
    }
    yield* residency.copyBackUndeclared(written, stream);
    checkLengths();
  }

  private *runWave(wave: Wave, execution: Execution): Work<void> {
    const { memory, stream, journal } = execution;
    const runLane = function* (this: PlanRun, tasks: readonly PreparedTask[], lane: Stream): Work<void> {
      for (const task of tasks) yield* this.runTask(task, { ...execution, stream: lane });
    }.bind(this);
    // A trial's journal has one stream.
    if (wave.size === 1 || journal) return yield* runLane([...wave.values()].flat(), stream);

    // A lane must not fetch bytes from a device that another lane has yet to give them to.
    for (const [device, tasks] of wave) {
      const elsewhere = [...wave].flatMap(([other, theirs]) => (other === device ? [] : theirs));
      const theirs = new Set(elsewhere.flatMap(({ arrays }) => arrays.map((array) => memory.allocationOf(array))));
      for (const array of tasks.flatMap(({ arrays }) => arrays)) {
        const allocation = memory.allocationOf(array);
        const spans = theirs.has(allocation) ? allocation.offHost(bytesOf(array)) : [];
        if (spans.length > 0) yield* allocation.bring(spans, device, stream);
      }
    }
    yield* stream.inLanes([...wave.values()].map((tasks) => (lane) => runLane(tasks, lane)));
  }

  private *runTask(task: PreparedTask, execution: Execution): Work<void> {
    execution.stream.account = this.accounts.get(task)!;
    if (task.hasPlainArrays) return yield* this.runOnCopies(this.bound.get(task)!, execution);
    const results: Datum[] = yield* task.run(execution);
    this.endings.set(task.id, () => task.finish(results, execution.written));
  }

  /** Plain arrays go from task to task through the host, and so do the typed arrays that are their rows. */
  private *runOnCopies(bound: BoundTask, execution: Execution): Work<void> {
    const { memory, stream, written, journal } = execution;
    const rows = bound.typedRows?.() ?? [];
    if (rows.length > 0) {
      const arrays = rows.map(({ array }) => array);
      if (journal) yield* journal.saveOffHost(arrays);
      yield* this.residency.fetch(arrays, stream);
    }
    const task = bound.prepare(this.placement);
    let results: Datum[] | undefined = undefined;
    const finish = (): unknown => {
      const outputs = rows.filter((row) => row.written).map(({ array }) => array);
      for (const [allocation, spans] of memory.partsOf(outputs)) allocation.hostWrote(spans);
      return task.finish(results!, written);
    };
    journal?.saveCopies(task.outputs, () => results && finish());
    yield* memory.adopt(task.arrays, stream);
    const own = yield* task.run(execution);
    yield* this.residency.copyBackUndeclared([...task.arrays, ...arraysAmong(own)], stream);
    results = own;
    const value = finish();
    this.endings.set(task.id, () => value);
  }
}
