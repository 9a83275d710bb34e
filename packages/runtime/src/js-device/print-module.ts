import type { KernelModule } from '@squall/backend-sdk';
import type { Target, Triple } from '@squall/core';
import { isBuffer, someOp, type Kernel } from '@squall/ir';
import { indent } from './code-writer.js';
import { Names } from './names.js';
import { arrayClassOf, printWorkItem, type IdNames } from './print-work-item.js';
import { splitLanes } from './split-lanes.js';
import { supportFor } from './support.js';
import { isStandIn } from './targets.js';

export type LaunchArgument = SharedArrayBuffer | number | bigint;

/** A printed module is the body of a function that returns one of these for each kernel. */
export interface PrintedKernel {
  readonly maxGroupSize: number;
  readonly localBytes: number;
  /** Whether it needs the `RaceWatcher` that the module's function takes. */
  readonly isWatched: boolean;
  /** Runs the whole grid. */
  launch(groupCount: Triple, groupSize: Triple, ...args: LaunchArgument[]): void;
}

function nameIds(names: Names): IdNames {
  const axes = (stem: string): string[] => ['X', 'Y', 'Z'].map((axis) => names.fresh(stem + axis));
  return { local: axes('local'), group: axes('group'), groupSize: axes('groupSize'), groupCount: axes('groupCount') };
}

/** Loops with x innermost. */
const loopOver = (
  counters: readonly string[],
  limits: readonly string[],
  body: readonly string[],
  backwards = false,
): readonly string[] =>
  counters.reduce(
    (inner, counter, axis) => [
      backwards
        ? `for (let ${counter} = ${limits[axis]} - 1; ${counter} >= 0; ${counter}--) {`
        : `for (let ${counter} = 0; ${counter} < ${limits[axis]}; ${counter}++) {`,
      ...indent(inner),
      '}',
    ],
    body,
  );

/** A function for one work-item, and the entry that calls it across a grid. */
function printKernel({ func, maxGroupSize }: Kernel, target: Target, { tagOf }: KernelModule): string[] {
  const checked = isStandIn(target);
  const names = new Names();
  const [name, launch, items] = [func.name, 'launch', 'items'].map((wish) => names.fresh(wish));
  const ids = nameIds(names);
  const workItem = printWorkItem(target.simd ? splitLanes(func) : func, names, ids, checked, tagOf);
  const shuffles = someOp(func.body.ops, (op) => op.kind === 'shuffle' || op.kind === 'multiplyMatrices');
  const suspends = shuffles || someOp(func.body.ops, (op) => op.kind === 'barrier');

  // Work-items that run to their end one after another can share their private arrays.
  const ownArrays = workItem.arrays.filter(({ isLocal }) => suspends && !isLocal);
  const launchArrays = workItem.arrays.filter((array) => !ownArrays.includes(array));
  const localArrays = workItem.arrays.filter(({ isLocal }) => isLocal);
  const inputs = [...workItem.params, ...launchArrays.map((array) => array.name), ...workItem.ids].join(', ');
  const { sites } = workItem;
  const [params, args] = sites ? [`watch, ${inputs}`, `watcher.nextItem(), ${inputs}`] : [inputs, inputs];

  // A stand-in runs backwards, since a race does no harm in Node's own order.
  const runGroup = suspends
    ? [
        `const ${items} = [];`,
        ...loopOver(ids.local, ids.groupSize, [`${items}.push(${name}(${args}));`], checked && !shuffles),
        shuffles ? `runGroupWithShuffles(${items}, ${Math.max(target.subgroupSize, 1)});` : `runGroup(${items});`,
      ]
    : loopOver(target.simd ? [] : ids.local, ids.groupSize, [`${name}(${args});`], checked);
  const poisonLocals = checked ? localArrays.map((array) => `poison(${array.name});`) : [];
  const views = func.body.params.flatMap((param, index) => {
    const variable = workItem.params[index];
    return isBuffer(param.type) ? `${variable} = new ${arrayClassOf(param)}(${variable});` : [];
  });
  const launchParams = [`[${ids.groupCount.join(', ')}]`, `[${ids.groupSize.join(', ')}]`, ...workItem.params];
  const buffers = workItem.params.filter((_, index) => isBuffer(func.body.params[index].type));
  const watcherArgs = [JSON.stringify(sites), ...launchParams.slice(0, 2), `[${buffers.join(', ')}]`];
  if (sites) views.push(`const watcher = new RaceWatcher(${watcherArgs.join(', ')});`);
  const localBytes = localArrays.reduce((total, { bytes }) => total + bytes, 0);

  return [
    `function${suspends ? '*' : ''} ${name}(${params}) {`,
    ...indent(ownArrays.map((array) => array.declaration)),
    ...workItem.body,
    '}',
    '',
    `function ${launch}(${launchParams.join(', ')}) {`,
    ...indent([...views, ...launchArrays.map((array) => array.declaration)]),
    ...indent(
      loopOver(
        ids.group,
        ids.groupCount,
        [...poisonLocals, ...runGroup, ...(sites ? ['watcher.endGroup();'] : [])],
        checked,
      ),
    ),
    '}',
    `kernels.push({ launch: ${launch}, maxGroupSize: ${maxGroupSize}, localBytes: ${localBytes}, isWatched: ${Boolean(sites)} });`,
  ];
}

export function printModule(module: KernelModule, target: Target): string {
  const kernels = module.kernels.map((kernel) => ['{', ...indent(printKernel(kernel, target, module)), '}'].join('\n'));
  const code = kernels.join('\n\n').replace(/^ +$/gm, '');
  const sections = [`'use strict';\nconst kernels = [];`, code, supportFor(code), 'return kernels;\n'];
  return sections.filter((section) => section !== '').join('\n\n');
}
