/**
 * Joins the neighbouring tasks of a graph whose loops can be fused. That costs them their own profiles, so it is done only
 * in a graph that asks for it by declaring `scratch` arrays.
 */
import type { TypedArray } from '@squall/core';
import type { Call, Translation } from '@squall/frontend';
import type { Datum } from '@squall/ir';
import { arraysAmong, hasParallelLoop, inputsOf, type Invocation } from '../calls/prepare.js';
import { arithmeticOf, Program } from '../compile/program.js';
import { homeOf } from '../memory/device-store.js';
import { bytesOf } from '../memory/memory.js';
import { subtract, union } from '../memory/spans.js';
import { boundCall } from './bound-call.js';
import { Joint } from './join-calls.js';
import type { GraphSpec, PlanRequest } from './plan-request.js';
import type { BoundTask } from './plan-task.js';

/** The tasks from `start` up to `end`, among all that run. */
interface Run {
  readonly start: number;
  readonly end: number;
  readonly joint: Joint;
}

const launchesSavedIn = (translation: Translation): number =>
  [...Program.of(translation).fusions.values()].reduce((all, { loops }) => all + loops.length - 1, 0);

const callsOf = (tasks: readonly BoundTask[]): Call[] => tasks.flatMap(({ joinable }) => joinable?.call ?? []);

/** One with no parallel loop is better off on the host. */
const isParallel = (invocation: Invocation): boolean =>
  hasParallelLoop(Program.of(invocation.call.translation), inputsOf(invocation), invocation.options);

/** A task keeps the precision that it has alone, and stays where its data is. */
function areCompatible(a: Invocation, b: Invocation): boolean {
  const [x, y] = [a, b].map(({ call, options }) => arithmeticOf(call.translation, options.precision ?? 'auto'));
  const homes = [a, b].flatMap((invocation) => homeOf(arraysAmong(inputsOf(invocation))) ?? []);
  return x.fractions === y.fractions && new Set(homes).size <= 1;
}

export class TaskFuser {
  private runs?: readonly Run[];

  /** `graphs` are all of the plan's, of which the request may have just some. */
  constructor(
    private readonly request: PlanRequest,
    private readonly graphs: readonly GraphSpec[],
  ) {}

  /** `hasSameMemory` tells whether each task has the buffers that it had the last time. */
  fuse(tasks: readonly BoundTask[], hasSameMemory: boolean): readonly BoundTask[] {
    const stillHolds = ({ start, end, joint }: Run): boolean => {
      const calls = callsOf(tasks.slice(start, end));
      return calls.length === end - start && joint.suits(calls);
    };
    if (!hasSameMemory || !this.runs?.every(stillHolds)) this.runs = this.findRuns(tasks);
    return this.runs.reduceRight((all, { start, end, joint }) => {
      const members = tasks.slice(start, end);
      const invocation = { ...members[0].joinable!, call: joint.callOf(callsOf(members)) };
      const joined = { ...boundCall(members[0].id, invocation, start), members: members.map(({ id }) => id) };
      return all.toSpliced(start, end - start, joined);
    }, tasks);
  }

  private findRuns(tasks: readonly BoundTask[]): Run[] {
    const { graphs, batchBytes } = this.request;
    const runs: Run[] = [];
    let last = 0;
    for (const graph of graphs) {
      let start = last;
      last += graph.tasks.length;
      // Batches are cut from a task's own loops.
      const isWanted = batchBytes === Infinity && graph.declarations.some(({ kind }) => kind === 'scratch');
      while (isWanted && start < last - 1) {
        const run = this.longestRun(tasks, start, last);
        if (run) runs.push(run);
        start = run?.end ?? start + 1;
      }
    }
    return runs;
  }

  /** A task is added for as long as that fuses one of its loops with an earlier task's. */
  private longestRun(tasks: readonly BoundTask[], start: number, last: number): Run | undefined {
    const first = tasks[start].joinable;
    let run: Run | undefined;
    for (let end = start + 2; first && end <= last; end++) {
      const next = tasks[end - 1].joinable;
      if (!next || !tasks.slice(start, end - 1).every(({ joinable }) => areCompatible(joinable!, next))) break;
      const joint = this.join(tasks, start, end);
      const apart = [run?.joint ?? first.call, next.call].map(({ translation }) => launchesSavedIn(translation));
      if (launchesSavedIn(joint.translation) <= apart[0] + apart[1] || ![first, next].every(isParallel)) break;
      run = { start, end, joint };
    }
    return run;
  }

  private join(tasks: readonly BoundTask[], start: number, end: number): Joint {
    const { request, graphs } = this;
    const variables = request.graphs.flatMap((graph) => graph.tasks).flatMap((task) => task.variables);
    const mayVary = (number: Datum): boolean => variables.some(({ value }) => value === number);
    const others = tasks.toSpliced(start, end - start).flatMap(({ memory }) => memory);
    const isScratch = (array: TypedArray): boolean => {
      const own = graphs
        .flatMap(({ declarations }) => declarations)
        .filter((each) => each.array.buffer === array.buffer);
      const undeclared = subtract(bytesOf(array), union(...own.map((each) => bytesOf(each.array))));
      const isPrivate = request.graphs.length === graphs.length && !others.includes(array.buffer);
      return isPrivate && undeclared.length === 0 && own.every(({ kind }) => kind === 'scratch');
    };
    return new Joint(callsOf(tasks.slice(start, end)), mayVary, isScratch);
  }
}

/** The values of the tasks as the user has them, from those of the tasks that ran. */
export function valuesOfMembers(
  tasks: readonly BoundTask[],
  values: ReadonlyMap<string, unknown>,
): ReadonlyMap<string, unknown> {
  if (!tasks.some(({ members }) => members)) return values;
  return new Map(
    tasks.flatMap(({ id, members }) => {
      const value = values.get(id);
      return members?.map((member, at) => [member, (value as unknown[])[at]] as const) ?? [[id, value]];
    }),
  );
}
