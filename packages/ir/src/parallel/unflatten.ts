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

/** A quotient or remainder of the counter. */
interface Digit {
  readonly op: Op;
  readonly isQuotient: boolean;
  readonly divisor: Bound;
}

interface Rows {
  readonly width: Bound;
  readonly first: Bound;
  readonly end: Bound;
  /** The digits whose divisor is a whole number of rows. That number is absent where it is 1. */
  readonly digits: ReadonlyMap<Op, { readonly isQuotient: boolean; readonly rows?: Bound }>;
}

function digitOf(analysis: Analysis, loop: ForOp, op: Op): Digit | undefined {
  const { ranges, kinds } = analysis;
  const division = divisionOf(analysis, op);
  if (division?.floors && isSameForm(division.dividend, ranges.algebra.atom(counterOf(loop))))
    return { op, isQuotient: true, divisor: division.divisor };
  if (op.args[0] !== counterOf(loop)) return undefined;
  const mask = op.kind === 'and' ? Number(constantOf(op.args[1])) : NaN;
  const modulus = op.kind === 'rem' && kinds.isWhole(op.args[1]) && ranges.uniform(op.args[1]);
  const divisor = mask > 0 && (mask & (mask + 1)) === 0 && mask === (mask | 0) ? ranges.bounds.of(mask + 1) : modulus;
  return divisor ? { op, isQuotient: false, divisor } : undefined;
}

function rowsOf(analysis: Analysis, loop: ForOp, shortest: number): Rows | undefined {
  const { ranges } = analysis;
  const { bounds } = ranges;
  if (loop.results.length > 0 || constantOf(loop.args[2]) !== 1 || escapingJumps([loop]).length > 0) return undefined;
  const all = allOps([loop]).flatMap((op) => digitOf(analysis, loop, op) ?? []);
  const [width] = all
    .flatMap(({ isQuotient, divisor }) => (isQuotient ? divisor : []))
    .sort((a, b) => a.sample - b.sample);
  const counting = width && countingOf(ranges, loop);
  if (!counting) return undefined;
  const end = bounds.add(counting.start, counting.trips);
  const fillsRows = (amount: Bound) => [bounds.abs(bounds.rem(amount, width)), 0] as const;
  if (
    !bounds.assumeAll([[shortest, width], [0, counting.start], [end, I32_MAX], ...[counting.start, end].map(fillsRows)])
  )
    return undefined;
  const inRows = (amount: Bound): Bound => bounds.apply('floor', bounds.div(amount, width));
  const digits = all.flatMap(({ op, isQuotient, divisor }) => {
    if (divisor === width || bounds.assume(width, divisor, width)) return [[op, { isQuotient }] as const];
    const isMultiple = bounds.assumeAll([[width, divisor], [divisor, I32_MAX], fillsRows(divisor)]);
    return isMultiple ? [[op, { isQuotient, rows: inRows(divisor) }] as const] : [];
  });
  return { width, first: inRows(counting.start), end: inRows(end), digits: new Map(digits) };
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
      const copy = outer.fork((op) => {
        const digit = rows.digits.get(op);
        if (!digit?.rows) return digit && [digit.isQuotient ? row : column];
        const count = uniforms.value(build, digit.rows, 'rows');
        if (digit.isQuotient) return [build.op('floor', build.op('div', row, count))];
        return [build.op('add', build.op('mul', build.op('rem', row, count), width), column)];
      });
      copy.bind([counterOf(loop)], [build.op('add', build.op('mul', row, width), column)]);
      copy.ops(loop.regions[0].ops);
    });
    build.emit({ ...attributes, label: along }, [zero, width, one], [], [inner]);
    build.continue(across);
  });
  return build.emit({ ...attributes, label: across }, [first, end, one], [], [body]);
}

/** Gives nothing unless the loop takes whole rows, of at least `shortest` iterations. */
export function unflatten(analysis: Analysis, loop: ForOp, uniforms: Uniforms, shortest: number): Func | undefined {
  const rows = rowsOf(analysis, loop, shortest);
  if (!rows) return undefined;
  return uniforms.declare(
    rewriteFunc(analysis.flow.func, (op, rewriter) =>
      op === loop ? writeNest(loop, rows, rewriter, uniforms) : undefined,
    ),
  );
}
