import { execFile, type ExecFileException } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { backends } from '@squall/runtime';
import { BACKENDS, installCommand } from '../backends/catalogue.js';
import { isInstalled } from '../backends/find-device.js';
import { printJson, type JsonOption } from '../output.js';
import type { Examination } from '../programs/examine-backend.js';
import { version } from '../version.js';

interface Diagnosis {
  readonly status: 'works' | 'not installed' | 'not built' | 'no device' | 'fails';
  readonly devices?: Examination['devices'];
  readonly why?: string;
  readonly fix?: string;
}

const PATIENCE_SECONDS = 120;
const EXAMINER = fileURLToPath(new URL('../programs/examine-backend.js', import.meta.url));

/** Each driver gives a line, which ends in a sentence of advice if it has any. */
function diagnoseAbsence(name: string, absence: string): Diagnosis {
  if (/Cannot find module|its addon (has not been built|did not load)/.test(absence)) {
    const fix = `${installCommand(name)}, which needs CMake and a C++17 compiler for native code`;
    return { status: 'not built', why: absence.split(/\. [A-Z]|\n/)[0], fix };
  }
  const lines = absence.split('\n').map((line) => /^(.*)\. ([A-Z].* library's path\.)$/.exec(line)?.slice(1) ?? [line]);
  const [why, fix] = [0, 1].map((part) => lines.flatMap((line) => line[part] ?? []).join('\n'));
  return { status: 'no device', why, fix: fix || 'Use another backend on this machine.' };
}

async function diagnose(name: string): Promise<Diagnosis> {
  const allowed = process.env.SQUALL_BACKENDS;
  if (!isInstalled(name)) {
    const limit = allowed && {
      why: `SQUALL_BACKENDS is '${allowed}'`,
      fix: `Add ${name} to SQUALL_BACKENDS, or unset it`,
    };
    return { status: 'not installed', fix: installCommand(name), ...limit };
  }
  const fix = `Update or reinstall its driver. For more: squall test --device ${name} --verbose`;
  try {
    const options = { timeout: 1000 * PATIENCE_SECONDS, killSignal: 'SIGKILL' } as const;
    const { stdout } = await promisify(execFile)(process.execPath, [EXAMINER, name], options);
    const { absence, devices } = JSON.parse(stdout.trimEnd().split('\n').at(-1)!) as Examination;
    if (devices.length === 0) return diagnoseAbsence(name, absence ?? 'Its driver lists no device');
    const failures = devices.flatMap(({ id, failure }) => (failure ? [`${id}: ${failure}`] : []));
    return failures.length > 0
      ? { status: 'fails', devices, why: failures.join('\n'), fix }
      : { status: 'works', devices };
  } catch (error) {
    const { killed, signal, code, stderr } = error as ExecFileException;
    const fate = killed ? `took more than ${PATIENCE_SECONDS} s` : `crashed (${signal ?? `exit code ${code}`})`;
    return { status: 'fails', why: `A trial kernel ${fate}\n${stderr ?? ''}`.trimEnd(), fix };
  }
}

export async function doctor({ json }: JsonOption): Promise<void> {
  const names = [...new Set([...BACKENDS, ...backends()].map(({ name }) => name))];
  const all = await Promise.all(names.map(async (name) => ({ name, ...(await diagnose(name)) })));
  const platform = `${process.platform}-${process.arch}`;
  if (all.some(({ status }) => status === 'fails')) process.exitCode = 1;
  if (json) return printJson({ squall: version, node: process.version, platform, backends: all });

  console.log(`Squall ${version}, Node ${process.version}, ${platform}\n`);
  const indent = ' '.repeat(Math.max(...names.map(({ length }) => length)) + 2);
  const note = (label: string, text?: string): string[] =>
    text ? [`${indent}${label}: ${text.replaceAll('\n', `\n${indent}     `)}`] : [];
  for (const { name, status, devices = [], why, fix } of all) {
    const where = devices.map((device) => `${device.id} (${device.name})`).join(', ');
    const head = `${name.padEnd(indent.length)}${status}${where && ` on ${where}`}`;
    console.log([head, ...note('why', why), ...note('fix', fix)].join('\n'));
  }
}
