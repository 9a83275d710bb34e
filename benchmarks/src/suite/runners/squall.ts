import { accelerate, devices, type Device } from '@squall/api';
import { squallFirstCalls } from '../../first-call-programs.js';
import { nodeProgram } from '../../run-program.js';
import type { Problem } from '../benchmark.js';
import type { Timing } from '../report.js';
import { measureIn } from './program.js';
import { Absent, bestOf, type Runner, type Settings } from './runner.js';

export function findDevice(selector: string): Device {
  const installed = devices();
  const matches = installed.filter(({ id, backend, type, index }) => [id, backend, type, index].includes(selector));
  const device = matches.find(({ type }) => type === 'gpu') ?? matches.at(0);
  if (!device) throw new Absent(`no such device among ${installed.map(({ id }) => id).join(', ')}`);
  return device;
}

export const orderNote = ({ loops }: { loops: readonly { parallel: boolean }[] }): Pick<Timing, 'note'> =>
  loops[0].parallel ? {} : { note: 'its outermost loop runs in order' };

/** Hands the value of a first call to `check`, and then times more. */
export async function measureOn(
  device: Device,
  { kernel, args }: Pick<Problem, 'kernel' | 'args'>,
  check: (value: number | void) => void,
  settings: Settings,
): Promise<Timing> {
  const fast = accelerate(kernel, { device, profiler: 'silent' });
  check(fast.sync(...args));
  const timing = await bestOf(() => {
    fast.sync(...args);
    return fast.profile!.kernelNs! / 1e6;
  }, settings);
  return { ...timing, ...orderNote(fast.explain(...args)) };
}

export function openDevice(selector: string, settings: Settings): Runner {
  const device = findDevice(selector);
  const program = nodeProgram(new URL('../programs/squall.js', import.meta.url), device.id);
  return {
    about: `${device.name}; compute units: ${device.computeUnits}`,
    measure: (reference) => measureOn(device, reference.problem, (value) => reference.verify(value), settings),
    firstCalls: squallFirstCalls(device.id),
    // The others have threads that SQUALL_THREADS does not govern, or only one.
    ...(['llvm', 'wasm'].includes(device.backend) && {
      measureWithThreads: (reference, threads) => measureIn(program, reference, { ...settings, threads }),
    }),
  };
}
