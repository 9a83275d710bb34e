/** A *row* is one iteration of all the dimensions of a nest. This finds and writes nests whose rows are outermost. */
import { analyze, type Analysis } from '../analysis/analyze.js';
import type { Builder } from '../builder.js';
import { promoteCells } from '../lanes/promote-cells.js';
import type { Context } from '../launch/restructure.js';
import type { Uniforms } from '../launch/uniforms.js';
import type { Func, Op, Value } from '../nodes.js';
import { isLoop } from '../ops.js';
import { counterOf, countingOf, type Counting, type ForOp } from '../parallel/counting.js';
import type { Dimension, Nest } from '../parallel/nests.js';
import { forEachIndependent } from '../parallel/run-totals.js';
import { rewriteFunc, type Rewrite, type Rewriter } from '../rewriter.js';

type Values = readonly Value[];

export const counterAt = (build: Builder, uniforms: Uniforms, { start, step }: Counting, position: Value): Value =>
  build.op(
    'add',
    build.op('mul', position, uniforms.value(build, step, 'step')),
    uniforms.value(build, start, 'start'),
  );

/** Calls `fill` inside a loop for each dimension, with the counters that the nest's own would have. */
function forEachRow(
  build: Builder,
  uniforms: Uniforms,
  dimensions: readonly Dimension[],
  fill: (counters: Values, row: Value) => void,
): void {
  const write = (counters: Values, row: Value): void => {
    if (counters.length === dimensions.length) return fill(counters, row);
    const dimension = dimensions[counters.length];
    const count = uniforms.value(build, dimension.trips, 'count');
    forEachIndependent(build, count, counterOf(dimension.loop).name, (at) =>
      write([...counters, counterAt(build, uniforms, dimension, at)], build.op('add', build.op('mul', row, count), at)),
    );
  };
  write([], build.constant('number', 0));
}

export class Rows {
  /** The loop whose body is a row. */
  readonly innermost: ForOp;

  private constructor(
    readonly analysis: Analysis,
    readonly uniforms: Uniforms,
    private readonly dimensions: readonly Dimension[],
  ) {
    this.innermost = dimensions.at(-1)!.loop;
  }

  /** Of the nest as it is with its dimensions outermost, and with the elements that a row accumulates in variables. */
  static of(whole: Analysis, nest: Nest, uniforms: Uniforms, context: Context): Rows | undefined {
    const analysis = withRowsOutermost(whole, nest, uniforms, context);
    const dimensions: Dimension[] = [];
    for (
      let loop = analysis.flow.func.body.ops.find(isLoop) as Op | undefined;
      dimensions.length < nest.dimensions.length;
      loop = loop.regions[0].ops.at(-2)
    ) {
      if (loop?.kind !== 'for' || !loop.marked) return undefined;
      const counting = countingOf(analysis.ranges, loop);
      if (counting?.trips !== nest.dimensions[dimensions.length].trips) return undefined;
      dimensions.push({ loop, ...counting });
    }
    return new Rows(analysis, uniforms, dimensions);
  }

  /** The function, with what `write` gives in the nest's place. */
  replace(write: (outer: Rewriter) => void): Func {
    const root = this.dimensions[0].loop;
    return this.uniforms.declare(
      rewriteFunc(this.analysis.flow.func, (op, outer) => (op === root ? (write(outer), []) : undefined)),
    );
  }

  /** Writes the loops again. `fill` gets a rewriter that is ready for a row's own ops, and the row's number. */
  each(outer: Rewriter, fill: (row: Rewriter, number: Value) => void): void {
    forEachRow(outer.build, this.uniforms, this.dimensions, (counters, number) => {
      const row = outer.fork();
      this.dimensions.forEach(({ loop }, axis) => {
        row.bind([counterOf(loop)], [counters[axis]]);
        if (loop !== this.innermost) row.ops(loop.regions[0].ops.slice(0, -2));
      });
      fill(row, number);
    });
  }
}

function withRowsOutermost(whole: Analysis, nest: Nest, uniforms: Uniforms, { tidy, allocationOf }: Context): Analysis {
  const { root, dimensions } = nest;
  const writeRow = (outer: Rewriter, counters: Values): void => {
    const once: Rewrite = (op, self) => {
      const axis = dimensions.findIndex(({ loop }) => loop === op);
      return axis < 0 ? undefined : self.iteration(dimensions[axis].loop, [counters[axis]], [], once);
    };
    outer.fork(once).ops([root]);
  };
  let func: Func | undefined = rewriteFunc(whole.flow.func, (op, rewriter) =>
    op === root
      ? (forEachRow(rewriter.build, uniforms, dimensions, (each) => writeRow(rewriter, each)), [])
      : undefined,
  );
  for (;;) {
    const analysis = analyze(tidy('rowsOutermost', uniforms.declare(func)), whole.premises);
    const top = analysis.flow.func.body.ops.find(isLoop);
    func = top && promoteCells(analysis, top, allocationOf);
    if (!func) return analysis;
  }
}
