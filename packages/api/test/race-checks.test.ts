import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import {
  accelerate,
  DeviceArray,
  ExecutionPlan,
  KernelContext,
  KernelError,
  parallel,
  TaskGraph,
  WorkerGrid1D,
  WorkerGrid2D,
  type WorkerGrid,
} from '../src/index.js';

const ramp = (length = 16) => Int32Array.from({ length }, (_, i) => i + 1);
const lines = readFileSync(import.meta.filename, 'utf8').split('\n');
const lineOf = (mark: string) => lines.findIndex((line) => line.endsWith(`// ${mark}`)) + 1;

function findingOf(run: () => unknown): KernelError {
  try {
    run();
  } catch (error) {
    if (error instanceof KernelError) return error;
    throw error;
  }
  throw new Error('Nothing was found');
}

const checked = <Args extends unknown[]>(fn: (...args: Args) => unknown) => accelerate(fn, { raceChecks: true });

function expectClean(fn: (...arrays: Int32Array[]) => unknown, ...arrays: Int32Array[]) {
  const copies = arrays.map((array) => array.slice());
  expect(checked(fn).sync(...arrays)).toEqual(fn(...copies));
  expect(arrays).toEqual(copies);
}

function permute(a: Int32Array, from: Int32Array) {
  for (const i of parallel(a.length)) {
    const moved = a[from[i]]; // gather
    a[i] = moved; // put
  }
}

function scatter(out: Int32Array, to: Int32Array, values: Int32Array) {
  for (const i of parallel(to.length)) out[to[i]] = values[i];
}

describe('a parallel loop', () => {
  it('names both accesses of a race, with their iterations and lines', async () => {
    const error = await checked(permute)(ramp(4), Int32Array.of(0, 3, 2, 3)).catch((thrown: KernelError) => thrown);
    expect(error).toMatchObject({ name: 'KernelError', code: 'DATA_RACE', line: lineOf('put') });
    expect((error as KernelError).message.split('\n').slice(0, 3)).toEqual([
      'A data race on a[3]:',
      expect.stringMatching(`iteration i = 1 reads a at .*race-checks.test.ts:${lineOf('gather')}:`),
      expect.stringMatching(`iteration i = 3 writes a at .*race-checks.test.ts:${lineOf('put')}:`),
    ]);
  });

  it('passes when its indices do not collide', () => expectClean(permute, ramp(4), Int32Array.of(0, 1, 2, 3)));

  it('may store one value twice, and not two values', () => {
    expectClean(scatter, ramp(4), Int32Array.of(2, 0, 2), Int32Array.of(7, 8, 7));
    const { message } = findingOf(() => checked(scatter).sync(ramp(4), Int32Array.of(2, 0, 2), ramp(3)));
    expect(message).toMatch(/out\[2\]:\n.*i = 0 writes.*\n.*i = 2 writes/);
  });

  it('may accumulate, and use a scratch array', () => {
    function mixed(a: Int32Array, bins: Int32Array, top: Int32Array, scratch: Int32Array) {
      let sum = 0;
      for (const i of parallel(a.length)) {
        for (let k = 0; k < 4; k++) scratch[k] = a[i] * k;
        const own = new Int32Array(2);
        own[a[i] & 1] = i;
        for (let k = 0; k < 4; k++) sum += scratch[3 - k] + own[k & 1];
        bins[a[i] & 3]++;
        if (a[i] > top[0]) top[0] = a[i];
      }
      return sum;
    }
    const args = [ramp(), ramp(4), ramp(1), ramp(4)] as const;
    expect(checked(mixed).explain(...args).loops[0].parallel).toBe(true);
    expectClean(mixed, ...args);
  });

  it('may not read what others accumulate', () => {
    function peek(a: Int32Array, bins: Int32Array) {
      for (const i of parallel(a.length)) {
        bins[a[i] & 3]++;
        a[i] = bins[(a[i] + 1) & 3];
      }
    }
    expect(findingOf(() => checked(peek).sync(ramp(), ramp(4))).message).toMatch(/i = 0 reads bins.*\n.*i = 1 updates/);
  });

  it('is checked at each level of a nest, and afresh in each step', () => {
    function rows(out: Int32Array, row: Int32Array, column: Int32Array) {
      for (let step = 0; step < 3; step++)
        for (const y of parallel(2)) for (const x of parallel(6, 0, -2)) out[row[y] * 8 + column[x]] = x + y + step;
    }
    expectClean(rows, ramp(24), ramp(2), ramp(7));
    const run = (row: Int32Array, column: Int32Array) => findingOf(() => checked(rows).sync(ramp(24), row, column));
    expect(run(Int32Array.of(1, 1), ramp(7)).message).toMatch(/y = 0 writes.*\n.*y = 1 writes/);
    expect(run(ramp(2), Int32Array.of(0, 0, 5, 0, 5, 0, 1)).message).toMatch(/x = 4 writes.*\n.*x = 2 writes/);
  });

  it('is not blamed for arrays that overlap, which make it run in order', () => {
    function copy(from: Int32Array, to: Int32Array) {
      for (const i of parallel(to.length)) to[i] = from[i];
    }
    const a = ramp(5);
    checked(copy).sync(a.subarray(0, 4), a.subarray(1));
    expect([...a]).toEqual([1, 1, 1, 1, 1]);
  });

  it("counts indices from the start of the user's view", () => {
    const all = Int32Array.of(2, 0, 2, 0, 0, 0, 0, 0);
    const error = findingOf(() => checked(scatter).sync(all.subarray(3), all.subarray(0, 3), ramp(3)));
    expect(error.message).toContain('out[2]');
  });
});

describe('a KernelContext kernel', () => {
  type Kernel = (ctx: KernelContext, a: Int32Array) => void;
  function run(kernel: Kernel, a = ramp(), grid: WorkerGrid = new WorkerGrid1D(16).setLocalWork(8)) {
    accelerate(kernel, { raceChecks: true, grid }).sync(new KernelContext(), a);
    return [...a];
  }

  const reversing = (waits: boolean): Kernel =>
    function reverse(ctx, a) {
      const tile = ctx.localArray(Int32Array, 8);
      tile[ctx.localIdx] = a[ctx.globalIdx];
      if (waits) ctx.localBarrier();
      a[ctx.globalIdx] = tile[7 - ctx.localIdx];
    };

  it('needs a barrier between a write and the reads of others', () => {
    expect(run(reversing(true))).toEqual([8, 7, 6, 5, 4, 3, 2, 1, 16, 15, 14, 13, 12, 11, 10, 9]);
    const { code, message } = findingOf(() => run(reversing(false)));
    expect(code).toBe('DATA_RACE');
    expect(message).toMatch(/tile\[4\]:\n.*work-item 3 of group 0 reads.*\n.*work-item 4 of group 0 writes/);
  });

  it('needs one before a tile is written again, even with the same values', () => {
    const reuse: Kernel = (ctx, a) => {
      const tile = ctx.localArray(Int32Array, 8);
      for (let step = 0; step < 2; step++) {
        tile[ctx.localIdx] = 1;
        ctx.localBarrier();
        a[ctx.globalIdx] += tile[7 - ctx.localIdx];
      }
    };
    expect(findingOf(() => run(reuse)).code).toBe('DATA_RACE');
  });

  it('orders global memory only by groupBarrier, and only within the group', () => {
    const swapping = (global: boolean, distance: number): Kernel =>
      function swap(ctx, a) {
        const theirs = a[ctx.globalIdx ^ distance];
        if (global) ctx.groupBarrier();
        else ctx.localBarrier();
        a[ctx.globalIdx] = theirs;
      };
    expect(run(swapping(true, 1)).slice(0, 4)).toEqual([2, 1, 4, 3]);
    expect(findingOf(() => run(swapping(false, 1))).hint).toContain('ctx.groupBarrier()');
    expect(findingOf(() => run(swapping(true, 8))).message).toMatch(/of group 0 .*\n.* of group 1 /);
  });

  it('sees a write that follows the reads of the writer and another', () => {
    const bump: Kernel = (ctx, a) => {
      const first = a[ctx.groupIdx * 8];
      ctx.localBarrier();
      a[ctx.globalIdx] = first + 1;
    };
    expect(findingOf(() => run(bump)).message).toMatch(
      /work-item 1 of group 0 reads.*\n.*work-item 0 of group 0 writes/,
    );
  });

  it('may share an element by atomics alone', () => {
    expect(run((_, a) => void Atomics.add(a, 0, 1))[0]).toBe(17);
    const unsafe: Kernel = (ctx, a) => void (a[0] += ctx.localIdx + 1);
    expect(findingOf(() => run(unsafe)).code).toBe('DATA_RACE');
    const mixed: Kernel = (ctx, a) => void (ctx.globalIdx === 9 ? (a[0] = 0) : Atomics.add(a, 0, 1));
    expect(findingOf(() => run(mixed)).message).toMatch(/updates a.*\n.*work-item 1 of group 1 writes/);
  });

  it('races through views of different widths', () => {
    function wide(ctx: KernelContext, words: Int32Array, bytes: Uint8Array) {
      if (ctx.globalIdx === 0) words[1] = 5;
      else bytes[ctx.globalIdx + 6] = 9;
    }
    const words = ramp(4);
    const fast = accelerate(wide, { raceChecks: true, grid: new WorkerGrid1D(2) });
    expect(findingOf(() => fast.sync(new KernelContext(), words, new Uint8Array(words.buffer))).message).toContain(
      'bytes[7]',
    );
  });

  it('names work-items by their place in two dimensions', () => {
    const columns: Kernel = (ctx, a) => void (a[ctx.globalIdx] = ctx.globalIdy + 100);
    const error = findingOf(() => run(columns, ramp(), new WorkerGrid2D(4, 4).setLocalWork(2, 2)));
    expect(error.message).toContain('work-item (0, 1) of group (0, 0) writes');
  });

  it('reports a barrier that some work-items return before', () => {
    const leaves: Kernel = (ctx, a) => {
      if (ctx.globalIdx >= 13) return;
      a[ctx.globalIdx] = 0;
      ctx.localBarrier(); // missed
    };
    const error = findingOf(() => run(leaves));
    expect(error).toMatchObject({ code: 'DIVERGENT_BARRIER', line: lineOf('missed') });
    expect(error.message).toContain('work-item 0 of group 1 waits here, and work-item 5 of group 1 has ended');
  });

  it('reports work-items that wait at different barriers', () => {
    const parts: Kernel = (ctx, a) => {
      if (ctx.localIdx < 4) {
        ctx.localBarrier();
        a[ctx.globalIdx] = 0;
      } else ctx.localBarrier(); // other
    };
    expect(findingOf(() => run(parts)).message).toMatch(new RegExp(`4 of group 0 waits at .*:${lineOf('other')}:`));
  });

  it('reports a read of local memory that its own group has not written', () => {
    const stale: Kernel = (ctx, a) => {
      const tile = ctx.localArray(Int32Array, 8);
      if (ctx.globalIdx !== 10) tile[ctx.localIdx] = 1;
      ctx.localBarrier();
      a[ctx.globalIdx] = tile[7 - ctx.localIdx]; // stale
    };
    const error = findingOf(() => run(stale));
    expect(error).toMatchObject({ code: 'UNWRITTEN_READ', line: lineOf('stale') });
    expect(error.message).toContain('tile[2] is read by work-item 5 of group 1');
  });

  it('reports a fault as itself, and not as the barrier that it makes a work-item miss', () => {
    const indirect: Kernel = (ctx, a) => {
      const tile = ctx.localArray(Int32Array, 8);
      tile[a[ctx.globalIdx]] = 1;
      ctx.localBarrier();
      a[ctx.globalIdx] = tile[ctx.localIdx];
    };
    expect(findingOf(() => run(indirect)).code).toBe('OUT_OF_BOUNDS');
  });
});

describe('the option', () => {
  it('takes the place of the device, in a plan too', async () => {
    const to = Int32Array.of(0, 1, 2);
    const graph = new TaskGraph('s0').task('t0', scatter, ramp(4), to, ramp(3));
    await using plan = new ExecutionPlan(graph.snapshot()).withOptions({ raceChecks: true, device: 'wasm' });
    for (let run = 0; run < 3; run++) expect((await plan.execute()).profile.device).toBe('js:0');
    to[2] = 0;
    await expect(plan.execute()).rejects.toMatchObject({ code: 'DATA_RACE' });
  });

  it('leaves a DeviceArray usable after a finding', () => {
    using out = DeviceArray.from(ramp(4));
    findingOf(() => checked(scatter).sync(out, Int32Array.of(0, 0), ramp(2)));
    expect([...out.readSync().subarray(1)]).toEqual([2, 3, 4]);
  });

  it('does not share code with calls that lack it', () => {
    const args = () => [ramp(4), Int32Array.of(2, 0, 2), ramp(3)] as const;
    accelerate(scatter, { device: 'js' }).sync(...args());
    expect(findingOf(() => checked(scatter).sync(...args())).code).toBe('DATA_RACE');
    expect(() => accelerate(scatter, { device: 'js' }).sync(...args())).not.toThrow();
  });
});
