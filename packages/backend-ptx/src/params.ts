/** How a kernel gets its arguments. */
import { DeviceError, isBuffer, type Func, type Target, type Value } from '@squall/backend-sdk';
import type { Assembler } from './assembler.js';
import { maxParamBytes, USUAL_PARAM_BYTES } from './isa.js';
import { machineTypeOf, typed } from './types.js';

/** Loads the parameter if it is used, and gives its declaration. */
export function receive(asm: Assembler, param: Value, isUsed: boolean): string {
  const symbol = asm.symbol('param', param.name);
  const type = typed(machineTypeOf(param.type));
  if (isUsed) asm.emit(`ld.param.${type}`, asm.register(param), `[${symbol}]`);
  if (isUsed && isBuffer(param.type)) asm.emit('cvta.to.global.u64', asm.register(param), asm.register(param));
  return `  .param .${type} ${symbol}`;
}

export function requireRoomForParams(asm: Assembler, { name, body }: Func, target: Target): void {
  const bytes = body.params
    .map(({ type }) => (machineTypeOf(type).endsWith('64') ? 8 : 4))
    .reduce((end, size) => (Math.ceil(end / size) + 1) * size, 0);
  const limit = maxParamBytes(target);
  if (bytes > limit) {
    const message = `The arguments of ${name} take ${bytes} bytes, and the device allows ${limit}`;
    throw new DeviceError('DEVICE_LIMIT', `${message}. Pass fewer arrays, or put them in one array of arrays.`);
  }
  if (bytes > USUAL_PARAM_BYTES) asm.require('manyParams');
}
