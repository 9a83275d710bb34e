import type { LoadedKernel } from '@squall/backend-sdk';
import type { Target } from '@squall/core';
import type { Translation } from '@squall/frontend';
import {
  boundsOfFootprint,
  findFloatData,
  findFusions,
  findTransient,
  findWrappedTotals,
  groupingOf,
  internalStep,
  newValue,
  outlineLoop,
  outlineWorkItem,
  Specialization,
  Totals,
  type ArgumentSource,
  type Arithmetic,
  type Bound,
  type Func,
  type Fusion,
  type Grouping,
  type LaunchSample,
  type Op,
  type OpOf,
  type Origin,
  type Pieces,
  type Section,
  type Value,
  type Verdict,
} from '@squall/ir';
import { scansInOnePass, type Tuning } from '@squall/scheduler';
import { obtainVariant } from '../cache/stored-variants.js';
import type { DeviceHandle } from '../devices/device.js';
import { Estimator } from '../devices/workload.js';
import { nanosecondsSince, type Counters } from '../execute/profile.js';
import type { Work } from '../execute/work.js';
import { observer } from '../observer.js';
import { refuseF64, warnOfNarrowing } from './narrow-device.js';
import { phaseOptions } from './phase-options.js';
import { generate, optimize, tidySection, type Code, type CodeSettings, type Precision } from './pipeline.js';
import { Relays } from './relays.js';
import { termsOf, Variant, Variants } from './variants.js';
import { verifiesEveryPhase } from './verification.js';

/** A variant's code, and its kernels once the device has built them. */
export interface Launchable extends Code {
  kernels?: readonly LoadedKernel[];
  groupSize?: number;
  isTuned?: boolean;
}

/** What becomes of a section. */
export interface Decision {
  /** Whether the host runs its loop, and launches those inside. */
  readonly descends: boolean;
  readonly pieces?: Pieces;
  /** Only where there is no device. */
  readonly verdicts?: ReadonlyMap<Origin, Verdict>;
  readonly code?: Launchable;
}

const boundsAmong = (sources: readonly ArgumentSource[] = []): Bound[] =>
  sources.flatMap((source) => ('bound' in source ? [source.bound] : []));

/** A parallel scan reads its data twice, which a few cores do not make up for. With no target, only the verdict matters. */
function shortestScanOn(target?: Target): number | undefined {
  if (!target) return 0;
  if (target.kind === 'gpu') return 2 ** 10;
  return target.computeUnits >= 4 ? 2 ** 18 : undefined;
}

export function arithmeticOf(
  { hasNarrowFloats, hasFloat64Array, hasPlainArrays }: Translation,
  precision: Precision,
  device?: DeviceHandle,
): Arithmetic {
  const isNarrow =
    !hasFloat64Array && (precision === 'fast' || (precision === 'auto' && hasNarrowFloats && !hasPlainArrays));
  const lacksF64 = device?.target.f64 === false;
  const wideTemporaries = isNarrow && precision === 'auto' && !lacksF64;
  return { fractions: isNarrow || lacksF64 ? 'f32' : 'f64', exact: precision === 'exact', wideTemporaries };
}

/** A translated function, split into sections that are compiled when the host first reaches them. */
export class Program {
  private static readonly known = new WeakMap<Translation, Program>();
  readonly func: Func;
  /** Present for a `KernelContext` kernel, which is one section. */
  readonly workItem?: Section;
  readonly grouping: Grouping;
  /** Whether a call has shown that it has a parallel loop. */
  isKnownParallel = false;
  /** By the first loop of each run. */
  readonly fusions: ReadonlyMap<Op, Fusion>;
  private outlined?: Estimator;
  private readonly fractions: ReadonlySet<Value>;
  private readonly transient: ReadonlyMap<Op, Value[]>;
  private readonly wrapped: ReadonlySet<Value>;
  private readonly sections = new WeakMap<Op, Section | undefined>();
  private readonly runs = new WeakMap<Op, OpOf<'for'>>();
  private readonly compilers = new Map<string, SectionCompiler>();

  private constructor(readonly translation: Translation) {
    this.func = optimize(translation.func);
    this.grouping = groupingOf(this.func);
    this.fractions = findFloatData(this.func);
    this.transient = findTransient(this.func);
    this.wrapped = findWrappedTotals(this.func);
    const scratch = translation.scratch?.map((at) => this.func.body.params[at]);
    this.fusions = translation.perWorkItem ? new Map() : findFusions(this.func, scratch);
    if (translation.perWorkItem)
      this.workItem = internalStep('outline', this.func, () => outlineWorkItem(this.func, tidySection));
  }

  static of(translation: Translation): Program {
    if (!Program.known.has(translation)) Program.known.set(translation, new Program(translation));
    return Program.known.get(translation)!;
  }

  get estimator(): Estimator {
    return (this.outlined ??= new Estimator(this.func));
  }

  /** Absent for a loop that only the host can run. */
  sectionOf(loop: Op): Section | undefined {
    if (!this.sections.has(loop))
      this.sections.set(
        loop,
        internalStep('outline', this.func, () =>
          outlineLoop(this.func.name, loop, this.transient.get(loop), tidySection, this.wrapped),
        ),
      );
    return this.sections.get(loop);
  }

  fusedSectionOf({ loops, fused, transient, levels }: Fusion): Section | undefined {
    if (!this.sections.has(fused)) {
      const totals = loops.flatMap(({ results }) => results);
      const wrapped = new Set(fused.results.filter((_, at) => this.wrapped.has(totals[at])));
      const section = internalStep('outline', this.func, () =>
        outlineLoop(this.func.name, fused, transient, tidySection, wrapped),
      );
      this.sections.set(fused, section && { ...section, fusedLevels: levels });
    }
    return this.sections.get(fused);
  }

  /** The loop with limits and first values of its own, which the host binds to run some of its iterations. */
  runOf(loop: OpOf<'for'>): OpOf<'for'> {
    if (!this.runs.has(loop))
      this.runs.set(loop, { ...loop, args: loop.args.map(({ type, name }) => newValue(type, name)) });
    return this.runs.get(loop)!;
  }

  /** With no device, it gives verdicts and no code. */
  compilerFor(settings: CodeSettings, device?: DeviceHandle): SectionCompiler {
    const key = `${device?.description.id} ${settings.precision} ${settings.boundsChecks} ${settings.tune ?? JSON.stringify(settings.tuning)} ${settings.raceChecks} ${settings.compilerFlags.join('\n')}`;
    if (!this.compilers.has(key)) {
      if (device) refuseF64(this.translation, settings.precision, device);
      this.compilers.set(key, new SectionCompiler(this, this.fractions, settings, device));
    }
    return this.compilers.get(key)!;
  }
}

export class SectionCompiler {
  /** Only where waiting for a total costs more than storing it. */
  readonly relays?: Relays;
  private readonly variants = new WeakMap<Section, Variants<Decision>>();

  private readonly arithmetic: Arithmetic;
  private owesWarning: boolean;

  constructor(
    { translation, func, workItem }: Program,
    private readonly fractions: ReadonlySet<Value>,
    private readonly settings: CodeSettings,
    private readonly device?: DeviceHandle,
  ) {
    this.arithmetic = arithmeticOf(translation, settings.precision, device);
    if (device?.target.kind === 'gpu' && !workItem && !settings.raceChecks)
      this.relays = new Relays(new Totals(func, fractions, this.arithmetic.fractions));
    this.owesWarning = this.arithmetic.fractions !== arithmeticOf(translation, settings.precision).fractions;
  }

  get generatesCode(): boolean {
    return this.device !== undefined;
  }

  variantFor(section: Section, sample: LaunchSample, counters?: Counters): Variant<Decision> {
    if (!this.variants.has(section)) this.variants.set(section, new Variants());
    return this.variants.get(section)!.select(sample, (lenient) => {
      const start = performance.now();
      const variant = this.obtain(section, sample, lenient);
      if (counters) counters.compileNs += nanosecondsSince(start);
      return variant;
    });
  }

  /** Its `values` are the sample's. */
  tunedVariantFor(section: Section, sample: LaunchSample, tuning: Tuning): Variant<Decision> {
    const variant = this.obtain(section, sample, false, { ...this.settings, tuning });
    variant.values.update(sample.numbers);
    return variant;
  }

  replace(section: Section, old: Variant<Decision>, variant: Variant<Decision>): void {
    this.variants.get(section)?.replace(old, variant);
  }

  *load(code: Launchable, counters: Counters): Work<readonly LoadedKernel[]> {
    const start = performance.now();
    code.kernels ??= yield* this.device!.modules.load(code.artifact, this.settings.compilerFlags, counters);
    counters.compileNs += nanosecondsSince(start);
    return code.kernels;
  }

  private obtain(
    section: Section,
    sample: LaunchSample,
    lenient: boolean,
    settings = this.settings,
  ): Variant<Decision> {
    const { arithmetic, fractions, device } = this;
    const compile = (launch: LaunchSample, guardsLess: boolean): Variant<Decision> =>
      internalStep('specialize', section.func, () => this.compile(section, launch, guardsLess, settings));
    const variant = obtainVariant({ section, arithmetic, fractions, settings, device }, sample, lenient, compile);
    const narrowing = variant.product.code?.narrowing;
    if (narrowing && this.owesWarning) {
      this.owesWarning = false;
      warnOfNarrowing(section.func.name, narrowing, device!);
    }
    return variant;
  }

  private compile(section: Section, sample: LaunchSample, lenient: boolean, settings: CodeSettings): Variant<Decision> {
    const { arithmetic, fractions, device } = this;
    const reorder = device?.target.kind !== 'cpu' || device.target.simd !== undefined;
    if (device) observer?.compiler?.began('section', section.func);
    const specialization = new Specialization(section, sample, {
      arithmetic,
      fractions,
      lenient,
      reorder,
      shortestScan: shortestScanOn(device?.target),
      scansInOnePass: device && scansInOnePass(device.target),
      hasTeams: device?.target.kind === 'gpu',
      raceChecks: this.settings.raceChecks,
      ...(device ? phaseOptions() : { verify: verifiesEveryPhase() }),
    });
    const { descends, pieces, bounds } = specialization;
    if (!device || descends || pieces) {
      // Judging adds guards, so it comes before they are collected.
      const verdicts = device ? undefined : specialization.verdictsByOrigin();
      return new Variant(termsOf(bounds, boundsAmong(pieces?.sources)), { descends, pieces, verdicts });
    }
    const code = generate(specialization, device, settings);
    const { sources, counts, footprints, lanePlan } = code.lowered;
    const needed = [...boundsAmong(sources), ...counts, ...[...footprints.values()].flatMap(boundsOfFootprint)];
    if (lanePlan) needed.push(lanePlan.work);
    return new Variant(termsOf(bounds, needed), { descends, code });
  }
}
