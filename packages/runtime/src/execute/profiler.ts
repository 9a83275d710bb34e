import type { Command } from '@squall/backend-sdk';
import type { DeviceHandle } from '../devices/device.js';
import { addUp, type Counters, type Profile, type ProfileEvent, type TaskProfile } from './profile.js';

/** What commands are counted in. */
export interface Account {
  readonly task?: string;
  readonly fusedInto?: string;
  readonly counters: Counters;
}

const MAX_EVENTS = 100_000;
const TIMERS = { upload: 'copyInNs', download: 'copyOutNs', launch: 'kernelNs' } as const;

const nowNs = (): number => Math.round(performance.now() * 1e6);

/** The times of one execution. There is none while profiling is off. */
export class Profiler {
  readonly events: ProfileEvent[] = [];
  private readonly devices = new Map<string, DeviceHandle>();

  /** Takes a list that has just ended. A command with no account is the runtime's own. */
  addCommands(
    device: DeviceHandle,
    commands: readonly Command[],
    accounts: readonly (Account | undefined)[],
    times: readonly number[],
  ): void {
    const { id } = device.description;
    this.devices.set(id, device);
    let startNs = nowNs() - Math.round(times.reduce((sum, time) => sum + time, 0));
    commands.forEach((command, at) => {
      const [account, durationNs] = [accounts[at], Math.round(times[at])];
      if (account && command.kind !== 'copy' && command.kind !== 'clear') {
        account.counters[TIMERS[command.kind]] += durationNs;
        const bytes = 'host' in command && { bytes: command.host.length };
        this.add(account, { kind: command.kind, device: id, startNs, durationNs, ...bytes });
      }
      startNs += durationNs;
    });
  }

  /** Takes a compilation that has just ended. */
  addCompilation(account: Account, { description }: DeviceHandle, durationNs: number): void {
    if (durationNs > 0)
      this.add(account, { kind: 'compile', device: description.id, startNs: nowNs() - durationNs, durationNs });
  }

  summarize(accounts: readonly Account[], totalNs: number): Profile {
    const watts = new Map([...this.devices].map(([id, { connection }]) => [id, connection.powerWatts?.()]));
    const complete = (counters: Counters): TaskProfile => ({
      ...counters,
      gigabytesPerSecond: counters.kernelNs > 0 ? counters.kernelBytes / counters.kernelNs : 0,
      ...(watts.get(counters.device) !== undefined && { powerWatts: watts.get(counters.device) }),
    });
    const tasks = accounts.flatMap(({ task, fusedInto, counters }) =>
      task === undefined ? [] : [[task, { ...complete(counters), ...(fusedInto && { fusedInto }) }] as const],
    );
    const totals = complete(addUp(accounts.map(({ counters }) => counters)));
    return { version: 1, ...totals, totalNs, tasks: Object.fromEntries(tasks), events: this.events };
  }

  private add({ task }: Account, event: ProfileEvent): void {
    if (this.events.length < MAX_EVENTS) this.events.push(task === undefined ? event : { ...event, task });
  }
}

export function summarize(accounts: readonly Account[], totalNs: number, profiler?: Profiler): Profile {
  if (profiler) return profiler.summarize(accounts, totalNs);
  const { device, launches, compilations, bytesIn, bytesOut } = addUp(accounts.map(({ counters }) => counters));
  return { device, launches, compilations, bytesIn, bytesOut, totalNs };
}

export function printProfile(profile: Profile): void {
  const ms = (ns = 0): number => Number((ns / 1e6).toFixed(3));
  const row = (task: TaskProfile): object => ({
    device: task.device,
    launches: task.launches,
    'compile ms': ms(task.compileNs),
    'by driver': ms(task.driverCompileNs),
    'kernel ms': ms(task.kernelNs),
    'GB/s': Number(task.gigabytesPerSecond!.toPrecision(3)),
    bytesIn: task.bytesIn,
    'copyIn ms': ms(task.copyInNs),
    bytesOut: task.bytesOut,
    'copyOut ms': ms(task.copyOutNs),
    ...(task.powerWatts !== undefined && { watts: Math.round(task.powerWatts) }),
  });
  const rows = Object.entries(profile.tasks ?? {}).map(([id, task]) => [
    task.fusedInto ? `${id}, fused into ${task.fusedInto}` : id,
    row(task),
  ]);
  console.table(Object.fromEntries([...rows, [`all, in ${(profile.totalNs / 1e6).toFixed(3)} ms`, row(profile)]]));
}
