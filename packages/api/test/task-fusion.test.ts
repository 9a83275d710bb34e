import { createJsBackend, H100_TARGET } from '@squall/runtime';
import { describe, expect, it } from 'vitest';
import { DataTransferMode, ExecutionPlan, KernelError, param, registerBackend, TaskGraph } from '../src/index.js';
import { floats } from './support/against-node.js';
import { simdDevices } from './support/cpu-devices.js';

registerBackend(createJsBackend({ name: 'h100', target: H100_TARGET }));

const N = 1000;

function scale(x, out, factor) {
  for (let i = 0; i < x.length; i++) out[i] = x[i] * factor;
}
function add(a, b, out) {
  for (let i = 0; i < out.length; i++) out[i] = a[i] + b[i];
}
function sum(x) {
  let total = 0;
  for (let i = 0; i < x.length; i++) total += x[i];
  return total;
}
function largest(x) {
  let most = -Infinity;
  for (let i = 0; i < x.length; i++) most = Math.max(most, x[i]);
  return most;
}
function reverse(x, out) {
  for (let i = 0; i < x.length; i++) out[i] = x[x.length - 1 - i];
}

const blank = () => new Float32Array(N);

describe.each(['h100', ...simdDevices()])('fusion across tasks on %s', (device) => {
  const planOf = (...graphs) => new ExecutionPlan(...graphs.map((graph) => graph.snapshot())).withDevice(device);
  const fusedIn = ({ tasks }) => Object.values(tasks).map(({ fusedInto }) => fusedInto);

  it('makes one pass of maps and sibling reductions, with no memory for the scratch', () => {
    const [x, t, u] = [floats(N), blank(), blank()];
    const graph = new TaskGraph('s').scratch(t, u).task('a', scale, x, t, 3).task('b', add, t, x, u);
    const plan = planOf(graph.task('c', sum, u).task('d', largest, u)).withMemoryLimit(1.5 * x.byteLength);
    const result = plan.withProfiler('silent').executeSync();
    expect(['a', 'c', 'd'].map((id) => result.value(`s.${id}`))).toEqual([undefined, 4 * sum(x), 4 * largest(x)]);
    expect(fusedIn(result.profile)).toEqual([undefined, 's.a', 's.a', 's.a']);
    expect(result.profile.kernelBytes).toBe(x.byteLength);
  });

  it('follows a param, through replays, without compiling again', () => {
    const [x, t, out, factor] = [floats(N), blank(), blank(), param(2)];
    const graph = new TaskGraph('s').scratch(t).task('a', scale, x, t, factor).task('b', scale, t, out, 2);
    const plan = planOf(graph.task('c', sum, out));
    plan.executeSync();
    for (factor.value of [2, 2, 3, 3, 5, 2]) {
      const result = plan.executeSync();
      expect([result.value('s.c'), result.profile.compilations]).toEqual([2 * factor.value * sum(x), 0]);
      expect(out).toEqual(x.map((value) => 2 * factor.value * value));
    }
  });

  it('fuses nests over the same sizes', () => {
    function addRow(x, out, rows, columns) {
      for (let i = 0; i < rows; i++) for (let j = 0; j < columns; j++) out[i * columns + j] = x[i * columns + j] + i;
    }
    const [x, t, out] = [floats(N), blank(), blank()];
    const graph = new TaskGraph('s').scratch(t).task('a', addRow, x, t, 25, 40).task('b', addRow, t, out, 25, 40);
    expect(planOf(graph).executeSync().profile.launches).toBe(1);
    expect(out).toEqual(x.map((value, at) => value + 2 * Math.floor(at / 40)));
  });

  it('keeps the stores that a later task, graph or execution reads', () => {
    const [x, t, u, out] = [floats(N), blank(), blank(), blank()];
    const producer = () => new TaskGraph('s').scratch(t).task('a', scale, x, t, 3).task('b', sum, t);
    const tripled = x.map((value) => 3 * value).reverse();
    planOf(producer().task('c', reverse, t, out)).executeSync();
    expect(out).toEqual(tripled);

    const staged = planOf(producer(), new TaskGraph('later').task('c', reverse, t, out.fill(0)));
    for (const graph of [0, 1]) staged.withGraph(graph).executeSync();
    expect(out).toEqual(tripled);

    const growing = planOf(new TaskGraph('s').scratch(u).task('a', add, u, x, u).task('b', sum, u));
    expect([1, 2, 3].map(() => growing.executeSync().value('s.b'))).toEqual([1, 2, 3].map((n) => n * sum(x)));

    planOf(producer().transferToHost(DataTransferMode.EVERY_EXECUTION, t)).executeSync();
    expect(t).toEqual(tripled.reverse());
  });

  it('leaves apart tasks that differ in precision or read a neighbour, and graphs with no scratch', () => {
    const [x, t, wide, out] = [floats(N), blank(), new Float64Array(N), blank()];
    const first = () => new TaskGraph('s').task('a', scale, x, t, 3);
    const graphs = [
      first().scratch(t).task('b', scale, t, wide, 0.1),
      first().scratch(t).task('b', reverse, t, out),
      first().task('b', scale, t, out, 2),
    ];
    expect(graphs.map((graph) => planOf(graph).executeSync().profile.launches)).toEqual([2, 2, 2]);
    expect(wide).toEqual(Float64Array.from(x, (value) => 3 * value * 0.1));
  });

  it('gives each task the random numbers that it has alone', () => {
    function shake(x, out) {
      for (let i = 0; i < x.length; i++) out[i] = x[i] + Math.random();
    }
    const [apart, fused] = [[], [blank()]].map((scratch) => {
      const [t = blank()] = scratch;
      const out = blank();
      const graph = new TaskGraph('s').task('a', shake, blank(), t).task('b', shake, t, out);
      planOf(scratch.length > 0 ? graph.scratch(t) : graph)
        .withOptions({ seed: 7 })
        .executeSync();
      return out;
    });
    expect(fused).toEqual(apart);
  });

  it('still checks the indices of scratch that is gone', () => {
    const [x, t] = [floats(N), new Float32Array(N - 1)];
    const graph = new TaskGraph('s').scratch(t).task('a', scale, x, t, 3).task('b', add, t, x, blank());
    expect(() => planOf(graph).executeSync()).toThrow(KernelError);
  });
});
