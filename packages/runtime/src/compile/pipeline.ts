/** The order of the phases, from a translated function to a backend's code. */
import type { Artifact } from '@squall/backend-sdk';
import { EMULATE_F64, EXPAND_HALVES } from '@squall/backend-sdk/unstable';
import { DeviceError, type Target } from '@squall/core';
import {
  hoistInvariants,
  handOverArrays,
  inlineCalls,
  internalStep,
  recognizeCountedLoops,
  runPasses,
  simplify,
  someOp,
  verify,
  type Func,
  type Kernel,
  type KernelModule,
  type LoweredSection,
  type MayAlias,
  type Pass,
  type Specialization,
} from '@squall/ir';
import {
  lowerCollectives,
  makeAtomicsPlain,
  schedule,
  ThreadPlanner,
  vectorize,
  type Schedule,
  type Tuning,
} from '@squall/scheduler';
import { runStored } from '../cache/stored-phase.js';
import type { DeviceHandle } from '../devices/device.js';
import { observer } from '../observer.js';
import { findNarrowing, type Narrowing } from './narrow-device.js';
import { phaseOptions } from './phase-options.js';

export type Precision = KernelModule['precision'];

/** The options that change a device's code. */
export interface CodeSettings {
  readonly precision: Precision;
  readonly boundsChecks: boolean;
  readonly raceChecks?: boolean;
  readonly compilerFlags: readonly string[];
  /** Whether each launch's schedule is to be searched for. */
  readonly tune?: boolean;
  /** The user's knobs, or one candidate of that search. */
  readonly tuning?: Tuning;
}

/** A function without its ops. */
export interface Signature extends Pick<Func, 'name' | 'results'> {
  readonly body: Pick<Func['body'], 'params'>;
}

type Signed<Owner extends { func: Func }> = Omit<Owner, 'func'> & { readonly func: Signature };

/** What a launch and `explain` need. It holds no ops, and is plain data but for its origins, so it can go to disk. */
export interface Code {
  readonly lowered: Signed<LoweredSection>;
  readonly schedule: Omit<Schedule, 'kernels'> & { readonly kernels: readonly Signed<Kernel>[] };
  readonly artifact: Artifact;
  /** Whether it has a loop that only its data ends, which data left by a fault might never do. */
  readonly mayNotEnd: boolean;
  /** Only on a device without f64. */
  readonly narrowing?: Narrowing;
}

function withoutOps<Owner extends { func: Func }>(owner: Owner): Signed<Owner> {
  const { name, results, body } = owner.func;
  return { ...owner, func: { name, results, body: { params: body.params } } };
}

/** For the whole function, once. */
const GENERAL: readonly Pass[] = [
  // Loops are recognised by their shape, which the frontend's blocks and copies would hide.
  { name: 'simplify', run: (func) => simplify(func) },
  { name: 'recognizeCountedLoops', run: recognizeCountedLoops },
  // On simplified code, where a new array goes straight to its `continue`.
  { name: 'handOverArrays', run: handOverArrays },
];

export function optimize(func: Func): Func {
  observer?.compiler?.began('function', func);
  return runStored({ name: 'optimize', run: (input) => runPasses(input, GENERAL, phaseOptions()) }, func);
}

/** For each section, once. */
export const tidySection = (func: Func): Func => runStored({ name: 'simplify', run: simplify }, func);

function legalize(kernel: Kernel, backendPasses: readonly Pass[], { kind, simd }: Target): Kernel {
  const { params } = kernel.func.body;
  const mayAlias: MayAlias = (...buffers) => buffers.every((buffer) => kernel.buffers[params.indexOf(buffer)]?.shared);
  const tidy: Pass = { name: 'simplify', run: (func) => simplify(func, mayAlias) };
  const plainAtomics = (alsoGlobal: boolean): Pass[] =>
    simd || (kind === 'cpu' && kernel.maxGroupSize === 1)
      ? [{ name: 'plainAtomics', run: (func) => makeAtomicsPlain(func, { alsoGlobal }) }]
      : [];
  const passes: Pass[] = [
    // The lanes that share a vector access leave dead code, which must not be expanded.
    tidy,
    // Before the backend makes loops of the atomics that it lacks.
    ...plainAtomics(true),
    ...backendPasses,
    { name: 'inlineCalls', run: inlineCalls },
    // After inlining, so that math functions run in lanes too; and on tidy code, where fewer branches need masks.
    ...(simd ? [tidy, { name: 'vectorize', run: (func: Func) => vectorize(func, simd, mayAlias) }] : []),
    // Those that were in lanes now run one by one.
    ...plainAtomics(false),
    // After inlining, so that the constants of math functions leave loops too.
    { name: 'hoistInvariants', run: hoistInvariants },
    tidy,
    { name: 'verify', run: (func) => (verify(func), func) },
  ];
  observer?.compiler?.began('kernel', kernel.func);
  return { ...kernel, func: runPasses(kernel.func, passes, phaseOptions()) };
}

/** For one section, and the launches that meet its guards. */
export function generate(specialization: Specialization, device: DeviceHandle, settings: CodeSettings): Code {
  const { target, backend, description } = device;
  const { func, perWorkItem } = specialization.section;
  const { precision } = settings;
  const planner = target.kind === 'gpu' ? new ThreadPlanner(target, settings.tuning) : undefined;
  const plain = specialization.lower(target, settings.boundsChecks, planner);
  const lowered = perWorkItem ? internalStep('lowerCollectives', func, () => lowerCollectives(plain, target)) : plain;
  if (lowered.localBytes > target.localMemoryBytes) {
    const message = `The local arrays of ${func.name} take ${lowered.localBytes} bytes, and ${description.id} has ${target.localMemoryBytes}`;
    throw new DeviceError('DEVICE_LIMIT', message);
  }
  const scheduled = internalStep('schedule', func, () => schedule(lowered, perWorkItem, target, planner));
  const passes = [
    ...(target.halves ? [] : [EXPAND_HALVES]),
    ...(target.f64 ? [] : EMULATE_F64),
    ...backend.compiler.passes(target, precision),
  ];
  const kernels = scheduled.kernels.map((kernel) => legalize(kernel, passes, target));
  const emit = (module: KernelModule): Artifact => backend.compiler.emit(module, target);
  const artifact = internalStep(`emit (${backend.name})`, func, () => emit({ kernels, precision }));
  observer?.compiler?.emitted(description.id, { kernels, precision }, artifact, emit);
  return {
    lowered: withoutOps(lowered),
    schedule: { ...scheduled, kernels: scheduled.kernels.map(withoutOps) },
    artifact,
    mayNotEnd: someOp(lowered.func.body.ops, (op) => op.kind === 'loop'),
    narrowing: target.f64 ? undefined : findNarrowing(lowered.func),
  };
}
