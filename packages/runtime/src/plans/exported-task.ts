import type { Artifact } from '@squall/backend-sdk';
import { DeviceError, KernelError, type Triple, type TypedArray } from '@squall/core';
import { readFault, readResults } from '@squall/scheduler';
import { settingsOf } from '../calls/options.js';
import type { DeviceHandle } from '../devices/device.js';
import { backends } from '../devices/registry.js';
import { namedDevice, rankedDevices } from '../devices/select.js';
import { resolveGrid } from '../execute/grid.js';
import { newCounters } from '../execute/profile.js';
import { runStep } from '../execute/task.js';
import { storeOf } from '../memory/device-store.js';
import type { ExportedTaskSpec, PlanRequest, PrebuiltParameter } from './plan-request.js';
import type { BoundTask, Fallback, PreparedTask, TaskBinder } from './plan-task.js';
import { Prebuilt, PrebuiltLaunch } from './prebuilt-task.js';

/** Runs the launches that a manifest lists, and reads their reports as a compiled task would. */
export class ExportedTask implements TaskBinder {
  private readonly scratch: ReadonlyMap<string, Uint32Array>;
  private readonly artifacts: readonly Artifact[];
  /** For each launch. */
  private readonly parameters: readonly (readonly PrebuiltParameter[])[];
  private readonly built = new Map<string, Prebuilt[]>();

  constructor(private readonly spec: ExportedTaskSpec) {
    const { manifest, contents, arrays, scalars } = spec;
    this.scratch = new Map(manifest.scratch.map(({ name, bytes }) => [name, new Uint32Array(bytes / 4)]));
    this.artifacts = manifest.modules.map(({ binary, entries }, at) => {
      // A device keeps what it has built by this text.
      const source = binary ? Buffer.from(contents[at]).toString('base64') : new TextDecoder().decode(contents[at]);
      return { code: binary ? contents[at] : source, source, entries };
    });
    const unused = new Set(this.scratch.keys());
    this.parameters = manifest.launches.map(({ args }) =>
      args.map((arg): PrebuiltParameter => {
        if ('buffer' in arg) {
          const array = arrays.get(arg.buffer) ?? this.scratch.get(arg.buffer)!;
          if (unused.delete(arg.buffer)) return { access: 'write', array, startsBlank: true };
          return { access: manifest.arrays.find(({ name }) => name === arg.buffer)?.access ?? 'readWrite', array };
        }
        const constant = /^[iu]64$/.test(arg.type) ? BigInt(arg.value) : Number(arg.value);
        return { type: arg.type, value: scalars.get(arg.scalar!) ?? (() => constant) };
      }),
    );
  }

  bind(request: PlanRequest): BoundTask {
    const { id, manifest } = this.spec;
    const own = request.devices.get(id) ?? [];
    if (own.length > 1) throw new TypeError(`${id} is a prebuilt task, so it cannot be split over devices`);
    const buffers = this.parameters.flat().filter((parameter) => 'array' in parameter);
    const arrays = [...new Set(buffers.map(({ array }) => array))];
    const outputs = [...new Set(buffers.flatMap(({ access, array }) => (access === 'read' ? [] : [array])))];
    const scalars = this.parameters.map((all) => all.map((parameter) => ('type' in parameter ? parameter.value() : 0)));

    const prepare = (fallback: Fallback): PreparedTask => {
      const device = this.deviceFor(own[0] ?? fallback.device ?? request.options.device, arrays);
      const codes = this.codesFor(device, settingsOf(request.options, device).compilerFlags);
      const launches = manifest.launches.map(({ groupCount, groupSize }, at) => {
        const globalWork = groupCount.map((count, axis) => count * groupSize[axis]) as unknown as Triple;
        const grid = resolveGrid({ globalWork, localWork: groupSize }, 'groups', device);
        return [{ id, parameters: this.parameters[at] }, codes[at], grid, scalars[at]] as const;
      });
      return {
        ...{
          id,
          arrays,
          outputs,
          device,
          isSplit: false,
          hasPlainArrays: false,
          finishReadsArrays: manifest.reports.length > 0,
        },
        identity: () => [codes, ...scalars.flat()],
        *compile() {
          for (const code of codes) yield* code.load(newCounters());
        },
        *run(execution) {
          for (const launch of launches) yield* runStep(execution, new PrebuiltLaunch(execution, ...launch));
          return [];
        },
        finish: () => this.finish(),
      };
    };
    return { id, memory: arrays.map(({ buffer }) => buffer), needs: () => this.deviceFor(undefined, arrays), prepare };
  }

  private finish(): unknown {
    const { reports, returns } = this.spec.manifest;
    const views = reports.map(({ buffer }) => new DataView(this.scratch.get(buffer)!.buffer));
    const values = reports.map(({ results, faults }, at) => {
      const layout = { results, sites: faults, words: 0, mayFault: true, logs: false };
      const fault = readFault(views[at], layout);
      if (!fault) return readResults(views[at], layout);
      const { code, file, line } = faults[views[at].getUint32(0, true) - 1];
      throw new KernelError(code, `${fault.message}\n  in ${this.spec.id} (${file ?? '<anonymous>'}:${line})`);
    });
    const returned = returns.map((at) => values.at(-1)![at]);
    return returned.length > 1 ? returned : returned[0];
  }

  private codesFor(device: DeviceHandle, flags: readonly string[]): Prebuilt[] {
    const key = JSON.stringify([device.description.id, flags]);
    const codeOf = ({ module, entry }: ExportedTaskSpec['manifest']['launches'][number]): Prebuilt => {
      const artifact = this.artifacts[module];
      return new Prebuilt(
        device,
        artifact,
        flags,
        artifact.entries.findIndex(({ name }) => name === entry),
      );
    };
    if (!this.built.has(key)) this.built.set(key, this.spec.manifest.launches.map(codeOf));
    return this.built.get(key)!;
  }

  /** What the code assumes that the device lacks. */
  private objectionTo({ backend, target }: DeviceHandle): string | undefined {
    const { manifest, contents } = this.spec;
    const wanted = manifest.target;
    if (backend.name !== manifest.backend) return `it is no device of ${manifest.backend}`;
    const extension = /\.\w+$/.exec(manifest.modules[0].file)?.[0] ?? '';
    if (backend.compiler.prebuilt?.takes(extension, contents[0], target) === false)
      return 'its driver takes other code';
    if (![0, target.subgroupSize].includes(wanted.subgroupSize)) return `it has no subgroups of ${wanted.subgroupSize}`;
    // A GPU's driver refuses what it lacks, where a processor would crash on it.
    const lacking = target.simd && wanted.features.filter((feature) => !target.features.includes(feature));
    return lacking?.length ? `it lacks ${lacking.join(', ')}` : undefined;
  }

  private deviceFor(selector: PlanRequest['options']['device'], arrays: readonly TypedArray[]): DeviceHandle {
    const { id, manifest } = this.spec;
    const entry = backends().find(({ name }) => name === manifest.backend);
    const named = selector === undefined ? undefined : namedDevice(selector);
    const preferred = [...arrays.map((array) => storeOf(array)?.device), namedDevice(undefined)];
    const candidates = named ? [named] : rankedDevices(entry?.devices ?? []);
    const chosen = [...(named ? [] : preferred), ...candidates].find((device) => device && !this.objectionTo(device));
    if (chosen) return chosen;
    const reasons = candidates.map((device) => `${device.description.id} cannot run it: ${this.objectionTo(device)}`);
    const why = reasons.join('; ') || (entry ? `it has no device: ${entry.absence}` : 'that backend is not installed');
    throw new DeviceError('NO_SUCH_DEVICE', `${id} was compiled for ${manifest.backend}, and ${why}`);
  }
}
