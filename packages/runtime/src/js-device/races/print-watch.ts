import { isBuffer, spaceOf, watchOf, type Func, type Op, type Origin, type Value } from '@squall/ir';
import type { CodeWriter } from '../code-writer.js';
import type { Sites } from './sites.js';

/** Prints a work-item's calls to the `Witness` that it has as `watch`. */
export class WatchPrinter {
  readonly sites: Sites = { loops: [], barriers: [], accesses: [] };
  private readonly loops = new Map<Origin | undefined, number>();

  constructor(
    private readonly func: Func,
    private readonly code: CodeWriter,
  ) {}

  before(op: Op): void {
    const { code, sites } = this;
    const watch = watchOf(op);
    if (!watch) {
      // Nothing but a fault, or the kernel's last act, writes there.
      const writes = op.kind === 'store' || op.kind === 'atomic';
      if (writes && op.args[0] === this.paramNamed('report')) code.write('watch.stop();');
      return;
    }
    const location = op.origin!.locate();
    if (op.kind === 'barrier') {
      code.write(`watch.barrier(${sites.barriers.push({ location, global: op.global }) - 1});`);
    } else if (op.kind === 'awaitCopies') {
      code.write(`watch.awaitCopies(${op.pending});`);
    } else if (watch.kind === 'access') {
      const sharers = watch.sharers.flatMap(({ loop, kind }) =>
        loop && !this.loops.has(loop) ? [] : [{ loop: this.loops.get(loop), kind }],
      );
      if (sharers.length === 0) return;
      const isLocal = spaceOf(op.args[0].type) === 'local';
      const site = sites.accesses.push({ location, array: watch.array, isLocal, isCopy: watch.isCopy, sharers }) - 1;
      const [array, index, value] = op.args.slice(0, op.kind === 'store' ? 3 : 2).map((arg) => code.use(arg).text);
      const start = this.paramNamed(`${op.args[0].name}Start`);
      const args = [site, array, `Number(${index})`, start ? `Number(${code.use(start).text})` : 0, value ?? []];
      code.write(`watch.access(${args.flat().join(', ')});`);
    } else {
      this.loops.set(op.origin, sites.loops.push({ location, counter: op.regions[0].params[0].name ?? 'i' }) - 1);
      code.write(`watch.enter(${this.loops.get(op.origin)});`);
    }
  }

  /** The first lines of a loop's body. */
  iteration(op: Op): string[] {
    if (!watchOf(op)) return [];
    return [`  watch.iterate(${this.loops.get(op.origin)}, Number(${this.code.use(op.regions[0].params[0]).text}));`];
  }

  /** The compiler's own parameters follow the user's. */
  private paramNamed(wanted: string): Value | undefined {
    return this.func.body.params.findLast(
      ({ name, type }) => name === wanted && isBuffer(type) === (wanted === 'report'),
    );
  }
}
