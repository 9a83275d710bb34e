// That a total goes to the next loop without the host waiting for it. The fuzzer's `--schedules` has many more shapes.
import { describe, expect, it, vi } from 'vitest';
import { accelerate, ExecutionPlan, param, registerBackend, TaskGraph } from '../src/index.js';
import { floats, runAgainstNode } from './support/against-node.js';
import { spyBackend } from './support/spy-backend.js';

vi.stubEnv('SQUALL_BACKENDS', 'js,spy');
const spy = spyBackend('spy');
registerBackend(spy.backend);

async function waitsOf(kernel, makeArgs = () => [floats(2048)], options = {}) {
  const calls = await spy.during(() => runAgainstNode(kernel, makeArgs, { device: 'spy', ...options }));
  return calls.filter((call) => call === 'submit').length;
}

function largest(a) {
  let most = -Infinity;
  for (let i = 0; i < a.length; i++) most = Math.max(most, a[i]);
  return most;
}

function center(a, shift = 0) {
  const scale = 1 / largest(a);
  let sum = 0;
  for (let i = 0; i < a.length; i++) a[i] *= scale;
  for (let i = 0; i < a.length; i++) sum += a[i];
  for (let i = 0; i < a.length; i++) a[i] += shift - sum / a.length;
}

it('uses the same memory for the arrays that each step of a loop makes', async () => {
  function kernel(a) {
    for (let step = 0; step < 20; step++) {
      const moved = new Float32Array(a.length + 5);
      for (let i = step & 1; i < a.length; i += 2) moved[i + 1] += a[i];
      for (let i = 0; i < a.length; i++) a[i] = (a[i] + moved[a.length - i]) % 9;
    }
  }
  const calls = await spy.during(() => runAgainstNode(kernel, () => [floats(3000)], { device: 'spy' }));
  expect(calls.filter((call) => call === 'allocate').length).toBeLessThan(5);
});

it('does not replay a walk that made its arrays at other steps', () => {
  function kernel(a, out, fresh) {
    let sums = a;
    for (let step = 0; step < 13; step++) {
      if (step < fresh) sums = new Float32Array(a.length);
      if (step % 6 !== 0) continue;
      for (let i = 0; i < a.length; i++) sums[i] += a[i];
      for (let i = 0; i < a.length; i++) out[i] = sums[a.length - 1 - i];
    }
  }
  const [a, out, expected, fresh] = [floats(3000), floats(3000), floats(3000), param(1)];
  const plan = new ExecutionPlan(new TaskGraph('s').task('t', kernel, a, out, fresh).snapshot()).withDevice('spy');
  for (const value of [1, 1, 1, 1, 100, 100, 100, 1]) {
    fresh.value = value;
    plan.executeSync();
    kernel(a, expected, value);
    expect(out).toEqual(expected);
  }
});

describe('totals of floats that later loops use', () => {
  it('stay on the device, through arithmetic and fused loops', async () => {
    expect(await waitsOf(center)).toBe(1);
    expect(await waitsOf(center, () => [Float64Array.from(floats(2048))], { precision: 'exact' })).toBe(1);
  });

  it('stay there within each step of a loop that the host runs', async () => {
    function kernel(a) {
      for (let step = 0; step < 5; step++) {
        const most = largest(a);
        for (let i = 0; i < a.length; i++) a[i] = most > 6 ? most - a[i] : a[i] + step;
      }
    }
    expect(await waitsOf(kernel)).toBe(1);
  });

  it('are fetched when the host needs one after all', async () => {
    function kernel(a) {
      const twice = 2 * largest(a);
      for (let i = 0; i < a.length; i++) a[i] -= twice;
      if (twice > 3) for (let i = 0; i < a.length; i++) a[i] *= twice;
      return twice + 1;
    }
    expect(await waitsOf(kernel)).toBe(2);
  });

  it('go to the host where they set a count or an index', async () => {
    function count(a) {
      const most = largest(a);
      for (let i = 0; i < 100 * most; i++) a[i] = most;
    }
    function index(a) {
      const at = Math.floor(largest(a));
      for (let i = 0; i < 1000; i++) a[at + i] += 1;
    }
    for (const kernel of [count, index]) expect(await waitsOf(kernel)).toBe(2);
  });

  it('let a bigint total of the next loop overflow, where only its low bits are used', async () => {
    function kernel(a, keys, out) {
      const most = largest(a);
      let hash = 0n;
      for (let i = 0; i < a.length; i++) if (a[i] < most) hash += keys[i];
      out[0] = hash;
    }
    await waitsOf(kernel, () => [floats(2048), new BigInt64Array(2048).fill(2n ** 62n + 1n), new BigInt64Array(1)]);
  });

  it('leave a fault to be reported from the loop that had it', () => {
    function kernel(a) {
      let sum = 0;
      for (let i = 0; i < a.length; i++) sum += a[a[i] + 2];
      for (let i = 0; i < a.length; i++) a[i] = sum;
    }
    expect(() => accelerate(kernel, { device: 'spy' }).sync(floats(2048))).toThrow(/index -[12] /i);
  });

  it("take nothing of a plan's memory limit", () => {
    const [a, expected] = [floats(2048), floats(2048)];
    new ExecutionPlan(new TaskGraph('s').task('t', center, a).snapshot())
      .withDevice('spy')
      .withMemoryLimit(a.byteLength)
      .executeSync();
    center(expected);
    expect(a).toEqual(expected);
  });

  it('are compiled ahead, and replayed with new data and scalars', async () => {
    const [a, shift] = [floats(2048, 3), param(0.5)];
    const plan = new ExecutionPlan(new TaskGraph('s').task('t', center, a, shift).snapshot()).withDevice('spy');
    await plan.compile();
    expect(await spy.during(() => plan.executeSync())).not.toContain('load');
    for (let run = 0; run < 3; run++) plan.executeSync();
    a.set(floats(2048, 5).map((x) => 2 * x));
    shift.value = 1.5;
    const expected = a.slice();
    center(expected, 1.5);
    expect(await spy.during(() => plan.executeSync())).toEqual(['update', 'replay']);
    expect(a).toEqual(expected);
  });
});
