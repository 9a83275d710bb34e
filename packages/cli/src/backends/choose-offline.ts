import { readFileSync } from 'node:fs';
import { offlineDevice, type Target } from '@squall/api';
import { backends } from '@squall/runtime';
import type { Job } from '../preload/job.js';
import { choose, UsageError } from '../usage-error.js';
import { backendNamed, BACKENDS } from './catalogue.js';
import { findDevice, isInstalled, notInstalled } from './find-device.js';

export interface TargetOptions {
  readonly backend?: string;
  /** The name of a known target, a selector of a device that is present, or a JSON file. */
  readonly target?: string;
}

/** Takes a target, a device or a manifest, or what `--devices --json` prints. */
function readTarget(file: string, backend: string): Target {
  try {
    const bytes = readFileSync(file);
    // PowerShell's `>` writes UTF-16.
    const parsed = JSON.parse(new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes)) as {
      version?: number;
      devices?: { backend: string; target: Target }[];
      target?: Target;
    };
    if ((parsed.version ?? 1) !== 1)
      throw new Error(`Its format has version ${parsed.version}, and this Squall reads 1`);
    const holder = parsed.devices ? parsed.devices.find((device) => device.backend === backend) : parsed;
    if (!holder) throw new Error(`It lists no device of ${backend}`);
    return offlineDevice(backend, holder.target ?? (holder as Target)).target;
  } catch (error) {
    throw new UsageError(`${file} gives no target: ${(error as Error).message}`);
  }
}

/** Gives nothing if no hardware is named. */
export function chooseOffline({ backend: typed, target }: TargetOptions): Job['offline'] {
  const isFile = target !== undefined && /\.json$/i.test(target);
  if (typed === undefined) {
    if (target === undefined) return undefined;
    if (isFile || BACKENDS.some(({ targets }) => Object.hasOwn(targets, target.toLowerCase())))
      throw new UsageError(`--target ${target} needs --backend too`);
    const device = findDevice(target);
    return { backend: device.backend, target: device.target };
  }
  const backend = choose('backend', typed, [...new Set([...BACKENDS, ...backends()].map(({ name }) => name))]);
  if (!isInstalled(backend)) throw notInstalled(backend);
  if (isFile) return { backend, target: readTarget(target, backend) };
  if (target?.toLowerCase().startsWith(`${backend}:`)) return { backend, target: findDevice(target).target };
  const { targets } = backendNamed(backend) ?? {};
  if (!targets)
    throw new UsageError(`Squall knows no hardware for ${backend}. Give --target ${backend}:0, or a JSON file`);
  const names = Object.keys(targets);
  return { backend, target: targets[choose(`${backend} target`, target ?? names[0], names)] };
}
