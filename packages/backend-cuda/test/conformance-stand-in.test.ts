// With no GPU, NVRTC compiles every conformance kernel, and the same source runs on the CPU.
import { devices } from '@squall/api';
import { describeConformance } from '@squall/conformance';
import { describe, expect, it, vi } from 'vitest';
import { checkPrebuiltScale, exampleKernel } from '../../../tools/test/support/prebuilt.js';
import { useStandIn } from './stand-in/use.js';

vi.stubEnv('SQUALL_BACKENDS', 'cuda');
useStandIn(process.env.SQUALL_TEST_NVRTC_13);

describeConformance({ describe, it }, { label: 'cuda-stand-in', device: 'cuda', expected: 'nvrtc', oneIn: 2 });

it.runIf(devices().some(({ backend }) => backend === 'cuda'))('runs a prebuilt kernel', async () => {
  expect(await checkPrebuiltScale(exampleKernel('.cu'))).toBe('cuda:0');
});
