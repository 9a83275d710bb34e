import type { Command, DeviceBuffer } from '@squall/backend-sdk';
import { KernelError } from '@squall/core';
import { readFault, type ReportLayout } from '@squall/scheduler';
import type { DeviceHandle } from '../devices/device.js';
import type { ListPrinter } from './list-printer.js';
import { newCounters } from './profile.js';
import type { Account, Profiler } from './profiler.js';
import { together, waitFor, type Work } from './work.js';

/** A kernel's report. Its contents arrive with the next flush. */
export interface PendingReport {
  readonly layout: ReportLayout;
  readonly buffer: DeviceBuffer;
  readonly contents: DataView;
}

/** Commands that cross to a driver in one call. */
export interface CommandList {
  readonly device: DeviceHandle;
  readonly commands: readonly Command[];
  readonly reports: readonly PendingReport[];
  /** If the driver fails, these withdraw the claims that were made for the commands. */
  readonly retractions: readonly (() => void)[];
}

export type Loan = readonly [owner: DeviceHandle, buffer: DeviceBuffer];

export interface StreamObservers {
  readonly profiler?: Profiler;
  readonly printer?: ListPrinter;
  /** Hears of each list once it has run. It may keep buffers that the lists have used, by taking them out of `retired`. */
  readonly recorder?: { listRan(list: CommandList, retired: Loan[]): void; keep(retired: Loan[]): void };
}

/** Past these, waiting costs little, and frees memory and the event loop. */
const MAX_COMMANDS = 512;
const MAX_RETIRED_BYTES = 2 ** 28;

export function throwFaults(reports: readonly PendingReport[]): void {
  for (const { layout, contents } of reports) {
    const fault = layout.mayFault && readFault(contents, layout);
    if (!fault) continue;
    throw new KernelError(fault.site.code!, fault.message, {
      location: fault.site.origin?.locate(),
      hint: fault.site.hint,
    });
  }
}

/** The commands of one execution. They are gathered, and cross to the driver together when the host needs an answer. */
export class Stream {
  /** What the commands from now on are counted in. */
  account: Account = { counters: newCounters() };
  /** Whether the host's memory is yet to get bytes that are counted as being there. */
  owesHost = false;
  private device?: DeviceHandle;
  private commands: Command[] = [];
  private accounts: (Account | undefined)[] = [];
  private reports: PendingReport[] = [];
  private retractions: (() => void)[] = [];
  private retired: Loan[] = [];
  private retiredBytes = 0;

  constructor(readonly observers: StreamObservers = {}) {}

  get isIdle(): boolean {
    return this.commands.length === 0;
  }

  get isFull(): boolean {
    return this.commands.length >= MAX_COMMANDS || this.retiredBytes >= MAX_RETIRED_BYTES;
  }

  get mayHaveFaulted(): boolean {
    return this.reports.length > 0;
  }

  /** Sends the commands from now on to this device. */
  *use(device: DeviceHandle): Work<void> {
    if (this.device === device) return;
    yield* this.flush();
    this.device = device;
  }

  /** `inPlace` says that the buffer is this very memory, so that nothing moves. */
  transfer(kind: 'upload' | 'download', buffer: DeviceBuffer, offset: number, host: Uint8Array, inPlace = false): void {
    if (!inPlace) this.account.counters[kind === 'upload' ? 'bytesIn' : 'bytesOut'] += host.length;
    this.owesHost ||= kind === 'download';
    this.add({ kind, buffer, offset, host }, inPlace ? undefined : this.account);
  }

  clear(buffer: DeviceBuffer, offset: number, bytes: number): void {
    this.add({ kind: 'clear', buffer, offset, bytes });
  }

  launch(command: Command & { kind: 'launch' }): void {
    const { account, observers } = this;
    account.counters.launches++;
    this.add(observers.profiler || observers.printer ? { ...command, label: account.task } : command, account);
  }

  /** Reads the first bytes of a buffer that is the runtime's own, and so is not counted. */
  peek(buffer: DeviceBuffer, bytes: number): DataView {
    const host = new Uint8Array(bytes);
    this.add({ kind: 'download', buffer, offset: 0, host });
    return new DataView(host.buffer);
  }

  /** A kernel's launches share one report until the next flush, which throws its fault if it has one. */
  reportFor(layout: ReportLayout): PendingReport {
    let report = this.reports.find((each) => each.layout === layout);
    if (!report) {
      const bytes = 4 * layout.words;
      report = { layout, buffer: this.device!.pool.take(bytes), contents: new DataView(new ArrayBuffer(bytes)) };
      this.reports.push(report);
      if (layout.mayFault) this.clear(report.buffer, 0, report.buffer.bytes);
    }
    return report;
  }

  /** For what is taken to be true once the commands so far have run. */
  ifItFails(retraction: () => void): void {
    this.retractions.push(retraction);
  }

  /** Returns a buffer to its pool, once the commands so far have run. */
  retire(device: DeviceHandle, buffer: DeviceBuffer): void {
    this.retired.push([device, buffer]);
    this.retiredBytes += buffer.bytes;
    if (!this.isIdle) return;
    this.observers.recorder?.keep(this.retired);
    if (this.retired.pop()) device.pool.give(buffer);
    this.retiredBytes = 0;
  }

  /** If the work fails, the commands that it gathered still run, so that what is known of each device stays true. */
  *completing<Result>(work: Work<Result>): Work<Result> {
    try {
      return yield* work;
    } catch (error) {
      try {
        yield* this.flush();
      } catch {
        // The first error is the one to report.
      }
      throw error;
    }
  }

  /** Runs each on a stream of its own, at the same time. None may write, or fetch, bytes that another uses. */
  *inLanes<Result>(lanes: readonly ((stream: Stream) => Work<Result>)[]): Work<Result[]> {
    yield* this.flush();
    const { profiler, printer } = this.observers;
    const streams = lanes.map(() => Object.assign(new Stream({ profiler, printer }), { account: this.account }));
    function* run(stream: Stream, at: number): Work<Result> {
      const result = yield* lanes[at](stream);
      yield* stream.flush();
      return result;
    }
    return yield* together(streams.map((stream, at) => stream.completing(run(stream, at))));
  }

  *flush(): Work<void> {
    if (this.isIdle) return;
    const { commands, accounts, reports, retractions, retired } = this;
    const { profiler, printer, recorder } = this.observers;
    const device = this.device!;
    for (const { buffer, contents } of reports) {
      this.add({ kind: 'download', buffer, offset: 0, host: new Uint8Array(contents.buffer) });
      retired.push([device, buffer]);
    }
    this.reset();
    try {
      printer?.print(device, commands);
      const times = yield* waitFor(device.connection.submit(commands, profiler !== undefined));
      if (times) profiler?.addCommands(device, commands, accounts, times);
      recorder?.listRan({ device, commands, reports, retractions }, retired);
    } catch (error) {
      // A race is a fault like any other: the transfers have run, and an earlier fault comes first.
      if (error instanceof KernelError) throwFaults(reports);
      else for (const retract of retractions) retract();
      throw error;
    } finally {
      for (const [owner, buffer] of retired) owner.pool.give(buffer);
    }
    throwFaults(reports);
  }

  private reset(): void {
    [this.commands, this.accounts, this.reports, this.retractions, this.retired] = [[], [], [], [], []];
    this.retiredBytes = 0;
    this.owesHost = false;
  }

  private add(command: Command, account?: Account): void {
    this.commands.push(command);
    this.accounts.push(account);
  }
}
