// A contender of the GPU suite, on the device that the first argument selects. See gpu/protocol.ts.
import { writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { CompileError } from '@squall/api';
import { kernelNamed } from '../catalogue.js';
import { deviceTrial, type DeviceTrial } from '../gpu/device-trial.js';
import { LoadedProblem, WrongResult } from '../gpu/loaded-problem.js';
import { REPLY_DESCRIPTOR, type Ask, type Exchanges, type Reply, type Request } from '../gpu/protocol.js';
import { findDevice } from '../runners/squall.js';

type Result = Exchanges[Ask]['result'];

let trial: DeviceTrial | undefined;

async function answer(request: Request): Promise<Result> {
  const device = findDevice(process.argv[2]);
  switch (request.ask) {
    case 'about':
      return { about: `${device.name}, through ${device.driver} ${device.driverVersion}`, card: device.name };
    case 'check':
      await trial?.close();
      trial = undefined;
      // Left for later, gigabytes would be freed while some contender is timed.
      globalThis.gc?.();
      trial = deviceTrial(kernelNamed(request.problem.kernel), await LoadedProblem.from(request.problem), device);
      await trial.check();
      return null;
    case 'time':
      return trial!.time(request);
    case 'copy':
      throw new Error('The peers measure the copy');
  }
}

for await (const line of createInterface(process.stdin)) {
  const reply: Reply<Result> = await answer(JSON.parse(line) as Request).then(
    (result) => ({ result }),
    (error: Error) => ({
      failed: error.message,
      spoilt: !(error instanceof WrongResult || error instanceof CompileError),
    }),
  );
  writeSync(REPLY_DESCRIPTOR, `${JSON.stringify(reply)}\n`);
}
