import type { DescribeRoutine, Routine } from './routine.js';

const INTRINSIC = Symbol.for('squall.intrinsic');

/** Tags a function or class that the compiler implements itself, so that it is known under any name and from any copy. */
export function markIntrinsic(value: object, name: string): void {
  Object.defineProperty(value, INTRINSIC, { value: name });
}

export function intrinsicName(value: object): string | undefined {
  return Object.getOwnPropertyDescriptor(value, INTRINSIC)?.value as string | undefined;
}

const DESCRIBE = Symbol.for('squall.describeRoutine');

export const markRoutine = <Args extends unknown[]>(
  fn: (...args: Args) => void,
  describe: DescribeRoutine<Args>,
): Routine<Args> => Object.defineProperty(fn, DESCRIBE, { value: describe }) as Routine<Args>;

/** Absent for anything but a routine. */
export const describerOf = (fn: unknown): DescribeRoutine | undefined =>
  typeof fn === 'function' ? (Reflect.get(fn, DESCRIBE) as DescribeRoutine | undefined) : undefined;
