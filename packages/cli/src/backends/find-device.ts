import { DeviceError, devices, type Device } from '@squall/api';
import { backends, selectDevice } from '@squall/runtime';
import { suggest, UsageError } from '../usage-error.js';
import { BACKENDS, installCommand } from './catalogue.js';

export const isInstalled = (backend: string): boolean => backends().some(({ name }) => name === backend);

export const notInstalled = (name: string): UsageError =>
  new UsageError(
    process.env.SQUALL_BACKENDS
      ? `The backend ${name} is not among those that SQUALL_BACKENDS allows, or is not installed`
      : `The backend ${name} is not installed. To add it: ${installCommand(name)}`,
  );

/** As the runtime chooses. Where it finds none, this says what may have been meant. */
export function findDevice(selector: string): Device {
  try {
    return selectDevice(selector).description;
  } catch (error) {
    if (!(error instanceof DeviceError)) throw error;
    const typed = selector.replace(/\s/g, '').toLowerCase();
    const known = BACKENDS.find(({ name }) => name === typed.split(':')[0]);
    if (known && !isInstalled(known.name)) throw notInstalled(known.name);
    const absence = backends().find(({ name }) => name === known?.name)?.absence;
    if (absence) throw new UsageError(`${known!.name} has no device: ${absence}`);
    const present = devices();
    const selectors = present.flatMap(({ id, index, type }) => [id, index, type]);
    const hint = ['gpu', 'accelerator'].includes(typed)
      ? 'To learn why: squall doctor'
      : suggest(typed, [...selectors, ...BACKENDS.map(({ name }) => name)]);
    const list = present.map(({ index, id, name }) => `\n  ${index}  ${id.padEnd(9)} ${name}`).join('');
    throw new UsageError(`No device matches '${selector}'. ${hint}\nThere are:${list}`);
  }
}

/** The one that `--device` names, or else the best. */
export function chosenDevice(): Device {
  const selector = process.env.SQUALL_DEVICE?.trim();
  const types = new Set(selector ? [] : devices().map(({ type }) => type));
  return findDevice(selector || (types.has('gpu') ? 'gpu' : 'cpu'));
}
