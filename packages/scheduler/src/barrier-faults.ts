/**
 * A work-item that faults cannot just leave a kernel with barriers, where the others would wait for it. So it skips to
 * the end of the stretch between barriers that it is in, where the whole group learns of the fault and leaves together.
 */
import {
  allOps,
  enclose,
  freeValues,
  isJump,
  someOp,
  type Label,
  type Op,
  type Region,
  type Rewrite,
  type Rewriter,
  type Type,
  type Value,
  newValue,
} from '@squall/ir';
import type { Frame } from './frame.js';

export const hasBarrier = (ops: readonly Op[]): boolean => someOp(ops, (op) => op.kind === 'barrier');
export const mayFault = (ops: readonly Op[]): boolean => someOp(ops, (op) => op.kind === 'fault');

class GuardedCopy {
  private readonly rewriter: Rewriter;
  private readonly flag: Value;
  private readonly buffers: Value[];
  private readonly allocations: Op[];

  constructor(
    private readonly frame: Frame,
    outer: Rewriter,
    private readonly end: Label,
  ) {
    const { build, section } = frame;
    // Arrays come first, so that one is in scope wherever a stretch ends.
    this.allocations = allOps(section.func.body.ops).filter(({ kind }) => kind === 'alloc');
    for (const op of this.allocations) outer.ops([op.args[0].op!, op]);
    const lower = frame.lowering(end, () => build.exit(end));
    const rewriter = (this.rewriter = outer.fork((op, self) => (op.kind === 'alloc' ? [] : lower(op, self))));
    this.buffers = [...section.func.body.params, ...this.allocations.flatMap(({ results }) => results)].map((old) =>
      rewriter.value(old),
    );
    [this.flag] = build.emit({ kind: 'alloc' }, [build.constant('i32', 1)], ['local<u32>']);
    this.flag.name = 'faulted';
    build.if(build.op('eq', frame.flat('local').index, 0), [], () => this.setFlag(0));
    this.barrier();
  }

  /** `isLast` says that the kernel ends with the region, so that no barrier follows its last stretch. */
  region({ ops }: Region, isLast: boolean): void {
    let start = 0;
    ops.forEach((op, at) => {
      if (!hasBarrier([op])) return;
      this.stretch(ops.slice(start, at), ops.slice(at));
      start = at + 1;
      if (op.kind === 'barrier') this.rewriter.ops([op]);
      else this.control(op);
    });
    const last = ops.at(-1)!;
    if (isLast) return this.rewriter.ops(ops.slice(start));
    this.stretch(ops.slice(start, isJump(last) ? -1 : undefined), [last]);
    if (isJump(last)) this.rewriter.ops([last]);
    else this.frame.build.exit(this.end);
  }

  private control(op: Op): void {
    const { rewriter } = this;
    const { build } = this.frame;
    const [args, attributes] = [rewriter.args(op), rewriter.attributes(op)];
    const regions = op.regions.map((region) => {
      const params = region.params.map(({ type }) => newValue(type));
      rewriter.bind(region.params, params);
      return build.region(params, () => this.region(region, false));
    });
    rewriter.bind(
      op.results,
      build.emit(
        attributes,
        args,
        op.results.map(({ type }) => type),
        regions,
      ),
    );
  }

  private stretch(ops: readonly Op[], later: readonly Op[]): void {
    const { frame, rewriter, end } = this;
    const { build } = frame;
    if (!mayFault(ops)) return this.rewriter.ops(ops);
    const needed = new Set(later.at(0)?.kind === 'fault' ? [] : freeValues(later));
    const outputs = ops
      .flatMap(({ kind, results }) => (kind === 'alloc' ? [] : results))
      .filter((value) => needed.has(value));
    const free = [...freeValues(ops), ...this.allocations.flatMap(({ results }) => results)];
    const { results, jumps } = enclose(build, {
      ops,
      outputs,
      anyBuffer: (type: Type) => this.buffers.find((buffer) => buffer.type === type)!,
      prepare: (inner) =>
        inner.bind(
          free,
          free.map((value) => rewriter.value(value)),
        ),
      rewrite: (leave): Rewrite => {
        const lower = frame.lowering(end, () => (this.setFlag(1), leave()));
        return (op, inner) => (op.kind === 'alloc' ? [] : lower(op, inner));
      },
    });
    rewriter.bind(outputs, results);
    this.barrier();
    const faulted = build.op('ne', build.load(this.flag, build.constant('i32', 0)), 0);
    this.barrier();
    build.if(faulted, [], () => build.exit(end));
    for (const { jump, taken, args } of jumps) {
      const target = jump.target === frame.section.func.label ? end : rewriter.label(jump.target);
      build.if(
        results[taken],
        [],
        () =>
          void build.emit(
            { kind: jump.kind, target },
            args.map((at) => results[at]),
          ),
      );
    }
  }

  private setFlag(value: number): void {
    const { build } = this.frame;
    build.store(this.flag, build.constant('i32', 0), build.constant('u32', value));
  }

  private barrier(): void {
    this.frame.build.emit({ kind: 'barrier', global: false });
  }
}

/** Copies the section's body into the open kernel. */
export function copyAroundBarriers(frame: Frame, rewriter: Rewriter, end: Label): void {
  new GuardedCopy(frame, rewriter, end).region(frame.section.func.body, true);
}
