// The real driver and plug-ins, on stand-ins for NVIDIA's driver and libraries.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ExecutionPlan, HalfArray, TaskGraph } from '@squall/api';
import { gemm, gemv } from '@squall/library-cublas';
import { conv2d } from '@squall/library-cudnn';
import { fft } from '@squall/library-cufft';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { cases } from '../src/index.js';
import { compileCpp, hasHeaders, inPackages, run } from './toolchain.js';

const folder = mkdtempSync(join(tmpdir(), 'squall-libraries-'));
afterAll(() => rmSync(folder, { recursive: true }));

const ones = (length: number) => new Float32Array(length).fill(1);
const planOf = (graph: TaskGraph) => new ExecutionPlan(graph.snapshot()).withDevice('ptx');

describe.runIf(hasHeaders)('on stand-ins', () => {
  beforeAll(async () => {
    const [driver, mock, object, libraries] = ['stand-in.so', 'mock-cuda.so', 'all.o', 'all.so'].map((name) =>
      join(folder, name),
    );
    const env = { ...process.env, SQUALL_NVRTC_LIBRARY: process.env.SQUALL_TEST_NVRTC_13 };
    await Promise.all([
      run(process.execPath, [inPackages('backend-cuda/test/stand-in/build.js'), folder], { env }),
      compileCpp('-c', '-fPIC', '-o', object, inPackages('library-checks/test/stand-in/libraries.cpp')),
    ]);
    await compileCpp('-shared', '-o', libraries, object, mock);
    Object.assign(process.env, {
      SQUALL_BACKENDS: 'ptx,cuda',
      SQUALL_CUDA_LIBRARY: driver,
      SQUALL_NVRTC_LIBRARY: driver,
    });
    for (const name of ['CUBLAS', 'CUBLASLT', 'CUDNN', 'CUFFT', 'CUSPARSE'])
      process.env[`SQUALL_${name}_LIBRARY`] = libraries;
  });
  afterEach(() => void vi.unstubAllEnvs());

  // Nothing here executes PTX, so that device gets only graphs with no kernel.
  describe('ptx', () => {
    it('says what to install, and why a library does not start, and recovers from both', async () => {
      const y = ones(2);
      await using plan = planOf(
        new TaskGraph('s0').libraryTask('t0', gemv, ones(6), ones(3), y, { rows: 2, columns: 3 }),
      );
      vi.stubEnv('SQUALL_CUBLAS_LIBRARY', join(folder, 'absent.so'));
      const message =
        /^cuBLAS is unavailable.*absent\.so.*\nInstall the CUDA toolkit.*SQUALL_CUBLAS_LIBRARY.*\n.*task\(\)/;
      await expect(plan.execute()).rejects.toMatchObject({
        code: 'MISSING_LIBRARY',
        message: expect.stringMatching(message),
      });
      vi.unstubAllEnvs();
      vi.stubEnv('STAND_IN_FAIL', 'cublasCreate');
      await expect(plan.execute()).rejects.toThrow('cublasCreate_v2 failed with CUBLAS_STATUS_NOT_INITIALIZED (1)');
      expect([...y]).toEqual([1, 1]);
      vi.unstubAllEnvs();
      await plan.execute();
      expect([...y]).toEqual([3, 3]);
    });

    it("reports a library's lack of memory as the device's", async () => {
      vi.stubEnv('STAND_IN_FAIL', 'cufftCreate');
      await using plan = planOf(new TaskGraph('s0').libraryTask('t0', fft, ones(10), ones(10), { shape: [5] }));
      await expect(plan.execute()).rejects.toMatchObject({ code: 'OUT_OF_MEMORY' });
    });

    it('says what to install when cuFFT lacks a library of its own', async () => {
      vi.stubEnv('STAND_IN_FAIL', 'cufftXtMakePlanMany');
      await using plan = planOf(new TaskGraph('s0').libraryTask('t0', fft, ones(14), ones(14), { shape: [7] }));
      await expect(plan.execute()).rejects.toMatchObject({ code: 'MISSING_LIBRARY' });
    });

    it('keeps the parts of a sum of halves in f32', async () => {
      const [a, b, c] = [[2048, 1, -2048, 0], [1, 1, 1, 1], [0]].map((values) => HalfArray.from(values));
      await using plan = planOf(new TaskGraph('s0').libraryTask('t0', gemm, a, b, c, { m: 1, n: 1, k: 4 }));
      await plan.execute();
      expect(c.get(0)).toBe(1);
    });

    it('replays calls as one CUDA graph, survives a failure while capturing it, and plans each shape once', async () => {
      const [graph, c] = [new TaskGraph('s0'), ones(4)];
      const [a, b] = [ones(6), ones(6)];
      for (const id of ['t0', 't1', 't2']) graph.libraryTask(id, gemm, a, b, c, { m: 2, n: 2, k: 3, beta: 1 });
      await using plan = planOf(graph);
      expect((await plan.execute()).profile).toMatchObject({ launches: 3, compilations: 1 });
      await plan.execute();
      vi.stubEnv('STAND_IN_FAIL', 'cublasLtMatmul');
      await expect(plan.execute()).rejects.toThrow('cublasLtMatmul failed with CUBLAS_STATUS_EXECUTION_FAILED');
      vi.unstubAllEnvs();
      for (let round = 0; round < 3; round++) await plan.execute();

      // Once they are in a graph, the library is not called at all.
      const trace = join(folder, 'trace');
      writeFileSync(trace, '');
      vi.stubEnv('MOCK_CUDA_TRACE', trace).stubEnv('STAND_IN_FAIL', 'cublasLtMatmul');
      c.fill(0);
      await plan.execute();
      expect([...c]).toEqual([9, 9, 9, 9]);
      expect(readFileSync(trace, 'utf8').match(/cuGraphLaunch/g)).toHaveLength(1);
      vi.unstubAllEnvs();
      await using another = planOf(graph);
      expect((await another.execute()).profile.compilations).toBe(0);
    });

    it.for(cases.filter(({ name }) => /^(gemm|rfft|conv2d): f32/.test(name)))('$name', ({ run }) => run('ptx'));
  });

  describe('cuda', () => {
    it.for(cases)('$name', ({ run }) => run('cuda'));

    it("warns with cuDNN's reason when it can build no engine", async () => {
      vi.stubEnv('STAND_IN_FAIL', 'cudnnBackendFinalize');
      const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
      const [output, sizes] = [ones(1), { channels: 1, filters: 1, height: 2, width: 2, window: 2 }];
      await using plan = planOf(new TaskGraph('s0').libraryTask('t0', conv2d, ones(4), ones(4), output, sizes));
      expect((await plan.withDevice('cuda').execute()).profile.libraries).toEqual({ 's0.t0': 'definition' });
      expect(output[0]).toBe(4);
      expect(warn.mock.calls).toEqual([[expect.stringContaining("the stand-in's reason"), expect.anything()]]);
      warn.mockRestore();
    });

    it('is chosen when no device is named, however small the call', async () => {
      vi.stubEnv('SQUALL_DEVICE', undefined);
      const graph = new TaskGraph('s0').libraryTask('t0', gemv, ones(1), ones(1), ones(1), { rows: 1, columns: 1 });
      await using plan = new ExecutionPlan(graph.snapshot());
      expect((await plan.execute()).profile.libraries).toEqual({ 's0.t0': 'cuBLAS' });
    });
  });
});
