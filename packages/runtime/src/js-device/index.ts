/** The built-in device: kernels printed as JavaScript. Given a GPU's `Target`, it checks the code that the GPU would get. */
import { constants } from 'node:buffer';
import { totalmem } from 'node:os';
import {
  entryPointsOf,
  expandArithmetic,
  expandAtomics,
  expandMath,
  SDK_VERSION,
  type Backend,
  type Compiler,
  type DeviceInfo,
} from '@squall/backend-sdk';
import { EXPAND_HALVES, EXPAND_MATRICES } from '@squall/backend-sdk/unstable';
import type { Target } from '@squall/core';
import type { AtomicOperator, ElementType } from '@squall/ir';
import { JsConnection } from './connection.js';
import { printModule } from './print-module.js';
import { isStandIn, JS_TARGET } from './targets.js';

export { H100_TARGET } from './targets.js';

function hasAtomic(operator: AtomicOperator, element: ElementType): boolean {
  if (element === 'u64') return operator === 'load' || operator === 'compareExchange';
  return (element === 'i32' || element === 'u32') && operator !== 'mul';
}

const compiler: Compiler = {
  // It is a part of the runtime, whose build is in every key.
  version: () => 'built in',
  // A stand-in claims as little as any GPU does, so that every expansion gets run.
  passes: (target) =>
    isStandIn(target)
      ? [
          EXPAND_MATRICES,
          EXPAND_HALVES,
          expandMath({ native: () => false }),
          expandAtomics({ native: hasAtomic }),
          expandArithmetic({ native: () => false }),
        ]
      : [],
  emit(module, target) {
    const source = printModule(module, target);
    return { code: source, source, entries: entryPointsOf(module) };
  },
};

function describeDevice(target: Target): DeviceInfo {
  const memoryBytes = totalmem();
  return {
    name: isStandIn(target) ? `JavaScript standing in for ${target.architecture}` : 'JavaScript',
    type: 'cpu',
    driverVersion: process.version,
    memoryBytes,
    maxAllocationBytes: Math.min(memoryBytes, constants.MAX_LENGTH),
    target,
  };
}

/** A backend with one device, which takes on `target`. */
export function createJsBackend({ name = 'js', target = JS_TARGET }: { name?: string; target?: Target } = {}): Backend {
  return {
    name,
    sdkVersion: SDK_VERSION,
    compiler,
    driver() {
      const device = describeDevice(target);
      return { name: 'JavaScript', devices: () => [device], open: () => new JsConnection(device) };
    },
  };
}
