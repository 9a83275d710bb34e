/** Finds the counter, limit and step of a `loop` that behaves exactly as a `for` would. */
import type { Label, Op, OpOf, Value } from '../nodes.js';
import { effectsOf, isJump, isLoop, isSpeculatable } from '../ops.js';
import { appendTo, constantOf, definedValues, forEachOp, someOp, terminatorOf } from '../walk.js';
import { findLimit, type Counter, type Counters, type Limit, type LimitFinder, type Step } from './loop-limit.js';

/** A boolean, and the outcome of it that the loop needs in order to go on. */
export interface Requirement {
  readonly condition: Value;
  readonly truth: boolean;
}

export interface CountedLoop extends Limit {
  /** The invariant ops of the loop that its end and step need, in order. */
  readonly hoisted: readonly Op[];
  /** From the first test's condition down to the counter's comparison. If that fails, they all do. */
  readonly requirements: readonly Requirement[];
  /** What runs from the start of an iteration in which the comparison fails. It never continues the loop. */
  readonly leaving: readonly Op[];
}

const isSame = (a: Value, b: Value): boolean =>
  a === b || (constantOf(a) !== undefined && Object.is(constantOf(a), constantOf(b)));

const jumpsTo = (ops: readonly Op[], kind: 'exit' | 'continue', label: Label): boolean =>
  someOp(ops, (op) => isJump(op) && op.kind === kind && op.target === label);

/** The first operand of an `a && b` that is still an `if`. */
function shortCircuitOf(op: Op | undefined): Value | undefined {
  if (op?.kind !== 'if' || op.results.length !== 1) return undefined;
  const last = terminatorOf(op.regions[1]);
  const isPlain = op.regions[1].ops.every((nested) => nested === last || nested.kind === 'const');
  if (!isPlain || last.kind !== 'exit' || last.target !== op.label) return undefined;
  return last.args[0] === op.args[0] || constantOf(last.args[0]) === false ? op.args[0] : undefined;
}

/** The requirements that one directly implies. */
function partsOf({ condition: { op }, truth }: Requirement): Requirement[] {
  if (op?.kind === 'not') return [{ condition: op.args[0], truth: !truth }];
  if (op?.kind === (truth ? 'and' : 'or')) return op.args.map((condition) => ({ condition, truth }));
  const first = truth ? shortCircuitOf(op) : undefined;
  return first ? [{ condition: first, truth }] : [];
}

class LoopMatcher implements Counters {
  private readonly defined: Set<Value>;
  private readonly invariance = new Map<Value, boolean>();
  private readonly exits = new Map<Label, Op[]>();
  private readonly continues: Op[] = [];
  private readonly searched = new Set<Value>();

  constructor(
    private readonly loop: OpOf<'loop'>,
    private readonly more?: LimitFinder,
  ) {
    this.defined = definedValues([loop]);
    forEachOp([loop], (op) => {
      if (op.kind === 'exit') appendTo(this.exits, op.target, op);
      else if (op.kind === 'continue' && op.target === loop.label) this.continues.push(op);
    });
  }

  match(): CountedLoop | undefined {
    const { ops } = this.loop.regions[0];
    const position = ops.findIndex((op) => op.regions.length > 0 && !shortCircuitOf(op));
    const branch = ops[position];
    if (position < 0 || branch.kind !== 'if') return undefined;
    for (const truth of [true, false]) {
      this.searched.clear();
      const found = this.search([{ condition: branch.args[0], truth }]);
      if (!found) continue;
      const arm = branch.regions[truth ? 1 : 0];
      const rest = jumpsTo(arm.ops, 'exit', branch.label)
        ? [{ ...branch, kind: 'block' as const, args: [], regions: [arm] }, ...ops.slice(position + 1)]
        : arm.ops;
      const skipped = new Set(found.requirements.map(({ condition }) => condition.op));
      const leaving = [...ops.slice(0, position).filter((op) => !skipped.has(op)), ...rest];
      // These ops are copied, so they must be few, and must not need every lane at the same copy.
      const isCopyable = !someOp(leaving, (op) => isLoop(op) || effectsOf(op).convergent);
      if (isCopyable && !jumpsTo(leaving, 'continue', this.loop.label)) return { ...found, leaving };
    }
    return undefined;
  }

  private search(requirements: readonly Requirement[]): Omit<CountedLoop, 'leaving'> | undefined {
    const last = requirements[requirements.length - 1];
    if (this.searched.has(last.condition) || !this.defined.has(last.condition)) return undefined;
    this.searched.add(last.condition);
    const limit = findLimit(this, last.condition, last.truth, this.more);
    if (limit) {
      return { ...limit, requirements, hoisted: this.opsBehind([...limit.invariants, limit.counter.step.amount]) };
    }
    for (const part of partsOf(last)) {
      const found = this.search([...requirements, part]);
      if (found) return found;
    }
    return undefined;
  }

  counterOf(value: Value): Counter | undefined {
    const slot = this.loop.regions[0].params.indexOf(value);
    const step = slot >= 0 && value.type === 'number' ? this.stepOf(value, slot) : undefined;
    return step && { slot, step, start: this.loop.args[slot] };
  }

  isInvariant(value: Value): boolean {
    if (!this.defined.has(value)) return true;
    const { op } = value;
    if (!this.invariance.has(value)) {
      this.invariance.set(
        value,
        op !== undefined && isSpeculatable(op) && op.args.every((arg) => this.isInvariant(arg)),
      );
    }
    return this.invariance.get(value)!;
  }

  private opsBehind(values: readonly Value[], found = new Set<Op>()): Op[] {
    for (const { op } of values.filter((value) => this.defined.has(value))) {
      if (found.has(op!)) continue;
      this.opsBehind(op!.args, found);
      found.add(op!);
    }
    return [...found];
  }

  /** The step that every `continue` takes, looking through selects and the results of control ops. */
  private stepOf(counter: Value, slot: number): Step | undefined {
    let step: Step | undefined;
    const sources = new Set(this.continues.map(({ args }) => args[slot]));
    for (const value of sources) {
      const { op } = value;
      if (op?.kind === 'select') {
        sources.add(op.args[1]).add(op.args[2]);
      } else if ((op?.kind === 'if' || op?.kind === 'block') && this.defined.has(value)) {
        for (const { args } of this.exits.get(op.label) ?? []) sources.add(args[op.results.indexOf(value)]);
      } else {
        const side = op?.args.indexOf(counter);
        if (!(op?.kind === 'add' && side !== -1) && !(op?.kind === 'sub' && side === 0)) return undefined;
        const next = { amount: op.args[1 - side!], subtracted: op.kind === 'sub' };
        step ??= next;
        const agrees = step.subtracted === next.subtracted && isSame(step.amount, next.amount);
        if (!agrees || !this.isInvariant(next.amount)) return undefined;
      }
    }
    return step;
  }
}

export const matchCountedLoop = (loop: OpOf<'loop'>, more?: LimitFinder): CountedLoop | undefined =>
  new LoopMatcher(loop, more).match();
