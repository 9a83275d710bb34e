import type { ConformanceCase } from '../harness/case.js';
import { accelerateCases } from './api/accelerate.js';
import { plans } from './api/plans.js';
import { repetition } from './api/repetition.js';
import { transfers } from './api/transfers.js';
import { atomics } from './context/atomics.js';
import { fragments } from './context/fragments.js';
import { groups } from './context/groups.js';
import { ids } from './context/ids.js';
import { subgroups } from './context/subgroups.js';
import { dataFunctions } from './data/functions.js';
import { grids } from './data/grids.js';
import { narrowFloats } from './data/narrow-floats.js';
import { npmPackages } from './data/npm-packages.js';
import { vectors } from './data/vectors.js';
import { refusals } from './errors/refusals.js';
import { reporting } from './errors/reporting.js';
import { argumentsAndResults } from './language/arguments.js';
import { controlFlow } from './language/control-flow.js';
import { expressions } from './language/expressions.js';
import { functions } from './language/functions.js';
import { values } from './language/values.js';
import { automaticLoops } from './loops/automatic.js';
import { cellAccumulations } from './loops/cells.js';
import { markedLoops } from './loops/marked.js';
import { reductions } from './loops/reductions.js';
import { restructuredLoops } from './loops/restructured.js';
import { scheduledLoops } from './loops/scheduled.js';
import { loopSequences } from './loops/sequences.js';
import { bounds } from './memory/bounds.js';
import { views } from './memory/views.js';
import { bigints } from './numbers/bigints.js';
import { conversions } from './numbers/conversions.js';
import { fractionCases } from './numbers/fractions.js';
import { mathFunctions } from './numbers/math-functions.js';
import { wholeNumbers } from './numbers/wholes.js';

const AREAS: Record<string, readonly ConformanceCase[]> = {
  'plain loops': automaticLoops,
  cells: cellAccumulations,
  'marked loops': markedLoops,
  reductions,
  'loop sequences': loopSequences,
  'restructured loops': restructuredLoops,
  'scheduled loops': scheduledLoops,
  arguments: argumentsAndResults,
  'control flow': controlFlow,
  expressions,
  functions,
  values,
  bigints,
  conversions,
  fractions: fractionCases,
  Math: mathFunctions,
  'whole numbers': wholeNumbers,
  'narrow floats': narrowFloats,
  vectors,
  'matrices and images': grids,
  'numeric functions': dataFunctions,
  'npm packages': npmPackages,
  bounds,
  views,
  refusals,
  errors: reporting,
  atomics,
  'work-groups': groups,
  grids: ids,
  subgroups,
  fragments,
  accelerate: accelerateCases,
  plans,
  transfers,
  repetition,
};

/** Every case, named `area: promise`. */
export const conformanceCases: readonly ConformanceCase[] = Object.entries(AREAS).flatMap(([area, cases]) =>
  cases.map((conformanceCase) => ({ ...conformanceCase, name: `${area}: ${conformanceCase.name}` })),
);
