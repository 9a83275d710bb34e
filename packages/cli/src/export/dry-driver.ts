import type { Command, Connection, DeviceInfo, Driver, Job, Target } from '@squall/backend-sdk';

/** What a compute unit of a usual GPU holds. It only sizes grids, and any size gives the same result. */
const RESIDENT_THREADS = 2048;

const done = <Result>(result: Result): Job<Result> => ({ wait: () => result, settle: async () => result });

/** A device of any target that notes its commands, and runs none. */
export class DryDriver implements Driver {
  readonly name = 'none';
  readonly commands: Command[] = [];

  constructor(private readonly target: Target) {}

  devices(): DeviceInfo[] {
    const { target } = this;
    const limits = { memoryBytes: Number.MAX_SAFE_INTEGER, maxAllocationBytes: Number.MAX_SAFE_INTEGER };
    return [{ name: target.architecture, type: target.kind, driverVersion: '', ...limits, target }];
  }

  open(): Connection {
    const { maxGroupSize } = this.target;
    const residentGroups = (size: number): number => Math.max(1, Math.floor(RESIDENT_THREADS / size));
    return {
      allocate: (bytes) => ({ bytes, free() {} }),
      load: ({ entries }) => done(entries.map(() => ({ maxGroupSize, residentGroups }))),
      submit: (commands) => (this.commands.push(...commands), done(undefined)),
    };
  }
}
