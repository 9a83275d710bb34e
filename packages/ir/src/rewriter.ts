import { Builder, newValue } from './builder.js';
import type { Attributes, Func, Label, Op, OpOf, Region, Value } from './nodes.js';
import { isJump, isPure } from './ops.js';
import type { Type } from './types.js';

/**
 * Decides what becomes of one op. It returns the op's new results (none, for an op that has none) after building
 * whatever replaces it, or `undefined` to have it copied.
 */
export type Rewrite = (op: Op, rewriter: Rewriter) => readonly Value[] | undefined;

/**
 * Copies IR through a builder, op by op in order, keeping track of what each old value and label became. Values and
 * labels from outside the copied ops stand for themselves. Copying the same ops again gives a fresh clone.
 */
export class Rewriter {
  private readonly values = new Map<Value, Value>();
  private readonly labels = new Map<Label, Label>();

  constructor(
    readonly build: Builder = new Builder(),
    private readonly rewrite?: Rewrite,
    private readonly parent?: Rewriter,
  ) {}

  /** Another rewriter into the same builder, which starts from what this one knows. */
  fork(rewrite?: Rewrite): Rewriter {
    return new Rewriter(this.build, rewrite, this);
  }

  value(old: Value): Value {
    return this.values.get(old) ?? this.parent?.value(old) ?? old;
  }

  args(op: Op): Value[] {
    return op.args.map((arg) => this.value(arg));
  }

  label(old: Label): Label {
    return this.labels.get(old) ?? this.parent?.label(old) ?? old;
  }

  /** Records what old values became. The new ones inherit the user's names. */
  bind(old: readonly Value[], replacements: readonly Value[]): void {
    for (let index = 0; index < old.length; index++) {
      const replacement = replacements[index];
      if (!replacement) continue;
      if (replacement.op?.kind !== 'const') replacement.name ??= old[index].name;
      this.values.set(old[index], replacement);
    }
  }

  bindLabel(old: Label, replacement: Label = { name: old.name }): Label {
    this.labels.set(old, replacement);
    return replacement;
  }

  /** Rewrites ops into the open region, up to the first terminator that results. */
  ops(ops: readonly Op[]): void {
    const outer = this.build.origin;
    for (const op of ops) {
      if (this.build.terminated) break;
      this.build.origin = op.origin ?? outer;
      this.bind(op.results, this.rewrite?.(op, this) ?? this.copy(op));
    }
    this.build.origin = outer;
  }

  region(old: Region, params: readonly Value[] = old.params.map(({ type }) => newValue(type))): Region {
    this.bind(old.params, params);
    return this.build.region(params, () => this.ops(old.ops));
  }

  /** The op's attributes, with a fresh label if it has one and the new target if it is a jump. */
  attributes(op: Op): Attributes {
    if ('label' in op) return { ...op, label: this.bindLabel(op.label) };
    return isJump(op) ? { kind: op.kind, target: this.label(op.target) } : op;
  }

  /** Copies one op. Those nested in it are rewritten. */
  copy(
    op: Op,
    args: readonly Value[] = this.args(op),
    types: readonly Type[] = op.results.map(({ type }) => type),
  ): readonly Value[] {
    if (isPure(op)) return [this.build.pure(op.kind, args, types[0])];
    const attributes = this.attributes(op);
    const regions = op.regions.map((region) => this.region(region));
    return this.build.emit(attributes, args, types, regions);
  }

  /** Splices a function's body into the open region, and gives its results. */
  inline(func: Func, args: readonly Value[]): readonly Value[] {
    return this.build.block(func.results, (label) => {
      this.bindLabel(func.label, label);
      this.bind(func.body.params, args);
      this.ops(func.body.ops);
    });
  }

  /** Writes out one iteration of a loop, and gives the carried values that follow it. */
  iteration(
    loop: OpOf<'for' | 'parallel'>,
    counters: readonly Value[],
    carried: readonly Value[],
    rewrite?: Rewrite,
  ): readonly Value[] {
    const { build } = this;
    const [{ params, ops }] = loop.regions;
    const types = carried.map(({ type }) => type);
    return build.block(types, (done) => {
      const copy = this.fork((op, self) => {
        if (op.kind === 'continue' && op.target === loop.label) return (build.exit(done, self.args(op)), []);
        return rewrite?.(op, self);
      });
      copy.bind(params, [...counters, ...carried]);
      copy.ops(ops);
    });
  }

  /** Parameters are kept as they are, so whatever is known about them survives a phase. */
  func(func: Func): Func {
    return { ...func, body: this.region(func.body, func.body.params) };
  }
}

export const rewriteFunc = (func: Func, rewrite: Rewrite): Func => new Rewriter(new Builder(), rewrite).func(func);
