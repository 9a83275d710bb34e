import { DeviceError } from '@squall/backend-sdk';

type Code = DeviceError['code'];

const CODES: readonly Code[] = ['NO_SUCH_DEVICE', 'OUT_OF_MEMORY', 'DRIVER_FAILURE', 'DEVICE_LIMIT', 'BAD_BACKEND'];

const AFTER_LOSS =
  'The device is lost to this process. The usual causes are a kernel that outlasts the watchdog of a GPU with a ' +
  'display, and an access outside an array, with boundsChecks off or in a prebuilt kernel.';

/** Whatever an addon or this package threw, in the terms of a `DeviceError`. */
export function describeFailure(error: unknown): { code: Code; message: string } {
  const { code, message } = error as { code?: unknown; message: string };
  if (code === 'DEVICE_LOST') return { code: 'DRIVER_FAILURE', message: `${message.trimEnd()}\n${AFTER_LOSS}` };
  return { code: CODES.find((known) => known === code) ?? 'DRIVER_FAILURE', message };
}

/** The caller broke the backend contract. */
export const misuse = (message: string): DeviceError => new DeviceError('DRIVER_FAILURE', message);
