/** Devices that are only described, so that code can be generated for hardware that is not there. */
import { inspect } from 'node:util';
import type { DeviceInfo, Driver } from '@squall/backend-sdk';
import { DeviceError, type MatrixShape, type Simd, type Target } from '@squall/core';
import { MATRIX_ELEMENTS } from '@squall/ir';
import { DeviceHandle, type Device } from './device.js';
import { backends } from './registry.js';

type Rule = readonly [wanted: string, test: (value: unknown) => boolean];

const isAtLeast = (least: number) => (value: unknown) => Number.isSafeInteger(value) && (value as number) >= least;
const isString = (value: unknown): boolean => typeof value === 'string';

const FLAG: Rule = ['true or false', (value) => typeof value === 'boolean'];
const OPTIONAL_FLAG: Rule = ['true, false or absent', (value) => value === undefined || typeof value === 'boolean'];
const COUNT: Rule = ['a positive whole number', isAtLeast(1)];
const SHAPE: Rule = [
  'three positive whole numbers',
  (value) => Array.isArray(value) && value.length === 3 && value.every(isAtLeast(1)),
];
const WIDTH: Rule = [
  '0 or a power of two',
  (value) => value === 0 || (isAtLeast(1)(value) && Number.isInteger(Math.log2(value as number))),
];

function isSimd(value: unknown): boolean {
  const { bytes, registers, masks, cacheBytes } = Object(value) as Partial<Simd>;
  return [16, 32, 64].includes(bytes!) && [registers, cacheBytes].every(isAtLeast(1)) && typeof masks === 'boolean';
}

function isMatrixShape(value: unknown): boolean {
  const { element, rows, columns, depth } = Object(value) as Partial<MatrixShape>;
  return Object.hasOwn(MATRIX_ELEMENTS, element!) && [rows, columns, depth].every((size) => size && WIDTH[1](size));
}

const RULES: Record<keyof Target, Rule> = {
  architecture: ['a string', isString],
  kind: ["'gpu' or 'cpu'", (value) => value === 'gpu' || value === 'cpu'],
  f64: FLAG,
  fastFma: FLAG,
  fastI64: FLAG,
  lacksAtomics64: OPTIONAL_FLAG,
  computeUnits: COUNT,
  maxGroupSize: COUNT,
  maxGroupShape: SHAPE,
  maxGroupCount: SHAPE,
  localMemoryBytes: ['a whole number', isAtLeast(0)],
  subgroupSize: WIDTH,
  subgroupReductions: OPTIONAL_FLAG,
  vectorBytes: WIDTH,
  forwardProgress: OPTIONAL_FLAG,
  wideLocalAtomics: OPTIONAL_FLAG,
  halves: OPTIONAL_FLAG,
  matrices: [
    'absent, or an array of { element, rows, columns, depth }',
    (value) => value === undefined || (Array.isArray(value) && value.every(isMatrixShape)),
  ],
  products: [
    'absent, or an array of the elements of matrices',
    (value) =>
      value === undefined ||
      (Array.isArray(value) && value.every((each) => Object.hasOwn(MATRIX_ELEMENTS, String(each)))),
  ],
  asyncCopies: OPTIONAL_FLAG,
  simd: ['absent, or { bytes, registers, masks, cacheBytes }', (value) => value === undefined || isSimd(value)],
  features: ['an array of strings', (value) => Array.isArray(value) && value.every(isString)],
};

/** Gives a copy. */
function checkTarget(target: unknown): Target {
  if (typeof target !== 'object' || target === null)
    throw new TypeError(`A target must be an object such as a device's target, not ${inspect(target)}`);
  const unknown = Object.keys(target).find((name) => !Object.hasOwn(RULES, name));
  if (unknown) throw new TypeError(`A target has no ${unknown}. It has ${Object.keys(RULES).join(', ')}`);
  for (const [name, [wanted, test]] of Object.entries(RULES)) {
    const value: unknown = Reflect.get(target, name);
    if (!test(value)) throw new TypeError(`A target's ${name} must be ${wanted}, not ${inspect(value)}`);
  }
  return structuredClone(target) as Target;
}

/** By id. */
export const offlineHandles = new Map<string, DeviceHandle>();

/**
 * A device for `explain` to generate code for, with no hardware or driver. It runs nothing, and `devices()` leaves it
 * out. Given a real device's `target`, it gets the very code that the real one would.
 */
export function offlineDevice(backendName: string, target: Target): Device {
  const index = backends().findIndex(({ name }) => name === String(backendName).toLowerCase());
  if (index < 0) {
    const names = backends()
      .map(({ name }) => name)
      .join(', ');
    throw new DeviceError('NO_SUCH_DEVICE', `There is no backend named ${inspect(backendName)}. There are: ${names}`);
  }
  const checked = checkTarget(target);
  const info: DeviceInfo = {
    name: `Offline ${checked.architecture}`,
    type: checked.kind,
    driverVersion: '',
    memoryBytes: Number.MAX_SAFE_INTEGER,
    maxAllocationBytes: Number.MAX_SAFE_INTEGER,
    target: checked,
  };
  const driver: Driver = {
    name: 'none',
    devices: () => [info],
    open() {
      throw new DeviceError(
        'NO_SUCH_DEVICE',
        `${handle.description.id} is offline: it can explain a call, and not run it`,
      );
    },
  };
  const handle: DeviceHandle = new DeviceHandle(
    backends()[index].backend,
    driver,
    index,
    0,
    info,
    `offline-${offlineHandles.size}`,
  );
  offlineHandles.set(handle.description.id, handle);
  return handle.description;
}
