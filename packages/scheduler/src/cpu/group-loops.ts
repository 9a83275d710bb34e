/**
 * Turns the kernel of one work-item into that of a whole group, for a CPU: each stretch between barriers becomes a nest of
 * loops over the items, whose innermost is left for the vectoriser. This is the loop fission of MCUDA (Stratton, Stone and
 * Hwu, 2008), with masks added so that items may return early or leave a loop at different times.
 */
import type { Target } from '@squall/core';
import {
  allOps,
  Builder,
  constantOf,
  isBuffer,
  isJump,
  isLoop,
  newValue,
  Rewriter,
  simplify,
  someOp,
  escapingJumps,
  type Func,
  type Kernel,
  type Label,
  type Op,
  type OpOf,
  type Value,
} from '@squall/ir';
import { hasBarrier } from '../barrier-faults.js';
import { STOP, type Frame } from '../frame.js';
import { itemIndex, numberArrays, spreadPrivateArrays, threadId } from './group-arrays.js';
import { straightenControl } from './group-control.js';
import { GroupPlan, type Step, type Stretch } from './group-plan.js';
import { GroupState, inputsOf, keptValues, largestGroup } from './group-state.js';

interface Layout {
  readonly func: Func;
  readonly plan: GroupPlan;
  readonly kept: readonly Value[];
  readonly spread: ReadonlySet<Value>;
}

function layOut(source: Func): Layout {
  const { func, spread } = spreadPrivateArrays(source);
  const plan = new GroupPlan(func);
  const kept = keptValues(plan);
  return kept.some(({ type }) => isBuffer(type)) ? layOut(numberArrays(source)) : { func, plan, kept, spread };
}

/** Lanes advance in step, so one that waited for another would wait for ever, and their lines would be shuffled. */
function needsOrder({ body }: Func): boolean {
  const used = new Set(allOps(body.ops).flatMap(({ args }) => args));
  const observes = (op: Op): boolean => op.kind === 'atomic' && used.has(op.results[0]);
  return someOp(body.ops, (op) => op.kind === 'log' || (isLoop(op) && someOp([op], observes)));
}

class GroupWriter {
  private readonly build = new Builder();
  private readonly group = new Rewriter(this.build);
  private readonly plan: GroupPlan;
  private state!: GroupState;

  constructor(
    private readonly layout: Layout,
    private readonly maxGroupSize: number,
    private readonly inOrder: boolean,
  ) {
    this.plan = layout.plan;
  }

  write(): Func {
    const { func, kept } = this.layout;
    return this.build.func(func.name, func.body.params, [], (end) => {
      this.group.bindLabel(func.label, end);
      this.state = new GroupState(this.build, this.plan, kept, this.maxGroupSize);
      this.steps(this.plan.steps);
    });
  }

  private steps(steps: readonly Step[]): void {
    const { build, group, state } = this;
    for (const step of steps) {
      if (step.kind === 'stretch') this.stretch(step);
      else if (step.kind === 'shared') this.shared(step.op);
      else if (step.kind === 'control') this.control(step.op, step.regions);
      else if (step.kind === 'jump')
        group.copy(step.op, this.uniformAmong(this.plan.slotsOf(step.op), group.args(step.op)));
      else if (step.kind === 'wake') state.wake(step.label);
      else if (step.isCertain) build.exit(group.label(step.label));
      else state.ifNoneActive(() => build.exit(group.label(step.label)));
    }
  }

  /** Of the values that go to these slots, those that the group passes itself. */
  private uniformAmong(slots: readonly Value[], values = slots): Value[] {
    return values.filter((_, at) => !this.plan.varying.has(slots[at]));
  }

  private shared(op: Op): void {
    const { build, group } = this;
    if (!this.layout.spread.has(op.results[0])) return group.ops([op]);
    const length = build.constant('i32', Number(constantOf(op.args[0])) * this.maxGroupSize);
    group.bind(op.results, group.copy(op, [length]));
  }

  private control(op: Op, steps: readonly (readonly Step[])[]): void {
    const { build, group } = this;
    const attributes = group.attributes(op);
    const args = op.kind === 'loop' ? this.uniformAmong(op.regions[0].params, group.args(op)) : group.args(op);
    const regions = op.regions.map((region, at) => {
      const old = this.uniformAmong(region.params);
      const params = old.map(({ type }) => newValue(type));
      group.bind(old, params);
      return build.region(params, () => this.steps(steps[at]));
    });
    const results = this.uniformAmong(op.results);
    group.bind(
      results,
      build.emit(
        attributes,
        args,
        results.map(({ type }) => type),
        regions,
      ),
    );
  }

  private stretch(stretch: Stretch): void {
    const { build } = this;
    const along = (axis: 1 | 2, fill: (id: Value) => void): void =>
      void build.for({ start: 0, end: threadId(build, 'groupSize', axis), name: `local${'XYZ'[axis]}` }, [], fill);
    along(2, (z) => along(1, (y) => this.alongX((x, next) => this.item(stretch, [x, y, z], next))));
  }

  private alongX(fill: (x: Value, next: Label) => void): void {
    const { build } = this;
    const count = threadId(build, 'groupSize', 0);
    if (this.inOrder)
      return void build.for({ start: 0, end: count, name: 'localX' }, [], (x, _, next) => fill(x, next));
    const label: Label = {};
    const x = newValue('i32', 'localX');
    const body = build.region([x], () => (fill(x, label), build.continue(label)));
    build.emit({ kind: 'parallel', label, rank: 1 }, [count], [], [body, build.region([], () => build.exit(label))]);
  }

  private item(stretch: Stretch, ids: readonly Value[], next: Label): void {
    const { build, state, plan } = this;
    const item = itemIndex(build, ids);
    const escapes = new Set<Op>(escapingJumps(stretch.ops));
    const park = (jump: OpOf<'exit' | 'continue'>): void => {
      plan.slotsOf(jump).forEach((slot, at) => state.store(slot, item, own.value(jump.args[at])));
      state.wait(item, jump.target);
    };
    const own: Rewriter = this.group.fork((op) => {
      if (op.kind === 'threadId' && op.query === 'local') return [build.convert(ids[op.axis], 'u32')];
      // What a faulted item left undone could keep the others in a loop, so the whole group stops.
      if (op.kind === 'fault') build.exit(own.label(this.layout.func.label));
      else if (isJump(op) && escapes.has(op)) {
        if (!stretch.isLast) park(op);
        build.continue(next);
      } else return undefined;
      return [];
    });
    const brought = new Set<Value>();
    const bring = (value: Value): void => {
      if (!plan.varying.has(value) || brought.has(value)) return;
      brought.add(value);
      if (!plan.recomputed.has(value)) return own.bind([value], [state.load(value, item)!]);
      value.op!.args.forEach(bring);
      own.ops([value.op!]);
    };

    if (stretch.isMasked) build.if(state.isWaiting(item), [], () => build.continue(next));
    inputsOf(stretch).forEach(bring);
    own.ops(stretch.ops);
    if (build.terminated) return;
    for (const result of stretch.ops.flatMap(({ results }) => results)) state.store(result, item, own.value(result));
    for (const { slot, value } of stretch.passes) state.store(slot, item, own.value(value));
  }
}

/** The kernel of a section that has one work-item for each point of the user's grid. */
export function loopOverItems(frame: Frame, target: Target): Kernel {
  const { build, section } = frame;
  const kernel = frame.kernel('kernel', target.maxGroupSize, (rewriter, end) => {
    const stop = (): void => void build.emit(STOP);
    rewriter.fork(frame.lowering(end, stop)).ops(section.func.body.ops);
  });
  // Dead values would each take an array.
  const layout = hasBarrier(kernel.func.body.ops)
    ? layOut(straightenControl(simplify(kernel.func)))
    : { func: kernel.func, plan: new GroupPlan(kernel.func), kept: [], spread: new Set<Value>() };
  const maxGroupSize = largestGroup(layout.func, layout.kept, layout.spread, target);
  return { ...kernel, maxGroupSize, func: new GroupWriter(layout, maxGroupSize, needsOrder(section.func)).write() };
}
