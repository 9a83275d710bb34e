/** The winners of `tune: true`. Unlike code, they outlast the build of Squall that found them. */
import type { Section } from '@squall/ir';
import type { Tuning } from '@squall/scheduler';
import type { CodeSettings } from '../compile/pipeline.js';
import type { Decision } from '../compile/program.js';
import type { Variant } from '../compile/variants.js';
import type { DeviceHandle } from '../devices/device.js';
import { attempt } from './attempt.js';
import { openDiskStore } from './disk-store.js';
import { identityOf } from './variant-key.js';

const FORMAT_VERSION = 1;

/** Launches whose sizes round to the same powers of two share a winner. The variant's `values` must be the launch's. */
export function tuningKeyOf(
  section: Section,
  { product, values }: Variant<Decision>,
  settings: CodeSettings,
  { description: { backend, name } }: DeviceHandle,
): string | undefined {
  const { lowered, schedule } = product.code!;
  const sizes = lowered.counts.map((count) => Math.round(Math.log2(values.value(count))));
  const digest = identityOf(section)?.digest;
  return digest && `tuning ${JSON.stringify([digest, settings, backend, name, sizes, schedule.knobs])}`;
}

export function readTuning(key: string | undefined): Tuning | undefined {
  const bytes = key === undefined ? undefined : openDiskStore()?.read(key);
  const record =
    bytes && attempt(() => JSON.parse(Buffer.from(bytes).toString()) as { version: number; knobs: Tuning });
  return record?.version === FORMAT_VERSION ? record.knobs : undefined;
}

export function writeTuning(key: string | undefined, knobs: Tuning): void {
  if (key) attempt(() => openDiskStore()?.write(key, Buffer.from(JSON.stringify({ version: FORMAT_VERSION, knobs }))));
}
