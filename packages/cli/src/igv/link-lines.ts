/** Finds the ops that each line of a text comes from. */
import type { Artifact, KernelModule } from '@squall/backend-sdk';
import { allOps, printFunc, type Func, type Op } from '@squall/ir';
import { diffArrays } from 'diff';

export interface LinkedText {
  readonly lines: readonly string[];
  readonly ops: readonly (readonly Op[])[];
}

/** The function without its callees. Every line but a header or a closing brace begins the next op. */
export function linkIr(func: Func): LinkedText {
  const all = printFunc(func).trimEnd().split('\n');
  const lines = all.slice(all.findLastIndex((line) => line.startsWith('func ')));
  const ops = allOps(func.body.ops);
  let next = 0;
  return { lines, ops: lines.map((line) => (/^ +[^ }]/.test(line) ? [ops[next++]] : [])) };
}

/** No name in generated code has these characters. */
const TAG = /«(\d+)»/g;

/**
 * Prints the module again with each op's tag, and lays that beside the real code. A tag within a line is that line's,
 * and one on a line of its own holds until the next, or the end of the function.
 */
export function linkCode(
  module: KernelModule,
  { source }: Artifact,
  emit: (module: KernelModule) => Artifact,
): LinkedText {
  const numbered: Op[] = [];
  const tagged = emit({ ...module, tagOf: (op) => `«${numbered.push(op) - 1}»` })
    .source.trimEnd()
    .split('\n');
  const opsIn = (line: string): Op[] => [...line.matchAll(TAG)].map(([, number]) => numbered[Number(number)]);
  const isOnlyTag = (line: string): boolean => /^\s*(;; |OpName \S+ ")?«\d+»[";]?$/.test(line);

  let current: Op[] = [];
  const linked = tagged.flatMap((line) => {
    if (isOnlyTag(line) || !/^\s|:$/.test(line)) current = opsIn(line);
    const own = opsIn(line);
    return isOnlyTag(line) ? [] : [{ text: line.replace(TAG, ''), ops: own.length > 0 ? own : current }];
  });

  const lines = source.trimEnd().split('\n');
  const ops: Op[][] = [];
  let [at, unmatched] = [0, [] as typeof linked];
  // Tags can change how a line is written. Such lines are paired in order.
  for (const { added, removed, count } of diffArrays(
    linked.map(({ text }) => text),
    lines,
  )) {
    const part = added ? unmatched : linked.slice(at, (at += count));
    unmatched = removed ? part : [];
    if (!removed) for (let line = 0; line < count; line++) ops.push(part[line]?.ops ?? []);
  }
  return { lines, ops };
}
