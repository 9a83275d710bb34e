/** What all the kernels of one section have in common: their parameters, and how they report. */
import {
  allOps,
  bufferType,
  Builder,
  newValue,
  Rewriter,
  type Axis,
  type BufferUse,
  type ElementType,
  type Kernel,
  type Label,
  type LoweredSection,
  type Op,
  type Rewrite,
  type ThreadQuery,
  type Type,
  type Value,
} from '@squall/ir';
import { layOutReport, ReportWriter, type ReportLayout } from './reports.js';

/** What the runtime passes after the section's own arguments. Partials have so many bytes for each group, and one more. */
export type Extra =
  | { readonly kind: 'report' | 'log' | 'groups' }
  | { readonly kind: 'partials'; readonly bytes: number; readonly cleared?: boolean };

/** A fault that only ends a work-item, because the cause has been reported already. It is known by its `text`. */
export const STOP = { kind: 'fault', code: 'THROWN', text: [''] } as const;

const SCRATCH_USE: BufferUse = { read: true, written: true, shared: false };

export class Frame {
  readonly build = new Builder();
  readonly layout: ReportLayout;
  readonly reports: ReportWriter;
  readonly extras: Extra[] = [];
  private readonly params: Value[];
  private readonly buffers: (BufferUse | undefined)[];
  private readonly sites: ReadonlyMap<Op, number>;

  constructor(readonly section: LoweredSection) {
    const { body, results } = section.func;
    ({ layout: this.layout, numbers: this.sites } = layOutReport(results, allOps(body.ops)));
    this.params = body.params.map(({ type, name }) => newValue(type === 'bool' ? 'u32' : type, name));
    this.buffers = [...section.buffers];
    const words = (kind: 'report' | 'log', isUsed: boolean): Value =>
      isUsed ? this.add({ kind }, 'global<u32>', kind) : newValue('global<u32>');
    this.reports = new ReportWriter(this.build, this.layout, {
      report: words('report', this.layout.words > 0),
      log: words('log', this.layout.logs),
    });
  }

  /** All must be added before the first kernel is built. */
  add(extra: Extra, type: Type, name: string): Value {
    this.extras.push(extra);
    this.buffers.push(extra.kind === 'groups' ? undefined : SCRATCH_USE);
    return this.params[this.params.push(newValue(type, name)) - 1];
  }

  thread(query: ThreadQuery, axis: number): Value {
    const { build } = this;
    if (query === 'global')
      return build.op(
        'add',
        build.op('mul', this.thread('group', axis), this.thread('groupSize', axis)),
        this.thread('local', axis),
      );
    if (query === 'globalSize') return build.op('mul', this.thread('groupCount', axis), this.thread('groupSize', axis));
    return build.emit({ kind: 'threadId', query, axis: axis as Axis }, [], ['u32'])[0];
  }

  /** The position of a work-item in its group, or of a group in the grid, with x fastest; and how many there are. */
  flat(query: 'local' | 'group'): { index: Value; count: Value } {
    const { build } = this;
    const sizes = [0, 1, 2].map((axis) => this.thread(query === 'local' ? 'groupSize' : 'groupCount', axis));
    const index = [1, 0].reduce(
      (outer, axis) => build.op('add', build.op('mul', outer, sizes[axis]), this.thread(query, axis)),
      this.thread(query, 2),
    );
    return { index, count: sizes.reduce((a, b) => build.op('mul', a, b)) };
  }

  localArray(element: ElementType, length: number, name: string): Value {
    const { build } = this;
    const [array] = build.emit({ kind: 'alloc' }, [build.constant('i32', length)], [bufferType('local', element)]);
    return Object.assign(array, { name });
  }

  barrier(global = false): void {
    this.build.emit({ kind: 'barrier', global });
  }

  /** Lowers what only the frame knows how to. `leave` ends the work of a thread that has faulted. */
  lowering(end: Label, leave: () => void): Rewrite {
    const { build, reports } = this;
    return (op, rewriter) => {
      if (op.kind === 'threadId') return [this.thread(op.query, op.axis)];
      if (op.kind === 'log') reports.log(this.sites.get(op)!, rewriter.args(op));
      else if (op.kind === 'fault') {
        if (op.text !== STOP.text) reports.fault(this.sites.get(op)!, rewriter.args(op));
        leave();
      } else if (op.kind === 'exit' && op.target === this.section.func.label) {
        reports.results(rewriter.args(op));
        build.exit(end);
      } else return undefined;
      return [];
    };
  }

  /** `fill` gets a rewriter that knows the section's parameters, and for which a fault ends the kernel. */
  kernel(
    suffix: string,
    maxGroupSize: number,
    fill: (rewriter: Rewriter, end: Label) => void,
    rewrite?: Rewrite,
  ): Kernel {
    const { build, section } = this;
    const name = `${
      section.func.name
        .replace(/\W/g, '')
        .replace(/^[\d_]+/, '')
        .slice(0, 40) || 'anonymous'
    }_${suffix}`;
    const func = build.func(name, this.params, [], (end) => {
      const lower = this.lowering(end, () => build.exit(end));
      const rewriter = new Rewriter(build, (op, self) => rewrite?.(op, self) ?? lower(op, self));
      const own = section.func.body.params;
      rewriter.bind(
        own,
        own.map(({ type }, at) => (type === 'bool' ? build.op('ne', this.params[at], 0) : this.params[at])),
      );
      fill(rewriter, end);
    });
    return { func, buffers: this.buffers, maxGroupSize };
  }
}
