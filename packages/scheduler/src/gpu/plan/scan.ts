/** Sizes the tiles of a scan that runs in one pass. */
import type { Target } from '@squall/core';
import { escapingJumps, sizeOfCode, someOp, type Analysis, type Op } from '@squall/ir';
import { powerOfTwoBelow } from '../../geometry.js';
import { powersOfTwo } from './choices.js';
import { findVectors } from './contiguous.js';
import { GROUP_SIZE, iterationsOf, largestGroup, type Parallel, type Planned, type Planning } from './launch.js';

export interface ScanPlan {
  readonly kind: 'scan';
  readonly groupSize: number;
  /** A thread has `chunks` runs of `lanes` iterations. */
  readonly lanes: number;
  readonly chunks: number;
}

const [MOST_OPS, MOST_ITERATIONS] = [640, 32];

/** The subgroups' totals are scanned by one subgroup, and a tile's number is its group's. */
export const scansInOnePass = ({ forwardProgress, subgroupSize, maxGroupCount }: Target): boolean =>
  forwardProgress === true && subgroupSize >= 8 && maxGroupCount[0] >= 2 ** 31 - 1;

export const isScan = (launch: Parallel): boolean => someOp([launch], ({ kind }) => kind === 'knowsPrefix');

/** The body, with the work that needs the prefix in line, unless that has jumps of its own. */
export function opsWithPrefix({ regions: [{ ops }] }: Parallel): readonly Op[] {
  return ops.flatMap((op) => {
    if (op.kind !== 'if' || op.args[0].op?.kind !== 'knowsPrefix' || op.results.length > 0) return [op];
    const arm = op.regions[0].ops;
    const [jump, ...others] = escapingJumps(arm);
    return others.length === 0 && jump === arm.at(-1) && jump.target === op.label ? arm.slice(0, -1) : [op];
  });
}

export function planScan(analysis: Analysis, launch: Parallel, planning: Planning): Planned<ScanPlan> {
  const { target, sizes, choices } = planning;
  const most = powerOfTwoBelow(Math.max(Math.min(MOST_OPS / sizeOfCode(launch.regions[0].ops), MOST_ITERATIONS), 1));
  const vectors = findVectors(analysis, [launch], most >= 4 ? target.vectorBytes : 0, opsWithPrefix);
  const lanes = vectors.lanes > 1 ? vectors.lanes : Math.min(most, 4);
  const largest = Math.min(largestGroup(target), target.subgroupSize ** 2);
  const groupSize = choices.pick('groupSize', Math.min(largest, GROUP_SIZE), powersOfTwo(128, largest));
  const share = sizes.of(iterationsOf(analysis, launch)) / (2 * target.computeUnits * groupSize);
  const preferred = powerOfTwoBelow(Math.max(Math.min(most, share) / lanes, 1));
  const chunks = choices.pick('chunks', preferred, powersOfTwo(1, (2 * most) / lanes));
  return { plan: { kind: 'scan', groupSize, lanes, chunks }, analysis, marks: vectors.marks };
}
