import { accelerate, atomicAdd, atomicMax, HalfArray, KernelContext, registerBackend, WorkerGrid1D } from '@squall/api';
import { ExecutionPlan, GridScheduler, TaskGraph } from '@squall/api';
import { createJsBackend, H100_TARGET } from '@squall/runtime';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { programs, runInStep, sourceOf } from './support/divergent-programs.js';

vi.stubEnv('SQUALL_BACKENDS', 'js');
registerBackend(createJsBackend({ name: 'h100', target: H100_TARGET }));
registerBackend(createJsBackend({ name: 'plain', target: { ...H100_TARGET, subgroupSize: 0 } }));

type Kernel = (ctx: KernelContext, x: Float32Array, h: HalfArray) => void;

const context = new KernelContext();
const group = (size: number): WorkerGrid1D => new WorkerGrid1D(size).setLocalWork(size);
const run = (kernel: Kernel, options = {}): Promise<void> =>
  accelerate(kernel, { device: 'h100', grid: group(32), ...options })(
    context,
    new Float32Array(256),
    new HalfArray(256),
  );
const TILE = { rows: 16, columns: 16 };

it.each(['h100', 'plain'])('counts only the active lanes in any control flow, on %s', (device) => {
  const data = fc.int32Array({ minLength: 64, maxLength: 64, min: 0, max: 996 });
  const property = fc.property(programs(), fc.noShrink(fc.noBias(data)), (program, a) => {
    const kernel = new Function('ctx', 'a', sourceOf(program)) as (ctx: KernelContext, a: Int32Array) => void;
    const [actual, expected] = [a.slice(), a.slice()];
    accelerate(kernel, { device, grid: group(64) }).sync(context, actual);
    runInStep(program, expected);
    expect(actual, sourceOf(program)).toEqual(expected);
  });
  fc.assert(property, { seed: 8, numRuns: 25 });
});

it('writes out loops of known length, and merges accesses to aligned neighbours', () => {
  function double(ctx: KernelContext, a: Float32Array, b: Float32Array, stride: number): void {
    const run = new Float32Array(4);
    for (let at = 0; at < 4; at++) run[at] = a[ctx.globalIdx * stride + at];
    for (let at = 0; at < 4; at++) b[ctx.globalIdx * stride + at] = 2 * run[at];
  }
  const fast = accelerate(double, { device: 'h100', grid: group(32) });
  const lanesFor = (stride: number): string[] => {
    const { source } = fast.explain(context, new Float32Array(256), new Float32Array(256), stride);
    return [...source.matchAll(/checkAccess\(.[ab]., .*?(?:, (\d))?\)/g)].map(([, lanes = '1']) => lanes);
  };
  expect([8, 6, 5].map((stride) => lanesFor(stride).join(''))).toEqual(['44', '2222', '11111111']);
});

it("follows a grid's offset from one execution of a plan to the next", async () => {
  const [counts, grid] = [new Int32Array(4), new WorkerGrid1D(2)];
  const graph = new TaskGraph('s0').task('t0', (ctx, a) => void a[ctx.globalIdx]++, context, counts);
  await using plan = new ExecutionPlan(graph.snapshot()).withGridScheduler(new GridScheduler('s0.t0', grid));
  await plan.warmUp(3);
  counts.fill(0);
  for (const offset of [0, 1, 2, 2]) {
    grid.setGlobalOffset(offset);
    await plan.execute();
  }
  expect([...counts]).toEqual([1, 2, 3, 2]);
});

it('updates an element in Node as a device does', () => {
  const [floats, bytes] = [Float32Array.of(1), Int8Array.of(5)];
  expect([atomicAdd(floats, 0, 0.5), atomicMax(bytes, 0, 200), ...floats, ...bytes]).toEqual([1, 5, 1.5, 5]);
  expect(() => atomicAdd(floats, 1, 1)).toThrow(/no index 1/);
});

describe('misuse', () => {
  it.each<[RegExp, Kernel]>([
    [/8 rows, and needs a multiple of 16/, (ctx, x) => ctx.accumulator(Float32Array, 8, 16).store(x)],
    [/rows must be a constant/, (ctx, x) => ctx.accumulator(Float32Array, x.length, 16).store(x)],
    [/more than the 8192 elements/, (ctx, x) => ctx.accumulator(Float32Array, 128, 128).store(x)],
    [/cannot have f32 elements/, (ctx, x) => void ctx.loadLeft(x as never, TILE)],
    [
      /f16 and f16 cannot be added to i32/,
      (ctx, _, h) => void ctx.accumulator(Int32Array, 16, 16).addProduct(ctx.loadLeft(h, TILE), ctx.loadRight(h, TILE)),
    ],
    [
      /cannot be added to 32 × 16/,
      (ctx, _, h) =>
        void ctx.accumulator(Float32Array, 32, 16).addProduct(ctx.loadLeft(h, TILE), ctx.loadRight(h, TILE)),
    ],
    [
      /a left fragment, where a right/,
      (ctx, _, h) =>
        void ctx.accumulator(Float32Array, 16, 16).addProduct(ctx.loadLeft(h, TILE), ctx.loadLeft(h, TILE) as never),
    ],
    [/cannot convert f16 to f32/, (ctx, _, h) => ctx.copyAsync(ctx.localArray(Float32Array, 8), 0, h as never, 0, 8)],
    [/into a local array/, (ctx, x) => ctx.copyAsync(x, 0, x, 8, 4)],
    [
      /length of a copy must be a constant/,
      (ctx, x) => ctx.copyAsync(ctx.localArray(Float32Array, 8), 0, x, 0, x.length),
    ],
  ])('is a CompileError: %s', async (message, kernel) => {
    await expect(run(kernel)).rejects.toMatchObject({ name: 'CompileError', message: expect.stringMatching(message) });
  });

  function square(ctx: KernelContext, x: Float32Array, h: HalfArray, start = 0): void {
    const [left, right] = [ctx.loadLeft(h, { ...TILE, start }), ctx.loadRight(h, TILE)];
    ctx.accumulator(Float32Array, 16, 16).addProduct(left, right).store(x);
  }

  it.each<[string, Kernel]>([
    ['OUT_OF_BOUNDS', (ctx, x, h) => square(ctx, x, h, 1)],
    ['OUT_OF_BOUNDS', (ctx, x) => ctx.accumulator(Float32Array, 16, 16).store(x, { stride: 17 })],
    ['OUT_OF_BOUNDS', (ctx, x) => ctx.copyAsync(ctx.localArray(Float32Array, 256), 4 * ctx.localIdx, x, 254, 4)],
    ['DIVERGENT_BARRIER', (ctx, x, h) => void (ctx.laneId < 9 && square(ctx, x, h))],
  ])('is a KernelError: %s', async (code, kernel) => {
    for (const device of ['h100', 'plain']) await expect(run(kernel, { device })).rejects.toMatchObject({ code });
  });

  it('of the grid is a RangeError', async () => {
    const sum: Kernel = (ctx, x) => void (x[ctx.globalIdx] = ctx.subgroupAdd(1));
    await expect(run(sum, { grid: group(48) })).rejects.toThrow(/multiple of 32 work-items, and this grid's has 48/);
    expect(() => group(32).setGlobalOffset(-1)).toThrow(/offset of a grid must be a whole number/);
  });
});

describe('raceChecks', () => {
  const reading =
    (wait: (ctx: KernelContext) => void): Kernel =>
    (ctx, x) => {
      const tile = ctx.localArray(Float32Array, 128);
      ctx.copyAsync(tile, 4 * ctx.localIdx, x, 128 + 4 * ctx.localIdx, 4);
      wait(ctx);
      x[ctx.localIdx] = ctx.subgroupAdd(tile[127 - ctx.localIdx]);
    };

  it.each<[string, (ctx: KernelContext) => void]>([
    ['is not awaited', (ctx) => ctx.localBarrier()],
    ['is left pending', (ctx) => (ctx.awaitCopies(1), ctx.localBarrier())],
    ['is awaited after the barrier', (ctx) => (ctx.localBarrier(), ctx.awaitCopies())],
  ])('reports a copy that %s', async (_, wait) => {
    await expect(run(reading(wait), { raceChecks: true })).rejects.toMatchObject({ code: 'DATA_RACE' });
  });

  it('passes a copy that is awaited', async () => {
    await expect(
      run(
        reading((ctx) => (ctx.awaitCopies(), ctx.localBarrier())),
        { raceChecks: true },
      ),
    ).resolves.toBeUndefined();
  });

  it('reports a barrier that only some lanes reach, beside a subgroup op', async () => {
    const kernel: Kernel = (ctx, x) => {
      if (ctx.laneId < 5) ctx.localBarrier();
      x[ctx.localIdx] = ctx.subgroupAdd(1);
    };
    await expect(run(kernel, { raceChecks: true, grid: group(64) })).rejects.toMatchObject({
      code: 'DIVERGENT_BARRIER',
    });
  });

  it('reports a fragment of unwritten elements', async () => {
    const kernel: Kernel = (ctx, x) => {
      const tile = ctx.localArray(HalfArray, 256);
      ctx.accumulator(Float32Array, 16, 16).addProduct(ctx.loadLeft(tile, TILE), ctx.loadRight(tile, TILE)).store(x);
    };
    await expect(run(kernel, { raceChecks: true })).rejects.toMatchObject({ code: 'UNWRITTEN_READ' });
  });
});
