import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NameTable } from '@squall/backend-sdk/unstable';
import type { KernelManifest } from '@squall/runtime';
import { backendNamed } from '../backends/catalogue.js';
import type { Exported } from './export-kernel.js';

/** The files of an earlier export, which are the only ones that may be written over. */
function filesOf(manifest: string): string[] {
  try {
    const { format, modules } = JSON.parse(readFileSync(manifest, 'utf8')) as KernelManifest;
    return format === 'squall-kernel' ? modules.map(({ file }) => file) : [];
  } catch {
    return [];
  }
}

/** Where one run of `squall compile` puts its kernels. Two with the same name get different files. */
export class KernelFolder {
  private readonly stems = new NameTable();

  constructor(private readonly folder: string) {}

  write({ manifest, artifacts }: Exported): { manifest: string; files: string[]; launches: number } {
    const stem = this.stems.claim(manifest.name, 'kernel');
    const path = (file: string): string => join(this.folder, file);
    const modules = artifacts.map(({ code, entries }, at) => {
      const binary = typeof code !== 'string';
      const extension = backendNamed(manifest.backend)?.extension ?? (binary ? '.bin' : '.txt');
      return { file: `${stem}${at > 0 ? `.${at}` : ''}${extension}`, binary, entries };
    });
    const [own, files] = [`${stem}.${manifest.backend}.json`, modules.map(({ file }) => file)];
    const earlier = filesOf(path(own));
    const replaceable = earlier.length > 0 ? [own, ...earlier] : [];
    const stranger = [own, ...files].find((file) => existsSync(path(file)) && !replaceable.includes(file));
    if (stranger) throw new Error(`${path(stranger)} exists, and is not from an earlier export. Choose another --out.`);

    mkdirSync(this.folder, { recursive: true });
    files.forEach((file, at) => writeFileSync(path(file), artifacts[at].code));
    const whole: KernelManifest = { ...manifest, modules };
    writeFileSync(path(own), `${JSON.stringify(whole, null, 2)}\n`);
    return { manifest: path(own), files: files.map(path), launches: manifest.launches.length };
  }
}
