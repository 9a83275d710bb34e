/** The launch of a `KernelContext` kernel, from the grid that the user gave. */
import type { LoadedKernel } from '@squall/backend-sdk';
import { DeviceError, type Triple } from '@squall/core';
import { SUBGROUP_SIZE, type Grouping } from '@squall/ir';
import { powerOfTwoBelow, shapeGroup, type Geometry } from '@squall/scheduler';
import type { DeviceHandle } from '../devices/device.js';

export interface GridSize {
  readonly globalWork: Triple;
  readonly localWork?: Triple;
  readonly globalOffset?: Triple;
}

export interface ResolvedGrid extends Geometry {
  readonly globalSize: Triple;
  readonly globalOffset: Triple;
}

const DEFAULT_GROUP = 256;
const triple = (at: (axis: number) => number): Triple => [at(0), at(1), at(2)];
export const volumeOf = ([x, y, z]: Triple): number => x * y * z;

const hasSubgroups = (grouping: Grouping): boolean => grouping === 'subgroups' || grouping === 'matrices';

/** A kernel that can see its groups gets ones that fill the grid exactly, with whole subgroups if it uses those. */
function dividingGroup(globalWork: Triple, preferred: Triple, grouping: Grouping): Triple {
  return triple((axis) => {
    const unit = axis === 0 && hasSubgroups(grouping) && globalWork[0] % SUBGROUP_SIZE === 0 ? SUBGROUP_SIZE : 1;
    let size = Math.max(preferred[axis], unit);
    while (globalWork[axis] % size !== 0) size -= unit;
    return size;
  });
}

function checkSubgroups(groupSize: Triple, grouping: Grouping): void {
  const [count, where] = grouping === 'matrices' ? [groupSize[0], ' along x'] : [volumeOf(groupSize), ''];
  if (!hasSubgroups(grouping) || count % SUBGROUP_SIZE === 0) return;
  const need = `a group needs a multiple of ${SUBGROUP_SIZE} work-items${where}, and this grid's has ${count}`;
  throw new RangeError(`The kernel uses ${grouping}, so ${need}. Give the size with setLocalWork()`);
}

export function resolveGrid(
  { globalWork, localWork, globalOffset = [0, 0, 0] }: GridSize,
  grouping: Grouping,
  { target, description }: DeviceHandle,
): ResolvedGrid {
  const size = powerOfTwoBelow(Math.min(DEFAULT_GROUP, target.maxGroupSize));
  const preferred = shapeGroup(size, globalWork, globalWork[1] > 1 ? 32 : size, target);
  const groupSize = localWork ?? (grouping === 'none' ? preferred : dividingGroup(globalWork, preferred, grouping));
  checkSubgroups(groupSize, grouping);
  const groupCount = triple((axis) => Math.ceil(globalWork[axis] / groupSize[axis]));
  const check = (what: string, amount: number, limit: number): void => {
    if (amount > limit)
      throw new DeviceError('DEVICE_LIMIT', `The grid has ${amount} ${what}, and ${description.id} allows ${limit}`);
  };
  check('work-items in a group', volumeOf(groupSize), target.maxGroupSize);
  ['x', 'y', 'z'].forEach((name, axis) => {
    check(`work-items in a group along ${name}`, groupSize[axis], target.maxGroupShape[axis]);
    check(`groups along ${name}`, groupCount[axis], target.maxGroupCount[axis]);
    check(`work-items along ${name}`, globalOffset[axis] + groupCount[axis] * groupSize[axis], 2 ** 32 - 1);
  });
  return {
    groupSize,
    groupCount,
    globalOffset,
    globalSize: localWork ? triple((axis) => groupCount[axis] * groupSize[axis]) : globalWork,
  };
}

export function checkGroupFits({ groupSize }: Geometry, kernel: LoadedKernel, { description }: DeviceHandle): void {
  if (volumeOf(groupSize) <= kernel.maxGroupSize) return;
  const limit = `its registers and local arrays leave room for ${kernel.maxGroupSize} on ${description.id}`;
  throw new DeviceError('DEVICE_LIMIT', `The grid has ${volumeOf(groupSize)} work-items in a group, and ${limit}`);
}

/** As `LaunchSample` wants them. */
export const numbersOfGrid = ({ globalSize, groupSize, groupCount, globalOffset }: ResolvedGrid): number[] => [
  ...[...globalSize, ...groupSize, ...groupCount].map((size) => Math.max(size, 1)),
  ...globalOffset,
];
