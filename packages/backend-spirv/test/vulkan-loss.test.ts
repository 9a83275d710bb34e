import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { failure, upload } from './support/driver-contract.js';
import { startDriver, useLavapipe, wantsLavapipe } from './support/stand-ins.js';
import { compileCpp, inPackage, temporaryFolder } from './support/toolchain.js';

useLavapipe();

describe.runIf(wantsLavapipe)('Vulkan', () => {
  if (!wantsLavapipe) return void it('needs lavapipe');
  const loader = join(temporaryFolder(), 'loader.so');
  const source = inPackage('test/support/failing-wait.cpp');
  compileCpp(['-shared', '-fPIC', '-o', loader, source, '-Wl,--no-as-needed', '-l:libvulkan.so.1']);
  process.env.SQUALL_VULKAN_LIBRARY = loader;

  it.each([
    ['VK_ERROR_DEVICE_LOST', '-4'],
    ['VK_ERROR_OUT_OF_HOST_MEMORY', '-1'],
  ])('trusts no wait after one that gave %s', (name, result) => {
    const connection = startDriver().open(0);
    const commands = [upload(connection.allocate(16), Int32Array.of(1))];
    const loss = failure('DRIVER_FAILURE', new RegExp(`${name}.*\\nThe device is lost`));
    for (const forced of [result, undefined]) {
      vi.stubEnv('SQUALL_TEST_WAIT_RESULT', forced);
      expect(() => connection.submit(commands, false).wait()).toThrow(loss);
    }
  });
});
