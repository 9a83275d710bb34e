import { Translator } from '@squall/frontend';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import {
  accelerate,
  DataTransferMode,
  DeviceArray,
  ExecutionPlan,
  GridScheduler,
  KernelContext,
  param,
  registerBackend,
  TaskGraph,
  WorkerGrid1D,
} from '../src/index.js';
import { spyBackend } from './support/spy-backend.js';

vi.stubEnv('SQUALL_BACKENDS', 'js,spy,other');
const [spy, other] = [spyBackend('spy'), spyBackend('other')];
registerBackend(spy.backend);
registerBackend(other.backend);

const { FIRST_EXECUTION, EVERY_EXECUTION, UNDER_DEMAND } = DataTransferMode;
const ramp = (length = 40) => Int32Array.from({ length }, (_, i) => i);

function add(a, x) {
  for (let i = 0; i < a.length; i++) a[i] += x;
}

/** A plan that has run often enough to have a recording. */
function warmPlan(graph, setUp = (plan) => plan) {
  const plan = setUp(new ExecutionPlan(graph.snapshot()).withDevice('spy'));
  for (let run = 0; run < 4; run++) plan.executeSync();
  return plan;
}

/** Runs the task as a warm plan and in Node, with each of the changes before a further execution. */
async function expectToFollow(kernel, argsOf, changes) {
  const [a, expected] = [ramp(), ramp()];
  const plain = () => kernel(...argsOf(expected).map((arg) => arg.value ?? arg));
  const plan = warmPlan(new TaskGraph('s').task('t', kernel, ...argsOf(a)));
  for (let run = 0; run < 4; run++) plain();
  const calls = [];
  for (const change of changes) {
    change(a);
    change(expected);
    calls.push(await spy.during(() => expect([plan.executeSync().value('s.t'), a]).toEqual([plain(), expected])));
  }
  return calls;
}

const setTo = (variable, ...values) => values.map((value) => () => (variable.value = value));

describe('a plan that repeats', () => {
  it('crosses to the driver once for all its tasks, with the same profile', async () => {
    const [a, graph] = [ramp(), new TaskGraph('s')];
    for (let task = 0; task < 20; task++) graph.task(`t${task}`, add, a, task);
    const plan = warmPlan(graph);
    let profile;
    expect(await spy.during(() => ({ profile } = plan.executeSync()))).toEqual(['replay']);
    expect(profile).toMatchObject({ device: 'spy:0', launches: 20, compilations: 0, bytesIn: 160, bytesOut: 160 });
    expect(await spy.during(() => plan.withReplay(false).executeSync())).toEqual(['submit']);
    expect(a).toEqual(ramp().map((x) => x + 6 * 190));
  });

  it('patches a param into its recording', async () => {
    const x = param(1);
    const calls = await expectToFollow(add, (a) => [a, x], setTo(x, 2, 2, 3));
    expect(calls).toEqual([['update', 'replay'], ['replay'], ['update', 'replay']]);
  });

  it('follows a param that changes the code, the count, the path or the result', async () => {
    function kernel(a, n) {
      if (n > 30) for (let i = 0; i < a.length; i++) a[i] ^= 5;
      for (let i = 0; i < n; i++) a[i] += n;
      return n * 2;
    }
    const n = param(10);
    await expectToFollow(kernel, (a) => [a, n], setTo(n, 10, 11, 11, 11, 35, 35, 35, 10.5, 0, 10));
  });

  it('reads the params of calls that wait as they were at each call', async () => {
    const [a, x] = [ramp(), param(0)];
    const plan = warmPlan(new TaskGraph('s').task('t', add, a, x));
    await Promise.all([1, 10, 100].map((value) => ((x.value = value), plan.execute())));
    expect(a).toEqual(ramp().map((each) => each + 111));
  });

  it('follows the fields of an object', async () => {
    const settings = { x: 1, unused: 2 };
    const kernel = (a, own) => (add(a, own.x), own.unused);
    const changes = [() => {}, () => (settings.x = 5), () => (settings.x = 6), () => (settings.unused = 3)];
    expect((await expectToFollow(kernel, (a) => [a, settings], changes))[0]).toEqual(['replay']);
  });

  it('follows a change anywhere in its objects, and binds them anew only then', () => {
    const [first, second] = [ramp(), ramp()];
    const model = { layers: { top: { data: first, x: 1 } }, shift: (x) => x };
    const kernel = ({ layers: { top }, shift }) => add(top.data, shift(top.x));
    const plan = warmPlan(new TaskGraph('s').task('t', kernel, model));
    const step = (change) => (change(), plan.executeSync(), [first[0], second[0]]);

    const bind = vi.spyOn(Translator.prototype, 'bind');
    expect([step(() => {}), bind.mock.calls.length]).toEqual([[5, 0], 0]);
    bind.mockRestore();
    expect(step(() => (model.layers.top.x = 10))).toEqual([15, 0]);
    expect(step(() => (model.layers.top.data = second))).toEqual([15, 10]);
    expect(step(() => (model.layers = { top: { data: first, x: 2 } }))).toEqual([17, 10]);
    expect(step(() => (model.shift = (x) => x + 100))).toEqual([119, 10]);
  });

  it('replays a time-step loop, and a total that is only returned', async () => {
    function kernel(a) {
      for (let step = 0; step < 3; step++) for (let i = 0; i < a.length; i++) a[i] += step;
      let sum = 0;
      for (let i = 0; i < a.length; i++) sum += a[i];
      return { mean: sum / a.length };
    }
    expect(await expectToFollow(kernel, (a) => [a], [(a) => (a[3] = 1000)])).toEqual([['replay']]);
  });

  it('gives each execution a record of its own', () => {
    const plan = warmPlan(new TaskGraph('s').task('t', (a) => (add(a, 1), { size: a.length }), ramp()));
    plan.executeSync().value('s.t').size = -1;
    expect(plan.executeSync().value('s.t')).toEqual({ size: 40 });
  });

  it('stays right while other calls of its function compile further variants', () => {
    function sumTo(a, n) {
      let sum = 0;
      for (let i = 0; i < n; i++) sum += a[(i * n) % 40];
      return sum;
    }
    const [a, fast] = [ramp(), accelerate(sumTo, { device: 'spy' })];
    fast.sync(a, 100_000);
    const plan = warmPlan(new TaskGraph('s').task('t', sumTo, a, 7));
    for (const n of [3, 100_000, 1, 64, 50_000]) {
      expect(fast.sync(a, n)).toBe(sumTo(a, n));
      expect(plan.executeSync().value('s.t')).toBe(sumTo(a, 7));
    }
  });

  it('replays a task that makes arrays of its own, which start as zeros each time', async () => {
    function kernel(a, x) {
      const odd = new Int32Array(a.length);
      for (let i = 1; i < a.length; i += 2) odd[i] += a[i] + x;
      let sum = 0;
      for (let i = 0; i < a.length; i++) sum += a[i] = odd[a.length - 1 - i] + i;
      return sum;
    }
    const x = param(1);
    const disturb = () => accelerate(add, { device: 'spy' }).sync(ramp(), 7);
    const calls = await expectToFollow(kernel, (a) => [a, x], [disturb, ...setTo(x, 2, 2)]);
    expect(calls).toEqual([['replay'], ['update', 'replay'], ['replay']]);
  });

  it('gives each execution the array that it made', () => {
    const plan = warmPlan(new TaskGraph('s').task('t', (a) => a.map((x) => 2 * x), ramp()));
    plan.executeSync().value('s.t').fill(-1);
    expect(plan.executeSync().value('s.t')).toEqual(ramp().map((x) => 2 * x));
  });

  it('does not replay what depends on the data', async () => {
    function normalize(a) {
      let most = 0;
      for (let i = 0; i < a.length; i++) most = Math.max(most, a[i]);
      for (let i = 0; i < a.length; i++) a[i] = most - a[i];
    }
    const byFirst = (a) => add(a, a[0] & 3);
    for (const kernel of [normalize, byFirst]) await expectToFollow(kernel, (a) => [a], [(a) => (a[0] = 99), () => {}]);
  });

  it('prints and draws random numbers anew each time', () => {
    const log = vi.spyOn(console, 'log').mockImplementation(() => {});
    warmPlan(new TaskGraph('s').task('t', (a) => (console.log('hello'), add(a, 1)), ramp()));
    expect(log).toHaveBeenCalledTimes(4);
    log.mockRestore();
    const a = new Float64Array(8);
    const plan = warmPlan(new TaskGraph('s').task('t', (to) => to.forEach((_, i) => (to[i] = Math.random())), a));
    const before = a.slice();
    plan.executeSync();
    expect(a.filter((x, i) => x === before[i])).toHaveLength(0);
  });

  it('follows its grid', () => {
    const [a, grid] = [new Int32Array(8), new WorkerGrid1D(4)];
    const graph = new TaskGraph('s').task('t', (ctx, to) => void to[ctx.globalIdx]++, new KernelContext(), a);
    const scheduler = new GridScheduler('s.t', grid);
    const plan = warmPlan(graph, (each) => each.withGridScheduler(scheduler));
    grid.setGlobalWork(6);
    plan.executeSync();
    scheduler.addWorkerGrid('s.t', new WorkerGrid1D(1));
    plan.executeSync();
    expect([...a]).toEqual([6, 5, 5, 5, 1, 1, 0, 0]);
  });

  it('sees a DeviceArray move, and close', () => {
    const a = DeviceArray.from(ramp(), { device: 'spy' });
    const graph = new TaskGraph('s').task('t', add, a, 1);
    const plan = warmPlan(graph);
    new ExecutionPlan(graph.snapshot()).withDevice('other').executeSync();
    plan.executeSync();
    expect(a.readSync()).toEqual(ramp().map((x) => x + 6));
    a[Symbol.dispose]();
    expect(() => plan.executeSync()).toThrow('has been closed');
  });

  it('prints its commands', () => {
    const log = vi.spyOn(console, 'log').mockImplementation(() => {});
    new ExecutionPlan(new TaskGraph('s').task('t', add, ramp(), 7).snapshot())
      .withDevice('spy')
      .withPrintCommands()
      .executeSync();
    expect(log.mock.calls.join()).toMatch(
      /^Commands for spy:0:\n {2}upload +160 bytes at buffer0 \+ 0\n {2}launch +s\.t\(.*buffer0.*\) on 1 × 1 × 1 groups.*\n {2}download 160/,
    );
    log.mockRestore();
  });
});

describe('any plan', () => {
  function mix(from, to, x) {
    for (let i = 0; i < to.length; i++) to[i] = (to[i] * 3 + from[i] + x) & 1023;
  }
  function shift(from, to, x) {
    for (let i = 0; i < to.length; i++) to[i] = from[(from[i] & 7) + x * 9];
  }
  function total(from, _, x) {
    let sum = x;
    for (let i = 0; i < from.length; i++) sum += from[i];
    return sum;
  }
  const DECLARATIONS = [
    () => {},
    (graph, a) => graph.transferToDevice(EVERY_EXECUTION, a).transferToHost(EVERY_EXECUTION, a),
    (graph, a) => graph.transferToDevice(FIRST_EXECUTION, a).transferToHost(EVERY_EXECUTION, a),
    (graph, a) => graph.transferToHost(UNDER_DEMAND, a),
    (graph, a) => graph.transferToHost(EVERY_EXECUTION, a),
  ];
  const task = fc.tuple(fc.nat(2), fc.nat(2), fc.nat(1), fc.constantFrom('spy', 'other'));
  const action = fc.oneof(
    { weight: 8, arbitrary: fc.constant(['execute']) },
    { weight: 3, arbitrary: fc.tuple(fc.constantFrom('param', 'poke', 'fetch', 'select'), fc.nat(2)) },
  );
  const script = fc.record({
    declarations: fc.array(fc.nat(4), { minLength: 3, maxLength: 3 }),
    graphs: fc.array(fc.array(task, { minLength: 1, maxLength: 3 }), { minLength: 2, maxLength: 2 }),
    actions: fc.array(action, { minLength: 20, maxLength: 30 }),
  });

  /** All that a user could see. */
  function play({ declarations, graphs, actions }, setUp) {
    const [arrays, x, seen] = [[ramp(), ramp(), ramp()], param(0), []];
    const snapshots = graphs.map((tasks, at) => {
      const graph = new TaskGraph(`g${at}`);
      arrays.forEach((array, which) => DECLARATIONS[declarations[which]](graph, array));
      tasks.forEach(([kernel, from, step], id) =>
        graph.task(`t${id}`, [mix, shift, total][kernel], arrays[from], arrays[(from + 1 + step) % 3], x),
      );
      return graph.snapshot();
    });
    using plan = setUp(new ExecutionPlan(...snapshots));
    graphs.forEach((tasks, at) => tasks.forEach((each, id) => plan.withDevice(`g${at}.t${id}`, each[3])));
    let [result, selected] = [undefined, 2];
    for (const [kind, n] of actions) {
      if (kind === 'param') x.value = n;
      // Whether a device sees a change to a resident array is unspecified.
      if (kind === 'poke' && [0, 1, 4].includes(declarations[n])) arrays[n][seen.length] ^= 9;
      if (kind === 'fetch') result?.transferToHostSync(arrays[n].subarray(0, 20));
      if (kind === 'select') void ((selected = n) < 2 ? plan.withGraph(n) : plan.withAllGraphs());
      if (kind === 'execute') result = plan.executeSync();
      seen.push([kind === 'execute' && result.value(`g${selected % 2}.t0`), ...arrays.map(String)]);
    }
    return seen;
  }

  it('does the same with replay, without it, and with its devices running at once', async () => {
    const property = fc.property(script, (each) => {
      const expected = play(each, (plan) => plan.withReplay(false));
      expect(play(each, (plan) => plan)).toEqual(expected);
      expect(play(each, (plan) => plan.withConcurrentDevices())).toEqual(expected);
    });
    const calls = await spy.during(() => fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 25) }));
    expect(calls).toContain('update');
  });
});
