import type { Artifact, DeviceBuffer } from '@squall/backend-sdk';
import type { NameTable } from '@squall/backend-sdk/unstable';
import type { Value } from '@squall/ir';
import type { KernelManifest, ManifestArgument, ScalarKind } from '@squall/runtime';
import type { Code, Step } from './dry-run.js';

/** JSON has no bigints, infinities, NaN or -0. */
export function spell(value: number | bigint | boolean): number | string {
  if (typeof value === 'bigint') return String(value);
  return Object.is(value, -0) ? '-0' : Number.isFinite(Number(value)) ? Number(value) : String(value);
}

/** A manifest's launches, with the code and the scratch buffers that they need. */
export class LaunchList {
  readonly artifacts: Artifact[] = [];
  readonly launches: KernelManifest['launches'][number][] = [];
  readonly scratch: KernelManifest['scratch'][number][] = [];
  readonly reports: KernelManifest['reports'][number][] = [];

  /** `free` holds the scalars that may change. It loses any that a launch takes as an integer. */
  constructor(
    private readonly names: NameTable,
    private readonly arrayNames: ReadonlyMap<DeviceBuffer, string>,
    private readonly free: Set<Value>,
    private readonly nameOf: (scalar: Value) => string,
  ) {}

  add(step: Step): void {
    const { artifact } = step.code;
    if (!this.artifacts.includes(artifact)) this.artifacts.push(artifact);
    const module = this.artifacts.indexOf(artifact);
    const args = step.commands[0].args.map((arg, at) =>
      typeof arg === 'object' ? this.buffer(step.code, arg, at) : this.scalar(step, arg, at),
    );
    for (const [at, { groupCount, groupSize }] of step.commands.entries())
      this.launches.push({ module, entry: artifact.entries[at].name, groupCount, groupSize, args });
  }

  private buffer({ lowered, schedule }: Code, buffer: DeviceBuffer, at: number): ManifestArgument {
    const array = this.arrayNames.get(buffer);
    if (array) return { buffer: array };
    const kind = schedule.extras[at - lowered.sources.length]?.kind ?? 'unused';
    const name = this.names.claim(kind);
    this.scratch.push({ name, bytes: buffer.bytes });
    if (kind === 'report') {
      const faults = schedule.report.sites.map(({ code, text, types, origin }) => {
        const { file, line, column } = origin?.locate() ?? {};
        return { code: code!, text, types, file, line, column };
      });
      this.reports.push({ buffer: name, results: schedule.report.results, faults });
    }
    return { buffer: name };
  }

  private scalar({ section, code }: Step, value: number | bigint, at: number): ManifestArgument {
    const source = code.lowered.sources.at(at);
    const type = code.artifact.entries[0].params[at] as ScalarKind;
    const input =
      source && 'bound' in source && source.bound.operator === 'input' && section.inputs[source.bound.literal];
    if (input && !type.startsWith('f')) this.free.delete(input);
    return { type, value: spell(value), ...(input && this.free.has(input) && { scalar: this.nameOf(input) }) };
  }
}
