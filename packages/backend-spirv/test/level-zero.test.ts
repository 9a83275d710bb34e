import { compileCase } from '@squall/backend-sdk/testing';
import { backend } from '@squall/backend-spirv';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { failure, increment, testDriverContract, upload } from './support/driver-contract.js';
import { startDriver, useLevelZero, wantsLevelZero } from './support/stand-ins.js';

useLevelZero();

const breakCall = (name: string | undefined) => vi.stubEnv('SQUALL_TEST_BROKEN_CALL', name);
afterEach(() => void breakCall(undefined));

describe.runIf(wantsLevelZero)('Level Zero on its stand-in', () => {
  if (!wantsLevelZero) return void it('needs PoCL 7 and the Level Zero loader');
  const driver = startDriver();
  const connection = driver.open(0);
  const artifact = compileCase(increment, backend.compiler, driver.devices()[0].target);

  describe('the driver', () => testDriverContract(driver));

  it('describes its device', () => {
    const target = { f64: true, fastFma: true, computeUnits: 2, maxGroupCount: [2 ** 31 - 1, 65535, 65535] };
    expect(driver.devices()).toMatchObject([
      { driver: 'Level Zero', type: 'gpu', maxAllocationBytes: 2 ** 30, target },
    ]);
  });

  describe('reports', () => {
    it('a build that fails, with the log', () => {
      const message = /ZE_RESULT_ERROR_MODULE_BUILD_FAILURE.*\nThe flags were '-no-such -flags'/;
      expect(() => connection.load(artifact, ['-no-such', '-flags']).wait()).toThrow(
        failure('DRIVER_FAILURE', message),
      );
    });

    it('a kernel with other parameters than were declared', () => {
      const job = connection.load({ ...artifact, entries: [{ ...artifact.entries[0], params: [] }] }, []);
      expect(() => job.wait()).toThrow(failure('BAD_BACKEND', /parameters declared for increment_kernel/));
    });

    it('a device that cannot be described', () => {
      breakCall('zeDeviceGetProperties');
      expect(startDriver).toThrow(failure('NO_SUCH_DEVICE', /zeDeviceGetProperties failed with ZE_\w+_DEVICE_LOST/));
    });

    it('a device that cannot be opened', () => {
      breakCall('zeContextCreate');
      expect(() => driver.open(0)).toThrow(failure('DRIVER_FAILURE', /^Level Zero on .*zeContextCreate failed/));
    });

    it('too little memory', () => {
      breakCall('zeMemAllocDevice');
      expect(() => connection.allocate(1024)).toThrow(failure('OUT_OF_MEMORY', /request was for 1024 bytes/));
    });

    it('a job that fails, and runs the next', async () => {
      const submit = () => connection.submit([upload(connection.allocate(16), Int32Array.of(1))], true).settle();
      breakCall('zeCommandQueueExecuteCommandLists');
      await expect(submit()).rejects.toThrow(failure('DRIVER_FAILURE', /ERROR_UNKNOWN/));
      breakCall(undefined);
      expect(await submit()).toHaveLength(1);
    });

    it('a device that is lost, for good', () => {
      const doomed = driver.open(0);
      const commands = [upload(doomed.allocate(16), Int32Array.of(1))];
      for (const broken of ['the device', undefined]) {
        breakCall(broken);
        expect(() => doomed.submit(commands, false).wait()).toThrow(failure('DRIVER_FAILURE', /LOST.*\n.*is lost/));
      }
    });
  });
});
