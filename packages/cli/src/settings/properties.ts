/** The `-D` properties, which set one task's device or grid from outside the program. */
import type { TaskOverrides } from '@squall/runtime';
import { suggest, UsageError } from '../usage-error.js';

/** By a task's id, a graph's name or a function's name. */
export type Properties = ReadonlyMap<string, TaskOverrides>;

export const PROPERTY_SEPARATOR = ';';

/** TornadoVM has had two names for each size. */
const FIELDS: Readonly<Record<string, keyof TaskOverrides>> = {
  device: 'device',
  'global.workgroup.size': 'globalWork',
  'local.workgroup.size': 'localWork',
  'global.dims': 'globalWork',
  'local.dims': 'localWork',
};

function parseSize(property: string, text: string): TaskOverrides['globalWork'] {
  const sizes = text.split(/\s*[,x×]\s*/i).map((size) => (/^[1-9]\d*$/.test(size) ? Number(size) : NaN));
  if (sizes.length > 3 || !sizes.every(Number.isSafeInteger))
    throw new UsageError(`-D${property} needs one to three whole numbers from 1, such as 256 or 16,16`);
  const [x, y = 1, z = 1] = sizes;
  return [x, y, z];
}

function parseProperty(property: string): [task: string, overrides: TaskOverrides] {
  const [, key, value] = /^([^=]*?)\s*(?:=\s*(.*))?$/s.exec(property)!;
  const name = Object.keys(FIELDS).find((each) => key.toLowerCase().endsWith(`.${each}`));
  if (!name) {
    const parts = key.split('.');
    const tasks = parts.length > 1 ? [parts[0], parts.slice(0, 2).join('.')] : ['s0.t0'];
    const keys = tasks.flatMap((task) => Object.keys(FIELDS).map((each) => `-D${task}.${each}`));
    const advice = /^tornado\./i.test(key) ? 'Only devices and grid sizes are properties.' : suggest(`-D${key}`, keys);
    throw new UsageError(`There is no property -D${key}. ${advice}`);
  }
  if (!value) throw new UsageError(`-D${key} needs a value, after =`);
  const field = FIELDS[name];
  return [key.slice(0, -name.length - 1), { [field]: field === 'device' ? value : parseSize(property, value) }];
}

/** A later one wins. */
export function parseProperties(text = ''): Properties {
  const properties = new Map<string, TaskOverrides>();
  const listed = text.split(PROPERTY_SEPARATOR).map((property) => property.trim().replace(/^-D/, ''));
  for (const [task, overrides] of listed.filter(Boolean).map(parseProperty))
    properties.set(task, { ...properties.get(task), ...overrides });
  return properties;
}
