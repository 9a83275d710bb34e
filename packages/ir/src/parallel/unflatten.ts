/** A loop that takes its counter apart, as `y = Math.floor(i / width)` and `x = i % width`, becomes a nest over those. */
import type { Analysis } from '../analysis/analyze.js';
import type { Bound } from '../analysis/bounds.js';
import { I32_MAX } from '../analysis/intervals.js';
import { newValue } from '../builder.js';
import type { Uniforms } from '../launch/uniforms.js';
import type { Func, Op, Value } from '../nodes.js';
import { rewriteFunc, type Rewriter } from '../rewriter.js';
import { allOps, constantOf, escapingJumps } from '../walk.js';
import { isSameForm } from './accesses.js';
import { counterOf, countingOf, type ForOp } from './counting.js';
import { divisionOf } from './divide-exactly.js';

/** Shorter rows are better left as one stream. */
const SHORTEST_ROW = 16;

interface Rows {
  readonly width: Bound;
  readonly first: Bound;
  readonly end: Bound;
  readonly quotients: readonly Op[];
  readonly remainders: readonly Op[];
}

function rowsOf(analysis: Analysis, loop: ForOp): Rows | undefined {
  const { ranges } = analysis;
  const { bounds, algebra } = ranges;
  if (loop.results.length > 0 || constantOf(loop.args[2]) !== 1 || escapingJumps([loop]).length > 0) return undefined;
  const [ops, counter] = [allOps([loop]), algebra.atom(counterOf(loop))];
  const divisions = ops.flatMap((op) => {
    const division = divisionOf(analysis, op);
    return division?.floors && isSameForm(division.dividend, counter) ? [{ op, divisor: division.divisor }] : [];
  });
  const [width] = divisions.map(({ divisor }) => divisor).sort((a, b) => a.sample - b.sample);
  const counting = divisions.length > 0 && countingOf(ranges, loop);
  if (!counting) return undefined;
  const end = bounds.add(counting.start, counting.trips);
  const isWhole = bounds.assumeAll([
    [SHORTEST_ROW, width],
    [0, counting.start],
    [end, I32_MAX],
    ...[counting.start, end].map((limit) => [bounds.abs(bounds.rem(limit, width)), 0] as const),
  ]);
  if (!isWhole) return undefined;
  const isRemainder = ({ kind, args }: Op): boolean => {
    if (!['rem', 'and'].includes(kind) || args[0] !== counterOf(loop)) return false;
    const isMask = Number.isInteger(Math.log2(width.literal)) && constantOf(args[1]) === width.literal - 1;
    return kind === 'rem' ? ranges.uniform(args[1]) === width : isMask;
  };
  const [first, last] = [counting.start, end].map((limit) => bounds.apply('floor', bounds.div(limit, width)));
  const quotients = divisions.filter(({ divisor }) => divisor === width).map(({ op }) => op);
  return { width, first, end: last, quotients, remainders: ops.filter(isRemainder) };
}

function writeNest(loop: ForOp, rows: Rows, outer: Rewriter, uniforms: Uniforms): readonly Value[] {
  const { build } = outer;
  const [width, first, end] = (['width', 'first', 'end'] as const).map((name) =>
    uniforms.value(build, rows[name], name),
  );
  const [zero, one] = [0, 1].map((value) => build.constant('number', value));
  const [row, column] = ['row', 'column'].map((name) => newValue('number', name));
  const [across, along] = [{}, outer.bindLabel(loop.label)];
  const attributes = { kind: 'for', test: 'lt', marked: loop.marked } as const;
  const body = build.region([row], () => {
    const inner = build.region([column], () => {
      const copy = outer.fork((op) =>
        rows.quotients.includes(op) ? [row] : rows.remainders.includes(op) ? [column] : undefined,
      );
      copy.bind([counterOf(loop)], [build.op('add', build.op('mul', row, width), column)]);
      copy.ops(loop.regions[0].ops);
    });
    build.emit({ ...attributes, label: along }, [zero, width, one], [], [inner]);
    build.continue(across);
  });
  return build.emit({ ...attributes, label: across }, [first, end, one], [], [body]);
}

/** Gives nothing unless the loop takes whole rows. */
export function unflatten(analysis: Analysis, loop: ForOp, uniforms: Uniforms): Func | undefined {
  const rows = rowsOf(analysis, loop);
  if (!rows) return undefined;
  return uniforms.declare(
    rewriteFunc(analysis.flow.func, (op, rewriter) =>
      op === loop ? writeNest(loop, rows, rewriter, uniforms) : undefined,
    ),
  );
}
