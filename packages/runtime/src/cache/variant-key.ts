/** Everything that decides a section's variants, apart from the launch. */
import type { Arithmetic, Section, Value } from '@squall/ir';
import type { CodeSettings } from '../compile/pipeline.js';
import type { DeviceHandle } from '../devices/device.js';
import { attempt } from './attempt.js';
import { Identity } from './identity.js';
import { SQUALL, versionOf } from './versions.js';

export interface Subject {
  readonly section: Section;
  readonly arithmetic: Arithmetic;
  readonly fractions: ReadonlySet<Value>;
  readonly settings: CodeSettings;
  readonly device?: DeviceHandle;
}

/** Each is worked out once, before any phase has lent names to the section's parameters. */
const identities = new WeakMap<Section, Identity | undefined>();

export function identityOf(section: Section): Identity | undefined {
  if (!identities.has(section))
    identities.set(
      section,
      attempt(() => new Identity(section.func)),
    );
  return identities.get(section);
}

/** Absent if the variants cannot be kept. */
export function keyOf(subject: Subject): { key: string; identity: Identity } | undefined {
  const { section, arithmetic, fractions, settings, device } = subject;
  const builds = [SQUALL, ...(device ? [device.backend.compiler] : [])].map(versionOf);
  // Code that checks for races holds lines of the source, which no key covers.
  if (builds.includes(undefined) || settings.raceChecks) return undefined;
  const identity = identityOf(section);
  if (!identity) return undefined;
  const { perWorkItem, transient, fusedLevels } = section;
  const inputs = section.inputs.map((input) => [
    input.name,
    input.op?.kind === 'length',
    fractions.has(input),
    transient?.includes(input),
  ]);
  const { backend, driver, driverVersion, target } = device?.description ?? {};
  const place = { backend, driver, driverVersion, target };
  return {
    key: JSON.stringify([identity.digest, perWorkItem, fusedLevels, inputs, arithmetic, settings, builds, place]),
    identity,
  };
}
