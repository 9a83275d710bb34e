/**
 * Writes a scan as three loops. The first finds the totals of each run of iterations; the second turns them into the totals
 * before each run, and is a scan again, but a far shorter one; the third does the original work, with each run starting
 * from those. Unlike a scan in one pass, this needs no group to wait for another, so it suits every device.
 */
import type { Analysis } from '../../analysis/analyze.js';
import type { Builder } from '../../builder.js';
import type { Uniforms } from '../../launch/uniforms.js';
import type { Func, Op, Value } from '../../nodes.js';
import { rewriteFunc, type Rewriter } from '../../rewriter.js';
import { carriedOf } from '../../walk.js';
import { combineInOrder, identitiesOf } from '../accumulators.js';
import { forEachIndependent, RunTotals } from '../run-totals.js';
import type { Scan } from './find-scan.js';

type Values = readonly Value[];

/** A sum of this many in f32 is within 2^-18 of the sum of magnitudes. */
const RUN = 64;

class ScanWriter {
  private readonly build: Builder;
  private readonly initial: Values;
  private readonly runs: Value;
  private readonly totals: RunTotals;

  constructor(
    analysis: Analysis,
    private readonly scan: Scan,
    private readonly uniforms: Uniforms,
    private readonly rewriter: Rewriter,
  ) {
    const { bounds } = analysis.ranges;
    const build = (this.build = rewriter.build);
    this.initial = carriedOf(scan.loop).initial.map((value) => rewriter.value(value));
    this.runs = uniforms.value(build, bounds.apply('ceil', bounds.div(scan.trips, RUN)), 'runs');
    this.totals = new RunTotals(build, analysis, uniforms, scan, this.runs);
  }

  write(): Values {
    const { build, scan, initial, totals } = this;
    const starts = identitiesOf(build, scan.reductions, initial);
    forEachIndependent(build, this.runs, 'run', (run) => totals.store(run, this.iterate(run, starts, scan.outputs)));
    const results = build.for({ start: 0, end: this.runs, name: 'run' }, initial, (run, before) => {
      const own = totals.load(run);
      totals.store(run, before);
      return combineInOrder(build, scan.reductions, before, own);
    });
    forEachIndependent(build, this.runs, 'run', (run) => this.iterate(run, totals.narrow(totals.load(run)), new Set()));
    return results;
  }

  private iterate(run: Value, from: Values, dropped: ReadonlySet<Op>): Values {
    const { build, scan, uniforms } = this;
    const start = build.op('mul', run, RUN);
    const end = build.op('min', build.op('add', start, RUN), uniforms.value(build, scan.trips, 'count'));
    return build.for({ start, end }, from, (position, carried, label) => {
      const travelled = build.op('mul', position, uniforms.value(build, scan.step, 'step'));
      const counter = build.op('add', travelled, uniforms.value(build, scan.start, 'start'));
      const body = this.rewriter.fork((op) => (dropped.has(op) ? [] : undefined));
      body.bindLabel(scan.loop.label, label);
      body.bind(scan.loop.regions[0].params, [counter, ...carried]);
      body.ops(scan.loop.regions[0].ops);
    });
  }
}

export function splitScan(analysis: Analysis, scan: Scan, uniforms: Uniforms): Func {
  const split = rewriteFunc(analysis.flow.func, (op, rewriter) =>
    op === scan.loop ? new ScanWriter(analysis, scan, uniforms, rewriter).write() : undefined,
  );
  return uniforms.declare(split);
}
