/**
 * Makes every lane reach every collective op, as shuffles and barriers need, while only the active ones count.
 *
 * Control around such an op that lanes may take differently is *flattened*: a lane that would jump instead notes the label
 * at which it *waits*, and skips the plain *stretches* between collective ops until the others get there. A flattened loop
 * repeats while any lane is active. The lanes that stay together are a subgroup's, or the group's where subgroups are emulated.
 */
import {
  Builder,
  enclose,
  escapingJumps,
  freeValues,
  isBuffer,
  newValue,
  positionInGroup,
  Rewriter,
  someOp,
  watchOf,
  type Attributes,
  type Divergence,
  type Func,
  type Label,
  type Op,
  type OpOf,
  type Region,
  type Type,
  type Value,
} from '@squall/ir';
import { mayFault } from '../barrier-faults.js';
import { withArraysFirst } from '../cpu/group-arrays.js';
import { straightenControl } from '../cpu/group-control.js';
import { STOP } from '../frame.js';
import { identityOf, laneIn } from './lanes.js';
import { findDivergence, hasMeeting, isMeeting, lengthOfHead, type Scope } from './meetings.js';

type Values = readonly Value[];
type Control = OpOf<'block' | 'loop'>;

const ACTIVE = 0;
const EVERY_LANE = 2 ** 32 - 1;

const partedAt = (what: string, hint: string): Attributes => ({
  kind: 'fault',
  code: 'DIVERGENT_BARRIER',
  text: [`Only part of a subgroup reaches this ${what}`],
  hint,
});
const PARTED_AT_MATRIX = partedAt(
  'matrix operation',
  'Pad the matrix, and put the condition around the loads and stores of its elements.',
);
const PARTED_AT_BARRIER = partedAt(
  'barrier',
  'Every work-item of the group must reach it. Put the condition around the work, and not the barrier.',
);

const typesOf = (values: Values): Type[] => values.map(({ type }) => type);

class Convergence {
  private readonly build = new Builder();
  private readonly rewriter = new Rewriter(this.build);
  /** For each flattened label around the op in hand, what the lanes that wait there have passed to it. */
  private readonly parked = new Map<Label, Values>();
  /** Those at which some may be waiting. */
  private readonly awaited = new Set<Label>();
  private waitsAt!: Value;
  /** For the votes of a group. */
  private flag?: Value;

  constructor(
    private readonly func: Func,
    private readonly scope: Scope,
    private readonly divergence: Divergence,
  ) {}

  run(): Func {
    const { build, func, rewriter } = this;
    const { ops, params } = func.body;
    const body = build.region(params, () => {
      this.waitsAt = build.constant('u32', ACTIVE);
      if (this.scope === 'group')
        [this.flag] = build.emit({ kind: 'alloc' }, [build.constant('i32', 1)], ['local<u32>']);
      if (this.divergence.isMasked(func.label)) this.parked.set(func.label, []);
      const arrays = ops.findLastIndex(({ kind }) => kind === 'alloc') + 1;
      const tail = ops.slice(lengthOfHead(func));
      rewriter.ops(ops.slice(0, arrays));
      this.ops(ops.slice(arrays, lengthOfHead(func)), tail);
      build.if(build.op('not', this.isActive()), [], () => build.exit(func.label));
      rewriter.ops(tail);
    });
    return { ...func, body };
  }

  private isActive(): Value {
    return this.build.op('eq', this.waitsAt, ACTIVE);
  }

  private numberOf(label: Label): number {
    return 1 + [...this.parked.keys()].indexOf(label);
  }

  private readonly filler = (type: Type): Value => {
    if (!isBuffer(type)) return this.build.constant(type, 0);
    const { params, ops } = this.func.body;
    return this.rewriter.value(
      [...params, ...ops.flatMap(({ results }) => results)].find((each) => each.type === type)!,
    );
  };

  private ballot(condition: Value): Value {
    return this.build.emit({ kind: 'subgroup', operator: 'ballot' }, [condition], ['u32'])[0];
  }

  private holdsForAny(condition: Value): Value {
    const { build, flag } = this;
    if (!flag) return build.op('ne', this.ballot(condition), 0);
    const [index, no, yes] = [build.constant('i32', 0), build.constant('u32', 0), build.constant('u32', 1)];
    const barrier = (): void => void build.emit({ kind: 'barrier', global: false });
    build.if(build.op('eq', positionInGroup(build, 'u32'), 0), [], () => build.store(flag, index, no));
    barrier();
    build.if(condition, [], () => void build.emit({ kind: 'atomic', operator: 'or' }, [flag, index, yes], ['u32']));
    barrier();
    const holds = build.op('ne', build.load(flag, index), 0);
    barrier();
    return holds;
  }

  /** `later` are the ops after these that may use their values. */
  private ops(ops: readonly Op[], later: readonly Op[]): void {
    let start = 0;
    ops.forEach((op, at) => {
      if (!hasMeeting([op])) return;
      this.stretch(ops.slice(start, at), [...ops.slice(at), ...later]);
      start = at + 1;
      this.build.origin = op.origin;
      this.rewriter.bind(op.results, isMeeting(op) ? this.meeting(op) : this.control(op as Control));
    });
    this.stretch(ops.slice(start), later);
  }

  private faultIfParted(isActive: Value, fault: Attributes): void {
    const { build } = this;
    const active = this.ballot(isActive);
    build.if(
      build.op('and', build.op('ne', active, 0), build.op('ne', active, EVERY_LANE)),
      [],
      () => void build.emit(fault),
    );
  }

  private meeting(op: Op): Values {
    const { build, rewriter } = this;
    if (this.awaited.size === 0) return rewriter.copy(op);
    const isActive = this.isActive();
    if (op.kind === 'barrier') {
      if (this.scope === 'group') return rewriter.copy(op);
      // The masks would hide this from raceChecks.
      if (watchOf(op)) this.faultIfParted(isActive, PARTED_AT_BARRIER);
      return build.if(this.holdsForAny(isActive), [], () => rewriter.copy(op));
    }
    const [value, lane] = rewriter.args(op);
    if (op.kind !== 'subgroup') {
      this.faultIfParted(isActive, PARTED_AT_MATRIX);
      return op.kind === 'loadMatrix'
        ? build.if(
            isActive,
            typesOf(op.results),
            () => rewriter.copy(op),
            () => typesOf(op.results).map(this.filler),
          )
        : rewriter.copy(op);
    }
    if (op.operator === 'ballot') return rewriter.copy(op, [build.op('and', isActive, value)]);
    if (op.operator === 'shuffle') {
      const isThere = build.op('ne', build.op('and', build.op('shr', this.ballot(isActive), lane), 1), 0);
      return rewriter.copy(op, [value, build.select(isThere, lane, laneIn(build))]);
    }
    const combiner = op.operator === 'min' || op.operator === 'max' ? op.operator : 'add';
    return rewriter.copy(op, [build.select(isActive, value, identityOf(combiner, value.type))]);
  }

  private control(op: Control): Values {
    const { build, rewriter } = this;
    const { label } = op;
    const [body] = op.regions;
    if (this.awaited.size === 0 && !this.divergence.isMasked(label))
      return build.emit(rewriter.attributes(op), rewriter.args(op), typesOf(op.results), [this.region(body)]);

    this.parked.set(label, typesOf(op.results).map(this.filler));
    const last = body.ops.at(-1)!;
    if (last.kind === 'continue' && last.target === label) this.repeat(op, last);
    else {
      rewriter.bind(body.params, rewriter.args(op));
      this.ops(body.ops, []);
    }
    const results = this.parked.get(label)!;
    this.awaited.delete(label);
    const wakes =
      this.awaited.size === 0 ? build.constant('bool', true) : build.op('eq', this.waitsAt, this.numberOf(label));
    this.waitsAt = build.select(wakes, ACTIVE, this.waitsAt);
    this.parked.delete(label);
    return results;
  }

  /** Of control that all the lanes take alike. */
  private region({ params, ops }: Region): Region {
    const own = typesOf(params).map((type) => newValue(type));
    this.rewriter.bind(params, own);
    const { waitsAt } = this;
    const region = this.build.region(own, () => {
      this.ops(ops.slice(0, -1), ops.slice(-1));
      this.rewriter.ops(ops.slice(-1));
    });
    this.waitsAt = waitsAt;
    return region;
  }

  private repeat(loop: Control, next: Op): void {
    const { build, rewriter, parked } = this;
    const [{ params, ops }] = loop.regions;
    const labels = [...parked.keys()].filter((label) => escapingJumps(ops).some(({ target }) => target === label));
    for (const label of labels) this.awaited.add(label);
    const save = (): Value[] => [this.waitsAt, ...labels.flatMap((label) => parked.get(label)!)];
    const restore = ([waitsAt, ...rest]: Values): void => {
      this.waitsAt = waitsAt;
      for (const label of labels) parked.set(label, rest.splice(0, parked.get(label)!.length));
    };
    const state = build.loop([...rewriter.args(loop), ...save()], typesOf(save()), (carried, done) => {
      rewriter.bind(params, carried);
      restore(carried.slice(params.length));
      this.ops(ops.slice(0, -1), [next]);
      build.if(build.op('not', this.holdsForAny(this.isActive())), [], () => build.exit(done, save()));
      return [...rewriter.args(next), ...save()];
    });
    restore(state);
  }

  /** Gives the ops with each fault as a jump, and the fault that each of those labels stands for. */
  private deferFaults(ops: readonly Op[]): { ops: readonly Op[]; faults: Map<Label, Op>; copy: Rewriter } {
    const { build } = this;
    const faults = new Map<Label, Op>();
    const copy = this.rewriter.fork((op, self) => {
      if (op.kind !== 'fault' || this.scope === 'group') return undefined;
      const label: Label = {};
      faults.set(label, op);
      return build.emit({ kind: 'exit', target: label }, self.args(op));
    });
    return { ops: build.region([], () => copy.ops(ops)).ops, faults, copy };
  }

  private stretch(source: readonly Op[], later: readonly Op[]): void {
    const { build, rewriter, parked } = this;
    const parks = escapingJumps(source).some(({ target }) => parked.has(target));
    const votes = this.scope === 'subgroup' && mayFault(source);
    if (source.length === 0 || (this.awaited.size === 0 && !parks && !votes)) return rewriter.ops(source);

    const { ops, faults, copy } = this.deferFaults(source);
    const needed = new Set(freeValues(later));
    const outputs = source.flatMap(({ results }) => results).filter((value) => needed.has(value));
    const skips = build.op('not', this.isActive());
    let skip!: () => void;
    const { results, jumps } = enclose(build, {
      ops,
      outputs: outputs.map((output) => copy.value(output)),
      anyBuffer: this.filler,
      rewrite: (leave) => ((skip = leave), () => undefined),
      prepare: () => void build.if(skips, [], () => skip()),
    });
    rewriter.bind(outputs, results);
    const deferred = jumps.map(({ jump, taken, args }) => ({
      jump,
      isTaken: results[taken],
      args: args.map((at) => results[at]),
    }));

    // A lane that faulted alone would leave the others waiting for it, so its whole subgroup stops.
    const faulting = deferred.filter(({ jump }) => faults.has(jump.target));
    if (faulting.length > 0) {
      build.if(
        this.holdsForAny(faulting.map(({ isTaken }) => isTaken).reduce((a, b) => build.op('or', a, b))),
        [],
        () => {
          for (const { jump, isTaken, args } of faulting) {
            build.origin = jump.origin;
            build.if(isTaken, [], () => void build.emit(faults.get(jump.target)!, args));
          }
          build.emit(STOP);
        },
      );
    }
    for (const { jump, isTaken, args } of deferred.filter((each) => !faulting.includes(each))) {
      const { kind, target } = jump;
      if (parked.has(target)) this.park(target, isTaken, args);
      else build.if(isTaken, [], () => void build.emit({ kind, target }, args));
    }
  }

  private park(label: Label, isTaken: Value, args: Values): void {
    const { build, parked } = this;
    this.awaited.add(label);
    this.waitsAt = build.select(isTaken, this.numberOf(label), this.waitsAt);
    parked.set(
      label,
      parked.get(label)!.map((old, at) => build.select(isTaken, args[at], old)),
    );
  }
}

/** Gives the same function if its lanes stay together as it is. */
export function converge(func: Func, scope: Scope): Func {
  // With the arrays first, there is always one in scope to stand for another.
  const hoisted = withArraysFirst(
    func,
    (op, rewriter) => rewriter.copy(op),
    () => undefined,
  );
  const straight = straightenControl(hoisted, hasMeeting);
  const divergence = findDivergence(straight, scope);
  const head = straight.body.ops.slice(0, lengthOfHead(straight));
  const parts = (op: Op): boolean => 'label' in op && divergence.isMasked(op.label) && hasMeeting([op]);
  const mayPart =
    divergence.isMasked(straight.label) || someOp(head, parts) || (scope === 'subgroup' && mayFault(head));
  return mayPart ? new Convergence(straight, scope, divergence).run() : func;
}
