import { parallel } from '@squall/api';
import { agrees } from '../../harness/agrees.js';
import { intOutput, ints, NONEMPTY_SIZES, wholeFloats } from '../../harness/samples.js';

export const loopSequences = [
  agrees({
    name: 'a loop whose only check proves needless has no effect',
    kernel: (a: Int32Array) => {
      const scratch = new Int32Array(2);
      for (let i = 0; i < 2; i++) void scratch[(i >>> 0) % scratch.length];
      for (const i of parallel(a.length)) a[i]++;
    },
    args: (n) => [ints(n)],
  }),
  agrees({
    name: 'a loop reads what the loop before wrote elsewhere',
    kernel: (a: Int32Array, b: Int32Array) => {
      for (const i of parallel(a.length)) b[i] = a[i] * 2;
      for (const i of parallel(a.length)) a[i] = b[a.length - 1 - i] + i;
    },
    args: (n) => [ints(n), intOutput(n)],
  }),
  agrees({
    name: 'sequential code reads and writes elements between loops',
    kernel: (a: Int32Array) => {
      for (const i of parallel(a.length)) a[i] += 3;
      const pivot = a[a.length - 1];
      a[0] = pivot * 2;
      for (const i of parallel(a.length)) a[i] -= pivot;
      return a[0]++;
    },
    sizes: NONEMPTY_SIZES,
    args: (n) => [ints(n)],
  }),
  agrees({
    name: "a reduction sets the next loop's operand and bound",
    kernel: (a: Float32Array) => {
      let [peak, positives] = [-Infinity, 0];
      for (const i of parallel(a.length)) {
        peak = Math.max(peak, a[i]);
        if (a[i] > 0) positives++;
      }
      for (const i of parallel(positives)) a[i] -= peak;
    },
    args: (n) => [wholeFloats(n)],
  }),
  agrees({
    name: 'each loop uses the totals of the one before',
    kernel: (a: Float32Array) => {
      let [peak, sum] = [-Infinity, 0];
      for (const x of a) peak = Math.max(peak, x);
      for (let i = 0; i < a.length; i++) sum += a[i] = (peak - a[i]) % 16;
      for (let i = 0; i < a.length; i++) a[i] += sum > peak ? sum / 4 : -peak;
    },
    args: (n) => [wholeFloats(n)],
  }),
  agrees({
    name: 'time steps that swap buffers',
    kernel: (first: Int32Array, second: Int32Array, steps: number) => {
      let [current, next] = [first, second];
      for (let step = 0; step < steps; step++) {
        for (let i = 1; i < current.length - 1; i++) next[i] = (current[i - 1] + current[i + 1] + step) >> 1;
        [current, next] = [next, current];
      }
      return current;
    },
    calls: () =>
      [
        [0, 2],
        [3, 1],
        [257, 0],
        [257, 4],
        [1000, 7],
      ].map(([n, steps]) => [ints(n), ints(n), steps]),
    parallel: [false, true],
  }),
  agrees({
    name: 'time steps that swap with a temporary until they converge',
    kernel: (labels: Int32Array) => {
      let current = labels;
      let next: Int32Array = new Int32Array(labels.length);
      let [steps, changed] = [0, 0];
      do {
        changed = 0;
        for (const i of parallel(labels.length)) {
          next[i] = i % 16 > 0 ? Math.min(current[i], current[i - 1]) : current[i];
          if (next[i] !== current[i]) changed++;
        }
        const spare = current;
        current = next;
        next = spare;
        steps++;
      } while (changed > 0);
      labels.set(current);
      return steps;
    },
    args: (n) => [ints(n)],
    parallel: [false, true],
  }),
  agrees({
    name: 'a stride that doubles around a parallel loop',
    kernel: (a: Int32Array) => {
      for (let stride = 1; stride < a.length; stride *= 2) {
        for (const i of parallel(0, a.length - stride, 2 * stride)) a[i] += a[i + stride];
      }
    },
    args: (n) => [ints(n)],
  }),
  agrees({
    name: 'a bitonic sort',
    kernel: (a: Int32Array) => {
      for (let run = 2; run <= a.length; run <<= 1) {
        for (let gap = run >> 1; gap > 0; gap >>= 1) {
          for (const i of parallel(a.length)) {
            const partner = i ^ gap;
            if (partner > i && a[i] > a[partner] === ((i & run) === 0)) [a[i], a[partner]] = [a[partner], a[i]];
          }
        }
      }
    },
    sizes: [1, 2, 512],
    args: (n) => [ints(n)],
  }),
  agrees({
    name: 'a branch on data chooses between loops',
    kernel: (a: Int32Array, mode: Int32Array) => {
      if (mode[0] > 0) for (const i of parallel(a.length)) a[i] += mode[0];
      else if (mode[0] < 0) for (const i of parallel(a.length)) a[i] = i;
    },
    args: (n) => [ints(n), Int32Array.of((n % 3) - 1)],
  }),
];
