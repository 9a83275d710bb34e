import { DeviceError } from '@squall/core';
import type { AtomicOperator, Builder, Func, Type, Value } from '@squall/ir';
import { describe, expect, it } from 'vitest';
import { H100_TARGET } from '../src/js-device/index.js';
import { bytesOf, kernelOf, TestDevice, threadId } from './js-device-harness.js';

const plain = new TestDevice();
const standIn = new TestDevice(H100_TARGET);

const i32 = (build: Builder, value: number): Value => build.constant('i32', value);
const alloc = (build: Builder, type: Type, length: number): Value =>
  build.emit({ kind: 'alloc' }, [i32(build, length)], [type])[0];
const laneOf = (build: Builder): Value => build.convert(threadId(build, 'local'), 'i32');
const shuffle = (build: Builder, value: Value, lane: Value): Value =>
  build.emit({ kind: 'shuffle' }, [value, build.convert(lane, 'u32')], [value.type])[0];

describe.each([
  ['the default target', plain],
  ['a stand-in', standIn],
])('kernels on %s', (_, device) => {
  it('copies carried values in parallel, and leaves nested loops by far exits', () => {
    const func = kernelOf({ out: 'global<i32>' }, (build, [out]) => {
      const found = build.loop([i32(build, 0), i32(build, 1)], ['i32', 'i32'], ([a, b], outer) => {
        build.for({ start: i32(build, 3), end: 0, step: -1, test: 'gt' }, [], (k) => {
          build.if(build.op('eq', build.op('mul', a, k), 110), [], () => build.exit(outer, [b, a]));
        });
        return [b, build.op('add', a, b)];
      });
      found.forEach((value, index) => build.store(out, i32(build, index), value));
    });
    const out = new Int32Array(2);
    device.run(func, [out]);
    expect([...out]).toEqual([89, 55]);
  });

  it('keeps a load before the store that follows it', () => {
    const func = kernelOf({ data: 'global<i32>' }, (build, [data]) => {
      const [first, second] = [0, 1].map((index) => build.op('neg', build.load(data, i32(build, index))));
      build.store(data, i32(build, 0), second);
      build.store(data, i32(build, 1), first);
    });
    const data = Int32Array.of(3, 4);
    device.run(func, [data]);
    expect([...data]).toEqual([-4, -3]);
  });

  it('runs every work-item of a three-dimensional grid once', () => {
    const func = kernelOf({ out: 'global<i32>' }, (build, [out]) => {
      const [x, y, z] = ([0, 1, 2] as const).map((axis) =>
        build.op('add', build.op('mul', threadId(build, 'group', axis), axis + 1), threadId(build, 'local', axis)),
      );
      const index = build.convert(
        build.op('add', build.op('mul', build.op('add', build.op('mul', z, 4), y), 5), x),
        'i64',
      );
      build.emit({ kind: 'atomic', operator: 'add' }, [out, index, i32(build, 1)], ['i32']);
    });
    const out = new Int32Array(5 * 4 * 6);
    device.run(func, [out], { groupCount: [5, 2, 2], groupSize: [1, 2, 3] });
    expect([...out]).toEqual(Array(120).fill(1));
  });

  it('waits at a barrier for all but those that exited, and keeps private arrays apart', () => {
    const func = kernelOf({ out: 'global<i32>' }, (build, [out], label) => {
      const [shared, own, lane] = [alloc(build, 'local<i32>', 8), alloc(build, 'private<i32>', 1), laneOf(build)];
      build.store(shared, lane, build.op('mul', lane, 10));
      build.store(own, i32(build, 0), lane);
      build.if(build.op('le', 6, lane), [], () => build.exit(label));
      build.emit({ kind: 'barrier', global: false });
      const opposite = build.load(shared, build.op('sub', 7, lane));
      build.store(out, lane, build.op('add', opposite, build.load(own, i32(build, 0))));
    });
    const out = new Int32Array(8);
    device.run(func, [out], { groupSize: [8, 1, 1] });
    expect([...out]).toEqual([70, 61, 52, 43, 34, 25, 0, 0]);
  });

  it.each<[AtomicOperator, number[], number]>([
    ['load', [], -100],
    ['add', [-100], 56],
    ['max', [200], -56],
    ['exchange', [5], 5],
    ['compareExchange', [156, 9], 9],
    ['compareExchange', [1, 9], -100],
  ])('applies atomic %s %j to a byte', (operator, operands, expected) => {
    const func = kernelOf({ data: 'global<i8>' }, (build, [data]) => {
      const args = [data, ...[1, ...operands].map((value) => i32(build, value))];
      build.store(data, i32(build, 2), ...build.emit({ kind: 'atomic', operator }, args, ['i32']));
    });
    const passes = device.backend.compiler.passes(device.target, 'auto');
    const data = Int8Array.of(1, -100, 0, 4);
    device.run(
      passes.reduce((legal, pass) => pass.run(legal), func),
      [data],
    );
    expect([...data]).toEqual([1, expected, -100, 4]);
  });

  it('never turns a name into code', () => {
    const names = ['a);throw 1;//', 'Math', 'yield', 'checkAccess', 'test_kernel', 'localX', '9', '数', "it's"];
    const func = kernelOf(Object.fromEntries(names.map((name) => [name, 'global<f32>'])), (build, arrays) => {
      const index = laneOf(build);
      for (const array of arrays) build.store(array, index, build.op('sqrt', build.load(array, index)));
    });
    const arrays = names.map(() => Float32Array.of(9));
    device.run(func, arrays);
    expect(arrays.map(([x]) => x)).toEqual(names.map(() => 3));
  });
});

it('prints a loop as one would write it', () => {
  const func = kernelOf({ x: 'global<f32>', y: 'global<f32>', n: 'i32' }, (build, [x, y, n]) => {
    build.for({ start: 0, end: n }, [], (i) => build.store(y, i, build.op('add', build.load(x, i), build.load(y, i))));
  });
  expect(plain.emit(func).source).toContain(`
  function test_kernel(x, y, n) {
    for (let i = 0; i < n; i = (i + 1) | 0) {
      y[i] = x[i] + y[i];
    }
  }`);
});

describe('a stand-in for a GPU', () => {
  it('shuffles within each subgroup', () => {
    const func = kernelOf({ out: 'global<i32>' }, (build, [out]) => {
      const item = laneOf(build);
      const lane = build.op('and', item, 31);
      const total = [16, 8, 4, 2, 1].reduce(
        (sum, distance) => build.op('add', sum, shuffle(build, sum, build.op('xor', lane, distance))),
        item,
      );
      build.store(out, item, total);
    });
    const out = new Int32Array(64);
    standIn.run(func, [out], { groupSize: [64, 1, 1] });
    expect([...out]).toEqual([...Array(32).fill(496), ...Array(32).fill(1520)]);
  });

  it('poisons fresh memory, and what a lane that exited offers', () => {
    const func = kernelOf({ out: 'global<f32>' }, (build, [out], label) => {
      build.if(build.op('eq', laneOf(build), 1), [], () => build.exit(label));
      const zero = i32(build, 0);
      build.store(out, zero, build.load(alloc(build, 'local<f32>', 1), zero));
      build.store(out, i32(build, 1), build.load(alloc(build, 'private<f32>', 1), zero));
      build.store(out, i32(build, 2), shuffle(build, build.constant('f32', 1), i32(build, 1)));
    });
    const out = new Float32Array(4);
    const buffer = standIn.bufferFor(out);
    const launch = standIn.launch(func, [buffer], { groupSize: [2, 1, 1] });
    standIn.connection.submit([launch, { kind: 'download', buffer, offset: 0, host: bytesOf(out) }], false).wait();
    expect([...out]).toEqual([NaN, NaN, NaN, NaN]);
  });

  const withIndex = (fill: (build: Builder, data: Value, n: Value) => unknown): Func =>
    kernelOf({ data: 'global<i32>', n: 'i32' }, (build, [data, n]) => void fill(build, data, n));
  const copyPair = withIndex((build, data, n) =>
    build.store(data, i32(build, 0), ...build.emit({ kind: 'load' }, [data, n], ['i32', 'i32'])),
  );
  const partialShuffle = withIndex((build, _, n) => {
    build.if(build.op('eq', laneOf(build), n), [], () => void shuffle(build, n, n));
    build.emit({ kind: 'barrier', global: false });
  });

  it('moves vectors', () => {
    const data = Int32Array.of(1, 2, 3, 4);
    standIn.run(copyPair, [data, 2]);
    expect([...data]).toEqual([3, 4, 3, 4]);
  });

  it.each<[string, Func, number]>([
    ['data[4] is outside its 4 elements', withIndex((build, data, n) => build.load(data, n)), 4],
    ['data[-1] is outside', withIndex((build, data, n) => build.store(data, n, n)), -1],
    ['data[1] of 2 lanes is misaligned', copyPair, 1],
    ['divided by zero', withIndex((build, _, n) => build.op('rem', 1, n)), 0],
    ['only part of a subgroup', partialShuffle, 0],
    ['240000 bytes of local memory', withIndex((build) => alloc(build, 'local<i32>', 60000)), 0],
  ])('fails with "%s"', (message, func, n) => {
    const run = (): void => standIn.run(func, [new Int32Array(4), n], { groupSize: [2, 1, 1] });
    expect(run).toThrow(DeviceError);
    expect(run).toThrow(message);
  });

  it.each([
    [{ groupCount: [1, 65536, 1] }, '65536 groups along y'],
    [{ groupCount: [0, 1, 1] }, '0 groups along x'],
    [{ groupSize: [1, 1, 65] }, '65 work-items in a group along z'],
    [{ groupSize: [64, 32, 1] }, '2048 work-items in a group'],
  ] as const)('refuses the grid %j', (grid, message) => {
    expect(() => standIn.run(copyPair, [new Int32Array(4), 0], grid)).toThrow(message);
  });
});
