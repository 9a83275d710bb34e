// Runs a job on the device that the first argument selects. A device's threads are fixed for the life of a process.
import { kernelNamed } from '../catalogue.js';
import { findDevice, measureOn } from '../runners/squall.js';
import { serve } from './serve.js';

const device = findDevice(process.argv[2]);

await serve(
  () => device.name,
  (job, args, keep) => {
    if (device.computeUnits !== job.threads)
      throw new Error(`${device.id} has ${device.computeUnits} threads, not ${job.threads}`);
    return measureOn(device, { kernel: kernelNamed(job.kernel), args }, keep, job);
  },
);
