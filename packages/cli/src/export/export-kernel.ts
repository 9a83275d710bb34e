/** From a call to its manifest. docs/export.md describes the format. */
import type { Artifact, Command, Target } from '@squall/backend-sdk';
import { NameTable } from '@squall/backend-sdk/unstable';
import { elementOf, type Datum, type Value } from '@squall/ir';
import type { KernelManifest, ObservedTask, Task } from '@squall/runtime';
import { backendNamed } from '../backends/catalogue.js';
import { argumentNames } from './argument-names.js';
import { dryRun, type Step } from './dry-run.js';
import { freeScalarsOf } from './free-scalars.js';
import { LaunchList, spell } from './launch-list.js';

export interface Exported {
  /** Its modules get their files' names when they are written. */
  readonly manifest: Omit<KernelManifest, 'modules'>;
  readonly artifacts: readonly Artifact[];
}

type View = Extract<Datum, object>;

function refuseOverlap({ inputs }: Task, names: readonly string[]): void {
  const overlap = (a: View, b: View): boolean =>
    a.buffer === b.buffer && a.byteOffset < b.byteOffset + b.byteLength && b.byteOffset < a.byteOffset + a.byteLength;
  inputs.forEach((a, at) => {
    const other = inputs.findIndex((b) => typeof a === 'object' && typeof b === 'object' && overlap(a, b));
    if (other >= 0 && other < at)
      throw new Error(`${names[other]} and ${names[at]} share memory, and an exported kernel takes separate arrays.`);
  });
}

const moves = (command: Command, array: View): command is Extract<Command, { host: Uint8Array }> =>
  'host' in command && command.host.buffer === array.buffer;

function accessOf(array: View, commands: readonly Command[]): KernelManifest['arrays'][number]['access'] {
  const transfers = commands.filter((command) => moves(command, array));
  const moved = (kind: Command['kind']): number =>
    transfers.reduce((sum, each) => sum + (each.kind === kind ? each.host.length : 0), 0);
  if (moved('download') === 0) return 'read';
  return moved('upload') === 0 && moved('download') === array.byteLength ? 'write' : 'readWrite';
}

/** Positions among the last loop's results. */
function returnsOf({ program }: Task, last?: Step): number[] {
  const { body, results } = program.func;
  if (results.length === 0) return [];
  const fusion = [...program.fusions.values()].find((each) => program.fusedSectionOf(each) === last?.section);
  const outputs = fusion?.loops.flatMap((loop) => loop.results) ?? last?.section.outputs ?? [];
  const positions = body.ops.at(-1)!.args.map((value) => outputs.indexOf(value));
  if (positions.length !== results.length || positions.includes(-1) || last!.section.jumps.length > 0)
    throw new Error(
      "The host works out its result. Return the last loop's totals as they are, and do the rest yourself.",
    );
  if (
    results.some((type) => type !== 'number' && type !== 'bool') ||
    last!.code.schedule.report.results.includes('u64')
  )
    throw new Error('An exported kernel returns only numbers and booleans. Store anything else in an array.');
  return positions;
}

export function exportKernel(
  observed: ObservedTask,
  { backend, target }: { backend: string; target: Target },
): Exported {
  const { task } = observed;
  const { func, workItem } = task.program;
  const { params } = func.body;
  const table = new NameTable();
  const names = argumentNames(task.program.translation.func, table);
  refuseOverlap(task, names);
  const { inputs, decisions, steps, commands } = dryRun(observed, backend, target);
  if (steps.length === 0) throw new Error('It launches nothing with these arguments.');
  const free = freeScalarsOf(func, decisions, workItem !== undefined);
  const nameOf = (value: Value): string => names[params.indexOf(value)];
  const arrayNames = new Map(
    commands.flatMap((command) => {
      const at = inputs.findIndex((input) => typeof input === 'object' && moves(command, input));
      return at >= 0 && 'host' in command ? [[command.buffer, names[at]] as const] : [];
    }),
  );
  const list = new LaunchList(table, arrayNames, free, nameOf);
  for (const step of steps) list.add(step);
  const { artifacts, scratch, launches, reports } = list;
  const named = inputs.map((input, at) => ({ input, param: params[at], name: names[at] }));
  return {
    artifacts,
    manifest: {
      format: 'squall-kernel',
      version: 1,
      name: func.name,
      backend,
      target,
      compilerFlags: backendNamed(backend)?.compilerFlags?.(target) ?? [],
      arrays: named.flatMap(({ input, param, name }) =>
        typeof input === 'object'
          ? [{ name, type: elementOf(param.type), length: input.length, access: accessOf(input, commands) }]
          : [],
      ),
      scalars: named.flatMap(({ input, param, name }) =>
        typeof input === 'object' ? [] : [{ name, value: spell(input), fixed: !free.has(param) }],
      ),
      scratch,
      launches,
      reports,
      returns: returnsOf(task, steps.at(-1)),
    },
  };
}
