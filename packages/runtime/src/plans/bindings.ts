import { types } from 'node:util';
import type { TaskFuser } from './fuse-tasks.js';
import type { PlanRequest, TaskSpec, Variable } from './plan-request.js';
import type { BoundTask, TaskBinder } from './plan-task.js';

/** A request's tasks, as one execution found them. */
export interface BoundPlan {
  readonly tasks: readonly BoundTask[];
  /** All that it may touch. */
  readonly memory: readonly object[];
  /** Whether each of its buffers is sure to have the size that it had. */
  isIntact(): boolean;
}

const canResize = (buffer: ArrayBufferLike): boolean =>
  types.isSharedArrayBuffer(buffer) ? buffer.growable : buffer.resizable;

function boundPlan(tasks: readonly BoundTask[], others: readonly object[]): BoundPlan {
  const memory = [...new Set([...others, ...tasks.flatMap((task) => task.memory)])];
  const buffers = memory.filter((each) => types.isAnyArrayBuffer(each));
  const sizes = buffers.map(({ byteLength }) => byteLength);
  const isFixed = !buffers.some(canResize);
  return { tasks, memory, isIntact: () => isFixed && buffers.every(({ byteLength }, at) => byteLength === sizes[at]) };
}

const sameMemory = (a: BoundTask, b: BoundTask): boolean =>
  a.memory.length === b.memory.length && a.memory.every((each, at) => each === b.memory[at]);

/** Binds a request's tasks for each execution, but only those that may have changed since the last. */
export class Bindings {
  private readonly specs: readonly TaskSpec[];
  /** One for each of the specs, before any are fused. */
  private tasks: readonly BoundTask[] = [];
  private last?: BoundPlan;
  private watches: { readonly position: number; readonly mayBeStale: () => boolean }[] = [];

  /** `others` is what every execution touches. */
  constructor(
    private readonly request: PlanRequest,
    private readonly binderOf: (spec: TaskSpec) => TaskBinder,
    private readonly others: readonly object[],
    private readonly fuser: TaskFuser,
  ) {
    this.specs = request.graphs.flatMap(({ tasks }) => tasks);
  }

  /** The very same plan as the last time, if nothing has changed. */
  current(): BoundPlan {
    const { last, specs } = this;
    if (!last?.isIntact()) return this.keep(specs.map((_, position) => this.bind(position)));
    if (!this.watches.some(({ mayBeStale }) => mayBeStale())) return last;
    const stale = this.watches.filter(({ mayBeStale }) => mayBeStale());
    const tasks = [...this.tasks];
    for (const { position } of stale) tasks[position] = this.bind(position);
    const isSame = stale.every(({ position }) => sameMemory(tasks[position], this.tasks[position]));
    return this.keep(tasks, isSame ? last : undefined);
  }

  private bind(position: number): BoundTask {
    const spec = this.specs[position];
    const task = this.binderOf(spec).bind(this.request, position);
    if (spec.variables.length === 0) return task;
    const values = spec.variables.map(({ value }) => value);
    const hasChanged = ({ value }: Variable, at: number): boolean => !Object.is(value, values[at]);
    return { ...task, mayBeStale: () => spec.variables.some(hasChanged) || (task.mayBeStale?.() ?? false) };
  }

  /** `alike` is a plan with the same memory. */
  private keep(tasks: readonly BoundTask[], alike?: BoundPlan): BoundPlan {
    const plan = { ...(alike ?? boundPlan(tasks, this.others)), tasks: this.fuser.fuse(tasks, alike !== undefined) };
    this.tasks = tasks;
    this.watches = tasks.flatMap(({ mayBeStale }, position) => (mayBeStale ? [{ position, mayBeStale }] : []));
    return (this.last = plan);
  }
}
