import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { cacheFolder } from '@squall/backend-sdk/unstable';

const FORMAT = 1;

/** A driver can also break in ways that change none of the files that are watched. */
const LIFETIME_MS = 24 * 60 * 60 * 1000;

/** The variables that choose which libraries load. */
const LOADER_VARIABLE = /^(LD|DYLD|OCL|OPENCL|POCL|VK|ZE|CUDA)_/;

/** These change when a library or a driver is installed. */
const REGISTRIES = ['/etc/ld.so.cache', '/etc/OpenCL/vendors', '/etc/vulkan/icd.d', '/usr/share/vulkan/icd.d'];
const REGISTRY_VARIABLE = /^(OCL_ICD|VK_ICD|VK_DRIVER)_/;

/** What has passed in this process, in case the disk cannot be written. */
const passed = new Set<string>();

function versionOf(path: string): string {
  try {
    const { size, mtimeMs } = statSync(path);
    return `${size} ${mtimeMs}`;
  } catch {
    return 'absent';
  }
}

/** Remembers a driver's last good trial, since a trial takes as long again as starting the driver. */
export class TrialRecord {
  readonly #name: string;
  readonly #key: string;
  readonly #variables = Object.entries(process.env)
    .filter(([name]) => LOADER_VARIABLE.test(name))
    .sort();

  constructor(name: string, request: string) {
    this.#name = name;
    this.#key = createHash('sha256')
      .update(JSON.stringify([request, this.#variables]))
      .digest('hex');
  }

  get #file(): string {
    return join(cacheFolder(), `driver-trials-v${FORMAT}`, `${this.#name}.json`);
  }

  hasPassed(): boolean {
    if (passed.has(this.#key)) return true;
    try {
      const { key, time, files } = JSON.parse(readFileSync(this.#file, 'utf8')) as {
        key: string;
        time: number;
        files: Record<string, string>;
      };
      const isRecent = Math.abs(Date.now() - time) < LIFETIME_MS;
      return key === this.#key && isRecent && Object.entries(files).every(([path, was]) => versionOf(path) === was);
    } catch {
      return false; // There is no record, or another process is writing it.
    }
  }

  /** The record lapses when any of `libraries` changes. */
  pass(libraries: readonly string[]): void {
    passed.add(this.#key);
    const registries = this.#variables.flatMap(([name, value]) => (REGISTRY_VARIABLE.test(name) ? [value!] : []));
    const watched = [...libraries, ...REGISTRIES, ...registries].filter(isAbsolute);
    const files = Object.fromEntries(watched.map((path) => [path, versionOf(path)]));
    try {
      mkdirSync(dirname(this.#file), { recursive: true });
      writeFileSync(this.#file, JSON.stringify({ key: this.#key, time: Date.now(), files }));
    } catch {
      // The next process will hold a trial of its own.
    }
  }
}
