/** Runs a plan's recorded lists of commands again, in the place of the host's walk. */
import type { Command, Job, Recording } from '@squall/backend-sdk';
import type { TypedArray } from '@squall/core';
import type { Datum } from '@squall/ir';
import { nanosecondsSince, type Profile } from '../execute/profile.js';
import { throwFaults } from '../execute/stream.js';
import type { Work } from '../execute/work.js';
import { changedArray } from '../memory/allocation.js';
import type { Memory } from '../memory/memory.js';
import type { PlanOutcome } from '../plans/plan-request.js';
import type { Placement } from '../plans/plan-run.js';
import type { PreparedTask } from '../plans/plan-task.js';
import { returnScratch, type State, type Tape, type Walk } from './recorder.js';
import { retrace, sameItems } from './retrace.js';

const NOTHING = new Set<TypedArray>();

/** They differ if other tasks are fused. */
const idsOf = ({ plan }: Placement): string[] => plan.tasks.map(({ id }) => id);

/** One list, as it is to run next. */
class Track {
  private commands: readonly Command[];
  private recording?: Recording;
  private isRecorded = false;

  constructor(readonly list: Tape['lists'][number]) {
    this.commands = list.commands;
  }

  patch(patches: ReadonlyMap<Command, Command>): void {
    const patched = this.list.commands.map((command, at) => patches.get(command) ?? this.commands[at]);
    if (sameItems(patched, this.commands)) return;
    this.commands = patched;
    this.isRecorded = false;
  }

  /** The driver records it only now, since many a tape is never played. */
  start(): Job<unknown> {
    const { connection } = this.list.device;
    if (!this.isRecorded) {
      if (this.recording) this.recording.update(this.commands);
      else this.recording = connection.record?.(this.commands);
      this.isRecorded = true;
    }
    return this.recording?.run() ?? connection.submit(this.commands, false);
  }

  free(): void {
    this.recording?.free();
  }
}

interface Part {
  task: PreparedTask;
  results?: Datum[];
  readonly walk: Walk;
  /** Whether its return value comes from the device. */
  readonly isLive: boolean;
}

export class Replay {
  private readonly tracks: readonly Track[];
  private readonly parts: readonly Part[];
  /** Those whose values each run needs anew: the live ones, and records and tuples, which the user may change. */
  private readonly renewed = new Set<Part>();
  /** Those of the other tasks hold for every run. Each outcome keeps the map that it was given. */
  private values?: Map<string, unknown>;

  constructor(
    private readonly memory: Memory,
    private placement: Placement,
    private readonly tape: Tape,
    private readonly profile: Profile,
  ) {
    this.tracks = tape.lists.map((list) => new Track(list));
    this.parts = Array.from(tape.walks, ([task, walk]) => ({
      task,
      walk,
      isLive: task.finishReadsArrays || walk.steps.some(({ step }) => step.results().length > 0),
    }));
  }

  get hasItsBuffers(): boolean {
    const { allocations, before } = this.tape;
    return allocations.every((allocation, at) => before[at].copies.every((copy) => allocation.has(copy)));
  }

  /** Tells whether it would do what this execution is to do. It takes on the execution's scalars if need be. */
  adapt(placement: Placement): boolean {
    const { request, plan, device, usual } = placement;
    const { allocations, before } = this.tape;
    const own = this.placement;
    if (request !== own.request || device !== own.device || usual !== own.usual || !plan.isIntact()) return false;
    for (let at = 0; at < allocations.length; at++) if (!allocations[at].isAt(before[at])) return false;
    return plan === own.plan || this.patch(placement);
  }

  *run(start: number): Work<PlanOutcome> {
    const { tape } = this;
    for (const track of this.tracks) {
      try {
        yield track.start();
      } catch (error) {
        this.assume(track.list.state);
        for (const retract of track.list.retractions) retract();
        throw error;
      }
      try {
        throwFaults(track.list.reports);
      } catch (error) {
        this.assume(track.list.state);
        throw error;
      }
    }
    if (tape.after !== tape.before) this.assume(tape.after);
    const { device, launches, bytesIn, bytesOut, libraries } = this.profile;
    const values = this.valuesNow();
    const profile = { device, launches, compilations: 0, bytesIn, bytesOut, totalNs: nanosecondsSince(start) };
    return { profile: libraries ? { ...profile, libraries } : profile, values };
  }

  free(): void {
    for (const track of this.tracks) track.free();
    returnScratch(this.tape.scratch);
  }

  private assume(state: State): void {
    this.tape.allocations.forEach((allocation, at) => allocation.assume(state[at]));
  }

  private patch(placement: Placement): boolean {
    if (!sameItems(idsOf(placement), idsOf(this.placement))) return false;
    const patches = new Map<Command, Command>();
    const changes: [Part, PreparedTask, Datum[] | undefined][] = [];
    for (const [position, bound] of placement.plan.tasks.entries()) {
      if (bound === this.placement.plan.tasks[position]) continue;
      const part = this.parts[position];
      const task = bound.prepare(placement);
      if (task.hasPlainArrays || !sameItems(task.arrays, part.task.arrays)) return false;
      const isSame = sameItems(task.identity(), part.task.identity());
      const retraced = isSame ? undefined : retrace(task, part.walk, this.memory);
      if (!isSame && !retraced) return false;
      for (const [recorded, patched] of retraced?.patches ?? []) patches.set(recorded, patched);
      changes.push([part, task, retraced?.results ?? part.results]);
    }
    if (patches.size > 0) for (const track of this.tracks) track.patch(patches);
    this.values &&= new Map(this.values);
    for (const [part, task, results] of changes) {
      Object.assign(part, { task, results });
      if (!part.isLive) this.values?.set(task.id, this.valueOf(part));
    }
    this.placement = placement;
    return true;
  }

  private valueOf(part: Part): unknown {
    if (part.isLive || !part.results) part.results = retrace(part.task, part.walk, this.memory)?.results;
    // Nothing else can have changed since its walk was checked.
    if (!part.results) throw changedArray();
    const value = part.task.finish(part.results, NOTHING);
    if (part.isLive || (typeof value === 'object' && !ArrayBuffer.isView(value))) this.renewed.add(part);
    return value;
  }

  private valuesNow(): ReadonlyMap<string, unknown> {
    this.values ??= new Map(this.parts.map((part) => [part.task.id, this.valueOf(part)]));
    if (this.renewed.size === 0) return this.values;
    const values = new Map(this.values);
    for (const part of this.renewed) values.set(part.task.id, this.valueOf(part));
    return values;
  }
}
