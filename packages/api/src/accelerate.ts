import { inspect } from 'node:util';
import { describerOf, markIntrinsic } from '@squall/core';
import { AcceleratedFunction, checkOptions, type AccelerateOptions, type Profile, type Report } from '@squall/runtime';
import type { WithDeviceArrays } from './device-array.js';

/** A function's arguments, where a typed array may also be a `DeviceArray`. */
type CallArguments<Args extends unknown[]> = Args | { [Index in keyof Args]: WithDeviceArrays<Args[Index]> };

/** A function that runs on a device. */
export interface Accelerated<Args extends unknown[], Result> {
  /** Runs it without blocking the event loop. The arrays that it writes are updated in place. */
  (...args: CallArguments<Args>): Promise<Result>;
  /** The same, blocking. */
  sync(...args: CallArguments<Args>): Result;
  /** Compiles it for these arguments without running it, and says what would become of each loop. */
  explain(...args: CallArguments<Args>): Report;
  /** Of the call that finished last. */
  readonly profile: Profile | undefined;
}

/** Makes a version of `fn` that runs on a GPU or CPU device. It is compiled when it is first called. */
export function accelerate<Args extends unknown[], Result>(
  fn: (...args: Args) => Result,
  options?: AccelerateOptions<NoInfer<Args>>,
): Accelerated<Args, Result> {
  if (typeof fn !== 'function') throw new TypeError(`accelerate takes a function, not ${inspect(fn, { depth: 0 })}`);
  if (describerOf(fn)) throw new TypeError(`${fn.name} is a library's routine. Add it to a TaskGraph with libraryTask`);
  const accelerated = new AcceleratedFunction(fn as never, checkOptions(options));
  const members = {
    sync: (...args: unknown[]) => accelerated.callSync(args),
    explain: (...args: unknown[]) => accelerated.explain(args),
  };
  const fast = Object.assign((...args: unknown[]) => accelerated.call(args), members);
  for (const entry of [fast, members.sync]) markIntrinsic(entry, 'accelerated');
  return Object.defineProperty(fast, 'profile', { get: () => accelerated.profile, enumerable: true }) as Accelerated<
    Args,
    Result
  >;
}
