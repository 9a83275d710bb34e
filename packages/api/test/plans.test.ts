import { createJsBackend, H100_TARGET } from '@squall/runtime';
import { describe, expect, it, vi } from 'vitest';
import {
  accelerate,
  DataTransferMode,
  ExecutionPlan,
  GridScheduler,
  KernelContext,
  Matrix2D,
  param,
  registerBackend,
} from '../src/index.js';
import { TaskGraph, WorkerGrid1D } from '../src/index.js';

registerBackend(createJsBackend({ name: 'h100', target: H100_TARGET }));

const { EVERY_EXECUTION, FIRST_EXECUTION, UNDER_DEMAND } = DataTransferMode;
const planOf = (...graphs) => new ExecutionPlan(...graphs.map((graph) => graph.snapshot())).withDevice('js');

function addTo(a, amount) {
  for (let i = 0; i < a.length; i++) a[i] += amount;
}
const total = (a) => a.reduce((sum, x) => sum + x, 0);
const mark = (ctx, a) => void (a[ctx.globalIdx] = 1);

describe('data', () => {
  it('is declared however deep in an object it lies, and whatever refers back', () => {
    const weights = new Int32Array(100).fill(1);
    const model = { layers: [{ block: { gate: { matrix: { data: { weights } } } } }], self: {} };
    model.self = { model };
    const plan = planOf(new TaskGraph('s').transferToDevice(FIRST_EXECUTION, model).task('sum', total, weights));
    expect([0, 1].map(() => plan.executeSync().profile.bytesIn)).toEqual([400, 0]);
  });

  it("follows tasks between devices without changing the host's copy", async () => {
    const a = new Int32Array(100);
    const graph = new TaskGraph('s')
      .persistOnDevice(a)
      .task('one', addTo, a, 1)
      .task('two', addTo, a, 2)
      .task('sum', total, a);
    const plan = planOf(graph).withDevice('s.two', 'h100').withProfiler('silent');
    await plan.execute();
    const result = await plan.execute();
    expect([result.value('s.sum'), a[0]]).toEqual([600, 0]);
    expect(Object.values(result.profile.tasks).map(({ device }) => device)).toEqual(['js:0', 'h100:0', 'js:0']);
  });

  it('passes a plain array from task to task', async () => {
    const a = [1, 2, 3];
    const result = await planOf(
      new TaskGraph('s').task('one', addTo, a, 1).task('two', addTo, a, 10).task('sum', total, a),
    ).execute();
    expect([a, result.value('s.sum')]).toEqual([[12, 13, 14], 39]);
  });

  it.each([false, true])('passes typed rows between a plain array and other tasks (resident: %s)', (isResident) => {
    function double(rows) {
      for (let r = 0; r < rows.length; r++) for (let i = 0; i < rows[r].length; i++) rows[r][i] *= 2;
    }
    const rows = [new Int32Array(50), new Int32Array(50)];
    const graph = new TaskGraph('s').task('add', addTo, rows[0], 1).task('double', double, rows);
    graph.task('sum', total, rows[0]);
    const plan = planOf(isResident ? graph.persistOnDevice(rows[0]) : graph);
    expect([1, 2, 3].map(() => plan.executeSync().value('s.sum'))).toEqual([100, 300, 700]);
  });

  it('keeps to a limit that is lowered between executions', () => {
    const a = new Int32Array(100_000);
    const plan = planOf(new TaskGraph('s').task('t', addTo, a, 1));
    plan.executeSync();
    expect(() => plan.withMemoryLimit('100KB').executeSync()).toThrow(/limit/);
    plan.withBatch('16KB').executeSync();
    expect(a).toEqual(new Int32Array(a.length).fill(2));
  });

  it('returns a new array from each execution', async () => {
    const scale = param(2);
    const plan = planOf(new TaskGraph('s').task('t', (a, by) => a.map((x) => x * by), Int32Array.of(1, 2), scale));
    const first = await plan.execute();
    scale.value = 3;
    expect([(await plan.execute()).value('s.t'), first.value('s.t')]).toEqual([
      Int32Array.of(3, 6),
      Int32Array.of(2, 4),
    ]);
  });

  it('keeps a store between loops on the device, if its array is not copied back', async () => {
    const a = new Int32Array(4);
    const bump = (cells) => ++cells[1];
    const plan = planOf(new TaskGraph('s').task('t', bump, a).transferToHost(UNDER_DEMAND, a));
    await plan.execute();
    const result = await plan.execute();
    expect([result.value('s.t'), a[1]]).toEqual([2, 0]);
    result.transferToHostSync(a);
    expect([...a]).toEqual([0, 2, 0, 0]);
  });

  it('keeps what only the device holds when a wider view joins it', async () => {
    const all = new Int32Array(8);
    const holder = { view: all.subarray(6) };
    const inner = all.subarray(1, 3);
    const graph = new TaskGraph('s')
      .persistOnDevice(inner)
      .task('add', addTo, inner, 1)
      .task('sum', ({ view }) => total(view), holder);
    const plan = planOf(graph);
    await plan.execute();
    holder.view = all;
    expect([(await plan.execute()).value('s.sum'), total(all)]).toEqual([4, 0]);
  });

  it('keeps resident data through a fault', async () => {
    const [a, at] = [new Int32Array(4), param(9)];
    const plan = planOf(
      new TaskGraph('s')
        .persistOnDevice(a)
        .task('add', addTo, a, 1)
        .task('read', (cells, i) => cells[i], a, at),
    );
    await expect(plan.execute()).rejects.toMatchObject({ code: 'OUT_OF_BOUNDS' });
    at.value = 0;
    expect((await plan.execute()).value('s.read')).toBe(2);
  });

  it('sees what the host does to an output between executions', async () => {
    const a = new Int32Array(4);
    const plan = planOf(new TaskGraph('s').task('t', addTo, a, 1).transferToHost(EVERY_EXECUTION, a));
    await plan.execute();
    a.fill(10);
    await plan.execute();
    expect(a[3]).toBe(11);
  });

  it('declares the arrays inside an object', async () => {
    const matrix = new Matrix2D(new Float32Array(6).fill(1), 2, 3);
    const plan = planOf(
      new TaskGraph('s').transferToDevice(FIRST_EXECUTION, matrix).task('t', (m) => total(m.data), matrix),
    );
    expect([(await plan.execute()).profile.bytesIn, (await plan.execute()).profile.bytesIn]).toEqual([24, 0]);
  });
});

it('stops between the launches of a time-step loop when it is aborted', async () => {
  const forever = (a) => {
    for (let step = 0; step < 1e9; step++)
      for (let i = 0; i < 4096; i++) a[((step & 1) << 12) + i] = a[((~step & 1) << 12) + 4095 - i];
  };
  const controller = new AbortController();
  const running = accelerate(forever, { device: 'js', signal: controller.signal })(new Int32Array(8192));
  setImmediate(() => controller.abort());
  await expect(running).rejects.toMatchObject({ name: 'AbortError' });
});

it('prints kernels once, grids each time, and a profile', async () => {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  const table = vi.spyOn(console, 'table').mockImplementation(() => {});
  const plan = planOf(new TaskGraph('s').task('t', mark, new KernelContext(), new Int32Array(64)))
    .withGridScheduler(new GridScheduler('s.t', new WorkerGrid1D(64).setLocalWork(16)))
    .withPrintKernel()
    .withThreadInfo()
    .withProfiler('console');
  await plan.execute();
  await plan.execute();
  const grid = 'mark_kernel: 4 × 1 × 1 groups of 16 × 1 × 1 work-items';
  expect(log.mock.calls.flat()).toEqual([expect.stringContaining('function mark_kernel'), grid, grid]);
  expect(table.mock.calls[1][0]['s.t']).toMatchObject({ device: 'js:0', launches: 1, 'kernel ms': expect.any(Number) });
  vi.restoreAllMocks();
});

const graph = () => new TaskGraph('s').task('t', total, new Int32Array(1));

it.for([
  [() => accelerate('sum'), TypeError, /takes a function, not 'sum'/],
  [() => accelerate(total, { precison: 'exact' }), TypeError, /no option precison/],
  [() => accelerate(total, { precision: 'double' }), TypeError, /one of 'auto', 'exact', 'fast', not 'double'/],
  [() => accelerate(total, { device: 0 }), TypeError, /selector such as 'gpu', not 0/],
  [() => accelerate(total, { seed: 0.5 }), TypeError, /seed must be a whole number/],
  [
    () => accelerate(mark, { grid: () => 64 }).sync(new KernelContext(), new Int32Array(1)),
    TypeError,
    /must return a WorkerGrid/,
  ],
  [() => new WorkerGrid1D(1.5), RangeError, /whole number from 0, not 1.5/],
  [() => new WorkerGrid1D(8).setLocalWork(0), RangeError, /group must be a whole number from 1/],
  [() => new TaskGraph('a.b'), TypeError, /no dot/],
  [() => graph().task('t', total), RangeError, /task s.t already/],
  [() => graph().transferToDevice(UNDER_DEMAND, new Int32Array(1)), TypeError, /FIRST_EXECUTION or .*EVERY_EXECUTION/],
  [() => graph().transferToHost(new Int32Array(1)), TypeError, /mode of transferToHost/],
  [() => graph().scratch([1, 2]), TypeError, /plain array needs no declaration/],
  [() => new ExecutionPlan(graph()), TypeError, /call its snapshot/],
  [() => planOf(graph(), graph()), RangeError, /two graphs named s/],
  [() => planOf(graph()).withDevice('s.x', 'js'), RangeError, /no task 's.x'. Its tasks are: s.t/],
  [() => planOf(graph()).withGraph(1), RangeError, /from 0 to 0, not 1/],
  [() => planOf(graph()).executeSync().value('t'), RangeError, /no task 't'/],
  [
    () => planOf(new TaskGraph('s').task('t', mark, new KernelContext(), new Int32Array(1))).executeSync(),
    TypeError,
    /GridScheduler\('s.t'/,
  ],
  [() => (param(1).value = '2'), TypeError, /holds a number, not '2'/],
  [() => registerBackend({ ...createJsBackend({ name: 'old' }), sdkVersion: 0 }), Error, /version 0 of the SDK/],
  [() => registerBackend(createJsBackend({ name: 'h100' })), TypeError, /named h100 already/],
])('explains misuse: $2', ([misuse, type, message]) => {
  expect(misuse).toThrow(type);
  expect(misuse).toThrow(message);
});
