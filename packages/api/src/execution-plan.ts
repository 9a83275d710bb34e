import { inspect } from 'node:util';
import { checkOptions, checkSelector, observedRequest, PlanRunner } from '@squall/runtime';
import type {
  AccelerateOptions,
  DeviceSelector,
  GraphSpec,
  PlanOutcome,
  PlanRequest,
  PlanSettings,
  Profile,
  ReconfigurationPolicy,
} from '@squall/runtime';
import { typedArraysOf, type Transferable } from './arrays.js';
import { gridsOf, type GridScheduler } from './grid-scheduler.js';
import { parseSize } from './sizes.js';
import { specOf, TaskGraph, type ImmutableTaskGraph } from './task-graph.js';

/** What one execution of a plan gave. */
export interface ExecutionResult {
  readonly profile: Profile;
  /** The return value of a task, such as `s0.t0`. */
  value(id: string): unknown;
  /** Copies back arrays that are on the device, as they are now. A `subarray` fetches just its range. */
  transferToHost(...arrays: Transferable[]): Promise<void>;
  /** The same, blocking. */
  transferToHostSync(...arrays: Transferable[]): void;
}

const POLICIES: readonly ReconfigurationPolicy[] = ['performance', 'end-to-end', 'latency'];

const ALL = -1;

const DEFAULTS: PlanSettings = {
  options: {},
  devices: new Map(),
  grids: new Map(),
  memoryLimit: Infinity,
  batchBytes: Infinity,
  concurrent: false,
  replay: true,
  printKernels: false,
  printThreads: false,
  printCommands: false,
};

function checkSwitch(method: string, isOn: boolean): boolean {
  if (typeof isOn !== 'boolean')
    throw new TypeError(`${method} takes true or false, not ${inspect(isOn, { depth: 0 })}`);
  return isOn;
}

function graphOf(snapshot: ImmutableTaskGraph): GraphSpec {
  const graph = specOf(snapshot);
  if (graph) return graph;
  const problem =
    (snapshot as unknown) instanceof TaskGraph
      ? 'the graph itself: call its snapshot()'
      : inspect(snapshot, { depth: 0 });
  throw new TypeError(`An ExecutionPlan takes snapshots of task graphs, not ${problem}`);
}

function checkId(id: string, ids: readonly string[], where = 'The plan has'): void {
  if (!ids.includes(id))
    throw new RangeError(`${where} no task ${inspect(id)}. Its tasks are: ${ids.join(', ') || 'none'}`);
}

/** Runs task graphs, in order. It keeps their code and their declared arrays on the device until it is closed. */
export class ExecutionPlan implements Disposable, AsyncDisposable {
  readonly #graphs: readonly GraphSpec[];
  readonly #ids: readonly string[];
  readonly #runner: PlanRunner;
  /** By the position of the one graph that runs, or `ALL`. The runner knows a request by its identity. */
  readonly #requests = new Map<number, PlanRequest>();
  #selected = ALL;
  #settings = DEFAULTS;
  #isClosed = false;

  constructor(...graphs: ImmutableTaskGraph[]) {
    if (graphs.length === 0) throw new TypeError('An ExecutionPlan needs the snapshot of at least one task graph');
    this.#graphs = graphs.map(graphOf);
    const repeated = this.#graphs.find(({ name }, at) => this.#graphs.findIndex((other) => other.name === name) < at);
    if (repeated) throw new RangeError(`The plan has two graphs named ${repeated.name}`);
    this.#ids = this.#graphs.flatMap(({ tasks }) => tasks.map(({ id }) => id));
    this.#runner = new PlanRunner(this.#graphs);
  }

  /** Sets options as for `accelerate`, keeping those that it does not name. */
  withOptions(options: AccelerateOptions): this {
    return this.#with({ options: { ...this.#settings.options, ...checkOptions(options) } });
  }

  /** Chooses the device of every task that has none of its own. */
  withDevice(device: DeviceSelector): this;
  /** Chooses the device of one task, such as `s0.t0`. Its data follows by itself. */
  withDevice(id: string, device: DeviceSelector): this;
  /** Splits each parallel loop of one task evenly over several devices. One that is listed twice gets two shares. */
  withDevice(id: string, devices: readonly DeviceSelector[]): this;
  withDevice(first: DeviceSelector, device?: DeviceSelector | readonly DeviceSelector[]): this {
    if (device === undefined) return this.withOptions({ device: checkSelector(first) });
    checkId(first as string, this.#ids);
    const selectors = [device].flat().map(checkSelector);
    if (selectors.length === 0) throw new RangeError(`withDevice needs at least one device for ${first as string}`);
    return this.#with({ devices: new Map(this.#settings.devices).set(first as string, selectors) });
  }

  /** Lets a graph's tasks on different devices run at the same time, unless one writes an array that the other uses. */
  withConcurrentDevices(isOn = true): this {
    return this.#with({ concurrent: checkSwitch('withConcurrentDevices', isOn) });
  }

  /** `false` has every execution work out its commands anew, where it would replay those of an earlier one. */
  withReplay(isOn = true): this {
    return this.#with({ replay: checkSwitch('withReplay', isOn) });
  }

  /** Gives the `KernelContext` tasks their grids. */
  withGridScheduler(scheduler: GridScheduler): this {
    if (!gridsOf(scheduler))
      throw new TypeError(`withGridScheduler takes a GridScheduler, not ${inspect(scheduler, { depth: 0 })}`);
    return this.#with({ grids: gridsOf(scheduler) });
  }

  /** Runs only the graph at this position, until `withAllGraphs`. */
  withGraph(index: number): this {
    if (!Number.isInteger(index) || !this.#graphs[index]) {
      throw new RangeError(
        `The plan's graphs are numbered from 0 to ${this.#graphs.length - 1}, not ${inspect(index)}`,
      );
    }
    this.#selected = index;
    return this;
  }

  /** Runs every graph, as a plan does at first. */
  withAllGraphs(): this {
    this.#selected = ALL;
    return this;
  }

  /** Limits what the plan's arrays may take on each device: a number of bytes, or a size such as `'1GB'`. */
  withMemoryLimit(size: number | string): this {
    return this.#with({ memoryLimit: parseSize('withMemoryLimit', size) });
  }

  /** Streams each array that is larger than this through the device in parts. Indices stay those of the whole array. */
  withBatch(size: number | string): this {
    return this.#with({ batchBytes: parseSize('withBatch', size) });
  }

  /**
   * Tries the plan on every device when it is first needed, and keeps the fastest for the tasks that have no device of
   * their own. `'performance'` compares the kernels' time, `'end-to-end'` a later execution's with its copies, and
   * `'latency'` the first execution's with its compilation. The trials leave the data as it was.
   */
  withDynamicReconfiguration(policy: ReconfigurationPolicy): this {
    const known = POLICIES.find((each) => each === String(policy).trim().toLowerCase().replaceAll('_', '-'));
    if (!known)
      throw new TypeError(
        `The policy must be one of ${POLICIES.map((each) => inspect(each)).join(', ')}, not ${inspect(policy)}`,
      );
    return this.#with({ policy: known });
  }

  /** Adds the device's times to each profile. `'console'` also prints it. */
  withProfiler(mode: 'silent' | 'console' = 'silent'): this {
    return this.withOptions({ profiler: mode });
  }

  /** Prints the code of each kernel, when it is first launched. */
  withPrintKernel(): this {
    return this.#with({ printKernels: true });
  }

  /** Prints the grid of each launch. */
  withThreadInfo(): this {
    return this.#with({ printThreads: true });
  }

  /** Prints each list of commands as it goes to a driver. */
  withPrintCommands(): this {
    return this.#with({ printCommands: true });
  }

  /** Runs the graphs without blocking the event loop. */
  async execute(): Promise<ExecutionResult> {
    return this.#resultOf(await this.#runner.execute(this.#request()).async());
  }

  /** The same, blocking. */
  executeSync(): ExecutionResult {
    return this.#resultOf(this.#runner.execute(this.#request()).sync());
  }

  /** Builds the kernels now, so that the first execution need not. It runs nothing. */
  async compile(): Promise<void> {
    await this.#runner.compile(this.#request()).async();
  }

  /** Runs the plan so many times, and leaves the data as it was. Later executions then have nothing to compile. */
  async warmUp(count = 1): Promise<void> {
    if (!Number.isSafeInteger(count) || count < 0)
      throw new RangeError(`warmUp takes a whole number from 0, not ${inspect(count)}`);
    await this.#runner.warmUp(this.#request(), count).async();
  }

  /** Frees the plan's memory on every device. What has not been copied back is lost. */
  async freeDeviceMemory(): Promise<void> {
    await this.#runner.free().async();
  }

  /** Frees the plan's memory once its executions have ended. It cannot run again. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.freeDeviceMemory();
  }

  /** Closes the plan, blocking until its executions have ended. */
  [Symbol.dispose](): void {
    this.#isClosed = true;
    this.#runner.free().sync();
  }

  /** Closes the plan. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new TypeError('The plan has been closed');
  }

  #with(settings: Partial<PlanSettings>): this {
    this.#settings = { ...this.#settings, ...settings };
    this.#requests.clear();
    return this;
  }

  #request(): PlanRequest {
    this.#checkOpen();
    const selected = this.#selected;
    let request = this.#requests.get(selected);
    if (!request) {
      const graphs = selected === ALL ? this.#graphs : [this.#graphs[selected]];
      request = observedRequest({ ...this.#settings, graphs });
      this.#requests.set(selected, request);
    }
    return request;
  }

  #resultOf({ profile, values }: PlanOutcome): ExecutionResult {
    const fetch = (arrays: readonly Transferable[]) => {
      this.#checkOpen();
      return this.#runner.fetch(typedArraysOf('transferToHost', arrays));
    };
    return {
      profile,
      value(id) {
        if (!values.has(id)) checkId(id, [...values.keys()], 'This execution ran');
        return values.get(id);
      },
      transferToHost: async (...arrays) => fetch(arrays).async(),
      transferToHostSync: (...arrays) => fetch(arrays).sync(),
    };
  }
}
