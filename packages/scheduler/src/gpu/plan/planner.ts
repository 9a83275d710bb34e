/** Chooses how a GPU runs a launch, and restructures it to suit, while strides and counts are still expressions. */
import type { Target } from '@squall/core';
import {
  findReciprocals,
  launchOf,
  mergeDimensions,
  promoteCells,
  rebaseLoops,
  settleStores,
  sizeOfCode,
  workOf,
  type Analysis,
  type Func,
  type Mapper,
  type Mapping,
  type MappingContext,
} from '@squall/ir';
import { powerOfTwoBelow } from '../../geometry.js';
import { chooseTile } from './choose-tile.js';
import { Choices, powersOfTwo, type Tuning } from './choices.js';
import { coarsen } from './coarsen.js';
import { findWholeVectors } from './contiguous.js';
import { planContraction, type ContractionPlan } from './contraction.js';
import { hoistLoads, pinShortLoops, writeOutShortLoops } from './inner-loops.js';
import {
  countsOf,
  GROUP_SIZE,
  isStraight,
  iterationsOf,
  largestGroup,
  type Parallel,
  type Planned,
  type Planning,
} from './launch.js';
import { mergeAccesses } from './merge-accesses.js';
import { isScan, planScan, type ScanPlan } from './scan.js';
import { Sizes } from './sizes.js';
import { slideWindows } from './slide-windows.js';
import { planTeams, type TeamPlan } from './teams.js';
import { planTriangle } from './triangle.js';
import { planTransposition, type TranspositionPlan } from './transposition.js';

/** Neighbouring threads take neighbouring iterations. */
export interface StridedPlan {
  readonly kind: 'strided';
  /** A thread takes this many neighbouring iterations at a time, and `unroll` such chunks together. */
  readonly lanes: number;
  readonly unroll: number;
  readonly groupSize?: number;
  /** Present if each of the launch's iterations has become a tile of the loops' own. */
  readonly tile?: readonly number[];
  readonly splitsBorder?: boolean;
}

export type ThreadPlan = StridedPlan | TeamPlan | ContractionPlan | TranspositionPlan | ScanPlan;

export const ONE_AT_A_TIME: StridedPlan = { kind: 'strided', lanes: 1, unroll: 1 };

/** In simple ops. Less than this for each compute unit takes about as long as the launch itself, however it is run. */
const WORTH_A_SCHEDULE = 2 ** 12;
/** So does one iteration of this many, however few there are. */
const LONG_ITERATION = 2 ** 11;
/** This much is worth code of its own, however many variants the section has had. */
const WORTH_A_VARIANT = 2 ** 28;
const MOST_ROUNDS = 16;
/** A shorter body gains nothing by losing its tests. */
const FEWEST_TESTS = 4;

/** Gives the loops their simplest form. */
function prepare(analysis: Analysis, planning: Planning): Analysis {
  const phases: Record<string, (launch: Parallel) => Func | undefined> = {
    mergeDimensions: (launch) => mergeDimensions(analysis, launch, planning.uniforms),
    promoteCells: (launch) => promoteCells(analysis, launch, planning.allocationOf),
    settleStores: (launch) => settleStores(analysis, launch, planning.allocationOf),
    rebaseLoops: (launch) => rebaseLoops(analysis, launch, planning.uniforms),
    pinShortLoops: (launch) => pinShortLoops(analysis, launch, planning),
    unrollShortLoops: (launch) => writeOutShortLoops(analysis, launch),
    hoistLoads: (launch) => hoistLoads(analysis, launch, planning),
  };
  const improves = (launch: Parallel): boolean =>
    Object.entries(phases).some(([name, phase]) => {
      const func = phase(launch);
      if (func) analysis = planning.advance(name, func);
      return func !== undefined;
    });
  for (let round = 0, launch; round < MOST_ROUNDS && (launch = launchOf(analysis)) && improves(launch); round++);
  return analysis;
}

function planPlain(analysis: Analysis, launch: Parallel, { vectorBytes }: Target): Planned<StridedPlan> {
  const { lanes, marks } = findWholeVectors(analysis, [launch], vectorBytes);
  return { plan: { ...ONE_AT_A_TIME, lanes }, analysis, marks };
}

function planStrided(whole: Analysis, launch: Parallel, planning: Planning): Planned<StridedPlan> {
  const { target, choices, advance } = planning;
  const groupSize = choices.pick(
    'groupSize',
    Math.min(GROUP_SIZE, largestGroup(target)),
    powersOfTwo(64, largestGroup(target)),
  );
  const plain = planPlain(whole, launch, target);
  const { ops } = launch.regions[0];
  const loads = ops.filter(({ kind }) => kind === 'load');
  // A stream that is all vectors has nothing left to share.
  if (plain.plan.lanes > 1 && loads.filter((load) => !plain.marks.has(load)).length <= 1) {
    const strides = launch.results.length > 0 || ops.some(({ kind }) => kind === 'atomic');
    const preferred = powerOfTwoBelow(Math.max(Math.min(192 / plain.plan.lanes / sizeOfCode(ops), 2), 1));
    const unroll = strides && isStraight(launch) ? choices.pick('unroll', preferred, [1, 2, 4]) : 1;
    return { ...plain, plan: { ...plain.plan, groupSize, unroll } };
  }

  const { tile, interior } = chooseTile(whole, launch, planning);
  const isTiled = tile.some((side) => side > 1);
  const splitsBorder = interior.outcomes.size >= (isTiled ? 1 : FEWEST_TESTS);
  let analysis = isTiled || splitsBorder ? advance('coarsen', coarsen(whole, launch, tile, interior, planning)) : whole;
  const sliding = launchOf(analysis) && slideWindows(analysis, launchOf(analysis)!, planning);
  if (sliding) analysis = advance('slideWindows', sliding);
  const merged = launchOf(analysis) && mergeAccesses(analysis, launchOf(analysis)!, planning);
  if (merged) analysis = advance('mergeAccesses', merged);
  const final = launchOf(analysis);
  const rest = final ? planPlain(analysis, final, target) : { plan: ONE_AT_A_TIME, analysis, marks: new Map() };
  return { ...rest, plan: { ...rest.plan, groupSize, splitsBorder, tile: isTiled ? tile : undefined } };
}

export class ThreadPlanner implements Mapper {
  /** Once it has mapped a launch. */
  plan: ThreadPlan = ONE_AT_A_TIME;
  readonly choices: Choices;

  constructor(
    private readonly target: Target,
    tuning: Tuning = {},
  ) {
    this.choices = new Choices(tuning);
  }

  map(given: Analysis, context: MappingContext): Mapping {
    const { target, choices } = this;
    const { bounds } = given.ranges;
    let launch = launchOf(given);
    if (!launch) return { analysis: given };
    const work = workOf(given);
    const isSparing = context.lenient && !bounds.assumeAll([[WORTH_A_VARIANT, work]], true);
    const planning = { ...context, target, choices, sizes: new Sizes(bounds, isSparing) };
    const least = bounds.min(
      WORTH_A_SCHEDULE * target.computeUnits,
      bounds.mul(iterationsOf(given, launch), LONG_ITERATION),
    );
    // A schedule is right for less work too, so only its absence is regretted.
    const isLarge = work.sample >= least.sample || planning.sizes.allow([[least, work]]);
    const isWorth = choices.pick('restructure', Number(isLarge), [0, 1]) === 1;

    let analysis = isWorth && !isScan(launch) ? prepare(given, planning) : given;
    launch = launchOf(analysis);
    if (!launch) return { analysis };
    let planned: Planned<ThreadPlan> | undefined = isScan(launch) ? planScan(analysis, launch, planning) : undefined;
    for (const planner of isWorth ? [planContraction, planTriangle, planTeams, planTransposition, planStrided] : [])
      planned ??= planner(analysis, launch, planning);
    planned ??= planPlain(analysis, launch, target);
    ({ plan: this.plan, analysis } = planned);

    const counts = launchOf(analysis) && countsOf(analysis, launchOf(analysis)!);
    const reciprocals = isWorth ? findReciprocals(analysis, context.uniforms) : undefined;
    return {
      analysis: reciprocals?.size ? context.declare(analysis) : analysis,
      counts,
      marks: planned.marks,
      reciprocals,
    };
  }
}
