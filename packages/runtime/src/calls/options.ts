import { inspect } from 'node:util';
import type { CodeSettings } from '../compile/pipeline.js';
import type { DeviceHandle } from '../devices/device.js';
import { checkSelector, type DeviceSelector } from '../devices/select.js';
import { WorkerGrid } from './worker-grid.js';

/** A method's type, so that options which do not name their arguments accept a function of any. */
export type GridFunction<Args extends unknown[]> = { grid(...args: Args): WorkerGrid }['grid'];

/** Options for `accelerate` and `ExecutionPlan.withOptions`. */
export interface AccelerateOptions<Args extends unknown[] = unknown[]> {
  /** By default `SQUALL_DEVICE`, or else the device that suits the size of the job. */
  readonly device?: DeviceSelector;
  /**
   * `'auto'`, the default, computes fractions to the precision of the data. `'exact'` gives Node's result bit for bit.
   * `'fast'` allows the hardware's approximations.
   */
  readonly precision?: 'auto' | 'exact' | 'fast';
  /** `false` removes the checks that could not be proved needless. A bad index may then damage memory. */
  readonly boundsChecks?: boolean;
  /** `true` makes a kernel with no parallel loop a `CompileError`. */
  readonly requireParallel?: boolean;
  /**
   * `true` runs on the `js` device, whichever is named, and makes a `KernelError` of a data race, a barrier that some
   * work-items miss, or a read of local memory that nothing has written.
   */
  readonly raceChecks?: boolean;
  /**
   * `true` times other schedules for each launch on a GPU, once, and keeps the fastest on disk. An object sets some of
   * the `knobs` that `explain` reports; a launch ignores a name or value that it does not offer.
   */
  readonly tune?: boolean | Readonly<Record<string, number>>;
  /** Adds the device's times to the profile. `'console'` also prints it. */
  readonly profiler?: 'silent' | 'console' | false;
  /** For a kernel that takes a `KernelContext`: its grid, or a function from its arguments to one. */
  readonly grid?: WorkerGrid | GridFunction<Args>;
  /** Stops a call between launches. */
  readonly signal?: AbortSignal;
  /** With a seed, `Math.random()` draws the same numbers at every call and on every device. */
  readonly seed?: number;
  /** Values for free variables, where the runtime does not expose closures. They take precedence over the closure's. */
  readonly uses?: Readonly<Record<string, unknown>>;
  /** Flags for the vendor's compiler, by backend name. */
  readonly compilerFlags?: Readonly<Record<string, string | readonly string[]>>;
}

type Check = (value: unknown, name: string) => unknown;

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const isFlags = (flags: unknown): boolean => [flags].flat().every((flag) => typeof flag === 'string');

const must =
  (wanted: string, test: (value: unknown) => boolean): Check =>
  (value, name) => {
    if (!test(value)) throw new TypeError(`The option ${name} must be ${wanted}, not ${inspect(value, { depth: 0 })}`);
    return value;
  };

const oneOf =
  (...choices: unknown[]): Check =>
  (value, name) => {
    const choice = typeof value === 'string' ? value.trim().toLowerCase() : value;
    return must(`one of ${choices.map((each) => inspect(each)).join(', ')}`, (each) => choices.includes(each))(
      choice,
      name,
    );
  };

const CHECKS: Record<keyof AccelerateOptions, Check> = {
  device: checkSelector,
  precision: oneOf('auto', 'exact', 'fast'),
  boundsChecks: oneOf(true, false),
  requireParallel: oneOf(true, false),
  tune: must(
    'true, false or an object of knobs and numbers',
    (tune) => typeof tune === 'boolean' || (isRecord(tune) && Object.values(tune).every(Number.isFinite)),
  ),
  raceChecks: oneOf(true, false),
  profiler: oneOf('silent', 'console', false),
  grid: must(
    'a WorkerGrid or a function that gives one',
    (grid) => grid instanceof WorkerGrid || typeof grid === 'function',
  ),
  signal: must('an AbortSignal', (signal) => isRecord(signal) && typeof signal.throwIfAborted === 'function'),
  seed: must('a whole number', Number.isSafeInteger),
  uses: must('an object of names and values', isRecord),
  compilerFlags: must(
    "an object such as { opencl: '-cl-mad-enable' }",
    (flags) => isRecord(flags) && Object.values(flags).every(isFlags),
  ),
};

/** Gives a copy, without the options that are `undefined`. */
export function checkOptions(options: unknown = {}): AccelerateOptions {
  if (!isRecord(options)) throw new TypeError(`The options must be an object, not ${inspect(options, { depth: 0 })}`);
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const checked = given.map(([name, value]) => {
    if (!Object.hasOwn(CHECKS, name))
      throw new TypeError(`There is no option ${name}. The options are ${Object.keys(CHECKS).join(', ')}`);
    return [name, CHECKS[name as keyof AccelerateOptions](value, name)];
  });
  return Object.fromEntries(checked) as AccelerateOptions;
}

export function settingsOf(
  { precision = 'auto', boundsChecks = true, raceChecks = false, compilerFlags = {}, tune }: AccelerateOptions,
  device?: DeviceHandle,
): CodeSettings {
  const own = Object.entries(compilerFlags).filter(([backend]) => backend.toLowerCase() === device?.backend.name);
  return {
    precision,
    boundsChecks: boundsChecks || raceChecks,
    raceChecks,
    ...(tune && (tune === true ? { tune } : { tuning: { ...tune } })),
    compilerFlags: own.flatMap(([, flags]) => (typeof flags === 'string' ? (flags.match(/\S+/g) ?? []) : flags)),
  };
}
