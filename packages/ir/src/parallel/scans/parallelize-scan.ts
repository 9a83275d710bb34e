/**
 * Writes a scan as a reduction whose body also does the loop's own work, if it `knowsPrefix`. The scheduler runs each
 * iteration twice: first for its totals, and then from the totals of all that come before it.
 */
import { newValue } from '../../builder.js';
import type { Uniforms } from '../../launch/uniforms.js';
import type { Func, Label, Value } from '../../nodes.js';
import { rewriteFunc, type Rewriter } from '../../rewriter.js';
import { carriedOf } from '../../walk.js';
import { combineFolds, combineInOrder, identitiesOf, startsFromInitial } from '../accumulators.js';
import type { Scan } from './find-scan.js';

type Values = readonly Value[];

function write({ loop, reductions, outputs, trips, start, step }: Scan, uniforms: Uniforms, outer: Rewriter): Values {
  const { build } = outer;
  const [{ params }] = loop.regions;
  const initial = carriedOf(loop).initial.map((value) => outer.value(value));
  const types = initial.map(({ type }) => type);
  const fresh = (): Value[] => params.slice(1).map(({ type, name }) => newValue(type, name));
  const stateAfter = (totals: Values): Values =>
    reductions.folds.reduce(
      (state, fold) =>
        startsFromInitial(fold)
          ? state
          : state.with(fold.slot, combineFolds(build, fold, initial[fold.slot], totals[fold.slot])),
      totals,
    );

  const label: Label = {};
  const [position, totals, left, right] = [newValue('number', params[0].name), fresh(), fresh(), fresh()];
  const body = build.region([position, ...totals], () => {
    const travelled = build.op('mul', position, uniforms.value(build, step, 'step'));
    const counter = build.op('add', travelled, uniforms.value(build, start, 'start'));
    const next = outer.iteration(loop, [counter], totals, (op) => (outputs.has(op) ? [] : undefined));
    const [knowsPrefix] = build.emit({ kind: 'knowsPrefix' }, [], ['bool']);
    build.if(knowsPrefix, [], () => void outer.iteration(loop, [counter], stateAfter(totals)));
    build.continue(label, next);
  });
  const combiner = build.region([...left, ...right], () =>
    build.exit(label, combineInOrder(build, reductions, left, right)),
  );
  const args = [uniforms.value(build, trips, 'count'), ...identitiesOf(build, reductions, initial)];
  return stateAfter(build.emit({ kind: 'parallel', label, rank: 1 }, args, types, [body, combiner]));
}

export const parallelizeScan = (func: Func, scan: Scan, uniforms: Uniforms): Func =>
  uniforms.declare(
    rewriteFunc(func, (op, rewriter) => (op === scan.loop ? write(scan, uniforms, rewriter) : undefined)),
  );
