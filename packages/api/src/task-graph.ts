import { inspect } from 'node:util';
import { describerOf, type Routine } from '@squall/core';
import type { Declaration, GraphSpec, TaskSpec } from '@squall/runtime';
import { typedArraysOf, type Transferable } from './arrays.js';
import type { WithDeviceArrays } from './device-array.js';
import { exportedSpec, type ExportedKernel } from './exported.js';
import { librarySpec, type LibraryArguments } from './library.js';
import { Param } from './param.js';
import { prebuiltSpec, type PrebuiltKernel } from './prebuilt.js';

/** When a declared array moves. */
export const DataTransferMode = Object.freeze({
  /** To the device, once. */
  FIRST_EXECUTION: 'FIRST_EXECUTION',
  /** In either direction, each time that the graph runs. */
  EVERY_EXECUTION: 'EVERY_EXECUTION',
  /** To the host, when a result's `transferToHost` asks for it. */
  UNDER_DEMAND: 'UNDER_DEMAND',
} as const);
export type DataTransferMode = keyof typeof DataTransferMode;

/** A function's arguments, where a number may also be a `param`, and a typed array a `DeviceArray`. */
export type TaskArguments<Args extends unknown[]> = {
  [Index in keyof Args]: number extends Args[Index] ? Args[Index] | Param : WithDeviceArrays<Args[Index]>;
};

const specs = new WeakMap<ImmutableTaskGraph, GraphSpec>();

export const specOf = (graph: ImmutableTaskGraph): GraphSpec | undefined => specs.get(graph);

/** A task graph as it was when its `snapshot` was taken. An `ExecutionPlan` runs it. */
export class ImmutableTaskGraph {
  /** Keeps a `TaskGraph` from passing for one of these. */
  declare private readonly isSnapshot: true;

  /** Use `TaskGraph.snapshot`. */
  constructor(readonly name: string) {}
}

function checkName(what: string, name: unknown): void {
  if (typeof name === 'string' && name !== '' && !name.includes('.')) return;
  throw new TypeError(`A ${what} must be a string with no dot in it, not ${inspect(name, { depth: 0 })}`);
}

/** Tasks to run in order, and how their arrays move. An array with no declaration is copied as its use requires. */
export class TaskGraph {
  readonly #tasks: TaskSpec[] = [];
  readonly #declarations: Declaration[] = [];

  constructor(readonly name: string) {
    checkName("graph's name", name);
  }

  /** Adds a call of `fn`. A plan knows it as `name.id`. A library's routine is compiled from its definition. */
  task<Args extends unknown[]>(id: string, fn: (...args: Args) => unknown, ...args: TaskArguments<NoInfer<Args>>): this;
  task(id: string, fn: (...args: never[]) => unknown, ...args: unknown[]): this {
    const fullId = this.#newId(id);
    if (typeof fn !== 'function')
      throw new TypeError(`The task ${fullId} needs a function, not ${inspect(fn, { depth: 0 })}`);
    const describe = describerOf(fn);
    if (describe) return this.#add(librarySpec(fullId, describe, args, false));
    const variables = args.filter((arg) => arg instanceof Param);
    return this.#add({
      id: fullId,
      variables,
      fn,
      args: () => args.map((arg) => (arg instanceof Param ? arg.value : arg)),
    });
  }

  /** Adds a kernel that is in a file, which is read now. It needs a grid, as a `KernelContext` task does. */
  prebuiltTask(id: string, kernel: PrebuiltKernel): this;
  /** Adds a kernel that `squall compile` has exported. Its manifest has its grids, and its files are read now. */
  prebuiltTask(id: string, kernel: ExportedKernel): this;
  prebuiltTask(id: string, kernel: PrebuiltKernel | ExportedKernel): this {
    const fullId = this.#newId(id);
    const isExported = (each: unknown): each is ExportedKernel => 'manifest' in Object(each);
    return this.#add(isExported(kernel) ? exportedSpec(fullId, kernel) : prebuiltSpec(fullId, kernel));
  }

  /**
   * Adds a call of a vendor's library, on the buffers and queue of the other tasks. Its arguments are checked now. A device
   * of another vendor's compiles the routine's definition, and `profile.libraries` says which ran.
   */
  libraryTask<Args extends unknown[]>(
    id: string,
    routine: Routine<Args>,
    ...args: LibraryArguments<NoInfer<Args>>
  ): this;
  libraryTask(id: string, routine: unknown, ...args: unknown[]): this {
    const fullId = this.#newId(id);
    const describe = describerOf(routine);
    if (describe) return this.#add(librarySpec(fullId, describe, args, true));
    const given = inspect(routine, { depth: 0 });
    throw new TypeError(
      `The task ${fullId} needs a library's routine, such as gemm, not ${given}. Add a kernel with task()`,
    );
  }

  /** Copies arrays to the device before the graph's tasks. */
  transferToDevice(mode: DataTransferMode, ...arrays: Transferable[]): this {
    return this.#transfer(
      'transferToDevice',
      { FIRST_EXECUTION: 'uploadOnce', EVERY_EXECUTION: 'upload' },
      mode,
      arrays,
    );
  }

  /** Copies arrays back after the graph's tasks, or when they are asked for. */
  transferToHost(mode: DataTransferMode, ...arrays: Transferable[]): this {
    return this.#transfer('transferToHost', { EVERY_EXECUTION: 'download', UNDER_DEMAND: 'resident' }, mode, arrays);
  }

  /** Leaves arrays on the device, for a later graph of the plan or a later execution. */
  persistOnDevice(...arrays: Transferable[]): this {
    return this.#declare('persistOnDevice', 'resident', arrays);
  }

  /** Uses arrays as an earlier graph of the plan left them on the device. */
  consumeFromDevice(...arrays: Transferable[]): this {
    return this.#declare('consumeFromDevice', 'resident', arrays);
  }

  /** Declares intermediate arrays, which the host never reads. The graph's tasks may then be fused. */
  scratch(...arrays: Transferable[]): this {
    return this.#declare('scratch', 'scratch', arrays);
  }

  /** The graph as it is now. Later changes to this one do not affect it. */
  snapshot(): ImmutableTaskGraph {
    const snapshot = new ImmutableTaskGraph(this.name);
    specs.set(snapshot, { name: this.name, tasks: [...this.#tasks], declarations: [...this.#declarations] });
    return Object.freeze(snapshot) as ImmutableTaskGraph;
  }

  #add(task: TaskSpec): this {
    this.#tasks.push(task);
    return this;
  }

  #newId(id: string): string {
    checkName("task's id", id);
    const fullId = `${this.name}.${id}`;
    if (this.#tasks.some((task) => task.id === fullId)) throw new RangeError(`There is a task ${fullId} already`);
    return fullId;
  }

  #transfer(
    method: string,
    kinds: Partial<Record<DataTransferMode, Declaration['kind']>>,
    mode: DataTransferMode,
    arrays: readonly Transferable[],
  ): this {
    if (typeof mode === 'string' && Object.hasOwn(kinds, mode)) return this.#declare(method, kinds[mode]!, arrays);
    const modes = Object.keys(kinds).map((name) => `DataTransferMode.${name}`);
    throw new TypeError(`The mode of ${method} must be ${modes.join(' or ')}, not ${inspect(mode, { depth: -1 })}`);
  }

  #declare(method: string, kind: Declaration['kind'], arrays: readonly Transferable[]): this {
    for (const array of typedArraysOf(method, arrays)) this.#declarations.push({ kind, array });
    return this;
  }
}
