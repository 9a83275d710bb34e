/**
 * What differs between neighbouring iterations of a loop when they run side by side, one in each lane of a vector. It
 * follows Karrenberg and Hack's whole-function vectorisation, on regions where they have a CFG, and at either level of the IR.
 *
 * A control op is *masked* if its lanes may take different paths, or if a jump to a masked op passes through it. Jumps to
 * any other op are real. An *abort* ends all the iterations, so it never parts the lanes.
 */
import type { Label, Op, Region, Value } from '../nodes.js';
import { isJump, isLoop } from '../ops.js';
import { carriedOf, escapingJumps, terminatorOf } from '../walk.js';

type Control = Op & { readonly label: Label };

export class Divergence {
  private readonly varying: Set<Value>;
  private readonly masked = new Set<Label>();
  /** The control ops around the op being visited, outermost first. */
  private readonly around: Control[] = [];
  private readonly own = new Set<Label>();
  private readonly aborts = new Map<Region, number>();
  private readonly continues = new Map<Label, Set<Op>>();

  /** `body` ends by jumping to `root`. `seeds` are the values that are given as varying; the results of `isUniform` ops never do. */
  constructor(
    body: Region,
    private readonly root: Label,
    seeds: readonly Value[],
    private readonly isUniform: (op: Op) => boolean = () => false,
  ) {
    this.varying = new Set(seeds);
    this.own.add(root);
    for (let known = -1; known < this.varying.size + this.masked.size;) {
      known = this.varying.size + this.masked.size;
      this.visit(body);
    }
  }

  /** A buffer varies if each lane has its own. */
  varies(value: Value): boolean {
    return this.varying.has(value);
  }

  isMasked(label: Label): boolean {
    return this.masked.has(label);
  }

  /** The position from which a region can only abort; its length, if there is none. */
  abortsFrom(region: Region): number {
    let from = this.aborts.get(region);
    if (from === undefined) {
      const staysInside = (op: Op): boolean => escapingJumps([op]).some(({ target }) => this.own.has(target));
      const { ops } = region;
      from = staysInside(terminatorOf(region)) ? ops.length : ops.findLastIndex(staysInside) + 1;
      this.aborts.set(region, from);
    }
    return from;
  }

  /** The arm of an `if` that does nothing but abort, or -1. */
  abortingArm(op: Op): number {
    return op.kind === 'if' ? op.regions.findIndex((arm) => this.abortsFrom(arm) === 0) : -1;
  }

  private visit(region: Region): void {
    for (const op of region.ops.slice(0, this.abortsFrom(region))) {
      if ('label' in op) this.visitControl(op);
      else if (isJump(op)) this.visitJump(op);
      else if (this.isUniform(op)) continue;
      else if (op.kind === 'atomic' || op.kind === 'alloc' || op.args.some((arg) => this.varies(arg)))
        this.spread(op.results);
    }
  }

  private spread(values: readonly Value[], sources?: readonly Value[]): void {
    values.forEach((value, slot) => (!sources || this.varies(sources[slot])) && this.varying.add(value));
  }

  private visitControl(op: Control): void {
    this.own.add(op.label);
    const { params, initial } = isLoop(op) ? carriedOf(op) : { params: [], initial: [] };
    const deciders = op.args.slice(0, op.args.length - initial.length);
    if (deciders.some((arg) => this.varies(arg)) && this.abortingArm(op) < 0) this.masked.add(op.label);
    if (op.kind === 'for' && (this.varies(op.args[0]) || this.varies(op.args[2])))
      this.varying.add(op.regions[0].params[0]);
    this.spread(params, initial);

    this.around.push(op);
    for (const region of isLoop(op) ? op.regions.slice(0, 1) : op.regions) this.visit(region);
    this.around.pop();

    if (this.isMasked(op.label)) {
      this.spread(op.results);
      // The lanes that are still in a loop have all come round the same way, if there is only one.
      if ((this.continues.get(op.label)?.size ?? 0) > 1) this.spread(params);
    } else if (op.kind === 'for') this.spread(op.results, params);
  }

  private visitJump(jump: Op & { readonly target: Label }): void {
    const depth = this.around.findLastIndex(({ label }) => label === jump.target);
    const path = [jump.target, ...this.around.slice(depth + 1).map(({ label }) => label)];
    if (path.some((label) => this.isMasked(label))) for (const label of path) this.masked.add(label);
    if (jump.target === this.root) return;
    const target = this.around[depth];
    if (jump.kind === 'exit' || !isLoop(target)) return this.spread(target.results, jump.args);
    this.continues.set(target.label, (this.continues.get(target.label) ?? new Set<Op>()).add(jump));
    this.spread(carriedOf(target).params, jump.args);
  }
}
