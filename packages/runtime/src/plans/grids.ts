import { observedGrid } from '../calls/observed.js';
import type { AccelerateOptions } from '../calls/options.js';
import type { PlanRequest } from './plan-request.js';

export const gridFor = ({ grids, options }: PlanRequest, id: string): AccelerateOptions['grid'] =>
  observedGrid(id, grids.get(id) ?? options.grid);

export const gridRemedy = (id: string): string =>
  `Give the plan one with withGridScheduler(new GridScheduler('${id}', grid)).`;

/** Gives a test of whether the task's grid may have changed since now. */
export function watchGrid(request: PlanRequest, id: string): () => boolean {
  const grid = gridFor(request, id);
  if (typeof grid !== 'object') return () => true;
  const triples = (): unknown[] => [grid.globalWork, grid.localWork, grid.globalOffset];
  const before = triples();
  return () => gridFor(request, id) !== grid || triples().some((triple, at) => triple !== before[at]);
}
