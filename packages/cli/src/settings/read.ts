import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import parseArguments from 'string-argv';
import { choose, UsageError } from '../usage-error.js';
import { variableOf, type OptionName, type Variables } from './options.js';
import { parseProperties, type Properties } from './properties.js';

export interface Settings {
  readonly debug: boolean;
  readonly printKernels: boolean;
  readonly printThreads: boolean;
  readonly printCommands: boolean;
  readonly raceChecks: boolean;
  readonly profiler?: 'console' | 'silent';
  readonly profileFile?: string;
  readonly igv?: { readonly file: string; readonly lowTierOnly: boolean };
  readonly properties: Properties;
  readonly params: readonly string[];
}

/** Checked before the program runs, so that a long run is not lost at its end. */
export function outputFile(flag: string, typed: string): string {
  const file = resolve(typed);
  if (/\.[cm]?[jt]sx?$/i.test(file))
    throw new UsageError(`--${flag} names the file to write, and ${typed} is a program`);
  if (!existsSync(dirname(file))) throw new UsageError(`--${flag} cannot write to ${dirname(file)}: no such folder`);
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`--${flag} names the file to write, and ${typed} is a folder`);
  return file;
}

export function readSettings(variables: Variables): Settings {
  const text = (name: OptionName): string | undefined => variables[variableOf(name)]?.trim() || undefined;
  function isOn(name: OptionName): boolean {
    const value = text(name) ?? '0';
    if (/^(1|true|yes|on)$/i.test(value)) return true;
    if (/^(0|false|no|off)$/i.test(value)) return false;
    throw new UsageError(`${variableOf(name)} must be 1 or 0, not '${value}'`);
  }
  const [profiler, profileFile, igvFile] = [text('enableProfiler'), text('dumpProfiler'), text('igvFile')];
  const [all, igv, igvLowTier] = [isOn('fullDebug'), isOn('igv'), isOn('igvLowTier')];
  return {
    debug: all || isOn('debug'),
    printKernels: all || isOn('printKernel'),
    printThreads: all || isOn('threadInfo'),
    printCommands: all || isOn('printBytecodes'),
    raceChecks: isOn('ea'),
    profiler: profiler === undefined ? undefined : choose('profiler mode', profiler, ['console', 'silent']),
    profileFile: profileFile && outputFile('dumpProfiler', profileFile),
    igv:
      igv || igvLowTier || igvFile
        ? { file: outputFile('igvFile', igvFile ?? 'squall-igv.html'), lowTierOnly: igvLowTier && !igv }
        : undefined,
    properties: parseProperties(text('properties')),
    params: parseArguments(text('params') ?? ''),
  };
}
