/** Library tasks among the other things that a plan does. */
import assert from 'node:assert/strict';
import { DataTransferMode, DeviceArray, ExecutionPlan, HalfArray, parallel, param, TaskGraph } from '@squall/api';
import { gemm, gemv } from '@squall/library-cublas';
import { attention } from '@squall/library-cudnn';
import { fft, irfft, rfft } from '@squall/library-cufft';
import { spmv } from '@squall/library-cusparse';
import { assertClose, implementationOn, type Case } from '../case.js';
import { Data } from '../data.js';

function square(from: Float32Array, to: Float32Array): void {
  for (const i of parallel(to.length)) to[i] = from[i] * from[i];
}

const planOn = (device: string, graph: TaskGraph): ExecutionPlan =>
  new ExecutionPlan(graph.snapshot()).withDevice(device);

const CASES: Record<string, Case['run']> = {
  async 'nothing crosses to the host between kernels and libraries'(device) {
    const arrays = (): Float32Array[] => [64, 64, 66, 66, 64].map((length) => new Data().random('f32', length));
    const [ours, theirs] = [arrays(), arrays()];
    const options = { shape: [64] };
    const graph = new TaskGraph('s0')
      .scratch(...ours.slice(1, 4))
      .task('before', square, ours[0], ours[1])
      .libraryTask('forward', rfft, ours[1], ours[2], options)
      .task('between', square, ours[2], ours[3])
      .libraryTask('back', irfft, ours[3], ours[4], options);
    await using plan = planOn(device, graph);
    for (let round = 0; round < 4; round++) {
      ours[0][round] = theirs[0][round] = round;
      square(theirs[0], theirs[1]);
      rfft(theirs[1], theirs[2], options);
      square(theirs[2], theirs[3]);
      irfft(theirs[3], theirs[4], options);
      const { profile } = await plan.execute();
      assertClose(ours[4], theirs[4]);
      if (implementationOn(device, 'cuFFT') === 'cuFFT')
        assert.deepEqual([profile.bytesIn, profile.bytesOut], [256, 256]);
    }
  },

  async 'a param changes a replayed call, and needs no new plan'(device) {
    const data = new Data();
    const [a, b, expected] = [data.random('f32', 64), data.random('f32', 64), data.random('f32', 64)];
    const [c, alpha, sizes] = [expected.slice(), param(1), { m: 8, n: 8, k: 8, beta: 0.5 }];
    const graph = new TaskGraph('s0');
    for (const id of ['t0', 't1', 't2']) graph.libraryTask(id, gemm, a, b, c, { ...sizes, alpha });
    await using plan = planOn(device, graph);
    for (const [round, value] of [0.5, 0.5, 0.5, 2.5, -0.25].entries()) {
      alpha.value = value;
      for (let call = 0; call < 3; call++) gemm(a, b, expected, { ...sizes, alpha: value });
      const { profile } = await plan.execute();
      assertClose(c, expected);
      if (round > 0) assert.equal(profile.compilations, 0);
    }
  },

  async 'a param may change a size'(device) {
    const [input, output, expected] = [0, 1, 2].map(() => new Data().random('f32', 64));
    const batch = param(1);
    await using plan = planOn(device, new TaskGraph('s0').libraryTask('t0', fft, input, output, { shape: [8], batch }));
    for (batch.value of [1, 1, 1, 2, 4]) {
      fft(input, expected, { shape: [8], batch: batch.value });
      await plan.execute();
      assertClose(output, expected);
    }
    batch.value = 5;
    await assert.rejects(async () => plan.execute(), /fft: input has 64 elements, and needs 5 × 8 × 2/);
  },

  async 'DeviceArrays stay where they are, and choose the device'(device) {
    const data = new Data();
    const [a, x, expected] = [data.random('f64', 12), data.random('f64', 4), data.output('f64', 3)];
    gemv(a, x, expected, { rows: 3, columns: 4 });
    using matrix = DeviceArray.from(a, { device });
    using y = DeviceArray.zeros(Float64Array, 3, { device });
    const graph = new TaskGraph('s0').libraryTask('t0', gemv, matrix, x, y, { rows: 3, columns: 4 });
    await using plan = new ExecutionPlan(graph.snapshot()).withProfiler('silent');
    const { profile } = await plan.execute();
    assertClose(await y.read(), expected);
    assert.deepEqual([profile.device, profile.bytesOut], [y.device, 0]);
    assert.deepEqual(profile.libraries, { 's0.t0': implementationOn(device, 'cuBLAS') });
    assert.ok(profile.tasks!['s0.t0'].kernelNs! > 0);
  },

  async 'a sparse matrix that points outside its arrays is refused, and the plan goes on'(device) {
    const data = new Data();
    const [a, x, y, expected] = [
      data.sparse('f32', 9, 20),
      data.random('f32', 20),
      data.output('f32', 9),
      data.output('f32', 9),
    ];
    spmv(a, x, expected);
    await using plan = planOn(device, new TaskGraph('s0').libraryTask('t0', spmv, a, x, y));
    const [column, offset] = [a.columnIndices[3], a.rowOffsets[9]];
    for (let round = 0; round < 3; round++) await plan.execute();
    a.columnIndices[3] = 1e9;
    await assert.rejects(plan.execute(), /columnIndices\[3\] is 1000000000, and the matrix has 20 columns/);
    [a.columnIndices[3], a.rowOffsets[9]] = [column, 1e9];
    await assert.rejects(plan.execute(), /rowOffsets must rise from 0/);
    a.rowOffsets[9] = offset;
    await plan.execute();
    assertClose(y, expected);
  },

  async 'a call that its library does not support runs its definition, and says so'(device) {
    const data = new Data();
    const [q, mixed, expectedMixed] = [data.random('f32', 24), data.output('f32', 24), data.output('f32', 24)];
    const [a, c, expectedC] = [data.random('e5m2', 15), new HalfArray(9), new HalfArray(9)];
    const [sequences, sizes] = [
      { queries: 4, keys: 4, headSize: 6 },
      { m: 3, n: 3, k: 5 },
    ];
    attention(q, q, q, expectedMixed, sequences);
    gemm(a, a, expectedC, sizes);
    const graph = new TaskGraph('s0')
      .transferToHost(DataTransferMode.EVERY_EXECUTION, mixed, c)
      .libraryTask('t0', attention, q, q, q, mixed, sequences)
      .libraryTask('t1', gemm, a, a, c, sizes);
    await using plan = planOn(device, graph);
    const warnings: Error[] = [];
    const listener = (warning: Error): number => warnings.push(warning);
    process.on('warning', listener);
    await plan.compile();
    for (let round = 0; round < 3; round++)
      assert.deepEqual((await plan.execute()).profile.libraries, { 's0.t0': 'definition', 's0.t1': 'definition' });
    await new Promise(setImmediate);
    process.off('warning', listener);
    assertClose(mixed, expectedMixed);
    assertClose(c, expectedC);
    const declined = warnings.filter(({ message }) => /^s0\.t[01] runs its compiled definition/.test(message));
    assert.equal(declined.length, implementationOn(device, 'cuDNN') === 'cuDNN' ? 2 : 0);
  },

  async "task() and precision 'exact' compile the definition on any device"(device) {
    const data = new Data();
    const [a, x, y, expected] = [12, 4, 3, 3].map((length) => data.random('f32', length));
    const sizes = { rows: 3, columns: 4 };
    gemv(a, x, expected, sizes);
    await using compiled = planOn(device, new TaskGraph('s0').task('t0', gemv, a, x, y, sizes));
    await using exact = planOn(device, new TaskGraph('s0').libraryTask('t0', gemv, a, x, y, sizes));
    for (const plan of [compiled, exact.withOptions({ precision: 'exact' })])
      assert.deepEqual((await plan.execute()).profile.libraries, { 's0.t0': 'definition' });
    assert.deepEqual(y, expected);
  },
};

export const planCases: Case[] = Object.entries(CASES).map(([name, run]) => ({ name: `plans: ${name}`, run }));
