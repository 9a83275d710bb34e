export { makeAtomicsPlain } from './cpu/plain-atomics.js';
export type { Extra } from './frame.js';
export { bestGroupSize, geometryOf, ONE_THREAD, powerOfTwoBelow, shapeGroup, type Geometry } from './geometry.js';
export type { Knob, Tuning } from './gpu/plan/choices.js';
export { ThreadPlanner } from './gpu/plan/planner.js';
export { scansInOnePass } from './gpu/plan/scan.js';
export { LOG_WORDS, readFault, readLog, readResults, type ReportLayout } from './reports.js';
export { schedule, type Schedule } from './schedule.js';
export { vectorize } from './vectorize/vectorize.js';
