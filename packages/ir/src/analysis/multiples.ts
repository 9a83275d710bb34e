/** Proves that whole numbers are multiples of a power of two, which is what an aligned access needs of its index. */
import type { Value } from '../nodes.js';
import { constantOf } from '../walk.js';
import type { Analysis } from './analyze.js';
import type { Bound } from './bounds.js';

/** A number of the launch, and what it must be a multiple of. */
type Demand = readonly [Bound, number];
/** Absent where nothing about the launch would prove it. */
type Proof = readonly Demand[] | undefined;

const KEEP_MULTIPLES: ReadonlySet<string> = new Set(['add', 'sub', 'neg', 'abs', 'min', 'max', 'rem', 'or', 'xor']);

const holdsNow = (proof: Proof): boolean => proof?.every(([{ sample }, unit]) => sample % unit === 0) ?? false;
const all = (proofs: readonly Proof[]): Proof =>
  proofs.includes(undefined) ? undefined : [...new Set(proofs.flatMap((proof) => proof!))];
const any = (proofs: readonly Proof[]): Proof =>
  proofs.find((proof) => proof?.length === 0) ?? proofs.find(holdsNow) ?? proofs.find(Boolean);

class Prover {
  private readonly proofs = new Map<number, Map<Value, Proof>>();

  constructor(private readonly analysis: Analysis) {}

  prove(value: Value, unit: number): Proof {
    if (!this.analysis.kinds.isWhole(value)) return undefined;
    if (unit <= 1) return [];
    const known = this.proofs.get(unit) ?? new Map<Value, Proof>();
    this.proofs.set(unit, known);
    if (known.has(value)) return known.get(value);
    // A carried value may count on itself, by induction. What was proved from that holds only if the induction does.
    const sizes = new Map([...this.proofs.values()].map((table) => [table, table.size]));
    known.set(value, []);
    const proof = this.derive(value, unit);
    for (const table of value.op ? [] : this.proofs.values())
      for (const inner of [...table.keys()].slice(sizes.get(table))) table.delete(inner);
    known.set(value, proof);
    return proof;
  }

  private derive(value: Value, unit: number): Proof {
    const { flow, ranges } = this.analysis;
    const constant = constantOf(value);
    if (constant !== undefined) return Number(constant) % unit === 0 ? [] : undefined;
    const uniform = ranges.uniform(value);
    if (uniform) return [[uniform, unit]];
    const each = (values: readonly Value[]): Proof[] => values.map((operand) => this.prove(operand, unit));
    if (flow.sources(value).length > 0) return all(each(flow.sources(value)));
    const op = flow.owner(value);
    if (!op) return undefined;
    const [a, b] = op.args;
    if (op.kind === 'for') return all(each([a, op.args[2]]));
    if (op.kind === 'checkIndex' || (op.kind === 'subgroup' && op.operator === 'uniform')) return this.prove(a, unit);
    if (KEEP_MULTIPLES.has(op.kind)) return all(each(op.args));
    if (op.kind === 'and') return any(each(op.args));
    if (op.kind === 'shl') return this.prove(a, unit >> (Number(constantOf(b) ?? 0) & 31));
    if (op.kind !== 'mul' && op.kind !== 'imul') return undefined;
    const shares = Array.from({ length: Math.log2(unit) + 1 }, (_, bits) => 2 ** bits);
    return any(shares.map((share) => all([this.prove(a, share), this.prove(b, unit / share)])));
  }
}

/** Whether each of the values is a multiple of `unit`, if need be by guards. */
export function areMultiples(analysis: Analysis, values: readonly Value[], unit: number): boolean {
  const { bounds } = analysis.ranges;
  const prover = new Prover(analysis);
  const demands = all(values.map((value) => prover.prove(value, unit)));
  const conditions = demands?.map(([number, divisor]) => [bounds.abs(bounds.rem(number, divisor)), 0] as const);
  return conditions !== undefined && bounds.assumeAll(conditions, true);
}
