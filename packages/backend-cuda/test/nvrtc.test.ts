// NVRTC 12 on the stand-in. The conformance suite has NVRTC 13.
import { accelerate, parallel } from '@squall/api';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { collectivesSource, HOPPER } from '../../../tools/test/support/collectives.js';
import { backend } from '../src/index.js';
import { testEachOp } from './against-interpreter.js';
import { useStandIn } from './stand-in/use.js';

const { SQUALL_TEST_NVRTC_12, SQUALL_TEST_NVRTC_13, SQUALL_EXPECT_DEVICES } = process.env;
const isPresent = useStandIn(SQUALL_TEST_NVRTC_13 && SQUALL_TEST_NVRTC_12);
const standIn = process.env.SQUALL_NVRTC_LIBRARY;

function driverFor(cudaVersion: number, architecture: number, nvrtc = standIn) {
  vi.stubEnv('STAND_IN_CUDA', `${cudaVersion} ${architecture}`);
  vi.stubEnv('SQUALL_NVRTC_LIBRARY', nvrtc);
  return backend.driver!();
}

const artifactOf = (body: string, declarations = '', params = []) => {
  const source = `extern "C" __global__ void __launch_bounds__(64) test_kernel(${declarations}) { ${body} }\n`;
  return { code: source, source, entries: [{ name: 'test_kernel', params }] };
};

describe.runIf(isPresent || SQUALL_EXPECT_DEVICES?.split(',').includes('nvrtc'))('with NVRTC', () => {
  if (!isPresent) return void it('is installed', () => expect(isPresent).toBe(true));
  afterEach(() => void driverFor(12040, 61));

  describe('on a Pascal card', () => testEachOp(driverFor(12040, 61)));

  it.each([
    ['a Maxwell card', 12000, 50],
    ['a Volta card on a later driver', 13000, 70],
    ['a card that is newer than the library', 14000, 150],
  ])('serves %s', (_, cudaVersion, architecture) => {
    expect(driverFor(cudaVersion, architecture).open(0).load(artifactOf(''), []).wait()).toMatchObject([
      { maxGroupSize: 64 },
    ]);
  });

  it.each([
    [13000, '3', []],
    [12030, '4', []],
    [12040, '4', ['e4m3', 'e5m2']],
  ])('multiplies FP8 only if both the driver, %i, and NVRTC 12.%s can', (cudaVersion, minor, products) => {
    vi.stubEnv('STAND_IN_NVRTC_MINOR', minor);
    const [{ target }] = driverFor(cudaVersion, 89).devices();
    vi.stubEnv('STAND_IN_NVRTC_MINOR', undefined);
    expect(target.products).toEqual(products);
  });

  it("loads the library's builtins from beside it", () => {
    driverFor(13000, 90, SQUALL_TEST_NVRTC_13);
    const { sharedObjects } = process.report.getReport() as { sharedObjects: string[] };
    expect(sharedObjects).toContainEqual(expect.stringContaining('libnvrtc-builtins.so.13.'));
  });

  it('stores to the element that it has read, in a loop that NVRTC unrolls', ({ onTestFinished }) => {
    vi.stubEnv('STAND_IN_OPTIMISES', '1');
    onTestFinished(() => void vi.stubEnv('STAND_IN_OPTIMISES', undefined));
    const artifact = artifactOf(
      `const int column = threadIdx.x;
      for (int row = 0; row < rows; row++) {
        const int at = row * width + column + 1;
        if (cells[at] > limit) cells[at] = row;
      }`,
      'int* cells, int width, int rows, int limit',
      ['global<i32>', 'i32', 'i32', 'i32'],
    );
    // NVRTC 12 does not know sm_88, and so gives PTX.
    const connection = driverFor(12040, 88).open(0);
    const ptx = new TextDecoder().decode(connection.binaries.of(connection.load(artifact, []).wait()));
    const addressesOf = (opcode: string) =>
      [...ptx.matchAll(new RegExp(`${opcode}\\.global.*\\[(.*)\\]`, 'g'))].map((match) => match[1]);
    expect(addressesOf('ld').length).toBeGreaterThan(1);
    expect(addressesOf('st')).toEqual(addressesOf('ld'));
  });

  it("compiles a recent card's own collectives", () => {
    const source = collectivesSource('cuda', HOPPER);
    expect(source).toMatch(/cp\.async[^]*ldmatrix[^]*mma\.sync[^]*vote[^]*redux/);
    const job = driverFor(13000, 90, SQUALL_TEST_NVRTC_13).open(0).load({ code: source, source, entries: [] }, []);
    // NVRTC takes it. Only the step after that fails, since a CPU has no such instructions.
    expect(() => job.wait()).toThrow(/cuModuleLoadDataEx/);
  });

  it('leaves the event loop free while it compiles', async () => {
    const loaded = driverFor(12040, 80).open(0).load(artifactOf(''), []).settle();
    expect(await Promise.race([loaded, new Promise((resolve) => setImmediate(resolve, 'turn'))])).toBe('turn');
    expect(await loaded).toHaveLength(1);
  });

  it.each([
    ['the log of a failure', 'missing();', [], /NVRTC_ERROR_COMPILATION[^]*"missing" is undefined\n[^\0]*$/],
    ['a flag that it does not know', '', ['--nonsense'], /NVRTC_ERROR_INVALID_OPTION[^]*--nonsense/],
  ])('reports %s', async (_, body, flags, message) => {
    const job = driverFor(12040, 80).open(0).load(artifactOf(body), flags);
    await expect(job.settle()).rejects.toMatchObject({
      code: 'DRIVER_FAILURE',
      message: expect.stringMatching(message),
    });
  });

  it.each([
    ['is absent', 13000, 90, '/absent/libnvrtc.so', /NVRTC is unavailable: .*absent.*SQUALL_NVRTC_LIBRARY/],
    ['is newer than the driver', 12040, 90, SQUALL_TEST_NVRTC_13, /needs a driver for CUDA 13/],
    ['has dropped the card', 13000, 70, SQUALL_TEST_NVRTC_13, /cannot compile for sm_70.*12 for a card older/],
  ])('has no device, and says why, if the library %s', (_, cudaVersion, architecture, nvrtc, reason) => {
    expect(() => driverFor(cudaVersion, architecture, nvrtc)).toThrow(reason);
  });

  it('prints names that CUDA has taken under others, and yields the card to PTX', async () => {
    vi.stubEnv('SQUALL_BACKENDS', 'cuda,ptx');
    vi.stubEnv('SQUALL_DEVICE', undefined);
    function root(threadIdx: Float32Array, sqrtf: Float32Array, float4: number): void {
      for (const i of parallel(sqrtf.length)) sqrtf[i] = Math.sqrt(threadIdx[i]) + float4;
    }
    const args = [new Float32Array([4, 9]), new Float32Array(2), 0.5] as const;
    await accelerate(root, { device: 'cuda' })(...args);
    expect([...args[1]]).toEqual([2.5, 3.5]);
    expect(accelerate(root, { device: 'gpu' }).explain(...args).device).toBe('ptx:0');
  });
});
