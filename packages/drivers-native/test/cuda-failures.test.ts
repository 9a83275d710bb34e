import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { download, failureOf, launch, upload } from './support/commands.js';
import { mockCuda, startDriver } from './support/subjects.js';
import { buildMockCuda, hasToolchain, inPackage, temporaryFolder } from './support/toolchain.js';

afterEach(() => void vi.unstubAllEnvs());

it.each([
  ['cudaDriver', 'SQUALL_CUDA_LIBRARY'],
  ['openclDriver', 'SQUALL_OPENCL_LIBRARY'],
] as const)('%s says what to install when it cannot start', async (factory, variable) => {
  vi.stubEnv(variable, 'libabsent.so');
  const { message } = failureOf((await import('../src/index.js'))[factory]);
  expect(message).toMatch(hasToolchain ? new RegExp(`libabsent.so.*install.*${variable}`, 'i') : /Install CMake/);
});

describe.runIf(hasToolchain)('the CUDA driver', () => {
  if (!hasToolchain) return void it('needs the addons to be built');
  const subject = mockCuda();
  const traceFile = join(temporaryFolder(), 'trace');
  const failIn = (call: string, status: number) => vi.stubEnv('MOCK_CUDA_FAIL', `${call} ${status}`);

  function callsDuring(work: () => unknown): string[] {
    writeFileSync(traceFile, '');
    vi.stubEnv('MOCK_CUDA_TRACE', traceFile);
    work();
    return readFileSync(traceFile, 'utf8').trim().split('\n');
  }

  function useEverything(driver = subject) {
    const connection = startDriver(driver).open(0);
    const [kernel] = connection.load(subject.artifact, ['-O3', '--maxrregcount=64', '-lineinfo']).wait();
    const pooled = subject.artifact.entries.map((entry) => ({ ...entry, pooledLocalBytes: 2 ** 16 }));
    connection.load({ ...subject.artifact, entries: pooled }, []).wait();
    const [from, to] = [connection.allocate(16), connection.allocate(16)];
    const data = new Float32Array(4);
    connection.allocate(16).free();
    const job = connection.submit(
      [
        upload(from, data),
        { kind: 'clear', buffer: to, offset: 0, bytes: 16 },
        { kind: 'copy', from, to, bytes: 16 },
        launch(kernel, [to, 2]),
        download(to, data),
      ],
      true,
    );
    const times = job.wait();
    const recording = connection.record(scalings(kernel, to, 2));
    recording.run().wait();
    recording.update(scalings(kernel, to, 3));
    recording.run().wait();
    const large = connection.allocate(2 ** 20);
    const twice = [launch(kernel, [large, 2]), upload(large, new Uint8Array(2 ** 20)), launch(kernel, [large, 2])];
    connection.submit(twice, false).wait();
    return { times, residentGroups: kernel.residentGroups(256) };
  }

  const scalings = (kernel, buffer, factor) => Array.from({ length: 3 }, () => launch(kernel, [buffer, factor]));

  it('describes a device', () => {
    expect(startDriver(subject).devices()).toMatchObject([
      {
        name: 'Mock GPU',
        type: 'gpu',
        driverVersion: '12.4',
        memoryBytes: 2 ** 30,
        target: {
          architecture: 'sm_90',
          computeUnits: 132,
          maxGroupShape: [1024, 1024, 64],
          maxGroupCount: [2 ** 31 - 1, 65535, 65535],
          localMemoryBytes: 49152,
          features: ['cuda-12.4'],
        },
      },
    ]);
  });

  it("gives the device's times and occupancy", () => {
    expect(useEverything()).toEqual({ times: Array(5).fill(1e6), residentGroups: 8 });
  });

  const absent = ['-DcuFuncGetParamInfo=absent', '-DcuGraphExecUpdate_v2=absentToo'];
  const cuda10 = { ...subject, env: { SQUALL_CUDA_LIBRARY: buildMockCuda(...absent) } };
  it('works without what came after CUDA 10', () => expect(useEverything(cuda10).times).toHaveLength(5));

  // The rest name errors, run when the connection and its kernels are collected, or may fail with no harm.
  const calls = [...readFileSync(inPackage('native/cuda/api.h'), 'utf8').matchAll(/"(cu\w+)"/g)]
    .map(([, name]) => name)
    .filter((name) => !/ErrorName|Release|Destroy|Unload|Host(Un)?[rR]egister|BusId|ExecUpdate/.test(name));

  it.each(calls)('reports a failure of %s by its name', (call) => {
    failIn(call, 700);
    const { code, message } = failureOf(useEverything);
    expect(code).toBe('DRIVER_FAILURE');
    expect(message).toContain(`${call} failed with CUDA_ERROR_ILLEGAL_ADDRESS (700)`);
  });

  it.each([
    ['cuInit', 100, 'NO_SUCH_DEVICE', 'install its driver'],
    ['cuMemAlloc_v2', 2, 'OUT_OF_MEMORY', 'The request was for 16 bytes'],
    ['cuLaunchKernel', 701, 'DEVICE_LIMIT', 'CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES'],
    ['cuLaunchKernel', 4242, 'DRIVER_FAILURE', 'an unknown error (4242)'],
  ])('takes %s failing with %i for %s', (call, status, code, text) => {
    failIn(call, status);
    expect(failureOf(useEverything)).toMatchObject({ code, message: expect.stringContaining(text) });
  });

  it('gives the first cause for all that follows a fault, and goes on after any other failure', async () => {
    const connection = startDriver(subject).open(0);
    const buffer = connection.allocate(16);
    const send = () => connection.submit([upload(buffer, new Uint8Array(16))], false);
    failIn('cuStreamSynchronize', 1);
    expect(failureOf(() => send().wait()).message).not.toContain('lost');
    failIn('cuStreamSynchronize', 700);
    const { message } = failureOf(() => send().wait());
    expect(message).toMatch(/cuStreamSynchronize failed with CUDA_ERROR_ILLEGAL_ADDRESS.*\nThe device is lost/);
    failIn('cuMemFree_v2', 700);
    await expect(send().settle()).rejects.toMatchObject({ code: 'DRIVER_FAILURE', message });
    buffer.free();
    expect(failureOf(() => connection.allocate(16)).message).toBe(message);
    expect(failureOf(() => connection.load(subject.artifact, []).wait()).message).toBe(message);
  });

  it('waits for the commands before one that fails, since they use host memory', () => {
    failIn('cuLaunchKernel', 700);
    expect(callsDuring(() => failureOf(useEverything)).slice(-2)).toEqual(['cuLaunchKernel', 'cuStreamSynchronize']);
  });

  it('replays launches as one graph, and builds it again only if it cannot be updated', () => {
    const graphCalls = () => callsDuring(useEverything).filter((call) => /Graph(Instantiate|Launch)/.test(call));
    expect(graphCalls()).toEqual(['cuGraphInstantiateWithFlags', 'cuGraphLaunch', 'cuGraphLaunch']);
    failIn('cuGraphExecUpdate_v2', 910);
    expect(graphCalls()).toHaveLength(4);
  });

  it('pins an array once it is reused, and does without if it cannot', () => {
    const connection = startDriver(subject).open(0);
    const buffer = connection.allocate(2 ** 20);
    const pinsIn = (host: Uint8Array) =>
      [0, 1, 2].map(() =>
        callsDuring(() => connection.submit([upload(buffer, host)], false).wait()).includes('cuMemHostRegister_v2'),
      );
    expect(pinsIn(new Uint8Array(2 ** 20))).toEqual([false, true, false]);
    for (const unfit of [new SharedArrayBuffer(2 ** 20), new ArrayBuffer(2 ** 20, { maxByteLength: 2 ** 21 })])
      expect(pinsIn(new Uint8Array(unfit))).toEqual([false, false, false]);
    expect(pinsIn(new Uint8Array(2 ** 24).subarray(0, 2 ** 20))).toEqual([false, false, false]);
    failIn('cuMemHostRegister_v2', 2);
    expect(pinsIn(new Uint8Array(2 ** 20))).toEqual([false, true, false]);
  });

  it('unpins an array that is collected, reads the power, and names launches', () => {
    const folder = dirname(traceFile);
    for (const name of ['libnvidia-ml.so.1', 'libnvtx3interop.so.1'])
      copyFileSync(subject.env.SQUALL_CUDA_LIBRARY, join(folder, name));
    writeFileSync(traceFile, '');
    const env = { ...subject.env, LD_LIBRARY_PATH: folder, MOCK_CUDA_TRACE: traceFile };
    const output = execFileSync(process.execPath, ['--expose-gc', inPackage('test/programs/instruments.js')], {
      env: { ...process.env, ...env, SQUALL_TEST_SUBJECT: JSON.stringify(subject) },
      timeout: 100_000,
    });
    expect(String(output)).toBe('123.5 watts\n');
    expect(readFileSync(traceFile, 'utf8')).toMatch(/push s0\.t0\ncuLaunchKernel\npop\n[^]*cuMemHostUnregister/);
  });

  it('frees a buffer once, and gives its room back', () => {
    const connection = startDriver(subject).open(0);
    const buffer = connection.allocate(2 ** 30);
    expect(failureOf(() => connection.allocate(16)).code).toBe('OUT_OF_MEMORY');
    expect(callsDuring(() => [buffer.free(), buffer.free()])).toEqual(['cuCtxSetCurrent', 'cuMemFree_v2']);
    expect(connection.allocate(16).bytes).toBe(16);
  });
});
