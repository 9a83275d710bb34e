/** One launch of a section: the transfers that it needs, its arguments, and what it reports. */
import {
  BUFFER_ALIGNMENT,
  type Command,
  type DeviceBuffer,
  type KernelArgument,
  type LoadedKernel,
} from '@squall/backend-sdk';
import { float64ToBits } from '@squall/core';
import { splitBigint, type BoundEvaluator, type Datum, type Scalar } from '@squall/ir';
import {
  bestGroupSize,
  geometryOf,
  LOG_WORDS,
  ONE_THREAD,
  powerOfTwoBelow,
  readLog,
  readResults,
  type Geometry,
} from '@squall/scheduler';
import type { Launchable } from '../compile/program.js';
import type { Allocation } from '../memory/allocation.js';
import { checkGroupFits, volumeOf } from './grid.js';
import type { PendingReport } from './stream.js';
import type { Execution, LaunchCommand, Step, Task } from './task.js';
import { bringTraffic, noteTraffic, signatureOf, trafficOf, type Traffic } from './traffic.js';
import type { Work } from './work.js';

type Borrow = (bytes: number) => DeviceBuffer;

const commandsFor = (
  kernels: readonly LoadedKernel[],
  geometries: readonly Geometry[],
  args: readonly KernelArgument[],
): LaunchCommand[] => kernels.map((kernel, at) => ({ kind: 'launch', kernel, args, ...geometries[at] }));

export class Launch implements Step {
  readonly scalars: readonly KernelArgument[];
  readonly traffic: readonly Traffic[];
  commands: readonly LaunchCommand[] = [];
  private readonly counts: readonly number[];
  private readonly cycles?: number;
  private report?: PendingReport;

  /** Reads all that it needs from `values` now, since another call may change them while this one waits. */
  constructor(
    private readonly execution: Execution,
    private readonly task: Task,
    private readonly code: Launchable,
    private readonly inputs: readonly Datum[],
    values: BoundEvaluator,
  ) {
    const { sources, counts, func, lanePlan } = code.lowered;
    // Rounded, so that a scalar which changes the work a little leaves the commands as they are.
    this.cycles = lanePlan && powerOfTwoBelow(values.value(lanePlan.work));
    this.counts = counts.map((count) => values.value(count));
    this.scalars = sources.map((source, at) => {
      const value = 'bound' in source ? values.value(source.bound) : inputs[source.input];
      if (typeof value === 'object') return 0;
      if ('half' in source) return splitBigint(value as bigint)[source.half!];
      const { type } = func.body.params[at];
      if (type === 'f64' && !task.device.target.f64) return float64ToBits(Number(value));
      return type === 'i64' || type === 'u64' ? BigInt(value) : Number(value);
    });
    this.traffic = trafficOf(code, inputs, values, execution.memory);
  }

  signature(): unknown[] {
    const { code, counts, inputs, traffic, task, execution } = this;
    const allocations = inputs.map(
      (input) => typeof input === 'object' && execution.memory.allocationOf(input).identity,
    );
    const grid = task.grid ? [...task.grid.groupCount, ...task.grid.groupSize] : [];
    return [code, ...counts, this.cycles, ...grid, ...allocations, ...signatureOf(traffic)];
  }

  results(): Scalar[] {
    const layout = this.code.schedule.report;
    return layout.results.length > 0 ? readResults(this.report!.contents, layout) : [];
  }

  *run(execution = this.execution): Work<Scalar[]> {
    const { code, traffic } = this;
    const { stream, signal, journal } = execution;
    const { device } = this.task;
    const layout = code.schedule.report;
    const kernels = code.kernels ?? (yield* this.load());
    const geometries = this.geometries(kernels);
    if (code.mayNotEnd && stream.mayHaveFaulted) yield* stream.flush();
    yield* bringTraffic(traffic, device, execution);

    const scratch: DeviceBuffer[] = [];
    let printed: DataView | undefined;
    try {
      const borrow = (bytes: number): DeviceBuffer => scratch[scratch.push(device.pool.take(bytes)) - 1];
      const cleared: Borrow = (bytes) => {
        const buffer = borrow(bytes);
        stream.clear(buffer, 0, bytes);
        return buffer;
      };
      const log = layout.logs ? cleared(4 * LOG_WORDS) : undefined;
      this.report = layout.words > 0 ? stream.reportFor(layout) : undefined;
      const args = this.argumentsFor(geometries, { log, report: this.report?.buffer }, { borrow, cleared });
      execution.onLaunch?.(code.artifact, geometries[0]);
      this.commands = commandsFor(kernels, geometries, args);
      for (const command of this.commands) stream.launch(command);
      noteTraffic(traffic, device, execution);
      printed = log && stream.peek(log, log.bytes);
    } finally {
      for (const buffer of scratch) stream.retire(device, buffer);
    }
    try {
      if (layout.results.length > 0 || printed || signal || stream.isFull) yield* stream.flush();
    } finally {
      if (printed && !journal) this.print(printed);
    }
    return this.results();
  }

  /** Commands that leave no trace, given stand-ins for what it writes. Absent if the device cannot run its groups. */
  *inIsolation(standIns: ReadonlyMap<Allocation, DeviceBuffer>, borrow: Borrow): Work<Command[] | undefined> {
    const { schedule } = this.code;
    const kernels = this.code.kernels ?? (yield* this.load());
    const geometries = this.geometries(kernels);
    if (volumeOf(geometries[0].groupSize) > kernels[0].maxGroupSize) return undefined;
    const clears: Command[] = [];
    const cleared: Borrow = (bytes) => {
      const buffer = borrow(bytes);
      clears.push({ kind: 'clear', buffer, offset: 0, bytes });
      return buffer;
    };
    const { words, logs } = schedule.report;
    const reports = {
      log: logs ? cleared(4 * LOG_WORDS) : undefined,
      report: words > 0 ? cleared(4 * words) : undefined,
    };
    const args = this.argumentsFor(geometries, reports, { borrow, cleared }, standIns);
    return [...clears, ...commandsFor(kernels, geometries, args)];
  }

  private argumentsFor(
    [{ groupCount }]: readonly Geometry[],
    { log, report }: { log?: DeviceBuffer; report?: DeviceBuffer },
    { borrow, cleared }: Record<'borrow' | 'cleared', Borrow>,
    standIns?: ReadonlyMap<Allocation, DeviceBuffer>,
  ): KernelArgument[] {
    const { lowered, schedule } = this.code;
    const groups = volumeOf(groupCount);
    const own = lowered.sources.map((source, at) => {
      const input = 'input' in source && this.inputs[source.input];
      if (typeof input !== 'object') return this.scalars[at];
      // An array that fusion has removed takes no memory.
      if ('input' in source && !lowered.footprints.has(source.input)) return borrow(BUFFER_ALIGNMENT);
      const allocation = this.execution.memory.allocationOf(input);
      return standIns?.get(allocation) ?? allocation.bufferOn(this.task.device);
    });
    const extras = schedule.extras.map((extra) =>
      extra.kind === 'partials'
        ? (extra.cleared ? cleared : borrow)((groups + 1) * extra.bytes)
        : { groups, log, report }[extra.kind]!,
    );
    return [...own, ...extras];
  }

  private *load(): Work<readonly LoadedKernel[]> {
    const { program, settings, device } = this.task;
    const { account, observers } = this.execution.stream;
    const before = account.counters.compileNs;
    const kernels = yield* program.compilerFor(settings, device).load(this.code, account.counters);
    observers.profiler?.addCompilation(account, device, account.counters.compileNs - before);
    return kernels;
  }

  private print(log: DataView): void {
    const { lines, overflowed } = readLog(log, this.code.schedule.report);
    for (const line of lines) console.log(line);
    if (overflowed)
      process.emitWarning(
        `A launch printed more than ${(4 * LOG_WORDS) >> 20} MiB of values, and the rest was dropped`,
        'SquallWarning',
      );
  }

  private geometries([main, finish]: readonly LoadedKernel[]): Geometry[] {
    const { code } = this;
    const { grid, device } = this.task;
    const { spread, kernels } = code.schedule;
    if (grid) checkGroupFits(grid, main, device);
    if (!spread) return [grid ?? ONE_THREAD];
    code.groupSize ??= bestGroupSize(main, spread.maxGroupSize, Math.max(device.target.subgroupSize, 64));
    const geometry = geometryOf(spread, this.counts, main, code.groupSize, device.target, this.cycles);
    if (!finish) return [geometry];
    return [
      geometry,
      { ...ONE_THREAD, groupSize: [powerOfTwoBelow(Math.min(finish.maxGroupSize, kernels[1].maxGroupSize)), 1, 1] },
    ];
  }
}
