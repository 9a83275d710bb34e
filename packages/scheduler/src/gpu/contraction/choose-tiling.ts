/** Chooses among the tilings of a contraction that a target has room for. */
import type { Target } from '@squall/core';
import { ELEMENTS, MATRIX_ELEMENTS, type Contraction, type ElementType } from '@squall/ir';
import { cheapest, type Choices } from '../plan/choices.js';
import type { ContractionPlan } from '../plan/contraction.js';
import { largestGroup } from '../plan/launch.js';
import type { Tiling } from './engine.js';
import { findProduct, matrixTilings, type MatrixTiling } from './matrix-tiles.js';
import { registerTilings, type RegisterTiling } from './register-tiles.js';
import { Stager } from './staging.js';

export type AnyTiling = RegisterTiling | MatrixTiling;

/** Where things start in the array that local memory has for their type. The totals take the place of the stages. */
export class Layout {
  readonly lengths = new Map<ElementType, number>();
  /** For each side and term, of its first stage. */
  readonly terms: readonly (readonly number[])[];
  readonly totals: readonly number[];

  constructor(
    { panels, stages, rows, bands, pitch }: Tiling,
    readonly totalElements: readonly ElementType[],
  ) {
    const reserving = (used: Map<ElementType, number>) => (element: ElementType, length: number) => {
      const start = used.get(element) ?? 0;
      used.set(element, start + length);
      this.lengths.set(element, Math.max(this.lengths.get(element) ?? 0, start + length));
      return start;
    };
    const [forTerms, forTotals] = [reserving(new Map()), reserving(new Map())];
    this.terms = panels.map(({ elements, length }) => elements.map((element) => forTerms(element, stages * length)));
    this.totals = totalElements.map((element) => forTotals(element, (rows / bands) * pitch));
  }

  get bytes(): number {
    return [...this.lengths].reduce((all, [element, length]) => all + length * ELEMENTS[element].bytes, 0);
  }
}

export const layoutOf = (tiling: AnyTiling, { loop }: Contraction): Layout =>
  new Layout(
    tiling,
    'shape' in tiling
      ? [MATRIX_ELEMENTS[tiling.shape.element].total]
      : loop.results.map(({ type }) => type as ElementType),
  );

const ROOM_FOR_LINES = 160 * 1024;

/** `room` is the local memory that it may take. */
export function chooseTiling(
  contraction: Contraction,
  plan: ContractionPlan,
  [target, room]: readonly [Target, number],
  choices: Choices,
): AnyTiling | undefined {
  const { rows, columns, batches } = plan.size;
  const fits = (tiling: AnyTiling): boolean =>
    tiling.groupSize <= largestGroup(target) &&
    layoutOf(tiling, contraction).bytes <= room &&
    plan.sides.every(
      ({ alongSteps, lanes }, side) => lanes <= (alongSteps ? tiling.depth : tiling.panels[side].extent),
    );
  // The compute unit with the most tiles ends last. One with a single small group has too few threads to keep busy.
  const timeOf = ({ rows: height, columns: width, efficiency, groupSize }: AnyTiling): number => {
    const tiles = Math.ceil((Math.ceil(rows / height) * Math.ceil(columns / width) * batches) / target.computeUnits);
    return (tiles * height * width) / efficiency / Math.min(1, 0.5 + (tiles * groupSize) / 512);
  };
  const choose = (tilings: readonly AnyTiling[]): AnyTiling | undefined => {
    const options = tilings.flatMap((tiling, at) => (fits(tiling) ? [at] : []));
    const best = cheapest(options, (at) => timeOf(tilings[at]));
    return best === undefined ? undefined : tilings[choices.pick('tiling', best, options)];
  };

  const product = findProduct(contraction, plan.shapes);
  if (product) {
    // Whole lines of the cache come faster, where there is room for three stages of them.
    const isDeep = product.shape.element === 'f64' || room >= ROOM_FOR_LINES;
    const depthBytes = choices.pick('depthBytes', isDeep ? 128 : 64, [64, 128, 256]);
    const [{ panels }] = matrixTilings(product, plan, { depthBytes, stages: 2 }, target);
    const copies = target.asyncCopies && panels.every((panel, side) => Stager.canCopy(panel, plan.sides[side]));
    const stages = copies
      ? choices.pick('stages', depthBytes > 64 && product.shape.element !== 'f64' ? 3 : 4, [3, 4, 5])
      : 2;
    const tiling = choose(matrixTilings(product, plan, { depthBytes, stages }, target));
    if (tiling) return tiling;
  }
  const least = Math.max(...plan.sides.map(({ alongSteps, lanes }) => (alongSteps ? lanes : 1)));
  const depths = [8, 16, 32].filter((depth) => depth >= least);
  const isRoomy = room >= 40 * 1024 && contraction.loop.results.every(({ type }) => !type.endsWith('64'));
  return choose(registerTilings(contraction, choices.pick('depth', isRoomy ? 16 : depths[0], depths), target));
}
