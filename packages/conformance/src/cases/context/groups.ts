import { KernelContext, WorkerGrid1D, WorkerGrid2D, type Device } from '@squall/api';
import { agrees } from '../../harness/agrees.js';
import { faults } from '../../harness/failures.js';
import { floatOutput, intOutput, ints, wholeFloats, wholes } from '../../harness/samples.js';

const GROUP = 64;
const TILE = 8;

const oneItemEach = (_ctx: KernelContext, a: Int32Array): WorkerGrid1D =>
  new WorkerGrid1D(a.length).setLocalWork(GROUP);
const inAndOut = (groups: number): [KernelContext, Int32Array, Int32Array] => [
  new KernelContext(),
  ints(groups * GROUP),
  intOutput(groups * GROUP),
];
const mirrorInGroup = (i: number): number => i ^ (GROUP - 1);

export const groups = [
  agrees({
    name: 'a tree sum in a local array sized by the group',
    kernel: (ctx: KernelContext, a: Float32Array, sums: Float32Array, group: number) => {
      const partial = ctx.localArray(Float32Array, ctx.localGroupSizeX);
      partial[ctx.localIdx] = ctx.globalIdx < a.length ? a[ctx.globalIdx] : 0;
      for (let stride = group >> 1; stride > 0; stride >>= 1) {
        ctx.localBarrier();
        if (ctx.localIdx < stride) partial[ctx.localIdx] += partial[ctx.localIdx + stride];
      }
      if (ctx.localIdx === 0) sums[ctx.groupIdx] = partial[0];
    },
    grid: (_ctx, a, _sums, group) => new WorkerGrid1D(a.length).setLocalWork(group),
    reference: (_ctx, a, sums, group) =>
      sums.set(sums.map((_, g) => a.subarray(g * group, (g + 1) * group).reduce((sum, x) => sum + x, 0))),
    calls: () =>
      [
        [1, 16],
        [257, 16],
        [1000, 128],
      ].map(([n, group]) => [new KernelContext(), wholeFloats(n), floatOutput(Math.ceil(n / group)), group]),
  }),
  agrees({
    name: 'a scan that keeps private values across barriers in a helper',
    kernel: (ctx: KernelContext, a: Int32Array, out: Int32Array) => {
      const shared = ctx.localArray(Int32Array, GROUP);
      const fromLeft = (value: number, distance: number) => {
        shared[ctx.localIdx] = value;
        ctx.localBarrier();
        const neighbour = ctx.localIdx >= distance ? shared[ctx.localIdx - distance] : 0;
        ctx.localBarrier();
        return neighbour;
      };
      let sum = a[ctx.globalIdx];
      for (let distance = 1; distance < GROUP; distance *= 2) sum += fromLeft(sum, distance);
      out[ctx.globalIdx] = sum;
    },
    grid: oneItemEach,
    reference: (_ctx, a, out) => a.forEach((x, i) => (out[i] = x + (i % GROUP ? out[i - 1] : 0))),
    sizes: [1, 5],
    args: inAndOut,
  }),
  agrees({
    name: 'local arrays of several widths do not overlap',
    kernel: (ctx: KernelContext, a: Int32Array, out: Int32Array) => {
      const bytes = ctx.localArray(Int8Array, ctx.localGroupSizeX + 1);
      const longs = ctx.localArray(BigInt64Array, ctx.localGroupSizeX);
      const shorts = ctx.localArray(Uint16Array, 2 * ctx.localGroupSizeX);
      const [mine, other] = [ctx.localIdx, mirrorInGroup(ctx.localIdx)];
      bytes[mine + 1] = shorts[2 * mine] = 5 * a[ctx.globalIdx];
      longs[mine] = BigInt(a[ctx.globalIdx]) << 32n;
      ctx.localBarrier();
      out[ctx.globalIdx] = bytes[other + 1] + shorts[2 * other] + Number(longs[other] >> 32n);
    },
    grid: oneItemEach,
    reference: (_ctx, a, out) =>
      a.forEach((x, i) => (out[mirrorInGroup(i)] = (((5 * x) << 24) >> 24) + ((5 * x) & 0xffff) + x)),
    sizes: [3],
    args: inAndOut,
  }),
  agrees({
    name: 'groupBarrier orders global memory, in a branch that whole groups take',
    kernel: (ctx: KernelContext, a: Int32Array, out: Int32Array) => {
      if (ctx.groupIdx % 2 === 1) return;
      a[ctx.globalIdx] *= 3;
      ctx.groupBarrier();
      out[ctx.globalIdx] = a[mirrorInGroup(ctx.globalIdx)];
    },
    grid: oneItemEach,
    reference: (_ctx, a, out) => {
      for (let i = 0; i < a.length; i++) if (Math.floor(i / GROUP) % 2 === 0) out[mirrorInGroup(i)] = a[i] *= 3;
    },
    sizes: [1, 5],
    args: inAndOut,
  }),
  agrees({
    name: 'tiled matrix multiplication',
    kernel: (ctx: KernelContext, a: Float32Array, b: Float32Array, c: Float32Array, n: number) => {
      const [left, right] = [ctx.localArray(Float32Array, TILE * TILE), ctx.localArray(Float32Array, TILE * TILE)];
      const { localIdx: x, localIdy: y, globalIdx: column, globalIdy: row } = ctx;
      let sum = 0;
      for (let start = 0; start < n; start += TILE) {
        left[y * TILE + x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        right[y * TILE + x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        ctx.localBarrier();
        for (let k = 0; k < TILE; k++) sum += left[y * TILE + k] * right[k * TILE + x];
        ctx.localBarrier();
      }
      if (row < n && column < n) c[row * n + column] = sum;
    },
    grid: (_ctx, _a, _b, _c, n) => new WorkerGrid2D(n, n).setLocalWork(TILE, TILE),
    reference: (_ctx, a, b, c, n) => {
      c.fill(0);
      for (let at = 0; at < n * n; at++)
        for (let k = 0; k < n; k++) c[at] += a[at - (at % n) + k] * b[k * n + (at % n)];
    },
    sizes: [1, 16, 37],
    args: (n) => [new KernelContext(), wholeFloats(n * n), wholeFloats(n * n), floatOutput(n * n), n],
  }),
  agrees({
    name: 'copies run ahead of the work, from a grid with an offset',
    kernel: (ctx: KernelContext, a: Int32Array, out: Int32Array) => {
      const [item, stage] = [ctx.localIdx, 4 * GROUP];
      const stages = ctx.localArray(Int32Array, 2 * stage);
      const fetch = (step: number): void => {
        if (step < 3) ctx.copyAsync(stages, (step & 1) * stage + 4 * item, a, 4 * ctx.globalIdx + step * stage, 4);
        ctx.awaitCopies(1);
      };
      fetch(0);
      let sum = 0;
      for (let step = 0; step < 3; step++) {
        fetch(step + 1);
        ctx.localBarrier();
        sum = 3 * sum + stages[(step & 1) * stage + 4 * mirrorInGroup(item) + step];
        ctx.localBarrier();
      }
      out[ctx.globalIdx] = sum;
    },
    grid: () => new WorkerGrid1D(GROUP).setLocalWork(GROUP).setGlobalOffset(5),
    reference: (_ctx, a, out) => {
      for (let item = 0; item < GROUP; item++)
        out[5 + item] = [0, 1, 2].reduce(
          (sum, step) => 3 * sum + a[4 * (5 + mirrorInGroup(item) + step * GROUP) + step],
          0,
        );
    },
    calls: () => [[new KernelContext(), ints(13 * GROUP), intOutput(2 * GROUP)]],
  }),
  agrees({
    name: 'neighbouring elements, at any alignment and where the arrays overlap',
    kernel: (ctx: KernelContext, a: Int16Array, b: Int16Array, x: Float32Array, stride: number) => {
      const [first, tile] = [ctx.globalIdx * stride, ctx.localArray(Float32Array, 4 * GROUP)];
      for (let at = 0; at < 4; at++) tile[4 * ctx.localIdx + at] = x[first + at];
      for (let at = 0; at < 6; at++) b[first + at] = a[first + at] + at;
      ctx.groupBarrier();
      for (let at = 0; at < 4; at++) x[first + at] = tile[4 * mirrorInGroup(ctx.localIdx) + 3 - at];
    },
    grid: () => new WorkerGrid1D(GROUP).setLocalWork(GROUP),
    reference: (_ctx, a, b, x, stride) => {
      const old = x.slice();
      for (let item = 0; item < GROUP; item++) {
        for (let at = 0; at < 6; at++) b[item * stride + at] = a[item * stride + at] + at;
        for (let at = 0; at < 4; at++) x[item * stride + at] = old[mirrorInGroup(item) * stride + 3 - at];
      }
    },
    calls: () =>
      [8, 7, 8].map((stride, call) => {
        const [a, b] = [0, 1].map(() => wholes(Int16Array, 9 * GROUP, -99, 99));
        return [new KernelContext(), a, call === 2 ? a.subarray(2) : b, wholeFloats(8 * GROUP), stride];
      }),
  }),
  {
    ...agrees({
      name: 'local arrays beyond 48 KB',
      kernel: (ctx: KernelContext, a: Int32Array, out: Int32Array) => {
        const [low, high] = [ctx.localArray(Int32Array, 128 * GROUP), ctx.localArray(Int32Array, 128 * GROUP)];
        low[128 * ctx.localIdx + 127] = a[ctx.globalIdx];
        high[128 * ctx.localIdx + 127] = ctx.localIdx;
        ctx.localBarrier();
        const other = 128 * mirrorInGroup(ctx.localIdx) + 127;
        out[ctx.globalIdx] = low[other] * high[other];
      },
      grid: oneItemEach,
      reference: (_ctx, a, out) => a.forEach((x, i) => (out[mirrorInGroup(i)] = x * (i % GROUP))),
      sizes: [2],
      args: inAndOut,
    }),
    appliesTo: (device: Device) => device.target.localMemoryBytes > 64 * 1024,
  },
  agrees({
    name: 'a work-item chooses among many local arrays',
    kernel: (ctx: KernelContext, a: Int32Array, out: Int32Array) => {
      const rows = Array.from({ length: TILE }, () => ctx.localArray(Int32Array, TILE));
      const { localIdx: x, localIdy: y } = ctx;
      rows[y][x] = a[y * TILE + x];
      ctx.localBarrier();
      out[y * TILE + x] = rows[x][y];
    },
    reference: (_ctx, a, out) => a.forEach((value, at) => (out[(at % TILE) * TILE + Math.floor(at / TILE)] = value)),
    grid: () => new WorkerGrid2D(TILE, TILE).setLocalWork(TILE, TILE),
    calls: () => [inAndOut(1)],
  }),
  faults({
    name: 'a fault beside a barrier does not strand the group',
    kernel: (ctx: KernelContext, indices: Int32Array, prices: Int32Array) => {
      const shared = ctx.localArray(Int32Array, GROUP);
      for (let round = 0; round < 3; round++) {
        shared[ctx.localIdx] = prices[indices[ctx.globalIdx] + round];
        ctx.localBarrier();
        indices[ctx.globalIdx] += shared[mirrorInGroup(ctx.localIdx)] & 0;
        ctx.localBarrier();
      }
    },
    options: { grid: new WorkerGrid1D(2 * GROUP).setLocalWork(GROUP) },
    calls: () => [10, 9].map((index) => [new KernelContext(), new Int32Array(2 * GROUP).fill(index, 70, 71), ints(10)]),
    code: 'OUT_OF_BOUNDS',
    mentions: [/prices/],
  }),
  faults({
    name: 'a local array has bounds',
    kernel: (ctx: KernelContext, out: Int32Array) => {
      const tile = ctx.localArray(Int32Array, ctx.localGroupSizeX);
      tile[ctx.localIdx + 1] = 1;
      ctx.localBarrier();
      out[ctx.globalIdx] = tile[1];
    },
    options: { grid: new WorkerGrid1D(GROUP).setLocalWork(GROUP) },
    calls: () => [[new KernelContext(), intOutput(GROUP)]],
    code: 'OUT_OF_BOUNDS',
    mentions: [/tile/, /64/],
  }),
];
