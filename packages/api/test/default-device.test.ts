// The device of work that names none. Each block adds devices to those of the last; all are the js device in disguise.
import { createJsBackend, H100_TARGET } from '@squall/runtime';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { accelerate, DataTransferMode, DeviceArray, ExecutionPlan, KernelContext } from '../src/index.js';
import { parallel, param, registerBackend, TaskGraph, WorkerGrid1D } from '../src/index.js';
import { SIMD_TARGET } from './support/cpu-devices.js';

vi.stubEnv('SQUALL_BACKENDS', 'js');
vi.stubEnv('SQUALL_DEVICE', '');
vi.spyOn(process, 'emitWarning').mockImplementation(() => {});

const MIB = 2 ** 20;
const opened = new Set();

function add(name, target, info = {}, preference = 0) {
  const backend = createJsBackend({ name, target });
  const driver = backend.driver();
  const devices = () => [{ ...driver.devices()[0], ...info }];
  const open = (index) => (opened.add(name), driver.open(index));
  registerBackend({ ...backend, preference, driver: () => ({ name, devices, open }) });
}

function double(a) {
  for (let i = 0; i < a.length; i++) a[i] *= 2;
}
/** Its estimate grows with `rounds`, but it ends at once on zeros, so a huge job is quick to run. */
function settle(a, rounds) {
  for (const i of parallel(a.length)) {
    if (a[i] !== 0) for (let k = 0; k < rounds; k++) a[i] = Math.cos(a[i]);
  }
}
function smooth(a) {
  for (let i = 1; i < a.length; i++) a[i] = Math.sin(a[i - 1]) + Math.cos(a[i]);
}

const floats = (length) => new Float32Array(length);
const deviceOf = (kernel, ...args) => accelerate(kernel).explain(...args).device;
const deviceOfPlan = (plan) => plan.executeSync().profile.device;

describe('with only OpenCL on a CPU', () => {
  beforeAll(() => add('pocl', { ...SIMD_TARGET, simd: undefined }));

  it('takes it for a long job, and not for a short or a sequential one', () => {
    expect(deviceOf(settle, floats(4096), 1e4)).toBe('pocl:0');
    expect(deviceOf(double, floats(1e5))).toBe('js:0');
    expect(deviceOf(smooth, floats(MIB))).toBe('js:0');
  });
});

describe('with a host backend whose memory is small', () => {
  beforeAll(() => add('small', SIMD_TARGET, { memoryBytes: 12 * MIB, maxAllocationBytes: 8 * MIB }));

  it('prefers it to a driver, even for a sequential job', () => {
    expect(deviceOf(settle, floats(4096), 1e4)).toBe('small:0');
    expect(deviceOf(smooth, floats(MIB))).toBe('small:0');
  });

  it('follows the size of each call, whatever came before', () => {
    const fast = accelerate(double);
    const used = [9, 1e5, 9].map((length) => (fast.sync(floats(length)), fast.profile.device));
    expect(used).toEqual(['js:0', 'small:0', 'js:0']);
  });

  it('does not take a job for tiny when its data decide how long it is', () => {
    const halve = (a) => {
      for (const i of parallel(a.length)) while (a[i] > 1) a[i] /= 2;
    };
    expect(deviceOf(halve, floats(4))).toBe('small:0');
  });

  it('passes it over when an array, all the arrays or a temporary would not fit', () => {
    const copy = (a, b) => b.set(a);
    const spill = (n) => new Float32Array(n).fill(1)[n - 1];
    expect(deviceOf(settle, floats(3 * MIB), 100)).toBe('pocl:0');
    expect([1, 2].map((size) => deviceOf(copy, floats(size * MIB), floats(size * MIB)))).toEqual(['small:0', 'pocl:0']);
    expect(deviceOf(spill, MIB)).toBe('small:0');
    expect(deviceOf(spill, 3 * MIB)).not.toBe('small:0');
    using large = DeviceArray.zeros(Float32Array, 3 * MIB);
    expect(deviceOf(double, large)).toBe('pocl:0');
  });

  it('keeps it for a plan that streams such an array in batches', () => {
    using plan = new ExecutionPlan(new TaskGraph('s').task('t', double, floats(3 * MIB)).snapshot());
    expect(deviceOfPlan(plan.withBatch('1MB'))).toBe('small:0');
  });
});

describe('with a wider host backend, and a GPU without f64', () => {
  beforeAll(() => {
    add('wide', { ...SIMD_TARGET, simd: { ...SIMD_TARGET.simd, bytes: 32 } });
    add('narrow', { ...H100_TARGET, f64: false, computeUnits: 8 }, { type: 'gpu' });
  });

  it('gives the GPU only the fractions that it can hold', () => {
    expect(deviceOf(settle, floats(4096), 1e5)).toBe('narrow:0');
    expect(deviceOf(settle, new Float64Array(4096), 1e5)).toBe('wide:0');
    expect(accelerate(settle, { precision: 'exact' }).explain(floats(4096), 1e5).device).toBe('wide:0');
  });
});

describe('with a large GPU too', () => {
  beforeAll(() => add('card', H100_TARGET, { type: 'gpu', maxAllocationBytes: 32 * MIB }));

  it('opens it only for a job that repays that, as explain foretells', () => {
    const fast = accelerate(settle);
    for (const [rounds, device] of [
      [0, 'js:0'],
      [100, 'wide:0'],
      [1e6, 'card:0'],
    ]) {
      const a = floats(1024);
      expect(fast.explain(a, rounds).device).toBe(device);
      expect(opened).not.toContain('card');
      fast.sync(a, rounds);
      expect(fast.profile.device).toBe(device);
    }
  });

  it('keeps on the host what copies, few threads or many launches would make slower', () => {
    const steps = (a, count) => {
      for (let step = 0; step < count; step++) for (const i of parallel(a.length)) a[i] = Math.cos(a[i]);
    };
    expect(deviceOf(double, floats(8 * MIB))).toBe('wide:0');
    expect(deviceOf(settle, floats(4), 1e8)).toBe('wide:0');
    expect(deviceOf(smooth, floats(8 * MIB))).toBe('wide:0');
    expect([256, MIB].map((length) => deviceOf(steps, floats(length), 1e5))).toEqual(['wide:0', 'card:0']);
  });

  it('takes the next GPU for an array that is too large', () => {
    expect(deviceOf(settle, floats(9 * MIB), 1e3)).toBe('narrow:0');
  });

  it('counts the work-items of a grid', () => {
    const wave = (ctx, a) => {
      for (let k = 0; k < ctx.localGroupSizeX; k++) a[ctx.localIdx] += Math.sin(k);
    };
    const onGrid = (items) =>
      accelerate(wave, { grid: new WorkerGrid1D(items).setLocalWork(16) }).explain(new KernelContext(), floats(16));
    expect([16, 4096, 2 ** 24].map((items) => onGrid(items).device)).toEqual(['js:0', 'wide:0', 'card:0']);
  });

  it('puts any DeviceArray there, and runs a call where the largest of its own lives', () => {
    const scale = (factor, a) => a.forEach((x, i) => (a[i] = x * factor[0]));
    using factor = DeviceArray.from(floats(1));
    using a = DeviceArray.from(floats(9), { device: 'small' });
    expect(deviceOf(double, factor)).toBe('card:0');
    expect(deviceOf(scale, factor, a)).toBe('small:0');
  });

  it('counts only the copies that a plan makes each time', () => {
    const a = floats(4 * MIB);
    const planWith = (mode) =>
      new ExecutionPlan(
        new TaskGraph('s')
          .transferToDevice(mode, a)
          .task('t', (x) => x.fill(1), a)
          .snapshot(),
      );
    using moving = planWith(DataTransferMode.EVERY_EXECUTION);
    using resident = planWith(DataTransferMode.FIRST_EXECUTION);
    expect([moving, resident].map(deviceOfPlan)).toEqual(['wide:0', 'card:0']);
  });

  it("keeps a plan's parallel tasks together, and its sequential ones on the host", () => {
    const graph = new TaskGraph('s')
      .task('tiny', double, floats(4))
      .task('huge', settle, floats(1024), 1e6)
      .task('serial', smooth, floats(4));
    using plan = new ExecutionPlan(graph.snapshot()).withProfiler('silent');
    const { tasks } = plan.executeSync().profile;
    expect(Object.values(tasks).map(({ device }) => device)).toEqual(['card:0', 'card:0', 'js:0']);
  });

  it('moves a plan up with its data as a parameter grows, and not down again', () => {
    const [counts, rounds] = [Float32Array.of(1), param(0)];
    const graph = new TaskGraph('s')
      .transferToDevice(DataTransferMode.FIRST_EXECUTION, counts)
      .task('count', double, counts)
      .task('work', settle, floats(1024), rounds)
      .transferToHost(DataTransferMode.EVERY_EXECUTION, counts);
    using plan = new ExecutionPlan(graph.snapshot());
    const used = [0, 0, 20, 0, 1e6, 0].map((value) => ((rounds.value = value), deviceOfPlan(plan)));
    expect(used).toEqual(['js:0', 'js:0', 'wide:0', 'wide:0', 'card:0', 'card:0']);
    expect(counts[0]).toBe(64);
  });
});

it("takes NVIDIA's own driver for a card that several backends describe alike", async () => {
  for (const name of ['opencl', 'spirv', 'cuda', 'ptx']) {
    const { backend } = await import(`@squall/backend-${name}`);
    add(`as-${name}`, { ...H100_TARGET, computeUnits: 200 }, { type: 'gpu' }, backend.preference);
    const expected = name === 'spirv' ? 'opencl' : name;
    expect(deviceOf(settle, floats(4096), 1e6)).toBe(`as-${expected}:0`);
  }
});
