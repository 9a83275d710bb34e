/**
 * Merges the accesses of a straight run of code whose indices differ by constants: an element is loaded once, neighbours
 * share a vector, and the rest share the arithmetic of their address.
 */
import {
  allOps,
  describeAccess,
  isAccess,
  mayShare,
  rewriteFunc,
  type Access,
  type Analysis,
  type Func,
  type Op,
  type Rewriter,
  type Value,
} from '@squall/ir';
import { isUnchecked, mayLeave, type Parallel, type Planning } from './launch.js';
import { Polynomials } from './polynomial.js';

/** Accesses of one array that nothing comes between. No element is loaded or stored after it is stored. */
interface Run {
  readonly first: Access;
  /** By the constant in the index. */
  readonly loads: Map<number, Op[]>;
  readonly stores: Map<number, Op[]>;
  readonly literal: number;
}

/** What takes the place of some accesses. It goes where the first of the loads was, or the last of the stores. */
interface Merged {
  readonly base: Value;
  readonly distance: number;
  /** For each lane. */
  readonly members: readonly (readonly Op[])[];
}

class RunFinder {
  readonly runs: Run[] = [];
  private readonly polynomials = new Polynomials();
  private readonly atoms = new Map<Value, number>();

  constructor(
    private readonly analysis: Analysis,
    private readonly planning: Planning,
  ) {}

  visit(ops: readonly Op[]): void {
    const { analysis } = this;
    const open = new Map<string, Run>();
    for (const op of ops) {
      const place = this.placeOf(op);
      const accesses = allOps([op])
        .filter(isAccess)
        .map((each) => describeAccess(analysis, each));
      if (mayLeave([op])) open.clear();
      for (const [key, run] of open) {
        const conflicts = (access: Access): boolean =>
          (access.writes || run.stores.size > 0) && mayShare(access, run.first, this.planning.allocationOf);
        if (key === place?.key ? run.stores.has(place.literal) : accesses.some(conflicts)) open.delete(key);
      }
      if (place) this.join(open, place.key, place.literal, accesses[0]);
      for (const region of op.regions) this.visit(region.ops);
    }
  }

  private join(open: Map<string, Run>, key: string, literal: number, access: Access): void {
    if (!open.has(key)) {
      open.set(key, { first: access, literal, loads: new Map(), stores: new Map() });
      this.runs.push(open.get(key)!);
    }
    const members = open.get(key)![access.writes ? 'stores' : 'loads'];
    members.set(literal, [...(members.get(literal) ?? []), access.op]);
  }

  private placeOf(op: Op): { key: string; literal: number } | undefined {
    const { analysis, polynomials } = this;
    if ((op.kind !== 'load' && op.kind !== 'store') || analysis.flow.owner(op.args[0])) return undefined;
    const form = analysis.ranges.linear(op.args[1]);
    if (!form || !isUnchecked(analysis, op)) return undefined;
    const terms = [...form.terms].map(([atom, coefficient]) => {
      const { shape, literal } = polynomials.split(coefficient);
      return `${this.numberOf(atom)}*(${shape}+${literal})`;
    });
    const { shape, literal } = polynomials.split(form.constant);
    return { key: [this.numberOf(op.args[0]), ...terms.sort(), shape].join(), literal };
  }

  private numberOf(value: Value): number {
    if (!this.atoms.has(value)) this.atoms.set(value, this.atoms.size);
    return this.atoms.get(value)!;
  }
}

/** Cuts the loads or the stores of a run into the widest vectors that are aligned. */
function cut(
  { ranges }: Analysis,
  { first, literal }: Run,
  byLiteral: Map<number, Op[]>,
  planning: Planning,
): Merged[] {
  const left = new Map(byLiteral);
  const merged: Merged[] = [];
  const { terms, constant } = first.index!;
  for (let lanes = Math.max(planning.target.vectorBytes / first.bytes, 1); lanes >= 1; lanes /= 2) {
    for (const start of [...left.keys()]) {
      const literals = Array.from({ length: lanes }, (_, lane) => start + lane);
      const offsets = [ranges.bounds.add(constant, (start - literal) % lanes), ...terms.values()];
      if (!literals.every((each) => left.has(each)) || offsets.some(({ sample }) => sample % lanes !== 0)) continue;
      if (lanes > 1 && !planning.sizes.allowMultiples(offsets, lanes)) continue;
      merged.push({ base: first.op.args[1], distance: start - literal, members: literals.map((at) => left.get(at)!) });
      for (const each of literals) left.delete(each);
    }
  }
  return merged;
}

function write({ base, distance, members }: Merged, rewriter: Rewriter): void {
  const { build } = rewriter;
  const [[any]] = members;
  const address = [rewriter.value(any.args[0]), build.op('add', rewriter.value(base), distance || -0)];
  if (any.kind === 'store') {
    build.emit({ kind: 'store' }, [...address, ...members.map(([{ args }]) => rewriter.value(args[2]))]);
    return;
  }
  const elements = build.emit(
    { kind: 'load' },
    address,
    members.map(() => any.results[0].type),
  );
  members.forEach((loads, lane) => loads.forEach(({ results }) => rewriter.bind(results, [elements[lane]])));
}

export function mergeAccesses(analysis: Analysis, launch: Parallel, planning: Planning): Func | undefined {
  const finder = new RunFinder(analysis, planning);
  finder.visit(launch.regions[0].ops);
  const order = new Map(analysis.flow.ops.map((op, at) => [op, at]));
  const replacements = new Map<Op, Merged | undefined>();
  for (const run of finder.runs) {
    // The accesses of one element are left to the scheduler, which may widen them across iterations.
    if (new Set([...run.loads.keys(), ...run.stores.keys()]).size === 1 && !([...run.loads.values()][0]?.length > 1))
      continue;
    for (const merged of [run.loads, run.stores].flatMap((members) => cut(analysis, run, members, planning))) {
      const ops = merged.members.flat().sort((a, b) => order.get(a)! - order.get(b)!);
      for (const op of ops) replacements.set(op, op === ops.at(op.kind === 'load' ? 0 : -1) ? merged : undefined);
    }
  }
  if (replacements.size === 0) return undefined;
  return rewriteFunc(analysis.flow.func, (op, rewriter) => {
    const merged = replacements.get(op);
    if (merged) write(merged, rewriter);
    return replacements.has(op) ? [] : undefined;
  });
}
