// What follows from the driver's answers. The masked conformance runs check that the code is right.
import { accelerate, offlineDevice, parallel, type AccelerateOptions } from '@squall/api';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { backend } from '../src/index.js';
import { mask, MASKS } from './support/masks.js';
import { isExpected, usePocl } from './support/platforms.js';

const isPresent = usePocl();

describe.runIf(isPresent || isExpected('opencl'))('a device', () => {
  const ample = { ...MASKS.embedded, PROFILE: 'FULL_PROFILE', SINGLE_FP_CONFIG: 0xff };
  beforeEach(() => mask(ample));

  function sourceOf(formula: (x: number) => number, options: AccelerateOptions = {}): string {
    const device = offlineDevice('opencl', backend.driver!().devices()[0].target);
    const map = (a: Float32Array): void => {
      for (const i of parallel(a.length)) a[i] = formula(a[i]);
    };
    return accelerate(map, { ...options, device }).explain(new Float32Array(3)).source;
  }

  it.each(['1.2', '2.0', '3.0'])('is taken with OpenCL C %s', (version) => {
    mask({ VERSION: `OpenCL ${version} vendor`, OPENCL_C_VERSION: `OpenCL C ${version} vendor` });
    expect(backend.driver!().devices()).toMatchObject([{ target: { architecture: `opencl-${version}` } }]);
  });

  it('is left out with OpenCL C 1.1', () => {
    mask({ VERSION: 'OpenCL 1.1', OPENCL_C_VERSION: 'OpenCL C 1.1 ' });
    expect(backend.driver).toThrow(/has OpenCL C 1.1, and Squall needs 1.2/);
  });

  it.each([
    [4, /has no NaN or infinities/],
    [2, /does not round to the nearest/],
  ])('is left out if its floats have only the feature %i', (floats, reason) => {
    mask({ PROFILE: 'EMBEDDED_PROFILE', SINGLE_FP_CONFIG: floats });
    expect(backend.driver).toThrow(reason);
  });

  it("has failed if a command's event says so, although clFinish succeeds", ({ onTestFinished }) => {
    onTestFinished(() => void vi.stubEnv('MASK_EVENT_STATUS', undefined));
    const connection = backend.driver!().open(0);
    const buffer = connection.allocate(16);
    vi.stubEnv('MASK_EVENT_STATUS', '-5');
    const job = connection.submit([{ kind: 'clear', buffer, offset: 0, bytes: 16 }], false);
    expect(() => job.wait()).toThrow(/failed with CL_OUT_OF_RESOURCES/);
    vi.stubEnv('MASK_EVENT_STATUS', '-4');
    expect(() => connection.allocate(16)).toThrow(expect.objectContaining({ code: 'OUT_OF_MEMORY' }));
  });

  it('is given no upload of memory that it has yet to download to', () => {
    const connection = backend.driver!().open(0);
    const [first, second] = [connection.allocate(16), connection.allocate(16)];
    const [relay, result] = [new Uint8Array(4), new Uint8Array(2)];
    const job = connection.submit(
      [
        { kind: 'upload', buffer: first, offset: 0, host: Uint8Array.of(1, 2, 3, 4) },
        { kind: 'download', buffer: first, offset: 0, host: relay },
        { kind: 'upload', buffer: second, offset: 0, host: relay.subarray(2) },
        { kind: 'download', buffer: second, offset: 0, host: result },
      ],
      false,
    );
    job.wait();
    expect([...result]).toEqual([3, 4]);
  });

  it("gets Squall's square root if its own is inexact, unless precision is 'fast'", () => {
    expect(sourceOf(Math.sqrt)).toMatch(/\bsqrt\(/);
    mask({ SINGLE_FP_CONFIG: MASKS.mobile.SINGLE_FP_CONFIG });
    expect(sourceOf(Math.sqrt)).not.toMatch(/\bsqrt\(/);
    expect(sourceOf(Math.sqrt, { precision: 'fast' })).toMatch(/native_sqrt\(/);
  });

  it("converts by the bits under 'exact' if it flushes subnormals", () => {
    const source = () => sourceOf((x) => x * 0.1 + 1, { precision: 'exact' });
    expect(source()).not.toContain('as_uint');
    mask({ SINGLE_FP_CONFIG: MASKS.embedded.SINGLE_FP_CONFIG });
    expect(source()).toContain('as_uint');
  });

  it("gets Squall's Math functions in the embedded profile", () => {
    expect(sourceOf(Math.exp)).toMatch(/\bexp\(/);
    mask({ PROFILE: 'EMBEDDED_PROFILE' });
    expect(sourceOf(Math.exp)).not.toMatch(/\bexp\(/);
  });

  it('with no 64-bit integers refuses just the kernels that need them', () => {
    mask({ PROFILE: 'EMBEDDED_PROFILE', EXTENSIONS: '' });
    expect(sourceOf((x) => x + 1)).not.toContain('long');
    expect(() => sourceOf((x) => ((x | 0) * 1000) % 7)).toThrow(/needs 64-bit integers/);
  });
});
