import { isNarrowFloatArray, toPlaceholder, type DescribeRoutine } from '@squall/core';
import type { LibraryTaskSpec } from '@squall/runtime';
import type { WithDeviceArrays } from './device-array.js';
import { Param } from './param.js';

type WithParam<Type> = number extends Type ? Type | Param : WithDeviceArrays<Type>;

/** A routine's arguments, where a typed array may be a `DeviceArray`, and a number, in its options too, a `param`. */
export type LibraryArguments<Args extends unknown[]> = {
  [Index in keyof Args]: WithParam<Args[Index]> | { [Key in keyof Args[Index]]: WithParam<Args[Index][Key]> };
};

const isRecord = (value: unknown): value is object =>
  typeof value === 'object' &&
  value !== null &&
  !(value instanceof Param || ArrayBuffer.isView(value) || isNarrowFloatArray(value));

/** Applies `change` to a value, or else to the members of a record or list. */
function mapMembers(value: unknown, change: (member: unknown) => unknown, depth = 2): unknown {
  const own = toPlaceholder(value);
  if (depth === 0 || !isRecord(own)) return change(own);
  const inner = (member: unknown): unknown => mapMembers(member, change, depth - 1);
  return Array.isArray(own)
    ? own.map(inner)
    : Object.fromEntries(Object.entries(own).map(([name, member]) => [name, inner(member)]));
}

/** The arguments are checked now, and the options copied. */
export function librarySpec(
  id: string,
  describe: DescribeRoutine,
  args: readonly unknown[],
  usesLibrary: boolean,
): LibraryTaskSpec {
  const variables: Param[] = [];
  const kept = args.map((arg) => mapMembers(arg, (each) => (each instanceof Param && variables.push(each), each)));
  const current = (arg: unknown): unknown => mapMembers(arg, (each) => (each instanceof Param ? each.value : each));
  const spec = { id, variables, usesLibrary, describe: () => describe(...kept.map(current)) };
  spec.describe();
  return spec;
}
