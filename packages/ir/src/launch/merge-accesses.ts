/** Makes one vector access of a work-item's accesses to aligned neighbours, which in CUDA C would take a `float4`. */
import type { Analysis } from '../analysis/analyze.js';
import type { Bound } from '../analysis/bounds.js';
import { areMultiples } from '../analysis/multiples.js';
import { isInBounds } from '../lower/lower-memory.js';
import type { Func, Op } from '../nodes.js';
import { isPure } from '../ops.js';
import { describeAccess, haveSameTerms, mayShare, type Access, type AllocationOf } from '../parallel/accesses.js';
import { rewriteFunc } from '../rewriter.js';
import { spaceOf } from '../types.js';
import { escapingJumps, someOp } from '../walk.js';

export interface Merging {
  readonly vectorBytes: number;
  readonly boundsChecks: boolean;
  readonly allocationOf: AllocationOf;
}

/** How many runs are followed at once, which keeps a long kernel's time linear. */
const MOST_OPEN = 32;

const summandsOf = (bound: Bound): Bound[] => (bound.operator === 'add' ? bound.operands.flatMap(summandsOf) : [bound]);

/** The sum of its constant summands, and a name for the others. */
function split(bound: Bound): [constant: number, rest: string] {
  const summands = summandsOf(bound);
  const rest = summands.filter(({ operator }) => operator !== 'constant').map(({ id }) => id);
  return [
    summands.reduce((sum, each) => sum + (each.operator === 'constant' ? each.literal : 0), 0),
    rest.sort().join(),
  ];
}

function isNext(before: Access, after: Access): boolean {
  const [a, b] = [before.index, after.index];
  if (!a || !b || before.op.kind !== after.op.kind || before.op.args[0] !== after.op.args[0]) return false;
  if (!haveSameTerms(a, b)) return false;
  const [[low, rest], [high, otherRest]] = [split(a.constant), split(b.constant)];
  return high === low + 1 && rest === otherRest;
}

/** Runs of accesses to one element after another, between which nothing else bears on their memory. */
function findRuns(ops: readonly Op[], analysis: Analysis, { boundsChecks, allocationOf }: Merging): Access[][] {
  const hasEffect = (op: Op): boolean =>
    op.kind === 'checkIndex'
      ? boundsChecks && !isInBounds(analysis, op)
      : !isPure(op) && !['const', 'threadId', 'if', 'block', 'exit'].includes(op.kind);
  const runs: Access[][] = [];
  let open: Access[][] = [];
  for (const op of ops) {
    if (op.kind !== 'load' && op.kind !== 'store') {
      if (open.length > 0 && (someOp([op], hasEffect) || escapingJumps([op]).length > 0)) open = [];
      continue;
    }
    const access = describeAccess(analysis, op);
    const own = open.find((run) => isNext(run.at(-1)!, access));
    const conflicts = ([first]: Access[]): boolean =>
      (first.writes || access.writes) && mayShare(first, access, allocationOf);
    open = open.filter((run) => run === own || !conflicts(run));
    const isPrivate = access.roots.some((root) => root.op && spaceOf(root.type) !== 'local');
    if (own) own.push(access);
    else if (!isPrivate) {
      runs.push([access]);
      open = [...open.slice(1 - MOST_OPEN), runs.at(-1)!];
    }
  }
  return runs.filter((run) => run.length > 1);
}

/** The widest aligned parts of a run. It adds guards. */
function vectorsIn(run: readonly Access[], analysis: Analysis, { vectorBytes }: Merging): Op[][] {
  const vectors: Op[][] = [];
  for (let at = 0, lanes; at < run.length; at += lanes) {
    lanes = 2 ** Math.floor(Math.log2(Math.min(run.length - at, Math.max(vectorBytes / run[0].bytes, 1))));
    while (lanes > 1 && !areMultiples(analysis, [run[at].op.args[1]], lanes)) lanes /= 2;
    if (lanes > 1) vectors.push(run.slice(at, at + lanes).map(({ op }) => op));
  }
  return vectors;
}

/** Loads happen where the first was, and stores where the last was. */
export function mergeAccesses(analysis: Analysis, merging: Merging): Func {
  const { func, ops } = analysis.flow;
  const vectors = [func.body, ...ops.flatMap(({ regions }) => regions)]
    .flatMap((region) => findRuns(region.ops, analysis, merging))
    .flatMap((run) => vectorsIn(run, analysis, merging));
  if (vectors.length === 0) return func;
  const vectorOf = new Map(vectors.flatMap((vector) => vector.map((op) => [op, vector] as const)));
  return rewriteFunc(func, (op, rewriter) => {
    const vector = vectorOf.get(op);
    if (!vector) return undefined;
    const { build } = rewriter;
    const [buffer, index] = rewriter.args(vector[0]);
    if (op.kind === 'store') {
      if (op === vector.at(-1)) build.store(buffer, index, ...vector.map((each) => rewriter.args(each)[2]));
      return [];
    }
    const elements = vector.flatMap(({ results }) => results);
    if (op === vector[0])
      rewriter.bind(
        elements,
        build.emit(
          op,
          [buffer, index],
          elements.map(({ type }) => type),
        ),
      );
    return [rewriter.value(op.results[0])];
  });
}
